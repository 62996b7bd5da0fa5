"""Getting ready for a read: adding its sources, refreshing edited files and mending damaged indexes."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from docshelf.errors import DamagedIndexError, DocshelfError, NotFoundError
from docshelf.ingest.stamps import edited
from docshelf.reading.local_edits import LocalEdits
from docshelf.reading.reader import Reader
from docshelf.refs import Ref
from docshelf.store.catalog import Catalog
from docshelf.store.libraries import LibraryRow
from docshelf.store.storage import Storage
from docshelf.text import counted, encodable
from docshelf.types import Libraries, Progress

if TYPE_CHECKING:
    from docshelf.retrieval.search.open_indexes import OpenIndexes
    from docshelf.update.updater import Updater

SourcePolicy = bool | Literal["registry"] | None  # see Shelf
_log = logging.getLogger("docshelf")


class Snapshots:
    def __init__(self, storage: Storage, progress: Progress, add_sources: SourcePolicy) -> None:
        self._storage = storage
        self._progress = progress
        self._add_sources = add_sources
        self._edits = LocalEdits(storage)

    def close(self) -> None:
        self.__dict__.pop("_indexes", None)
        self._edits.close()

    @contextmanager
    def reader(
        self, library: Libraries = None, refs: Sequence[str] = (), *, search: bool = False
    ) -> Iterator[Reader]:
        """One state of the shelf, with these libraries and refs up to date. `search` opens their indexes."""
        labels = self.labels(library)
        outdated = self._bring_up_to_date(labels, refs, search)
        repaired: set[int | None] = set()
        while True:
            with self._storage.catalog() as catalog:
                try:
                    indexes = self._indexes.of(catalog, catalog.scope(labels)) if search else {}
                except DamagedIndexError as error:
                    damage = error
                else:
                    yield Reader(catalog, labels, indexes, self._storage.vectors, outdated)
                    return
            self._repair(damage, repaired)

    def labels(self, library: Libraries) -> list[str]:
        """The libraries that names or sources stand for. A source that is not on the shelf is added."""
        names = [library] if isinstance(library, str | os.PathLike) else library or ()
        return [self._label(os.fspath(name), isinstance(name, os.PathLike)) for name in names]

    def _label(self, name: str, is_path: bool) -> str:
        with self._storage.catalog() as catalog:
            if catalog.find(name):
                return name
            from docshelf.ingest.sources import canonical_spec
            from docshelf.specs import is_registry_package

            if not (spec := self._add_sources is not False and canonical_spec(name)):
                return encodable(name)  # the catalog will say that it is unknown
            if label := catalog.label_of_source(spec):
                return label
        # A string may be a stranger's text. A path object is the program's own choice.
        is_trusted = self._add_sources is True or (is_path and self._add_sources is None)
        if not is_trusted and not is_registry_package(name):
            raise NotFoundError(
                f"No library is called {name!r}, and only pypi: and npm: packages are added on first use. "
                "Add any other source first, with `docshelf add SOURCE` or `Shelf.add`."
            )
        update = self._updater.add(name)
        failed = [
            f"Could not read {each.path}: {each.reason}" for each in update.problems if each.kind == "failed"
        ]
        for line in (
            f"Added {update.library.label}: {counted(update.library.pages, 'page')}.",
            *update.notes,
            *failed,
        ):
            _log.warning(line)
        return update.library.label

    def _bring_up_to_date(self, labels: Sequence[str], refs: Sequence[str], search: bool) -> set[int | None]:
        """Gives the ids of the libraries whose files may have changed, and that could not be refreshed."""
        with self._storage.catalog() as catalog:
            needed = _libraries_needed(catalog, labels, refs, search)
        outdated = set()
        for library in needed:
            if library.is_local and self._edits.possible(library):
                if not self._refresh(library):
                    outdated.add(library.id)
            elif search and library.embed:
                self._restore_vectors(library)
        return outdated

    def _refresh(self, library: LibraryRow) -> bool:
        try:
            return self._storage.database.writable and bool(self._updater.refresh(library))
        except DocshelfError as error:
            _log.warning("%s has been edited, but could not be refreshed. %s", library.name, error)
            return False

    def _restore_vectors(self, library: LibraryRow) -> None:
        if (
            not self._storage.generations.vectors(library.generation).exists()
            and self._storage.database.writable
        ):
            self._updater.restore_vectors(library)

    def _repair(self, damage: DamagedIndexError, repaired: set[int | None]) -> None:
        """Each library gets one try. An index that no library owns was merely replaced while we looked."""
        for library in self._storage.libraries():
            if library.generation == damage.generation:
                if library.id in repaired or not self._storage.database.writable:
                    raise damage
                _log.warning("The index of %s is damaged or outdated. Rebuilding it.", library.name)
                repaired.add(library.id)
                self._updater.repair(library)

    @cached_property
    def _indexes(self) -> "OpenIndexes":
        from docshelf.retrieval.search.open_indexes import OpenIndexes

        return OpenIndexes(self._storage.generations)

    @cached_property
    def _updater(self) -> "Updater":
        from docshelf.update.updater import Updater

        return Updater(self._storage, self._progress, quick=True)


def _libraries_needed(
    catalog: Catalog, labels: Sequence[str], refs: Sequence[str], search: bool
) -> list[LibraryRow]:
    """Those that a read depends on. A ref to an unedited page depends on nothing else."""
    scope = list(map(catalog.library, labels)) or catalog.libraries
    needed = list(scope) if search or not refs else []
    for text in refs:
        ref = Ref.parse(encodable(text))
        if library := catalog.find(ref.label):
            stamp = catalog.store.stamp(library, ref.path)
            needed += [library, *scope] if stamp is None else [library] if edited(stamp) else []
        else:  # a heading is looked for in the scope, and a saved set may lead anywhere
            needed += catalog.libraries if text.startswith("@") else scope
    return list(dict.fromkeys(needed))
