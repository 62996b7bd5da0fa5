"""Ordering the pool: fused scores make a shortlist, and matching it word by word decides."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docshelf.retrieval.embedding.vectors import has_pieces, late_matches, packed_vectors, pooled, unit_rows
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.candidates import gather
from docshelf.retrieval.search.query import Query
from docshelf.store.arrays import Array
from docshelf.store.vectors import VectorCache
from docshelf.types import Mode

_ByModel = dict[str, tuple[list[int], list[bytes]]]  # entries' places and their vectors


class Ranked(NamedTuple):
    library: int  # its position among those searched
    row: int
    score: float
    bonus: float  # the part of that for defining the question or holding it word for word


class Ranking(NamedTuple):
    best: list[Ranked]
    exact: bool  # some passage defines the question, or holds it word for word
    closeness: float | None  # in meaning alone, of the nearest passage; None if only keywords count


class _Fused(NamedTuple):
    entries: Array
    scores: Array  # before the close match
    shortlist: Array  # the places of the entries that get one


def rank(queries: Sequence[Query], mode: Mode, depth: int, cache: VectorCache) -> list[Ranking]:
    """Wordings for the same libraries are ranked together, so that their vectors are fetched at once."""
    pools = [_pool(query, mode, depth, cache) for query in queries]
    shortlists = [pool.entries[pool.shortlist] for pool in pools]
    stored = _stored_vectors(queries[0], shortlists, cache)
    return [_ranking(*each, depth) for each in zip(queries, pools, stored, strict=True)]


def _pool(query: Query, mode: Mode, depth: int, cache: VectorCache) -> _Fused:
    entries = gather(query, depth)
    if mode == "keyword" or not len(entries):
        return _Fused(entries, _by_keyword(entries), np.zeros(0, int))
    _embed_pending(query, entries, cache)
    if mode == "semantic":
        entries["keyword"] = entries["prior"] = entries["exact"] = 0
    return _fuse(entries)


def _ranking(query: Query, pool: _Fused, stored: _ByModel, depth: int) -> Ranking:
    entries, scores, shortlist = pool
    closeness = None
    if len(shortlist):
        close = _match_closely(query, entries[shortlist], stored)
        gains = np.full(len(entries), close.min())
        gains[shortlist] = close
        scores = scores + weights.LATE * gains
        closeness = float((2 * close + entries["cosine"][shortlist]).max() / 3)
    scores = scores.astype(float).round(4)  # past that, the order would depend on how BLAS splits its sums
    order = np.argsort(-scores, kind="stable")[:depth]
    columns = (entries["library"], entries["row"], scores, entries["exact"])
    best = list(map(Ranked, *(column[order].tolist() for column in columns)))
    return Ranking(best, bool(entries["exact"].any()), closeness)


def _by_keyword(pool: Array) -> Array:
    return np.asarray(weights.KEYWORD_ALONE * pool["keyword"] + pool["prior"] + pool["exact"])


def _fuse(pool: Array) -> _Fused:
    own = weights.COSINE * pool["cosine"] + weights.KEYWORD * pool["keyword"]
    opens = np.ones(len(pool), bool)
    opens[1:] = pool["section"][1:] != pool["section"][:-1]
    section = np.maximum.reduceat(own, opens.nonzero()[0])[opens.cumsum() - 1]
    scores = weights.SECTION * section + (1 - weights.SECTION) * own + pool["prior"] + pool["exact"]
    # Until the close match is known, a passage's own score stands in for it.
    return _Fused(pool, scores, np.argsort(-(scores + own / 2), kind="stable")[: weights.SHORTLIST])


def _embed_pending(query: Query, pool: Array, cache: VectorCache) -> None:
    """Give cosines to the best keyword matches of the libraries that are not embedded yet."""
    pending = np.flatnonzero(np.array([not each.vectors for each in query.libraries])[pool["library"]])
    if not len(pending):
        return
    chosen = pending[np.argsort(-_by_keyword(pool)[pending], kind="stable")[: weights.ON_THE_SPOT]]
    for model, (places, packed) in _stored_vectors(query, [pool[chosen]], cache)[0].items():
        asked = query.vectors[model]
        pool["cosine"][chosen[places]] = asked.calibrated(np.vecdot(unit_rows(pooled(packed)), asked.vector))


def _match_closely(query: Query, shortlist: Array, stored: _ByModel) -> Array:
    late = shortlist["cosine"].copy()  # all there is where there are no vectors for word pieces
    for model, (places, packed) in stored.items():
        if has_pieces(packed[0]) and (shares := query.piece_weights(model)).any():
            telling = shares.nonzero()[0]
            late[places] = (
                late_matches(packed, query.vectors[model].pieces[telling]) @ shares[telling] / shares.sum()
            )
    return np.asarray(late)


def _stored_vectors(query: Query, lists: Sequence[Array], cache: VectorCache) -> list[_ByModel]:
    """For each list of entries."""
    numbers = sorted({number for entries in lists for number in entries["library"].tolist()})
    wanted = [
        (order, query.libraries[number], own, entries["row"][own].tolist())
        for order, entries in enumerate(lists)
        for number in numbers
        if len(own := np.flatnonzero(entries["library"] == number))
    ]
    keys = {key for _, library, _, rows in wanted for key in library.passages.keys[rows].tolist()}
    found = cache.get(list(keys)) if keys else {}
    stored: list[_ByModel] = [{} for _ in lists]
    for order, (index, _, model, *_), own, rows in wanted:
        places, packed = stored[order].setdefault(model, ([], []))
        places += own.tolist()
        packed += packed_vectors(index, rows, model, cache, found)
    return stored
