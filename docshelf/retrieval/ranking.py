"""Which passages answer a question: keywords and vectors propose, word-by-word matching decides."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docshelf.retrieval.embedder import load_embedder
from docshelf.retrieval.index import Index
from docshelf.retrieval.keywords import Postings, rarity
from docshelf.retrieval.terms import hash64, question_terms
from docshelf.retrieval.vectors import Vectors
from docshelf.store.arrays import Array
from docshelf.store.vectors import VectorCache
from docshelf.types import Mode

KEYWORD = 0.2
PAGE = 0.1
NEIGHBOURS = 0.4
LATE = 1.2
SHORTLIST = 40


class Searchable(NamedTuple):
    index: Index
    vectors: Vectors | None
    embedder: str


class Ranked(NamedTuple):
    library: int  # its position among those searched
    row: int
    score: float


class Ranking(NamedTuple):
    best: list[Ranked]
    weak: bool


def top(scores: Array, count: int) -> Array:
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, -count)[-count:]


def rank(
    libraries: Sequence[Searchable], question: str, mode: Mode, depth: int, cache: VectorCache
) -> Ranking:
    hashes = np.array([hash64(term) for term in question_terms(question)], np.int64)
    passages = [Postings(each.index.arrays, "passage", hashes, len(each.index)) for each in libraries]
    pages = [Postings(each.index.arrays, "page", hashes, each.index.page_count) for each in libraries]
    keyword = [each.scores(rarity(passages)) for each in passages]
    page = [each.scores(rarity(pages)) for each in pages]
    best_keyword = max(each.max(initial=1e-9) for each in keyword)
    best_page = max(each.max(initial=1e-9) for each in page)
    found = []
    for number, library in enumerate(libraries):
        index = library.index
        rows = top(keyword[number], max(depth, 100))
        if mode == "keyword" or not library.vectors:
            rows = rows[keyword[number][rows] > 0]
            scores = (
                KEYWORD * keyword[number][rows] / best_keyword
                + PAGE * page[number][index.page_of[rows]] / best_page
            )
        else:
            asked = load_embedder(library.embedder).embed_question(question)
            rows = np.union1d(rows, top(library.vectors.closeness(asked.vector), 300))
            scores = library.vectors.cosines(rows, asked.vector)
            if mode == "hybrid":
                scores += (
                    KEYWORD * keyword[number][rows] / best_keyword
                    + PAGE * page[number][index.page_of[rows]] / best_page
                )
        found += [
            Ranked(number, row, score) for row, score in zip(rows.tolist(), scores.tolist(), strict=True)
        ]
    return Ranking(sorted(found, key=lambda each: -each.score)[:depth], False)
