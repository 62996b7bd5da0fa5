"""Adding, refreshing and removing libraries: ingest, then index, then one commit."""

import re
import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from docshelf.errors import DamagedIndexError, DocshelfError, NotFoundError, SourceError, StoreError
from docshelf.ingest.source import Kept, Source
from docshelf.ingest.sources import open_source
from docshelf.ingest.tree import parse
from docshelf.retrieval.catalog import Catalog
from docshelf.retrieval.embedder import load_embedder
from docshelf.retrieval.index import Index, IndexedPage, index_page, write_index
from docshelf.retrieval.vectors import embed_and_save, missing_rows, write_vectors
from docshelf.settings import DEFAULT_EMBEDDER
from docshelf.store.arrays import read_arrays
from docshelf.store.libraries import Libraries, LibraryRow, encode_options
from docshelf.store.storage import Storage
from docshelf.types import Node, Page, Problem, Progress, SourceOptions, Update

# A question waits for the embedding of at most this many passages: a few seconds' work.
QUICK_PASSAGES = 1500
_NAME = re.compile(
    r"[^\s/\\#@:\x00-\x1f\x7f-\x9f\ud800-\udfff]+(?: [^\s/\\#@:\x00-\x1f\x7f-\x9f\ud800-\udfff]+)*"
)


