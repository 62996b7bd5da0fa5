"""What a question does for itself: add its source, mend a damaged index, refresh an edited file."""

import logging
import os
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, TypeVar

from docshelf.errors import DamagedIndexError, DocshelfError
from docshelf.ingest.stamps import edited
from docshelf.retrieval.catalog import Catalog
from docshelf.store.generations import damaged_index
from docshelf.store.libraries import LibraryRow
from docshelf.store.storage import Storage
from docshelf.text import counted, encodable
from docshelf.types import Libraries, Passage, Progress, SourceOptions

if TYPE_CHECKING:
    from docshelf.update.updater import Updater

T = TypeVar("T")
P = TypeVar("P", bound=Passage)
SourcePolicy = bool | Literal["registry"]  # which sources a question may add: any, none, or packages
_log = logging.getLogger("docshelf")


class Upkeep:
    def __init__(self, storage: Storage, progress: Progress, add_sources: SourcePolicy) -> None:
        self._storage = storage
        self._progress = progress
        self._add_sources = add_sources

    def labels(self, library: Libraries) -> list[str]:
        """The libraries that names or sources stand for. A source that is not on the shelf is added."""
        names = [library] if isinstance(library, str | os.PathLike) else library or ()
        return [self._label(os.fspath(name)) for name in names]

    def view(self, job: Callable[[Catalog], T]) -> T:
        """Run the job on one consistent view, and again on a new one if an index has gone."""
        repaired = set()
        while True:
            with self._storage.reading() as store:
                catalog = Catalog(store, self._storage.generations)
                try:
                    return job(catalog)
                except DamagedIndexError as error:
                    damage = error
            owners = (row for row in self._storage.libraries() if row.generation == damage.generation)
            library = next(owners, None)
            if library is None:  # a writer replaced it while we looked
                continue
            if library.id in repaired or not self._storage.database.writable:
                raise damage
            _log.warning("The index of %s is damaged or outdated. Rebuilding it.", library.name)
            repaired.add(library.id)
            self._updater().repair(library)

    def fresh(self, job: Callable[[Catalog, Callable[[P], P]], T]) -> T:
        """Like `view`. The job passes each passage that it uses through the function it is given."""
        files = self._storage.generations
        used: dict[str, tuple[LibraryRow, bool]] = {}  # by page: its library, and whether it is stale

        def watched(catalog: Catalog) -> T:
            def watch(passage: P) -> P:
                page = passage.ref.partition("#")[0]
                if page not in used:
                    library = catalog.library(page.partition("/")[0])
                    is_local = passage.url.startswith("file:")
                    used[page] = library, is_local and edited(catalog.store.stamp(library, passage.page))
                return replace(passage, stale=True) if used[page][1] else passage

            used.clear()
            result = job(catalog, watch)
            # A generation swept during the job may have lost its vectors before the job opened them.
            for generation in {library.generation for library, _ in used.values()}:
                if not files.keywords(generation).exists():
                    raise damaged_index(files.keywords(generation))
            return result

        result = self.view(watched)
        mended = [self._refresh(each) if stale else self._restore(each) for each, stale in set(used.values())]
        return self.view(watched) if any(mended) else result

    def _refresh(self, library: LibraryRow) -> bool:
        try:
            return self._storage.database.writable and bool(self._updater().refresh(library))
        except DocshelfError as error:
            _log.warning("%s has been edited, but could not be refreshed. %s", library.name, error)
            return False

    def _restore(self, library: LibraryRow) -> bool:
        lost = library.embed and not self._storage.generations.vectors(library.generation).exists()
        return lost and self._storage.database.writable and self._updater().restore_vectors(library)

    def _label(self, name: str) -> str:
        if self.view(lambda catalog: catalog.find(name)):
            return name
        from docshelf.ingest.sources import canonical_spec

        public_only = self._add_sources == "registry"
        allowed = name.lower().startswith(("pypi:", "npm:")) if public_only else self._add_sources
        spec = canonical_spec(name) if allowed else None
        if spec is None:
            return encodable(name)  # the catalog will say that it is unknown
        if label := self.view(lambda catalog: catalog.label_of_source(spec)):
            return label
        update = self._updater().add(name, None, True, None, SourceOptions(public_only=public_only))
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

    def _updater(self) -> "Updater":
        from docshelf.update.updater import Updater

        return Updater(self._storage, self._progress, quick=True)
