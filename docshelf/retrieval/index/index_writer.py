"""Making what passage_index.py reads. Each part of a few pages is made alone, in any process."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from docshelf.retrieval.index.bm25 import hashed
from docshelf.retrieval.index.outdated import outdated_passages
from docshelf.retrieval.index.passage_index import IndexedPage, searched_text
from docshelf.retrieval.index.passages import Chunk
from docshelf.retrieval.index.postings_writer import PostingsWriter, TermCounts, Vocabulary, count_terms
from docshelf.retrieval.index.priors import defined_names, page_kind
from docshelf.retrieval.index.recipes import is_first_recipe
from docshelf.retrieval.index.records import RecordWriter, encoded
from docshelf.retrieval.index.terms import hash64
from docshelf.retrieval.index.traits import TRAITS, link_scores, passage_traits
from docshelf.retrieval.index.trimming import for_embedding
from docshelf.store.arrays import Array, write_arrays

_DEFINITION = np.dtype([("names", np.int64), ("name_rows", np.int32), ("certainties", np.float32)])


class IndexPart(NamedTuple):
    """Its pages and passages are numbered from 0."""

    links: dict[str, Sequence[str]]  # by path
    columns: dict[str, Array]
    records: dict[str, list[bytes]]
    counts: TermCounts


def index_part(pages: Sequence[IndexedPage], embedder: str, vocabulary: Vocabulary) -> IndexPart:
    chunks = [chunk for page in pages for chunk in page.chunks]
    texts = [searched_text(page.topic, chunk) for page in pages for chunk in page.chunks]
    page_of = np.repeat(np.arange(len(pages), dtype=np.int32), [len(page.chunks) for page in pages])
    opens = [
        not n or page.chunks[n - 1].anchor != c.anchor for page in pages for n, c in enumerate(page.chunks)
    ]
    traits = (row for page in pages for row in passage_traits(page.chunks, 0))
    embedded = map(for_embedding, texts) if is_first_recipe(embedder) else texts
    columns = {
        "page_of": page_of,
        "opens": np.array(opens, bool),
        "page_kinds": np.array([page_kind(page.path, page.chunks) for page in pages], np.uint8),
        "sizes": np.fromiter((sum(map(len, chunk.parts)) for chunk in chunks), np.int32),
        "traits": np.fromiter(traits, np.dtype((np.float32, len(TRAITS)))),
        "keys": hashed(f"{embedder}\n{text}" for text in embedded),
        "definitions": _definitions(chunks, opens),
        **_outdated(pages),
    }
    records = {
        "pages": encoded(page[:3] for page in pages),
        "links": encoded(page.links for page in pages),
        "chunks": encoded(chunks),
    }
    counts = count_terms(texts, page_of, len(pages), vocabulary)
    return IndexPart({page.path: page.links for page in pages}, columns, records, counts)


def write_index(path: Path, parts: Iterable[IndexPart]) -> None:
    """There is at least one part, if only an empty one."""
    links: dict[str, Sequence[str]] = {}
    columns: dict[str, list[Array]] = defaultdict(list)
    records: dict[str, RecordWriter] = {}
    postings, rows = PostingsWriter(), 0
    for part in parts:
        part.columns["page_of"] += len(links)
        part.columns["definitions"]["name_rows"] += rows
        part.columns["marked_at"][part.columns["marked_at"] >= 0] += rows
        rows += len(part.columns["keys"])
        links |= part.links
        for name, column in part.columns.items():
            columns[name].append(column)
        for name, values in part.records.items():
            records.setdefault(name, RecordWriter(name)).extend(values)
        postings.add(part.counts)
    arrays = {name: np.concatenate(columns.pop(name)) for name in list(columns)}
    arrays["section_of"] = np.cumsum(arrays.pop("opens"), dtype=np.int32)
    linked = np.array(link_scores(list(links), list(links.values())))
    links.clear()
    arrays["traits"][:, TRAITS.index("linked")] = linked[arrays["page_of"]]
    definitions = arrays.pop("definitions")
    names = _DEFINITION.names or ()
    definitions = definitions[np.lexsort([definitions[name] for name in reversed(names)])]
    arrays |= {name: definitions[name] for name in names}
    written = {name: array for writer in records.values() for name, array in writer.arrays().items()}
    write_arrays(path, {**arrays, **written, **postings.arrays()})


def _definitions(chunks: Sequence[Chunk], opens: Sequence[bool]) -> Array:
    found = [
        (hash64(name), row, certainty)
        for row, chunk in enumerate(chunks)
        for name, certainty in defined_names(chunk, opens[row])
    ]
    return np.array(found, _DEFINITION)


def _outdated(pages: Sequence[IndexedPage]) -> dict[str, Array]:
    starts = list(accumulate((len(page.chunks) for page in pages), initial=0))
    marks, versions = np.full(starts[-1], -1, np.int32), np.zeros(starts[-1], np.uint8)
    for start, page in zip(starts, pages, strict=False):
        for row, mark, version in outdated_passages(page.chunks):
            marks[start + row], versions[start + row] = start + mark, version
    return {"marked_at": marks, "old_versions": versions}