@dataclass(slots=True)
class _Changes:
    pages: dict[str, tuple[Page, list[Node]]] = field(default_factory=dict)  # new or changed
    indexed: dict[str, IndexedPage] = field(default_factory=dict)
    kept: dict[str, str] = field(default_factory=dict)  # the stamps of the pages that stay, by path
    problems: list[Problem] = field(default_factory=list)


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
        if name is not None and not _NAME.fullmatch(name):
            raise DocshelfError(f"{name!r} cannot name a library. Choose a name without / \\ # @ or :.")
        self._storage.database.require_writable()
        source = open_source(spec, options, self._progress)
        name = name or source.name
        with self._locked(name):
            return self._update(source, name, embed, embedder, options)

    def refresh(self, library: LibraryRow) -> Update:
        self._storage.database.require_writable()
        with self._locked(library.name, wait=not self._quick) as ours:
            if not ours:
                raise DocshelfError("Another update of it is running. Ask again when that is done.")
            if not (current := self._current(library)):
                raise NotFoundError(f"{library.name} has just been removed. Add it again to refresh it.")
            source = open_source(current.source, current.source_options, self._progress)
            return self._update(source, current.name, current.embed, None, current.source_options)

    def remove(self, library: LibraryRow) -> None:
        self._storage.database.require_writable()
        with self._locked(library.name):
            if current := self._current(library):
                with self._storage.writing() as store:
                    store.remove(current)
                self._forget_vectors([current])

    def repair(self, library: LibraryRow) -> bool:
        """Rebuild the library's index from its stored pages if it is damaged. Says whether it was."""
        if self._is_sound(library):
            return False
        self._storage.database.require_writable()
        with self._locked(library.name):
            current = self._current(library)
            if not current or self._is_sound(current):
                return False
            rebuilt = current._replace(generation=self._files.new(current.name))
            with self._storage.reading() as store:
                paths = store.paths(current)
            self._write_index(rebuilt, current, paths, {})
            with self._storage.writing() as store:
                store.save(rebuilt)
            if rebuilt.embed:
                self._embed(rebuilt)
            return True

    def _is_sound(self, library: LibraryRow) -> bool:
        vectors = self._files.vectors(library.generation)
        try:
            Index(self._files, library.generation, verify=True)
            return bool((not library.embed and not vectors.exists()) or read_arrays(vectors, verify=True))
        except DamagedIndexError:
            return False

    def _update(
        self, source: Source, name: str, embed: bool, embedder: str | None, options: SourceOptions
    ) -> Update:
        with self._storage.reading() as store:
            replaced = _replaced(store, source, name)
            old = replaced[0] if replaced else None
            known = store.stamps(old) if old else {}
        embedder = embedder or (old.embedder if old else DEFAULT_EMBEDDER)
        library = LibraryRow(
            old.id if old else None,
            old.name if old else name,
            source.version,
            source.spec,
            source.family,
            encode_options(options),
            embedder,
            embed,
            self._files.new(name),
            refreshed=time.time(),
        )
        with ThreadPoolExecutor(1) as background:
            model = background.submit(load_embedder, embedder) if embed and not old else None
            changes = self._read(source, old, known)
            removed = sorted(known.keys() - changes.kept.keys() - changes.pages.keys())
            if old and not changes.pages and not removed and old.embedder == embedder and self._opens(old):
                library = library._replace(generation=old.generation)
            else:
                self._write_index(library, old, [*changes.kept, *changes.pages], changes.indexed)
            changes.indexed.clear()
            if model:
                model.result()  # a model that cannot be had must leave the shelf as it was
        # A new library is searchable by keyword at once. An old one serves until its successor is whole.
        embedded = self._embed(library) if embed and old else 0
        with self._storage.writing() as store:
            for other in replaced[1:]:
                store.remove(other)
            library = store.save(library)
            store.remove_pages(library, [*removed, *(path for path in changes.pages if path in known)])
            store.restamp(
                library, {path: stamp for path, stamp in changes.kept.items() if stamp != known[path]}
            )
            for page, nodes in changes.pages.values():
                store.add_page(library, page, nodes)
            library = store.recount(library)
        written = sorted(changes.pages)
        changes.pages.clear()
        self._forget_vectors([each for each in replaced if each.generation != library.generation])
        if embed and not old:
            embedded = self._embed(library)
        with self._storage.reading() as store:
            described = Catalog(store, self._files).describe(library)
        return Update(
            described,
            added=tuple(path for path in written if path not in known),
            changed=tuple(path for path in written if path in known),
            removed=tuple(removed),
            unchanged=len(changes.kept),
            embedded=embedded,
            problems=tuple(changes.problems),
            notes=tuple(source.notes),
        )

    def _read(self, source: Source, old: LibraryRow | None, known: dict[str, str]) -> _Changes:
        changes = _Changes()
        for item in source.pages(known):
            if isinstance(item, Problem):
                changes.problems.append(item)
            elif item.path in changes.kept or item.path in changes.pages:
                continue
            elif isinstance(item, Kept) or (old and item.path in known and self._is_stored(old, item)):
                changes.kept[item.path] = item.stamp
            else:
                tree = parse(item.text)
                changes.pages[item.path] = item, tree.nodes
                changes.indexed[item.path] = index_page(item, tree)
        if not changes.pages and not changes.kept:
            raise SourceError(f"{source.spec} has no documents. Check the source, --include and --exclude.")
        return changes

    def _is_stored(self, library: LibraryRow, page: Page) -> bool:
        with self._storage.reading() as store:
            stored = store.page(library, page.path)
        return stored is not None and (stored.text, stored.url, stored.title) == (
            page.text,
            page.url,
            page.title,
        )

    def _opens(self, library: LibraryRow) -> bool:
        with suppress(DamagedIndexError):
            return Index(self._files, library.generation) is not None
        return False

    def _write_index(
        self, library: LibraryRow, old: LibraryRow | None, paths: list[str], indexed: dict[str, IndexedPage]
    ) -> None:
        """Pages that are not in `indexed` come from the old index or, failing that, from their stored text."""
        if old and len(indexed) < len(paths):
            with suppress(DamagedIndexError):
                indexed = {
                    page.path: page for page in Index(self._files, old.generation, verify=True).pages()
                } | indexed
            with self._storage.reading() as store:
                stored = filter(None, (store.page(old, path) for path in paths if path not in indexed))
                indexed = indexed | {page.path: index_page(page, parse(page.text)) for page in stored}
        write_index(
            self._files, library.generation, library.embedder, [indexed[path] for path in sorted(paths)]
        )

    def _embed(self, library: LibraryRow) -> int:
        target, cache = self._files.vectors(library.generation), self._storage.vectors
        if target.exists():
            return 0
        index = Index(self._files, library.generation)
        missing = missing_rows(index, cache)
        if self._quick and len(missing) > QUICK_PASSAGES:
            return 0
        embed_and_save(index, missing, library.embedder, cache, self._progress)
        write_vectors(target, index, cache, library.embedder)
        return len(missing)

    def tidy(self) -> None:
        self._sweep()
        self._forget_unused(set(self._storage.vectors.keys()), ())

    def _forget_vectors(self, gone: list[LibraryRow]) -> None:
        with suppress(StoreError):  # the update itself has succeeded, and `check` tidies what is left
            generations = [each.generation for each in gone]
            keys = {key for each in generations for key in Index(self._files, each).keys.tolist()}
            self._forget_unused(keys, generations)

    def _forget_unused(self, keys: set[int], gone: Collection[str]) -> None:
        for path in self._files.folder.glob("*.keywords"):
            if keys and path.stem not in gone:
                with suppress(DamagedIndexError):  # swept by another writer meanwhile
                    keys.difference_update(Index(self._files, path.stem).keys.tolist())
        if keys:
            self._storage.vectors.forget(keys)

    def _current(self, library: LibraryRow) -> LibraryRow | None:
        with self._storage.reading() as store:
            return next(
                (row for row in store.all() if (row.id, row.name) == (library.id, library.name)), None
            )

    @contextmanager
    def _locked(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        self._live()  # a damaged or newer shelf is refused before anything is written beside it
        with self._files.locked(self._files.owner(name), wait=wait) as ours:
            try:
                yield ours
            finally:
                if ours:
                    self._files.sweep(self._files.owner(name), self._live())
        self._sweep()

    def _sweep(self) -> None:
        """Delete what interrupted writers left, but not what a running one is building."""
        for owner in self._files.leftovers(self._live()):
            with self._files.locked(owner, wait=False) as ours:
                if ours:
                    self._files.sweep(owner, self._live())

    def _live(self) -> set[str]:
        with self._storage.reading() as store:
            return {library.generation for library in store.all()}


def _replaced(store: Libraries, source: Source, name: str) -> list[LibraryRow]:
    """The libraries that this source takes the place of: its earlier self, and this version added otherwise."""
    namesakes = [row for row in store.all() if row.name.casefold() == name.casefold()]
    same_version = [row for row in namesakes if row.version == source.version]
    if same_version and same_version[0].family != source.family:
        raise DocshelfError(
            f"The library {name} already holds {same_version[0].source}. "
            f"Add this source with another --name, or `docshelf remove {name}` first."
        )
    return same_version + [row for row in namesakes if row.source == source.spec and row not in same_version]
