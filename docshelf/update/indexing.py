"""Writing and verifying the files of one generation."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from docshelf.errors import DamagedIndexError
from docshelf.ingest.headings import parse
from docshelf.retrieval.embedding.vectors import embed_and_save, missing_rows, write_vectors
from docshelf.retrieval.index.passage_index import IndexedPage, PassageIndex, index_page, write_index
from docshelf.store.arrays import read_arrays
from docshelf.store.libraries import LibraryRow
from docshelf.store.storage import Storage
from docshelf.types import Progress


def is_sound(storage: Storage, library: LibraryRow) -> bool:
    """Vectors that have yet to be written are no damage."""
    try:
        PassageIndex(storage.generations, library.generation)
        if (vectors := storage.generations.vectors(library.generation)).exists():
            read_arrays(vectors)
    except DamagedIndexError:
        return False
    return True


def write_keywords(
    storage: Storage,
    library: LibraryRow,
    old: LibraryRow | None,
    paths: Collection[str],
    indexed: Mapping[str, IndexedPage],
) -> None:
    """Pages that are not in `indexed` come from the old index or, failing that, from their stored text."""
    pages: dict[str, IndexedPage] = {}
    if old and len(indexed) < len(paths):
        with suppress(DamagedIndexError):
            index = PassageIndex(storage.generations, old.generation)
            pages = {page.path: page for page in index.pages()}
        with storage.reading() as store:
            lacking = (store.page(old, path) for path in paths if path not in pages and path not in indexed)
            pages |= {page.path: index_page(page, parse(page.text)) for page in lacking if page}
    pages |= indexed
    write_index(
        storage.generations, library.generation, library.embedder, [pages[path] for path in sorted(paths)]
    )


def embed_passages(storage: Storage, library: LibraryRow, progress: Progress, at_most: int | None) -> int:
    """Embed what has no vector yet, and say how many that was. More than `at_most` is left for later."""
    index = PassageIndex(storage.generations, library.generation)
    missing = missing_rows(index, storage.vectors)
    if at_most is not None and len(missing) > at_most:
        return 0
    embed_and_save(index, missing, library.embedder, storage.vectors, progress)
    if not (target := storage.generations.vectors(library.generation)).exists():
        write_vectors(target, index, storage.vectors, library.embedder)
    return len(missing)
