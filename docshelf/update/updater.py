"""Adding, refreshing and removing libraries: ingest, then index, then one commit."""

import time
from contextlib import nullcontext, suppress
from dataclasses import replace

from docshelf.advice import Advice, Do, Notice
from docshelf.errors import DocshelfError, NotFoundError, SourceError
from docshelf.ingest.origin import Lookup
from docshelf.ingest.source import Source
from docshelf.ingest.sources import open_source
from docshelf.ingest.workers import working_ahead
from docshelf.retrieval.embedding.loading import NO_RUNTIME, lacks_runtime, load_embedder
from docshelf.retrieval.embedding.vectors import estimate_missing
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.specs import is_registry_package, parse_spec
from docshelf.store.library_row import LibraryRow, encode_options
from docshelf.store.storage import Storage
from docshelf.text import counted
from docshelf.types import Library, Page, Progress, SourceOptions, Update
from docshelf.update.cleanup import sole_writer
from docshelf.update.fetching_ahead import EarlySource, SourceRequest
from docshelf.update.following import keeping_followed_guides
from docshelf.update.indexing import embed_passages, is_sound, write_keywords
from docshelf.update.options import GivenOptions
from docshelf.update.page_changes import PageChanges, read_changes
from docshelf.update.placement import (
    Placement,
    check_name,
    find_earlier,
    find_fuller,
    find_placement,
    pinned,
    require_own,
)
from docshelf.update.trouble import TroubleCheck, check_new_site

# A question waits a few seconds at most: for the embedding of this many passages, or for another writer.
QUICK_PASSAGES = 3000
_QUICK_SECONDS = 3
_NOTHING_GIVEN = GivenOptions()


