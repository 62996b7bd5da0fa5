"""Getting ready for a read: getting its libraries, refreshing edited files and mending damaged indexes."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from docshelf.advice import Advice, Do, Notice
from docshelf.errors import DamagedIndexError, DocshelfError
from docshelf.ingest.stamps import edited
from docshelf.reading.first_use import FirstUse, SourcePolicy
from docshelf.reading.local_edits import LocalEdits
from docshelf.reading.reader import Reader
from docshelf.refs import Ref
from docshelf.settings import QUESTION_LENGTH
from docshelf.store.catalog import Catalog
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage
from docshelf.text import encodable
from docshelf.types import Libraries, Progress

if TYPE_CHECKING:
    from docshelf.changes.report import Changes
    from docshelf.reading.scope import LibraryChoice
    from docshelf.retrieval.search.open_indexes import OpenIndexes
    from docshelf.retrieval.search.query import Searchable
    from docshelf.update.updater import Updater

_log = logging.getLogger("docshelf")


class Snapshots:
    def __init__(self, storage: Storage, progress: Progress, add_sources: SourcePolicy) -> None:
        self._storage = storage
        self._progress = progress
        self._first_use = FirstUse(storage, lambda: self._updater, add_sources)
        self.labels = self._first_use.labels
        self._edits = LocalEdits(storage)

    def close(self) -> None:
        self.__dict__.pop("_indexes", None)
        self._edits.close()

    @contextmanager
    def reader(
        self, library: Libraries = None, refs: Sequence[str] = (), *, search: bool = False, question: str = ""
    ) -> Iterator[Reader]:
        """One state of the shelf, with these libraries and refs up to date. `search` opens their indexes."""
        QUESTION_LENGTH.check(len(question), "The question")
        with ExitStack() as stack:
            with self._storage.reusing_catalog():
                labels = self.labels(library)
                chosen = self.choose(question) if search and question.strip() and not labels else None
                searched = list(chosen.labels) if chosen else labels
                if search or not refs:
                    self._first_use.get_versions_in_use(searched, whole_shelf=search)
                if question:
                    from docshelf.reading.upgrades import get_versions_asked

                    get_versions_asked(self._storage, self._first_use, question, searched)
                outdated = self._bring_up_to_date(labels, searched, refs, search)
                catalog, indexes = stack.enter_context(self._snapshot(searched, search))
            yield Reader(catalog, labels, indexes, self._storage.vectors, outdated, chosen)

    def choose(self, question: str) -> "LibraryChoice":
        """The libraries for a question that was given none."""
        from docshelf.reading.scope import choose_scope

        with self._storage.catalog() as catalog:
            return choose_scope(catalog, encodable(question))

    def changes(self, library: str, since: str, until: str | None, used: bool, budget: int) -> "Changes":
        from docshelf.reading.upgrades import changes

        return changes(self._storage, self._first_use, library, since, until, used, budget)

    @contextmanager
    def _snapshot(
        self, searched: Sequence[str], search: bool
    ) -> "Iterator[tuple[Catalog, dict[str, Searchable]]]":
        repaired: set[int | None] = set()
        while True:
            with self._storage.catalog() as catalog:
                try:
                    indexes = self._indexes.of(catalog, catalog.scope(searched)) if search else {}
                except DamagedIndexError as error:
                    damage = error
                else:
                    yield catalog, indexes
                    return
            self._repair(damage, repaired)

    def _bring_up_to_date(
        self, labels: Sequence[str], searched: Sequence[str], refs: Sequence[str], search: bool
    ) -> set[int | None]:
        """Gives the ids of the libraries whose files may have changed, and that could not be refreshed."""
        with self._storage.catalog() as catalog:
            needed = _libraries_needed(catalog, labels, refs)
            needed = list(
                dict.fromkeys([*(_given(catalog, searched) if search or not refs else ()), *needed])
            )
        outdated = set()
        for library in needed:
            if library.is_local and not library.other_machine and self._edits.possible(library):
                if not self._refresh(library):
                    outdated.add(library.id)
            elif search and library.embed:
                self._restore_vectors(library)
        return outdated

    def _refresh(self, library: LibraryRow) -> bool:
        try:
            return self._storage.database.writable and bool(self._updater.refresh(library))
        except DocshelfError as error:
            _log.warning(Notice(f"{library.name} has been edited, but could not be refreshed.", error))
            return False

    def _restore_vectors(self, library: LibraryRow) -> None:
        if not self._storage.generations.has_vectors(library.generation) and self._storage.database.writable:
            self._updater.restore_vectors(library)

    def _repair(self, damage: DamagedIndexError, repaired: set[int | None]) -> None:
        """Each library gets one try. An index that no library owns was merely replaced while we looked."""
        for library in self._storage.libraries():
            if library.generation == damage.generation:
                if library.id in repaired:
                    raise damage
                _log.warning("The index of %s is damaged or outdated. Rebuilding it.", library.name)
                repaired.add(library.id)
                # Or two releases on one team's shelf would replace each other's index at every search.
                is_of_a_teammate = damage.is_newer and self._storage.is_shared
                if self._storage.database.writable and not is_of_a_teammate:
                    self._updater.repair(library)
                else:
                    from docshelf.update.stand_in_index import build_stand_in

                    _log.warning(
                        "A newer docshelf made it. Upgrading this one spares that wait."
                        if is_of_a_teammate
                        else Notice(
                            Advice(
                                Do.REPAIR,
                                "`docshelf check`, run by the shelf's owner, spares each reader that wait.",
                            )
                        )
                    )
                    self._indexes.stand_ins[library.generation] = build_stand_in(self._storage, library)

    @cached_property
    def _indexes(self) -> "OpenIndexes":
        from docshelf.retrieval.search.open_indexes import OpenIndexes

        return OpenIndexes(self._storage.generations, self._storage.vectors)

    @cached_property
    def _updater(self) -> "Updater":
        from docshelf.update.updater import Updater

        return Updater(self._storage, self._progress, quick=True)


def _given(catalog: Catalog, labels: Sequence[str]) -> Sequence[LibraryRow]:
    return list(map(catalog.library, labels)) or catalog.libraries


def _libraries_needed(catalog: Catalog, labels: Sequence[str], refs: Sequence[str]) -> list[LibraryRow]:
    """Those that the refs depend on. A ref to an unedited page depends on nothing else."""
    scope, needed = _given(catalog, labels), []
    for text in refs:
        ref = Ref.parse(encodable(text))
        if library := catalog.find(ref.label):
            stamp = catalog.store.stamp(library, ref.path)
            needed += [library, *scope] if stamp is None else [library] if edited(stamp) else []
        else:  # a heading is looked for in the scope, and a saved set may lead anywhere
            needed += catalog.libraries if text.startswith("@") else scope
    return needed
