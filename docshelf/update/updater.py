"""Adding, refreshing and removing libraries: ingest, then index, then one commit."""

import time
from contextlib import suppress

from docshelf.errors import DocshelfError, NotFoundError
from docshelf.ingest.source import Source
from docshelf.ingest.sources import open_source
from docshelf.retrieval.embedding.loading import load_embedder
from docshelf.retrieval.embedding.vectors import estimate_missing
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.settings import DEFAULT_EMBEDDER
from docshelf.store.libraries import LibraryRow, encode_options
from docshelf.store.storage import Storage
from docshelf.types import Progress, SourceOptions, Update
from docshelf.update.cleanup import sole_writer
from docshelf.update.indexing import embed_passages, is_sound, write_keywords
from docshelf.update.page_changes import PageChanges, read_changes
from docshelf.update.placement import Placement, check_name, find_placement

# A question waits a few seconds at most: for the embedding of this many passages, or for another writer.
QUICK_PASSAGES = 1500
_QUICK_SECONDS = 3


class Updater:
    def __init__(self, storage: Storage, progress: Progress, *, quick: bool = False) -> None:
        """A `quick` update serves a waiting question: it leaves a long embedding for later."""
        self._storage = storage
        self._files = storage.generations
        self._progress = progress
        self._quick = quick

    def add(
        self, spec: str, name: str | None, embed: bool, embedder: str | None, options: SourceOptions
    ) -> Update:
        if name is not None:
            check_name(name)
        self._storage.database.require_writable()
        source = open_source(spec, options, self._progress)
        name = name or source.name
        with sole_writer(self._storage, name):
            return self._update(source, name, embed, embedder, options)

    def refresh(self, library: LibraryRow) -> Update:
        self._storage.database.require_writable()
        with sole_writer(self._storage, library.name, _QUICK_SECONDS if self._quick else None):
            if not (current := self._current(library)):
                raise NotFoundError(f"{library.name} has just been removed. Add it again to refresh it.")
            source = open_source(current.source, current.source_options, self._progress)
            return self._update(source, current.name, current.embed, current.embedder, current.source_options)

    def remove(self, library: LibraryRow) -> None:
        self._storage.database.require_writable()
        with sole_writer(self._storage, library.name):
            if current := self._current(library):
                with self._storage.writing() as store:
                    store.remove(current)

    def repair(self, library: LibraryRow) -> bool:
        """Rebuild the index if it is damaged, then finish the embedding. Says whether either was needed."""
        return self.rebuild(library) | self.finish(library)

    def rebuild(self, library: LibraryRow) -> bool:
        """Replace a damaged index with one made from the stored pages, which has no vectors yet."""
        if is_sound(self._storage, library):
            return False
        self._storage.database.require_writable()
        with sole_writer(self._storage, library.name):
            current = self._current(library)
            if not current or is_sound(self._storage, current):
                return False
            rebuilt = current._replace(generation=self._files.new(current.name))
            with self._storage.reading() as store:
                paths = store.paths(current)
            write_keywords(self._storage, rebuilt, current, paths, {})
            if (statuses := self._files.statuses(current.generation)) is not None:
                self._files.save_statuses(rebuilt.generation, statuses)
            with self._storage.writing() as store:
                store.save(rebuilt)
            return True

    def finish(self, library: LibraryRow) -> bool:
        """Embed what was interrupted, left for later or lost from the cache."""
        if not library.embed or not self._storage.database.writable:
            return False
        with sole_writer(self._storage, library.name):
            if not (current := self._current(library)):
                return False
            had_vectors = self._files.vectors(current.generation).exists()
            return bool(self._embed(current)) or (current.embed and not had_vectors)

    def restore_vectors(self, library: LibraryRow) -> None:
        """Write a lost vector file again, if that takes no embedding and no wait."""
        with suppress(DocshelfError):
            # Every question to an unfinished library comes here, and a sample shows that it is one.
            if not estimate_missing(PassageIndex(self._files, library.generation), self._storage.vectors):
                with sole_writer(self._storage, library.name, patience=0):
                    embed_passages(self._storage, library, self._progress, at_most=0)

    def _update(
        self, source: Source, name: str, embed: bool, embedder: str | None, options: SourceOptions
    ) -> Update:
        placement = find_placement(self._storage.libraries(), source, name)
        old = placement.replaces
        library = self._new_row(source, placement, embed, embedder, options)
        # The model loads with the first page, so one that cannot be had fails early and changes nothing.
        changes = read_changes(self._storage, source, old, lambda: embed and load_embedder(library.embedder))
        library = self._index(library, old, changes)
        # A new library is searchable by keyword at once. An old one serves until its successor is whole.
        embedded = self._embed(library) if old else 0
        if library.is_local:
            self._files.save_statuses(library.generation, source.statuses)
        with self._storage.writing() as store:
            placement.leave_outgrown(store)
            library = changes.save(store, library)
        embedded += 0 if old else self._embed(library)
        with self._storage.catalog() as catalog:
            described = catalog.describe(library)
        return changes.report(described, embedded, [*source.notes, *placement.notes(described.label)])

    def _new_row(
        self, source: Source, placement: Placement, embed: bool, embedder: str | None, options: SourceOptions
    ) -> LibraryRow:
        return LibraryRow(
            id=placement.replaces.id if placement.replaces else None,
            name=placement.name,
            version=source.version,
            source=source.spec,
            family=source.family,
            options=encode_options(options),
            embedder=embedder or (placement.replaces.embedder if placement.replaces else DEFAULT_EMBEDDER),
            embed=embed,
            generation=self._files.new(placement.name),
            refreshed=time.time(),
            other_source=placement.other_source,
        )

    def _index(self, library: LibraryRow, old: LibraryRow | None, changes: PageChanges) -> LibraryRow:
        unchanged = not changes.written and not changes.removed
        if old and unchanged and old.embedder == library.embedder and is_sound(self._storage, old):
            return library._replace(generation=old.generation)
        write_keywords(self._storage, library, old, changes.paths, changes.indexed)
        changes.indexed.clear()
        return library

    def _embed(self, library: LibraryRow) -> int:
        at_most = QUICK_PASSAGES if self._quick else None
        return embed_passages(self._storage, library, self._progress, at_most) if library.embed else 0

    def _current(self, library: LibraryRow) -> LibraryRow | None:
        """The library as it is after waiting for its lock. An id alone may have been given out again."""
        for row in self._storage.libraries():
            same = row.version == library.version or row.source == library.source
            if same and (row.id, row.name) == (library.id, library.name):
                return row
        return None