class Updater:
    def __init__(self, storage: Storage, progress: Progress, *, quick: bool = False) -> None:
        """A `quick` update serves a waiting question: it leaves a long embedding for later."""
        self._storage = storage
        self._files = storage.generations
        self._progress = progress
        self._quick = quick
        self._early: list[EarlySource] = []

    def add(self, spec: str, name: str | None = None, given: GivenOptions = _NOTHING_GIVEN) -> Update:
        if name is not None:
            check_name(name)
        self._storage.database.require_writable()
        given = replace(given, is_quick=self._quick)
        earlier = find_earlier(self._storage.libraries(), parse_spec(spec), name)
        options = given.source_options(earlier)
        lookup = Lookup(given.project, earlier.origin if earlier else None)
        source = self._open(spec, options, given, lookup)
        name = name or source.name
        with sole_writer(self._storage, name, None if given.waits else 0):
            libraries = self._storage.libraries()
            if fuller := find_fuller(libraries, source, name):
                return self._keep_fuller(fuller, source, given)
            placement = find_placement(libraries, source, name)
            if (
                (done := placement.replaces)
                and done.version == source.version
                and given.is_done(done, source.spec)
            ):
                return self._keep(done, given)
            # Only now, with its name and version known, is it certain which library the source gave before.
            earlier = placement.replaces or earlier
            if given.source_options(earlier) != options:
                source = self._open(spec, given.source_options(earlier), given, lookup)
                placement = find_placement(libraries, source, name)
            return self._update(source, placement, given, earlier)

    def fetch_ahead(self, spec: str, name: str | None, given: GivenOptions) -> None:
        """Start on a registry's package, which is going to be added with the same arguments."""
        with suppress(DocshelfError):
            if (parsed := parse_spec(spec)).kind not in (
                "pypi",
                "npm",
            ) or not self._storage.database.writable:
                return
            libraries = self._storage.libraries()
            earlier = find_earlier(libraries, parsed, name)
            lookup = Lookup(given.project, earlier.origin if earlier else None)
            request = _request(spec, given.source_options(earlier), given, lookup)
            held = {(each.family, each.version) for each in libraries}
            self._early.append(
                EarlySource(
                    request, lambda source: (source.family, source.version) not in held, self._progress
                )
            )

    def abandon_fetches(self) -> None:
        while self._early:
            self._early.pop().abandon()

    def refresh(self, library: LibraryRow, force: bool = False) -> Update:
        self._storage.database.require_writable()
        with sole_writer(self._storage, library.name, _QUICK_SECONDS if self._quick else None):
            require_own(current := self._existing(library))
            options = current.source_options
            given = GivenOptions(
                options.include, options.exclude, options.follow, current.embedder, current.embed, force
            )
            given = replace(given, by_project=options.by_project, for_comparison=current.is_for_comparison)
            given = replace(given, is_quick=self._quick)
            source = self._reopen(current.source, options, given, current)
            return self._update(
                source, find_placement(self._storage.libraries(), source, current.name), given
            )

    def remove(self, library: LibraryRow) -> None:
        self._storage.database.require_writable()
        with sole_writer(self._storage, library.name):
            if current := self._current(library):
                with self._storage.writing() as store:
                    store.remove(current)

    def embed(self, library: LibraryRow, only_if_wanted: bool = False) -> Update:
        """Embed what has no vector yet. From then on a refresh embeds too."""
        embedded = 0
        self.rebuild(library)
        if library.embed or not only_if_wanted:
            embedded = self._embed_for_good(library)
        return Update(self._describe(self._existing(library)), unchanged=library.pages, embedded=embedded)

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
        if not _embeds(library) or not self._storage.database.writable:
            return False
        with sole_writer(self._storage, library.name):
            if not (current := self._current(library)):
                return False
            had_vectors = self._files.has_vectors(current.generation)
            return bool(self._embed(current)) or (current.embed and not had_vectors)

    def restore_vectors(self, library: LibraryRow) -> None:
        """Write a lost vector file again, if that takes next to no embedding and no wait."""
        with suppress(DocshelfError):
            # Every question to an unfinished library comes here, and a sample shows that it is one.
            if not estimate_missing(PassageIndex(self._files, library.generation), self._storage.vectors):
                with sole_writer(self._storage, library.name, patience=0):
                    embed_passages(self._storage, library, self._progress, QUICK_PASSAGES)

    def _open(self, spec: str, options: SourceOptions, given: GivenOptions, lookup: Lookup) -> Source:
        request = _request(spec, options, given, lookup)
        if early := next((each for each in self._early if each.request == request), None):
            source = early.source()  # if this is interrupted, it is still there to be abandoned
            self._early.remove(early)
            return source
        return open_source(spec, request.options, self._progress, lookup)

    def _reopen(self, spec: str, options: SourceOptions, given: GivenOptions, library: LibraryRow) -> Source:
        return self._open(spec, options, given, Lookup(earlier=library.origin, is_refresh=True))

    def _keep(self, library: LibraryRow, given: GivenOptions) -> Update:
        with self._storage.writing() as store:
            library = store.save(library._replace(embed=library.embed or given.embed))
        embedded = self._embed(library) if given.embed else 0
        return Update(self._describe(library), unchanged=library.pages, embedded=embedded)

    def _keep_fuller(self, library: LibraryRow, installed: Source, given: GivenOptions) -> Update:
        """An installed copy does not push out the docs of the same release from its registry."""
        given = replace(given, follow=None)  # it means nothing for an installed package
        options = given.source_options(library)
        if (options, given.model(library)) != (library.source_options, library.embedder):
            source = self._reopen(pinned(library), options, given, library)
            source.spec = library.source
            placement = find_placement(self._storage.libraries(), source, library.name)
            update = self._update(source, placement, given, library)
        else:
            update = self._keep(library._replace(other_source=library.other_source or installed.spec), given)
        note = Notice(
            f"{update.library.label} already holds the fuller docs of {library.source}, and they stay.",
            Advice(Do.ADD_AS_WELL, "For the installed copy as well, add it with another --name."),
        )
        return replace(update, notes=(*update.notes, note))

    def _update(
        self, source: Source, placement: Placement, given: GivenOptions, earlier: LibraryRow | None = None
    ) -> Update:
        options = given.source_options(earlier)
        if options.follow and not given.may_follow and is_registry_package(source.family):
            source, placement = keeping_followed_guides(self._storage, source, placement, options)
        old = placement.replaces
        library = self._new_row(source, placement, given, earlier)
        with working_ahead():
            changes = self._read(source, old, library, given.force)
            library = self._index(library, old, changes)
        # A new library is searchable by keyword at once. An old one serves until its successor is whole.
        embedded = self._embed(library) if old else 0
        if library.is_local:
            self._files.save_statuses(library.generation, source.statuses)
        with self._storage.writing() as store:
            placement.leave_outgrown(store)
            library = changes.save(store, library)
        embedded += 0 if old else self._embed(library)
        described = self._describe(library)
        notes = [*source.notes, *given.notes(earlier), *placement.notes(described.label)]
        if library.embed and not _embeds(library):
            notes.append(f"It will be searched by keyword alone. {NO_RUNTIME}")
        return changes.report(described, embedded, notes)

    def _read(self, source: Source, old: LibraryRow | None, library: LibraryRow, force: bool) -> PageChanges:
        check = TroubleCheck(self._storage, source, old, library) if old and not force else None

        def on_new_text(page: Page) -> None:
            if check:
                check.check_detour(page)
            if _embeds(library):  # so that a model that cannot be had fails early, and changes nothing
                load_embedder(library.embedder)

        try:
            with check.explaining_errors() if check else nullcontext():
                changes = read_changes(self._storage, source, old, on_new_text)
                if check:
                    check.judge(changes)
                elif not force:
                    check_new_site(source, changes)
        except SourceError as error:
            if old and (count := self._remove_private_pages(old, library, source)):
                said = Notice(error).without(f"Kept {old.name} as it was.")
                raise SourceError(
                    f"Removed {counted(count, 'page')} of {old.name} with text from files that are now "
                    "hidden, ignored or excluded, and changed nothing else.",
                    said,
                ) from error
            raise
        changes.let_go(source.evidence.is_private)
        return changes

    def _remove_private_pages(self, old: LibraryRow, new: LibraryRow, source: Source) -> int:
        """No failure of an update is a reason to go on serving them."""
        with self._storage.reading() as store:
            known = store.stamps(old)
        kept = {path: stamp for path, stamp in known.items() if not source.evidence.is_private(stamp)}
        if len(kept) < len(known):
            changes = PageChanges(known, kept)
            options = encode_options(
                replace(old.source_options, exclude=new.source_options.exclude), old.origin
            )
            library = self._index(old._replace(generation=new.generation, options=options), old, changes)
            if library.is_local and not kept:  # with no page, only these show when there is something to read
                self._files.save_statuses(library.generation, source.statuses)
            with self._storage.writing() as store:
                changes.save(store, library)
        return len(known) - len(kept)

    def _new_row(
        self, source: Source, placement: Placement, given: GivenOptions, earlier: LibraryRow | None
    ) -> LibraryRow:
        return LibraryRow(
            id=placement.replaces.id if placement.replaces else None,
            name=placement.name,
            version=source.version,
            source=source.spec,
            family=source.family,
            options=encode_options(given.source_options(earlier), source.origin, given.for_comparison),
            embedder=given.model(earlier or placement.replaces),
            embed=given.embed,
            generation=self._files.new(placement.name),
            refreshed=time.time(),
            other_source=placement.other_source,
        )

    def _index(self, library: LibraryRow, old: LibraryRow | None, changes: PageChanges) -> LibraryRow:
        unchanged = not changes.written and not changes.removed
        if old and unchanged and old.embedder == library.embedder and is_sound(self._storage, old):
            return library._replace(generation=old.generation)
        changes.sections = write_keywords(self._storage, library, old, changes.paths, changes.written)
        return library

    def _embed(self, library: LibraryRow) -> int:
        at_most = QUICK_PASSAGES if self._quick else None
        return embed_passages(self._storage, library, self._progress, at_most) if _embeds(library) else 0

    def _embed_for_good(self, library: LibraryRow) -> int:
        if not self._storage.database.writable and self._describe(library).embedded:
            return 0
        self._storage.database.require_writable()
        with sole_writer(self._storage, library.name):
            if not (current := self._existing(library)).embed:
                load_embedder(current.embedder)  # one that cannot be had must not come to block refreshes
                with self._storage.writing() as store:
                    current = store.save(current._replace(embed=True))
            return embed_passages(self._storage, current, self._progress, None)

    def _describe(self, library: LibraryRow) -> Library:
        with self._storage.catalog() as catalog:
            return catalog.describe(library)

    def _existing(self, library: LibraryRow) -> LibraryRow:
        if not (current := self._current(library)):
            raise NotFoundError(f"{library.name} has just been removed. Add it again.")
        return current

    def _current(self, library: LibraryRow) -> LibraryRow | None:
        """The library as it is after waiting for its lock. An id alone may have been given out again."""
        for row in self._storage.libraries():
            same = row.version == library.version or row.source == library.source
            if same and (row.id, row.name) == (library.id, library.name):
                return row
        return None


def _request(spec: str, options: SourceOptions, given: GivenOptions, lookup: Lookup) -> SourceRequest:
    return SourceRequest(spec, replace(options, follow=options.follow and given.may_follow), lookup)


def _embeds(library: LibraryRow) -> bool:
    """With no runtime the wish is kept, and the embedding is done once there is one."""
    return library.embed and not lacks_runtime(library.embedder)
