"""Ordering the pool: fused scores make a shortlist, and matching it word by word decides."""

from typing import NamedTuple

import numpy as np

from docshelf.retrieval.embedding.vectors import late_matches, packed_vectors, pooled, unit_rows
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.candidates import gather
from docshelf.retrieval.search.query import Query
from docshelf.store.arrays import Array
from docshelf.store.vectors import VectorCache
from docshelf.types import Mode

_FEEDBACK_PASSAGES = 4


class Ranked(NamedTuple):
    library: int  # its position among those searched
    row: int
    score: float


class Ranking(NamedTuple):
    best: list[Ranked]
    exact: bool  # some passage defines the question, or holds it word for word


def rank(query: Query, mode: Mode, depth: int, cache: VectorCache) -> Ranking:
    pool = gather(query, depth)
    if not len(pool):
        return Ranking([], False)
    if mode == "keyword":
        scores = (weights.COSINE + weights.KEYWORD) * pool["keyword"] + pool["prior"] + pool["exact"]
    else:
        _embed_pending(query, pool, cache)
        if mode == "semantic":
            pool["keyword"] = pool["prior"] = pool["exact"] = 0
        scores = _fuse(query, pool, cache)
    scores = scores.astype(float).round(4)  # past that, the order would depend on how BLAS splits its sums
    order = np.argsort(-scores, kind="stable")
    columns = (pool["library"], pool["row"], scores)
    return Ranking(
        list(map(Ranked, *(column[order[:depth]].tolist() for column in columns))), bool(pool["exact"].any())
    )


def _fuse(query: Query, pool: Array, cache: VectorCache) -> Array:
    own = weights.COSINE * pool["cosine"] + weights.KEYWORD * pool["keyword"]
    starts = np.flatnonzero(np.diff(pool["section"], prepend=-1))
    section = np.repeat(np.maximum.reduceat(own, starts), np.diff(starts, append=len(pool)))
    scores = weights.SECTION * section + (1 - weights.SECTION) * own + pool["prior"] + pool["exact"]
    # Until the close match is known, a passage's own score stands in for it.
    shortlist = np.argsort(-(scores + own), kind="stable")[: weights.SHORTLIST]
    close = _match_closely(query, pool[shortlist], cache)
    gains = np.full(len(pool), close.min())
    gains[shortlist] = close
    return np.asarray(scores + gains)


def _embed_pending(query: Query, pool: Array, cache: VectorCache) -> None:
    """Give cosines to the best keyword matches of the libraries that are not embedded yet."""
    pending = np.flatnonzero(np.array([not each.vectors for each in query.libraries])[pool["library"]])
    if not len(pending):
        return
    lexical = weights.COSINE * pool["keyword"] + pool["prior"] + pool["exact"]
    chosen = pending[np.argsort(-lexical[pending], kind="stable")[: weights.SHORTLIST]]
    for model, (places, packed) in _stored_vectors(query, pool[chosen], cache).items():
        asked = query.vectors[model]
        pool["cosine"][chosen[places]] = asked.calibrated(np.vecdot(unit_rows(pooled(packed)), asked.vector))


def _match_closely(query: Query, shortlist: Array, cache: VectorCache) -> Array:
    late = shortlist["cosine"].copy()  # all there is for a model that gives no vectors for word pieces
    feedback = np.zeros(len(shortlist))
    for model, (places, packed) in _stored_vectors(query, shortlist, cache).items():
        asked, vectors = query.vectors[model], unit_rows(pooled(packed))
        best_few = vectors[np.argsort(places)[:_FEEDBACK_PASSAGES]].sum(axis=0, keepdims=True)
        feedback[places] = asked.calibrated(np.vecdot(vectors, unit_rows(best_few)))
        if (shares := query.piece_weights(model)).any():
            late[places] = late_matches(packed, asked) @ shares / shares.sum()
    return np.asarray(weights.LATE * late + weights.FEEDBACK * feedback)


def _stored_vectors(
    query: Query, entries: Array, cache: VectorCache
) -> dict[str, tuple[list[int], list[bytes]]]:
    """The entries' places and vectors, kept apart by model."""
    by_model: dict[str, tuple[list[int], list[bytes]]] = {}
    for number in set(entries["library"].tolist()):
        index, _, model, _ = query.libraries[number]
        own = np.flatnonzero(entries["library"] == number)
        places, packed = by_model.setdefault(model, ([], []))
        places += own.tolist()
        packed += packed_vectors(index, entries["row"][own].tolist(), model, cache)
    return by_model
