"""BM25 over passages and pages.

Fusion wants a score for every passage, with term rarity counted over all the libraries searched, from files
that may be read-only. Search engines give the top few from one index, so the postings are plain arrays.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from docshelf.retrieval.index.terms import hash64
from docshelf.store.arrays import Array

K1 = 1.2
B = 0.75


def hashed(names: Iterable[str]) -> Array:
    return np.fromiter(map(hash64, names), np.int64)


def spans(starts: Array, sizes: Array) -> Array:
    """The ranges start, start + 1, ... of the given sizes, end to end."""
    return np.asarray(np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum()))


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
