"""Four changes to a small shelf, and what must be true however one of them is cut short."""

import logging
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress
from logging.handlers import BufferingHandler

from docshelf import Shelf
from docshelf.errors import NotFoundError
from tests.conftest import write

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


class Scenario:
    def __init__(self, folder, change, sections=1):
        self.change, self.home, self.source = change, folder / "shelf", folder / "kiln"
        self._template = folder / "template"
        titles = {"same.md": "Same", "changed.md": "Changed", "gone.md": "Gone"}
        write(self.source, {name: page(title, 900, sections) for name, title in titles.items()})
        with Shelf(self._template) as shelf:
            write(folder, {"clay/clay.md": "# Clay\n\nWedge it.\n\n## Drying\n\nA week, by the kiln.\n"})
            shelf.add(folder / "clay")
            shelf.picks.save("mine", ["clay/clay.md#clay"])
            shelf.picks.save("other", ["clay/clay.md#drying"])
            shelf.saved_chats.save("c1", "Firing", '{"turns": []}')
            if change != "add":
                shelf.add(self.source)
        (self.source / "gone.md").unlink()
        write(self.source, {f"{name}.md": page(name, 1200, sections) for name in ("changed", "new")})

        with self.reset() as shelf:
            self.old = self._state(shelf, "keyword")
            apply(change, shelf, self.source)
            self.new, self._whole = self._state(shelf, "keyword"), self._state(shelf, "hybrid")
        self._vectors = cached_vectors(self.home)
        assert self.old != self.new

    def reset(self):
        shutil.rmtree(self.home, ignore_errors=True)
        return Shelf(shutil.copytree(self._template, self.home))

    def verify(self, shelf):
        """Says whether the shelf was left old or new, after proving that a rerun makes it a clean build."""
        state = self._state(shelf, "keyword")
        assert state in (self.old, self.new)
        lacking = len(self._vectors - cached_vectors(self.home))
        with suppress(NotFoundError):  # it was removed already
            result = apply(self.change, shelf, self.source)
            if self.change in ("add", "refresh"):
                assert result.embedded == lacking
                self._assert_no_spare_files(shelf)
        assert self._state(shelf, "hybrid") == self._whole
        assert shelf.check() == []
        self._assert_no_spare_files(shelf)
        assert cached_vectors(self.home) == self._vectors
        return "old" if state == self.old else "new"

    def _assert_no_spare_files(self, shelf):
        suffixes = sorted(path.suffix for path in (self.home / "indexes").iterdir())
        assert suffixes == sorted([".keywords", ".statuses", ".vectors"] * len(shelf.libraries()))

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
