"""BM25 over passages and pages.

Fusion wants a score for every passage, with term rarity counted over all the libraries searched, from files
that may be read-only. Search engines give the top few from one index, so the postings are plain arrays.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count

import numpy as np

from docshelf.retrieval.index.terms import hash64, terms, words
from docshelf.store.arrays import Array

K1 = 1.2
B = 0.75
_BATCH = 8192  # passages counted at a time, which bounds the memory that a large library needs


def build_postings(texts: Iterable[str], page_of: Array) -> dict[str, Array]:
    vocabulary = _Vocabulary()
    batches, word_ids, sizes = [], array("i"), []
    for row, text in enumerate(texts, 1):
        found = words(text)
        word_ids.extend(map(vocabulary.words.__getitem__, found))
        sizes.append(len(found))
        if row % _BATCH == 0 or row == len(page_of):
            batches.append(
                vocabulary.count(np.asarray(word_ids), np.repeat(np.arange(row - len(sizes), row), sizes))
            )
            word_ids, sizes = array("i"), []
    term_ids, rows, counts = map(np.concatenate, zip(*batches or [(np.zeros(0, np.int32),) * 3], strict=True))
    del batches
    hashes = hashed(vocabulary.terms)
    by_hash = np.argsort(hashes)
    term_ids = np.argsort(by_hash).astype(np.int32)[term_ids]
    order = np.argsort(term_ids, kind="stable")
    term_ids, rows, counts = term_ids[order], rows[order], counts[order]
    del order
    pages = page_of[rows]
    firsts = np.flatnonzero(np.diff(term_ids, prepend=-1) | np.diff(pages, prepend=-1))
    return {
        "terms": hashes[by_hash],
        **_weigh("passage", term_ids, rows, counts, len(page_of), len(hashes)),
        **_weigh(
            "page",
            term_ids[firsts],
            pages[firsts],
            np.add.reduceat(counts, firsts),
            page_of.max(initial=0) + 1,
            len(hashes),
        ),
    }


class _Vocabulary:
    """Numbers words and terms, so that each distinct word is stemmed once."""

    def __init__(self) -> None:
        self.words: dict[str, int] = defaultdict(count().__next__)
        self.terms: dict[str, int] = defaultdict(count().__next__)
        self._starts = array("q", [0])
        self._term_ids = array("i")

    def count(self, word_ids: Array, rows: Array) -> tuple[Array, Array, Array]:
        """Each term, row and count, sorted in that order."""
        for word in list(self.words)[len(self._starts) - 1 :]:
            self._term_ids.extend(map(self.terms.__getitem__, terms(word)))
            self._starts.append(len(self._term_ids))
        starts = np.array(self._starts)
        sizes = np.diff(starts)[word_ids]
        term_ids = np.array(self._term_ids, np.int64)[spans(starts[word_ids], sizes)]
        pairs, counts = np.unique(term_ids << 32 | np.repeat(rows, sizes), return_counts=True)
        return (pairs >> 32).astype(np.int32), pairs.astype(np.int32), counts.astype(np.int32)


def hashed(names: Iterable[str]) -> Array:
    return np.fromiter(map(hash64, names), np.int64)


def spans(starts: Array, sizes: Array) -> Array:
    """The ranges start, start + 1, ... of the given sizes, end to end."""
    return np.asarray(np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum()))


def _weigh(
    level: str, term_ids: Array, rows: Array, counts: Array, size: int, vocabulary_size: int
) -> dict[str, Array]:
    lengths = np.bincount(rows, counts, size)
    damping = (K1 * (1 - B + B * lengths * len(lengths) / max(lengths.sum(), 1))).astype(np.float32)
    frequencies = counts.astype(np.float32)
    return {
        f"{level}_starts": np.searchsorted(term_ids, np.arange(vocabulary_size + 1, dtype=np.int32)),
        f"{level}_rows": rows,
        f"{level}_weights": np.rint(255 * frequencies / (frequencies + damping[rows])).astype(np.uint8),
    }


class Postings:
    """The passages, or the pages, of one library that hold each of a question's terms."""

    def __init__(self, arrays: Mapping[str, Array], level: str, hashes: Array) -> None:
        known, starts = arrays["terms"], arrays[f"{level}_starts"]
        self._starts = starts[np.searchsorted(known, hashes)]
        self._ends = starts[np.searchsorted(known, hashes, side="right")]
        self._rows, self._weights = arrays[f"{level}_rows"], arrays[f"{level}_weights"]
        self.size = len(arrays["page_of" if level == "passage" else "page_kinds"])
        self.frequencies: Array = self._ends - self._starts

    def scores(self, term_weights: Array) -> Array:
        total = np.zeros(self.size, np.float32)
        for start, end, weight in zip(self._starts, self._ends, term_weights / 255, strict=True):
            if end > start and weight:
                np.add.at(total, self._rows[start:end], self._weights[start:end] * np.float32(weight))
        return total


def rarity(postings: Iterable[Postings]) -> Array:
    """Each term's inverse document frequency over all the libraries together."""
    size, frequencies = map(sum, zip(*((each.size, each.frequencies) for each in postings), strict=True))
    return np.asarray(np.log1p((size - frequencies + 0.5) / (frequencies + 0.5)))
