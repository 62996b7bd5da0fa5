"""One generation of a library's index: its passages and their postings."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from docshelf.ingest.headings import HeadingTree
from docshelf.retrieval.index.bm25 import spans
from docshelf.retrieval.index.passages import Chunk, split_page
from docshelf.retrieval.index.records import read_record
from docshelf.retrieval.index.traits import linked_pages
from docshelf.store.arrays import Array
from docshelf.store.generations import Generations
from docshelf.types import Page


class IndexedPage(NamedTuple):
    path: str
    url: str
    topic: str  # what the page is about, where its headings do not say
    chunks: list[Chunk]
    links: Sequence[str] = ()


def index_page(page: Page, tree: HeadingTree) -> IndexedPage:
    tops = {node.headings[0] for node in tree.nodes if node.headings}
    has_one_title = len(tops) == 1 and page.title in ("", *tops)
    topic = "" if has_one_title else page.title or PurePosixPath(page.path).stem.replace("-", " ")
    return IndexedPage(
        page.path, page.url, topic[:200], split_page(page, tree), linked_pages(page.path, page.text)
    )


def searched_text(topic: str, chunk: Chunk) -> str:
    """What both keywords and vectors are made from: a passage under its headings."""
    return f"{' > '.join(filter(None, (topic, *chunk.headings)))[-300:]}\n{chunk.text}"


class PassageIndex:
    def __init__(self, files: Generations, generation: str) -> None:
        self.arrays = arrays = files.read(generation, "keywords")
        self.keys = arrays["keys"]
        self.page_of = arrays["page_of"]
        self.section_of = arrays["section_of"]
        self.page_kinds = arrays["page_kinds"]
        self.sizes = arrays["sizes"]
        self.traits = arrays["traits"]
        self.marked_at = arrays["marked_at"]  # the row that opens the deprecated section around it, or -1
        self.old_versions = arrays["old_versions"]
        self.page_count = len(arrays["pages_offsets"]) - 1

    def __len__(self) -> int:
        return len(self.keys)

    def chunk(self, row: int) -> Chunk:
        anchor, headings, *rest = self._record("chunks", row)
        return Chunk(anchor, tuple(headings), *rest)

    def page(self, row: int) -> IndexedPage:
        """The page that holds a row, without its passages."""
        path, url, topic = self._record("pages", self.page_of[row])
        return IndexedPage(path, url, topic, [])

    def page_numbers(self) -> dict[str, int]:
        return {self._record("pages", number)[0]: number for number in range(self.page_count)}

    def whole_page(self, number: int) -> IndexedPage:
        path, url, topic = self._record("pages", number)
        rows = range(*self.page_of.searchsorted(np.array([number, number + 1], self.page_of.dtype)).tolist())
        return IndexedPage(path, url, topic, list(map(self.chunk, rows)), self._record("links", number))

    def defining(self, names: Array) -> tuple[Array, Array]:
        """The rows that define any of the hashed names, and how surely."""
        starts, ends = (np.searchsorted(self.arrays["names"], names, side) for side in ("left", "right"))
        found = spans(starts, ends - starts)
        return self.arrays["name_rows"][found], self.arrays["certainties"][found]

    def searched_text(self, row: int) -> str:
        return searched_text(self.page(row).topic, self.chunk(row))

    def _record(self, name: str, number: int) -> Any:
        return read_record(self.arrays, name, number)
