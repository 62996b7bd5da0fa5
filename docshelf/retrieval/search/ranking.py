"""Ordering the pool: fused scores make a shortlist, and matching it word by word decides."""

from typing import NamedTuple

import numpy as np

from docshelf.retrieval.embedding.vectors import has_pieces, late_matches, packed_vectors, pooled, unit_rows
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.candidates import gather
from docshelf.retrieval.search.query import Query
from docshelf.store.arrays import Array
from docshelf.store.vectors import VectorCache
from docshelf.types import Mode


class Ranked(NamedTuple):
    library: int  # its position among those searched
    row: int
    score: float
    bonus: float  # the part of that for defining the question or holding it word for word


class Ranking(NamedTuple):
    best: list[Ranked]
    exact: bool  # some passage defines the question, or holds it word for word
    closeness: float | None  # in meaning alone, of the nearest passage; None if only keywords count


def rank(query: Query, mode: Mode, depth: int, cache: VectorCache) -> Ranking:
    pool = gather(query, depth)
    if not len(pool):
        return Ranking([], False, None)
    if mode == "keyword":
        scores, closeness = _by_keyword(pool), None
    else:
        _embed_pending(query, pool, cache)
        if mode == "semantic":
            pool["keyword"] = pool["prior"] = pool["exact"] = 0
        scores, closeness = _fuse(query, pool, cache)
    scores = scores.astype(float).round(4)  # past that, the order would depend on how BLAS splits its sums
    order = np.argsort(-scores, kind="stable")[:depth]
    columns = (pool["library"], pool["row"], scores, pool["exact"])
    best = list(map(Ranked, *(column[order].tolist() for column in columns)))
    return Ranking(best, bool(pool["exact"].any()), closeness)


def _by_keyword(pool: Array) -> Array:
    return np.asarray(weights.KEYWORD_ALONE * pool["keyword"] + pool["prior"] + pool["exact"])


def _fuse(query: Query, pool: Array, cache: VectorCache) -> tuple[Array, float]:
    own = weights.COSINE * pool["cosine"] + weights.KEYWORD * pool["keyword"]
    opens = np.ones(len(pool), bool)
    opens[1:] = pool["section"][1:] != pool["section"][:-1]
    section = np.maximum.reduceat(own, opens.nonzero()[0])[opens.cumsum() - 1]
    scores = weights.SECTION * section + (1 - weights.SECTION) * own + pool["prior"] + pool["exact"]
    # Until the close match is known, a passage's own score stands in for it.
    shortlist = np.argsort(-(scores + own / 2), kind="stable")[: weights.SHORTLIST]
    close = _match_closely(query, pool[shortlist], cache)
    gains = np.full(len(pool), close.min())
    gains[shortlist] = close
    return scores + weights.LATE * gains, float((2 * close + pool["cosine"][shortlist]).max() / 3)


def _embed_pending(query: Query, pool: Array, cache: VectorCache) -> None:
    """Give cosines to the best keyword matches of the libraries that are not embedded yet."""
    pending = np.flatnonzero(np.array([not each.vectors for each in query.libraries])[pool["library"]])
    if not len(pending):
        return
    chosen = pending[np.argsort(-_by_keyword(pool)[pending], kind="stable")[: weights.ON_THE_SPOT]]
    for model, (places, packed) in _stored_vectors(query, pool[chosen], cache).items():
        asked = query.vectors[model]
        pool["cosine"][chosen[places]] = asked.calibrated(np.vecdot(unit_rows(pooled(packed)), asked.vector))


def _match_closely(query: Query, shortlist: Array, cache: VectorCache) -> Array:
    late = shortlist["cosine"].copy()  # all there is where there are no vectors for word pieces
    for model, (places, packed) in _stored_vectors(query, shortlist, cache).items():
        if has_pieces(packed[0]) and (shares := query.piece_weights(model)).any():
            telling = shares.nonzero()[0]
            late[places] = (
                late_matches(packed, query.vectors[model].pieces[telling]) @ shares[telling] / shares.sum()
            )
    return np.asarray(late)


def _stored_vectors(
    query: Query, entries: Array, cache: VectorCache
) -> dict[str, tuple[list[int], list[bytes]]]:
    """The entries' places and vectors, kept apart by model."""
    by_model: dict[str, tuple[list[int], list[bytes]]] = {}
    for number in set(entries["library"].tolist()):
        index, _, model, *_ = query.libraries[number]
        own = np.flatnonzero(entries["library"] == number)
        places, packed = by_model.setdefault(model, ([], []))
        places += own.tolist()
        packed += packed_vectors(index, entries["row"][own].tolist(), model, cache)
    return by_model
