"""An index for a library on a read-only shelf whose own is damaged, or from another release of docshelf."""

from collections.abc import Mapping
from copy import copy
from pathlib import Path
from shutil import rmtree
from tempfile import gettempdir, mkdtemp
from weakref import finalize

from docshelf.retrieval.embedding.vectors import missing_rows, write_vectors
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.store.disk import disk_errors
from docshelf.store.generations import Generations
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage
from docshelf.store.vectors import VectorCache
from docshelf.update.indexing import write_keywords

_MOST_BORROWED = 0.02  # of a library's vectors


def build_stand_in(storage: Storage, library: LibraryRow) -> Generations:
    """In a temporary folder, from the stored pages and vectors. It is deleted once nothing uses it."""
    with disk_errors(Path(gettempdir())):
        files = Generations(Path(mkdtemp(prefix="docshelf-")))
        finalize(files, rmtree, files.folder.parent, ignore_errors=True)
        files.folder.mkdir()
    elsewhere = copy(storage)
    elsewhere.generations = files
    with storage.reading() as store:
        paths = store.paths(library)
    write_keywords(elsewhere, library, library, paths, {})
    if library.embed:
        index = PassageIndex(files, library.generation)
        was_embedded = storage.generations.has_vectors(library.generation)
        if len(missing_rows(index, storage.vectors)) <= was_embedded * _MOST_BORROWED * len(index):
            path = files.path(library.generation, "vectors")
            write_vectors(path, index, _WithNeighbours(storage.vectors), library.embedder)
    return files


class _WithNeighbours(VectorCache):
    """Another release cuts a few passages differently. Each is shortlisted by the vector of the one before.

    That spares loading the model. A search that shortlists such a passage embeds it on the spot.
    """

    def __init__(self, cache: VectorCache) -> None:
        self._cache = cache

    def get(self, keys: list[int]) -> dict[int, bytes]:
        found = self._cache.get(keys)
        if neighbour := next((found[key] for key in keys if key in found), None):
            for key in keys:
                neighbour = found.setdefault(key, neighbour)
        return found

    def put(self, vectors: Mapping[int, bytes]) -> None:
        """The shelf is only read."""
