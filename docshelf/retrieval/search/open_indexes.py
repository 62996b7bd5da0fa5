"""Libraries' index files, kept open between questions."""

from collections.abc import Sequence

from docshelf.retrieval.embedding.guide_vectors import guide_vectors
from docshelf.retrieval.embedding.vectors import Vectors
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.query import Searchable
from docshelf.store.catalog import Catalog
from docshelf.store.generations import Generations
from docshelf.store.library_row import LibraryRow
from docshelf.store.vectors import VectorCache

_MOST_OTHERS = 256  # that stay open beside those of the latest search


class OpenIndexes:
    def __init__(self, files: Generations, cache: VectorCache) -> None:
        self._cache = cache
        self._files = files
        self._open: dict[str, tuple[Searchable, tuple[str, str]]] = {}  # each with the marks of its files
        self.stand_ins: dict[str, Generations] = {}  # where a read-only shelf's damaged indexes were rebuilt

    def of(self, catalog: Catalog, scope: Sequence[LibraryRow]) -> dict[str, Searchable]:
        """By label. Once open, an index stays readable even if a writer sweeps its files away."""
        wanted = {library.generation: self._opened(library) for library in scope}
        for generation, (each, marks) in wanted.items():
            if not each.vectors and not each.guides and len(each.passages) > weights.ON_THE_SPOT:
                wanted[generation] = each._replace(guides=guide_vectors(each.passages, self._cache)), marks
        live = catalog.holdings.generations
        others = [item for item in self._open.items() if item[0] in live and item[0] not in wanted]
        # Replaced, never changed in place: other threads may be reading it.
        self._open = dict(others[-_MOST_OTHERS:]) | wanted
        return {catalog.label(library): wanted[library.generation][0] for library in scope}

    def _opened(self, library: LibraryRow) -> tuple[Searchable, tuple[str, str]]:
        generation = library.generation
        files = self.stand_ins.get(generation, self._files)
        marks = files.marks(generation)
        if (known := self._open.get(generation)) and known[1] == marks:
            return known
        index = PassageIndex(files, generation)
        vectors = Vectors(files.read(generation, "vectors")) if marks[0] and len(index) else None
        return Searchable(index, vectors, library.embedder, library.version), marks
