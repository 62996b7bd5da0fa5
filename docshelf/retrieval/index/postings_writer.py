"""Making the postings that bm25.py reads: counted for a few pages at a time, and then merged."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from docshelf.ingest.spool import Spool
from docshelf.retrieval.index.bm25 import K1, B, spans
from docshelf.retrieval.index.terms import hash64, terms, words
from docshelf.store.arrays import Array

_WORDS_REMEMBERED = 100_000
_hash = lru_cache(8192)(hash64)  # identifiers share their parts


class Vocabulary(dict[str, tuple[int, ...]]):
    """The hashes of each word's terms, so that it is stemmed once."""

    def __missing__(self, word: str) -> tuple[int, ...]:
        if len(self) >= _WORDS_REMEMBERED:
            self.clear()
        found = self[word] = tuple(map(_hash, terms(word)))
        return found

    def __reduce__(self) -> Any:
        return Vocabulary, ()  # another process starts its own


class _Counts(NamedTuple):
    """Of passages or of pages, numbered from 0."""

    holders: Array  # for each term, how many of the following are its own
    rows: Array
    counts: Array
    lengths: Array  # of each row, in terms


class TermCounts(NamedTuple):
    terms: Array  # sorted hashes
    passages: _Counts
    pages: _Counts


def count_terms(texts: Iterable[str], page_of: Array, page_count: int, vocabulary: Vocabulary) -> TermCounts:
    numbers: dict[str, int] = defaultdict(count().__next__)
    numbered = [list(map(numbers.__getitem__, words(text))) for text in texts]
    word_ids = np.fromiter(chain.from_iterable(numbered), np.int32)
    of_word = list(map(vocabulary.__getitem__, numbers))
    hashes, term_ids = np.unique(np.fromiter(chain.from_iterable(of_word), np.int64), return_inverse=True)
    widths = np.fromiter(map(len, of_word), np.int64)
    sizes = widths[word_ids]
    term_ids = term_ids[spans((np.cumsum(widths) - widths)[word_ids], sizes)].astype(np.int64)
    rows = np.repeat(np.repeat(np.arange(len(numbered)), np.fromiter(map(len, numbered), np.int64)), sizes)

    def counted(rows: Array, size: int) -> _Counts:
        pairs, counts = np.unique(term_ids << 32 | rows, return_counts=True)
        holders = np.bincount(pairs >> 32, minlength=len(hashes))
        parts = (holders, pairs, counts, np.bincount(rows, minlength=size))
        return _Counts(*(part.astype(np.int32) for part in parts))

    return TermCounts(hashes, counted(rows, len(page_of)), counted(page_of[rows], page_count))


class PostingsWriter:
    def __init__(self) -> None:
        self._parts: Spool[int, TermCounts] = Spool()

    def add(self, counts: TermCounts) -> None:
        self._parts[len(self._parts)] = counts

    def arrays(self) -> dict[str, Array]:
        hashes = np.sort(
            np.concatenate([np.zeros(0, np.int64), *(part.terms for part in self._parts.values())])
        )
        hashes = hashes[np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)]]
        return {"terms": hashes, **self._level("passage", hashes), **self._level("page", hashes)}

    def _level(self, level: str, hashes: Array) -> dict[str, Array]:
        def parts() -> Iterable[tuple[Array, _Counts]]:
            for part in self._parts.values():
                yield hashes.searchsorted(part.terms), part.pages if level == "page" else part.passages

        starts, size, length = np.zeros(len(hashes) + 1, np.int64), 0, 0
        for term_ids, each in parts():
            starts[term_ids + 1] += each.holders
            size, length = size + len(each.lengths), length + int(each.lengths.sum())
        starts = np.cumsum(starts)
        rows, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.uint8)
        free, first_row = starts.copy(), 0
        for term_ids, each in parts():
            places = spans(free[term_ids], each.holders)
            damping = (K1 * (1 - B + B * each.lengths * size / max(length, 1))).astype(np.float32)
            frequencies = each.counts.astype(np.float32)
            rows[places] = each.rows + first_row
            weights[places] = np.rint(255 * frequencies / (frequencies + damping[each.rows]))
            free[term_ids] += each.holders
            first_row += len(each.lengths)
        return {f"{level}_starts": starts, f"{level}_rows": rows, f"{level}_weights": weights}
