"""Writing and verifying the files of one generation."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from docshelf.errors import DamagedIndexError
from docshelf.ingest.garbage import collect_leftovers
from docshelf.ingest.headings import parse
from docshelf.ingest.spool import Spool
from docshelf.ingest.workers import batches, dismiss_workers, in_order, working_ahead
from docshelf.retrieval.embedding.vectors import embed_and_save, missing_rows, write_vectors
from docshelf.retrieval.index.index_writer import IndexPart, index_part, write_index
from docshelf.retrieval.index.passage_index import IndexedPage, PassageIndex, index_page
from docshelf.retrieval.index.postings_writer import Vocabulary
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage
from docshelf.types import Node, Page, Progress

_CHARACTERS_A_SECOND = 4e6


def is_sound(storage: Storage, library: LibraryRow) -> bool:
    """Vectors that have yet to be written are no damage."""
    try:
        PassageIndex(storage.generations, library.generation)
        if storage.generations.has_vectors(library.generation):
            storage.generations.read(library.generation, "vectors")
    except DamagedIndexError:
        return False
    return True


def write_keywords(
    storage: Storage,
    library: LibraryRow,
    old: LibraryRow | None,
    paths: Collection[str],
    written: Mapping[str, Page],
) -> Mapping[str, list[Node]]:
    """Gives the sections of the `written` pages. Others come from the old index, or their stored text."""
    sections: Spool[str, list[Node]] = Spool()

    def parts() -> Iterator[IndexPart]:
        tasks = batches(_pages(storage, old, paths, written), _seconds) if paths else [[]]
        for part, nodes in in_order(_index_pages, (library.embedder, Vocabulary()), tasks):
            sections.update((path, nodes[path]) for path in nodes if path in written)
            yield part
        dismiss_workers()

    with working_ahead():
        write_index(storage.generations.path(library.generation, "keywords"), parts())
    storage.generations.publish(library.generation, "keywords")
    return sections


def _pages(
    storage: Storage, old: LibraryRow | None, paths: Collection[str], written: Mapping[str, Page]
) -> Iterator[Page | IndexedPage]:
    numbers: dict[str, int] = {}
    if old and len(written) < len(paths):
        with suppress(DamagedIndexError):
            index = PassageIndex(storage.generations, old.generation)
            numbers = index.page_numbers()
    for path in sorted(paths):
        if path in written:
            yield written[path]
        elif path in numbers:
            yield index.whole_page(numbers[path])
        else:
            with storage.reading() as store:
                page = old and store.page(old, path)
            yield from [page] if page else []


def _seconds(page: Page | IndexedPage) -> float:
    size = len(page.text) if isinstance(page, Page) else sum(len(chunk.text) for chunk in page.chunks)
    return size / _CHARACTERS_A_SECOND


def _index_pages(
    shared: tuple[str, Vocabulary], pages: Sequence[Page | IndexedPage]
) -> tuple[IndexPart, dict[str, list[Node]]]:
    trees = {page.path: parse(page.text) for page in pages if isinstance(page, Page)}
    indexed = [index_page(page, trees[page.path]) if isinstance(page, Page) else page for page in pages]
    return index_part(indexed, *shared), {path: tree.nodes for path, tree in trees.items()}


def embed_passages(storage: Storage, library: LibraryRow, progress: Progress, at_most: int | None) -> int:
    """Embed what has no vector yet, and say how many that was. More than `at_most` is left for later."""
    index = PassageIndex(storage.generations, library.generation)
    missing = missing_rows(index, storage.vectors)
    if at_most is not None and len(missing) > at_most:
        return 0
    if missing:
        collect_leftovers()
    embed_and_save(index, missing, library.embedder, storage.vectors, progress)
    if not (files := storage.generations).has_vectors(library.generation):
        write_vectors(files.path(library.generation, "vectors"), index, storage.vectors, library.embedder)
        files.publish(library.generation, "vectors")
    return len(missing)
