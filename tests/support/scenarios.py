"""Four changes to a small shelf, and what must be true however one of them is cut short."""

import logging
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress
from logging.handlers import BufferingHandler

from docshelf import Shelf, settings
from docshelf.errors import NotFoundError
from tests.conftest import write
from tests.support.postgres import sql

QUESTION = "How hot is the kiln?"
CHANGES = ("add", "refresh", "remove", "picks-save")


def apply(change, shelf, source):
    if change == "add":
        return shelf.add(source, name="kiln")
    if change == "refresh":
        return shelf.refresh("kiln")
    if change == "remove":
        return shelf.remove("kiln")
    return shelf.picks.save("mine", ["clay/clay.md#drying"], "How long does clay dry?")


def page(title, degrees, sections):
    steps = "".join(f"## Step {n}\n\nHeat the kiln to {degrees + n} degrees.\n\n" for n in range(sections))
    return f"# {title}\n\n{steps}"


def rows(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


def cached_vectors(home):
    return {key for (key,) in rows(home / "vectors.db", "SELECT key FROM vectors")}


@contextmanager
def no_repairs():
    """A search mends a damaged index, which would hide that there was one."""
    logger, notices = logging.getLogger("docshelf"), BufferingHandler(capacity=1000)
    logger.addHandler(notices)
    try:
        yield
    finally:
        logger.removeHandler(notices)
    assert [each.getMessage() for each in notices.buffer if "Rebuilding" in each.getMessage()] == []


class InFolder:
    """A scenario's shelf, and the state that it is put back to."""

    def __init__(self, folder):
        self.location = self._files = folder / "shelf"
        self._template = folder / "template"

    def remember(self):
        shutil.copytree(self._files, self._template)

    def restore(self):
        shutil.rmtree(self._files)
        shutil.copytree(self._template, self._files)

    def vectors(self):
        return cached_vectors(self.location)

    def spare_files(self, libraries):
        wanted = {
            f"{each.generation}.{kind}" for each in libraries for kind in ("keywords", "statuses", "vectors")
        }
        return wanted ^ {path.name for path in (self.location / "indexes").iterdir()}


class InDatabase(InFolder):
    TABLES = ("libraries", "pages", "sections", "picks", "vectors", "index_files")

    def __init__(self, folder, url):
        super().__init__(folder)
        self.location, self._files = url, settings.cache_folder()

    def remember(self):
        super().remember()
        sql(self.location, "".join(f"CREATE TABLE old_{each} AS TABLE {each};" for each in self.TABLES))

    def restore(self):
        super().restore()
        emptying = "".join(f"DELETE FROM {each};" for each in self.TABLES)
        filling = "".join(f"INSERT INTO {each} TABLE old_{each};" for each in self.TABLES)
        sql(self.location, emptying + filling)

    def vectors(self):
        return {key for (key,) in sql(self.location, "SELECT key FROM vectors")}

    def spare_files(self, libraries):
        wanted = {(each.generation, kind) for each in libraries for kind in ("keywords", "keys", "vectors")}
        return wanted ^ set(sql(self.location, "SELECT generation, kind FROM index_files"))


class Scenario:
    def __init__(self, folder, change, sections=1, url=None):
        self.change, self.source = change, folder / "kiln"
        self._kept = InDatabase(folder, url) if url else InFolder(folder)
        self.home = self._kept.location
        titles = {"same.md": "Same", "changed.md": "Changed", "gone.md": "Gone"}
        write(self.source, {name: page(title, 900, sections) for name, title in titles.items()})
        with Shelf(self.home) as shelf:
            write(folder, {"clay/clay.md": "# Clay\n\nWedge it.\n\n## Drying\n\nA week, by the kiln.\n"})
            shelf.add(folder / "clay")
            shelf.picks.save("mine", ["clay/clay.md#clay"])
            shelf.picks.save("other", ["clay/clay.md#drying"])
            shelf.saved_chats.save("c1", "Firing", '{"turns": []}')
            if change != "add":
                shelf.add(self.source)
        self._kept.remember()
        (self.source / "gone.md").unlink()
        write(self.source, {f"{name}.md": page(name, 1200, sections) for name in ("changed", "new")})

        with self.reset() as shelf:
            self.old = self._state(shelf, "keyword")
            apply(change, shelf, self.source)
            self.new, self._whole = self._state(shelf, "keyword"), self._state(shelf, "hybrid")
        self._vectors = self._kept.vectors()
        assert self.old != self.new

    def reset(self):
        self._kept.restore()
        return Shelf(self.home)

    def verify(self, shelf):
        """Says whether the shelf was left old or new, after proving that a rerun makes it a clean build."""
        state = self._state(shelf, "keyword")
        assert state in (self.old, self.new)
        lacking = len(self._vectors - self._kept.vectors())
        with suppress(NotFoundError):  # it was removed already
            result = apply(self.change, shelf, self.source)
            if self.change in ("add", "refresh"):
                assert result.embedded == lacking
                assert not self._kept.spare_files(shelf.libraries())
        assert self._state(shelf, "hybrid") == self._whole
        assert shelf.check() == []
        assert not self._kept.spare_files(shelf.libraries())
        assert self._kept.vectors() == self._vectors
        return "old" if state == self.old else "new"

    def _state(self, shelf, mode):
        away = self.source.rename(self.source.with_name("away"))  # or a search would refresh it
        try:
            with no_repairs():
                sections = [section for each in shelf.libraries() for section in shelf.toc(each.label)]
                return (
                    [(each.label, each.pages, each.tokens) for each in shelf.libraries()],
                    sections,
                    [shelf.read(ref) for ref in sorted({each.ref.partition("#")[0] for each in sections})],
                    shelf.search(QUESTION, limit=5, mode=mode),
                    shelf.picks.list(),
                    shelf.saved_chats.list(),
                    shelf.saved_chats.load("c1"),
                )
        finally:
            away.rename(self.source)
