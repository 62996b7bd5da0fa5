"""Libraries' index files, kept open between questions."""

from collections.abc import Sequence

from docshelf.file_status import status
from docshelf.retrieval.embedding.guide_vectors import guide_vectors
from docshelf.retrieval.embedding.vectors import Vectors
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.query import Searchable
from docshelf.store.arrays import read_arrays
from docshelf.store.catalog import Catalog
from docshelf.store.generations import Generations
from docshelf.store.libraries import LibraryRow
from docshelf.store.vectors import VectorCache


class OpenIndexes:
    def __init__(self, files: Generations, cache: VectorCache) -> None:
        self._cache = cache
        self._files = files
        self._open: dict[str, tuple[Searchable, list[str]]] = {}  # each with the statuses of its files
        self.stand_ins: dict[str, Generations] = {}  # where a read-only shelf's damaged indexes were rebuilt

    def of(self, catalog: Catalog, scope: Sequence[LibraryRow]) -> dict[str, Searchable]:
        """By label. Once open, an index stays readable even if a writer sweeps its files away."""
        wanted = {library.generation: self._opened(library) for library in scope}
        for generation, (each, statuses) in wanted.items():
            if not each.vectors and not each.guides and len(each.passages) > weights.ON_THE_SPOT:
                wanted[generation] = each._replace(guides=guide_vectors(each.passages, self._cache)), statuses
        live = {library.generation for library in catalog.libraries}
        # Replaced, never changed in place: other threads may be reading it.
        self._open = {name: each for name, each in self._open.items() if name in live} | wanted
        return {catalog.label(library): wanted[library.generation][0] for library in scope}

    def _opened(self, library: LibraryRow) -> tuple[Searchable, list[str]]:
        generation = library.generation
        files = self.stand_ins.get(generation, self._files)
        # Vectors first: they are swept last, so if they have gone, the keywords are found missing too.
        statuses = [status(str(path(generation))) for path in (files.vectors, files.keywords)]
        if (known := self._open.get(generation)) and known[1] == statuses:
            return known
        index = PassageIndex(files, generation)
        vectors = Vectors(read_arrays(files.vectors(generation))) if statuses[0] and len(index) else None
        return Searchable(index, vectors, library.embedder, library.version), statuses
