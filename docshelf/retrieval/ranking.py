"""Which passages answer a question. Keywords and vectors each propose some; word-by-word matching decides."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docshelf.retrieval.embedder import QuestionVectors, load_embedder
from docshelf.retrieval.index import Index
from docshelf.retrieval.keywords import Postings, hashed, rarity
from docshelf.retrieval.priors import asked_names, beside_the_point
from docshelf.retrieval.spelling import repair
from docshelf.retrieval.terms import question_terms, terms
from docshelf.retrieval.vectors import Vectors, late_matches, packed_vectors, pooled, unit_rows
from docshelf.store.arrays import Array
from docshelf.store.vectors import VectorCache
from docshelf.types import Mode

# What each signal adds to a score. docs/benchmarks.md shows how they were chosen, and what each is worth.
COSINE = 0.25
KEYWORD = 0.05  # times the passage's BM25 over the best one's
PAGE = 0.04  # the same for its page
SECTION = 0.75  # the share of the first two that comes from the best passage of its section
LATE = 0.75  # how well it matches each word of the question, rare words counting most
FEEDBACK = 0.11  # its cosine with the best few passages
PROSE = 0.18
ASIDE = 0.13  # taken from changelogs and contributors' pages, unless the question is after them
DEFINITION = 0.5  # it defines the identifier that is the whole question
MENTIONED_DEFINITION = 0.03  # or one within the question
VERBATIM = 0.15  # it holds the question word for word

SHORTLIST = 40  # passages matched word by word, or embedded on the spot
_BY_KEYWORD = 100
_BY_VECTOR = 300
_FEEDBACK_PASSAGES = 4
_VERBATIM_PASSAGES = 20

_POOL = np.dtype(
    [
        ("library", np.int32),
        ("row", np.int64),
        ("section", np.int64),
        ("keyword", np.float32),
        ("cosine", np.float32),
        ("bonus", np.float32),
    ]
)


class Searchable(NamedTuple):
    passages: Index
    vectors: Vectors | None  # None until the library is fully embedded
    embedder: str


class Ranked(NamedTuple):
    library: int  # its position among those searched
    row: int
    score: float


class Ranking(NamedTuple):
    best: list[Ranked]
    weak: bool


def rank(libraries: Sequence[Searchable], question: str, mode: Mode, depth: int, cache: VectorCache) -> Ranking:
    ranker = _Ranker(libraries, question, mode, cache)
    pool = ranker.gather(depth)
    if not len(pool):
        return Ranking([], True)
    scores, weak = (KEYWORD * pool["keyword"] + pool["bonus"], False) if mode == "keyword" else ranker.fuse(pool)
    order = np.argsort(-scores, kind="stable")[:depth]
    columns = (pool["library"][order], pool["row"][order], scores[order])
    return Ranking(list(map(Ranked, *(column.tolist() for column in columns))), weak)


class _Ranker:
    def __init__(self, libraries: Sequence[Searchable], question: str, mode: Mode, cache: VectorCache) -> None:
        self._libraries, self._question, self._mode, self._cache = libraries, question, mode, cache
        self._asked = self._embed()
        unfamiliar = (word for asked in self._asked.values() for word, pieces in asked.words if pieces > 1)
        self._question = repair(question, unfamiliar, self._frequencies)
        if self._question != question:
            self._asked = self._embed()

    def gather(self, depth: int) -> Array:
        """The passages worth scoring, from all libraries, on scales that do not depend on the library."""
        wanted = hashed(question_terms(self._question))
        passages, pages = self._postings("passage", wanted), self._postings("page", wanted)
        keyword, page = _shares_of_best(passages), _shares_of_best(pages)
        names, whole = asked_names(self._question)
        hashed_names = hashed(names)
        aside = ASIDE * np.array(beside_the_point(self._question))
        pools = []
        for number, (index, vectors, embedder) in enumerate(self._libraries):
            defining, certainties = index.defining(hashed_names)
            rows = np.union1d(self._propose(number, keyword[number], depth), defining)
            pool = np.zeros(len(rows), _POOL)
            pool["library"], pool["row"] = number, rows
            pool["section"] = (number << 32) + index.section_of[rows].astype(np.int64)
            pool["keyword"] = keyword[number][rows]
            on_page = index.page_of[rows]
            pool["bonus"] = PAGE * page[number][on_page] + PROSE * index.prose[rows] - aside[index.page_kinds[on_page]]
            defined = np.zeros(len(rows))
            np.maximum.at(defined, np.searchsorted(rows, defining), certainties)
            pool["bonus"] += (DEFINITION if whole else MENTIONED_DEFINITION) * defined
            if vectors and self._asked:
                pool["cosine"] = self._calibrated(vectors.cosines(rows, self._asked[embedder].vector), embedder)
            pools.append(pool)
        pool = np.concatenate(pools)
        if sum(each.frequencies for each in passages).all():
            self._reward_verbatim(pool)
        return pool

    def fuse(self, pool: Array) -> tuple[Array, bool]:
        if self._mode == "semantic":
            pool["keyword"] = pool["bonus"] = 0
        self._embed_pending(pool)
        own = COSINE * pool["cosine"] + KEYWORD * pool["keyword"]
        # The pool is in reading order, so a section's passages lie together.
        starts = np.flatnonzero(np.diff(pool["section"], prepend=-1))
        section = np.repeat(np.maximum.reduceat(own, starts), np.diff(starts, append=len(pool)))
        scores = SECTION * section + (1 - SECTION) * own + pool["bonus"]
        shortlist = np.argsort(-(own + scores), kind="stable")[:SHORTLIST]
        late, feedback = self._match_closely(pool[shortlist])
        close = LATE * late + FEEDBACK * feedback
        gains = np.full(len(pool), close.min())
        gains[shortlist] = close
        self.debug = dict(late=late, cos=pool["cosine"][shortlist], fb=feedback, score=(scores + gains)[shortlist], kw=pool["keyword"][shortlist])
        _Ranker.last = self
        return scores + gains, False

    def _embed(self) -> dict[str, QuestionVectors]:
        models = () if self._mode == "keyword" else dict.fromkeys(each.embedder for each in self._libraries)
        return {model: load_embedder(model).embed_question(self._question) for model in models}

    def _postings(self, level: str, wanted: Array) -> list[Postings]:
        return [Postings(each.passages.arrays, level, wanted) for each in self._libraries]

    def _frequencies(self, stems: Sequence[str]) -> Array:
        return np.asarray(sum(each.frequencies for each in self._postings("passage", hashed(stems))))

    def _propose(self, number: int, keyword: Array, depth: int) -> Array:
        index, vectors, embedder = self._libraries[number]
        if self._asked and not vectors and len(index) <= SHORTLIST:
            return np.arange(len(index))
        rows = _best(keyword, max(depth, _BY_KEYWORD))
        if not vectors or not self._asked:
            return rows
        closeness = vectors.closeness(self._asked[embedder].vector)
        return np.concatenate([rows, _best(closeness, max(depth, _BY_VECTOR, len(index) // 300))])

    def _calibrated(self, cosines: Array, embedder: str) -> Array:
        floor = self._asked[embedder].floor
        return (cosines - floor) / (1 - floor)

    def _reward_verbatim(self, pool: Array) -> None:
        phrase = " ".join(self._question.lower().split()).strip("\"'`?.(")
        for place in _best(pool["keyword"], _VERBATIM_PASSAGES):
            text = self._libraries[pool["library"][place]].passages.chunk(pool["row"][place]).text
            pool["bonus"][place] += VERBATIM * (phrase in " ".join(text.lower().split()))

    def _embed_pending(self, pool: Array) -> None:
        """Give cosines to the best keyword matches of the libraries that are not embedded yet."""
        pending = np.flatnonzero(np.array([not each.vectors for each in self._libraries])[pool["library"]])
        if len(pending):
            lexical = KEYWORD * pool["keyword"][pending] + pool["bonus"][pending]
            chosen = pending[np.argsort(-lexical, kind="stable")[:SHORTLIST]]
            for embedder, (places, packed) in self._packed(pool[chosen]).items():
                cosines = unit_rows(pooled(packed)) @ self._asked[embedder].vector
                pool["cosine"][chosen[places]] = self._calibrated(cosines, embedder)

    def _match_closely(self, shortlist: Array) -> tuple[Array, Array]:
        late, feedback = shortlist["cosine"].copy(), np.zeros(len(shortlist))
        for embedder, (places, packed) in self._packed(shortlist).items():
            asked, vectors = self._asked[embedder], unit_rows(pooled(packed))
            best = unit_rows(vectors[np.argsort(places)[:_FEEDBACK_PASSAGES]].sum(axis=0, keepdims=True))
            feedback[places] = self._calibrated(vectors @ best[0], embedder)
            if (weights := self._piece_weights(asked)).any():
                self.M = late_matches(packed, asked); self.w = weights / weights.sum(); self.words = asked.words
                late[places] = late_matches(packed, asked) @ (weights / weights.sum())
        return late, feedback

    def _piece_weights(self, asked: QuestionVectors) -> Array:
        stems = [terms(word)[0] if word.isalnum() and terms(word) else "" for word, _ in asked.words]
        # A word that the model cuts into many pieces should not outweigh the others by their number.
        shares = [bool(stem) / pieces**0.5 for stem, (_, pieces) in zip(stems, asked.words, strict=True)]
        return rarity(self._postings("passage", hashed(stems))) * shares

    def _packed(self, entries: Array) -> dict[str, tuple[list[int], list[bytes]]]:
        """The entries' places and stored vectors, kept apart by model."""
        by_model: dict[str, tuple[list[int], list[bytes]]] = {}
        for number in set(entries["library"].tolist()):
            index, _, embedder = self._libraries[number]
            own = np.flatnonzero(entries["library"] == number)
            places, packed = by_model.setdefault(embedder, ([], []))
            places += own.tolist()
            packed += packed_vectors(index, entries["row"][own].tolist(), embedder, self._cache)
        return by_model


def _shares_of_best(postings: Sequence[Postings]) -> list[Array]:
    weights = rarity(postings)
    scores = [each.scores(weights) for each in postings]
    best = max(each.max(initial=1e-9) for each in scores)
    return [np.divide(each, best, out=each) for each in scores]


def _best(scores: Array, count: int) -> Array:
    """The places of the highest scores above zero, in no order."""
    # Any sample's count-th best is a floor for the whole's, and spares a large library a full partition.
    sample = scores[:: max(1, len(scores) // (count * 16))]
    floor = np.sort(sample)[-count] if len(sample) > count else 0
    places = np.flatnonzero(scores >= floor if floor else scores > 0)
    return places if len(places) <= count else places[np.argpartition(scores[places], -count)[-count:]]
