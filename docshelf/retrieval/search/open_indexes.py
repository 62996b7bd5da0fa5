"""Libraries' index files, kept open between questions."""

from collections.abc import Sequence

from docshelf.retrieval.embedding.vectors import Vectors
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.retrieval.search.query import Searchable
from docshelf.store.arrays import read_arrays
from docshelf.store.catalog import Catalog
from docshelf.store.generations import Generations, damaged_index
from docshelf.store.libraries import LibraryRow


class OpenIndexes:
    def __init__(self, files: Generations) -> None:
        self._files = files
        self._open: dict[str, Searchable] = {}

    def of(self, catalog: Catalog, scope: Sequence[LibraryRow]) -> dict[str, Searchable]:
        """By label. Once open, an index stays readable even if a writer sweeps its files away."""
        wanted = {library.generation: self._searchable(library) for library in scope}
        live = {library.generation for library in catalog.libraries}
        # Replaced, never changed in place: other threads may be reading it.
        self._open = {name: each for name, each in self._open.items() if name in live} | wanted
        return {catalog.label(library): wanted[library.generation] for library in scope}

    def _searchable(self, library: LibraryRow) -> Searchable:
        files, generation = self._files, library.generation
        opened = self._open.get(generation) or Searchable(
            PassageIndex(files, generation), None, library.embedder, library.version
        )
        if opened.vectors or not len(opened.passages):
            return opened
        if files.vectors(generation).exists():
            return opened._replace(vectors=Vectors(read_arrays(files.vectors(generation))))
        if not files.keywords(generation).exists():  # so the vectors were swept, not yet to be made
            raise damaged_index(files.keywords(generation))
        return opened
