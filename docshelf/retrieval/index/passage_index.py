"""One generation of a library's index: its passages and their postings."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from docshelf.ingest.headings import HeadingTree
from docshelf.retrieval.index.bm25 import build_postings, hashed, spans
from docshelf.retrieval.index.outdated import outdated_passages
from docshelf.retrieval.index.passages import Chunk, split_page
from docshelf.retrieval.index.priors import defined_names, page_kind
from docshelf.retrieval.index.recipes import is_first_recipe
from docshelf.retrieval.index.terms import hash64
from docshelf.retrieval.index.traits import TRAITS, link_scores, linked_pages, passage_traits
from docshelf.retrieval.index.trimming import for_embedding
from docshelf.store.arrays import Array, read_arrays, write_arrays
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


def write_index(files: Generations, generation: str, embedder: str, pages: Sequence[IndexedPage]) -> None:
    def texts() -> Iterator[str]:
        return (searched_text(page.topic, chunk) for page in pages for chunk in page.chunks)

    page_of = np.repeat(np.arange(len(pages), dtype=np.int32), [len(page.chunks) for page in pages])
    chunks = [chunk for page in pages for chunk in page.chunks]
    opens = [
        not n or page.chunks[n - 1].anchor != c.anchor for page in pages for n, c in enumerate(page.chunks)
    ]
    arrays: dict[str, Array] = {
        "page_of": page_of,
        "section_of": np.cumsum(opens, dtype=np.int32),
        "page_kinds": np.array([page_kind(page.path, page.chunks) for page in pages], np.uint8),
        "sizes": np.fromiter((sum(map(len, chunk.parts)) for chunk in chunks), np.int32),
        "traits": _traits(pages),
        "keys": hashed(
            f"{embedder}\n{text}"
            for text in map(for_embedding if is_first_recipe(embedder) else str, texts())
        ),
        **_definitions(chunks, opens),
        **_outdated(pages),
        **build_postings(texts(), page_of),
        **_records("pages", (page[:3] for page in pages)),
        **_records("links", (page.links for page in pages)),
        **_records("chunks", chunks),
    }
    write_arrays(files.keywords(generation), arrays)


def _traits(pages: Sequence[IndexedPage]) -> Array:
    linked = link_scores([page.path for page in pages], [page.links for page in pages])
    rows = (
        row for page, score in zip(pages, linked, strict=True) for row in passage_traits(page.chunks, score)
    )
    return np.fromiter(rows, np.dtype((np.float32, len(TRAITS))))


def _definitions(chunks: Sequence[Chunk], opens: Sequence[bool]) -> dict[str, Array]:
    found = (
        (hash64(name), row, certainty)
        for row, chunk in enumerate(chunks)
        for name, certainty in defined_names(chunk, opens[row])
    )
    table = np.array(
        sorted(found), [("names", np.int64), ("name_rows", np.int32), ("certainties", np.float32)]
    )
    return {column: table[column] for column in ("names", "name_rows", "certainties")}


def _outdated(pages: Sequence[IndexedPage]) -> dict[str, Array]:
    starts = list(accumulate((len(page.chunks) for page in pages), initial=0))
    marks, versions = np.full(starts[-1], -1, np.int32), np.zeros(starts[-1], np.uint8)
    for start, page in zip(starts, pages, strict=False):
        for row, mark, version in outdated_passages(page.chunks):
            marks[start + row], versions[start + row] = start + mark, version
    return {"marked_at": marks, "old_versions": versions}


def _records(name: str, records: Iterable[object]) -> dict[str, Array]:
    data, offsets, encode = bytearray(), [0], json.JSONEncoder(ensure_ascii=False).encode
    for record in records:
        data += encode(record).encode()
        offsets.append(len(data))
    return {name: np.frombuffer(data, np.uint8), f"{name}_offsets": np.array(offsets)}


class PassageIndex:
    def __init__(self, files: Generations, generation: str) -> None:
        self.arrays = arrays = read_arrays(files.keywords(generation))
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

    def pages(self) -> Iterator[IndexedPage]:
        bounds = np.searchsorted(self.page_of, np.arange(self.page_count + 1)).tolist()
        for number in range(self.page_count):
            path, url, topic = self._record("pages", number)
            chunks = [self.chunk(row) for row in range(*bounds[number : number + 2])]
            yield IndexedPage(path, url, topic, chunks, self._record("links", number))

    def defining(self, names: Array) -> tuple[Array, Array]:
        """The rows that define any of the hashed names, and how surely."""
        starts, ends = (np.searchsorted(self.arrays["names"], names, side) for side in ("left", "right"))
        found = spans(starts, ends - starts)
        return self.arrays["name_rows"][found], self.arrays["certainties"][found]

    def searched_text(self, row: int) -> str:
        return searched_text(self.page(row).topic, self.chunk(row))

    def _record(self, name: str, number: int) -> Any:
        start, end = self.arrays[f"{name}_offsets"][number : number + 2].tolist()
        return json.loads(str(self.arrays[name].data[start:end], "utf-8"))
