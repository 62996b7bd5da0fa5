"""How a source differs from the stored library."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from docshelf.advice import Advice, Do
from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.headings import parse
from docshelf.ingest.repeats.once import stored_once
from docshelf.ingest.source import Kept, Source
from docshelf.ingest.spool import Spool
from docshelf.store.libraries import LibraryTables
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage
from docshelf.types import Library, Node, Page, Problem, Update


@dataclass(slots=True)
class PageChanges:
    known: dict[str, str]  # the stamps of the stored pages, by path
    kept: dict[str, str] = field(default_factory=dict)  # those that stay, with their new stamps
    written: Spool[str, Page] = field(default_factory=Spool)  # the new and changed pages
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sections: Mapping[str, list[Node]] = field(default_factory=dict)  # theirs, once they are indexed

    @property
    def paths(self) -> list[str]:
        return [*self.kept, *self.written]

    @property
    def removed(self) -> list[str]:
        return sorted(self.known.keys() - self.paths)

    def drop(self, paths: Iterable[str]) -> None:
        """Write none of these after all."""
        for path in self.written.keys() & set(paths):
            del self.written[path]

    def hold(self, reasons: Mapping[str, str]) -> None:
        """Leave these stored pages as they are, stamps included, so that the next update looks again."""
        self.drop(reasons)
        self.kept |= {path: self.known[path] for path in reasons}
        self.problems = [problem for problem in self.problems if problem.path not in reasons]
        self.problems += [Problem("failed", path, reason) for path, reason in reasons.items()]

    def let_go(self, is_private: Callable[[str], bool]) -> None:
        """A page that could not be read stays as it was, unless that holds text which is now private."""
        for path in {problem.path for problem in self.problems}.intersection(self.kept):
            if is_private(self.known[path]):
                del self.kept[path]

    def save(self, store: LibraryTables, library: LibraryRow) -> LibraryRow:
        library = store.save(library)
        store.remove_pages(library, self.known.keys() - self.kept.keys())
        store.restamp(library, dict(self.kept.items() - self.known.items()))
        store.add_pages(library, ((page, self.sections[path]) for path, page in self.written.items()))
        return store.recount(library)

    def report(self, library: Library, embedded: int, notes: list[str]) -> Update:
        return Update(
            library,
            added=tuple(sorted(self.written.keys() - self.known.keys())),
            changed=tuple(sorted(self.written.keys() & self.known.keys())),
            removed=tuple(self.removed),
            unchanged=len(self.kept),
            embedded=embedded,
            problems=tuple(self.problems),
            notes=(*notes, *self.notes),
        )


def read_changes(
    storage: Storage, source: Source, old: LibraryRow | None, on_new_text: Callable[[Page], object]
) -> PageChanges:
    with storage.reading() as store:
        changes = PageChanges(store.stamps(old) if old else {})

    def stored(path: str) -> Page:
        with storage.reading() as store:
            page = old and store.page(old, path)
        assert page  # the library is locked
        return page

    for item in stored_once(source, changes.known, stored):
        if isinstance(item, Problem):
            changes.problems.append(item)
        elif item.path in changes.kept or item.path in changes.written:
            continue
        elif isinstance(item, Kept) or (old and _is_stored(storage, old, item)):
            changes.kept[item.path] = item.stamp
        else:
            on_new_text(item)
            changes.written[item.path] = item
    if not changes.paths:
        raise SourceError(
            Advice(
                Do.CHECK_GLOBS,
                f"{source.spec} has no documents. Check the source, --include and --exclude.",
                source=source.spec,
            )
        )
    return changes


def _is_stored(storage: Storage, library: LibraryRow, page: Page) -> bool:
    with storage.reading() as store:
        stored = store.page(library, page.path)
        if stored is None or replace(stored, stamp=page.stamp) != page:
            return False
        if stamps.decode(stored.stamp):
            return True
        # Another release may have found other headings in the same text.
        return [row.node for row in store.sections(library, page.path)] == parse(page.text).nodes
