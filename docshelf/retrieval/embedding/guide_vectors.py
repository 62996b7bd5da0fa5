"""The vectors of a library's guides, which are made first, and serve while the rest is being embedded."""

from typing import NamedTuple

import numpy as np

from docshelf.retrieval.embedding.vectors import pooled, unit_rows
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.retrieval.index.priors import GUIDE
from docshelf.store.arrays import Array
from docshelf.store.vectors import VectorCache

_SAMPLE = 100


class GuideVectors(NamedTuple):
    rows: Array
    matrix: Array

    def cosines(self, passages: int, question: Array) -> Array:
        """For every passage of the library; zero where it is no guide."""
        cosines = np.zeros(passages, np.float32)
        cosines[self.rows] = np.vecdot(self.matrix, question)
        return cosines


def guide_vectors(index: PassageIndex, cache: VectorCache) -> GuideVectors | None:
    """None until all are there, so that a result does not depend on how far the embedding has come."""
    rows = np.flatnonzero(index.page_kinds[index.page_of] == GUIDE)
    keys = index.keys[rows]
    sample = set(keys[:: -1 - len(keys) // _SAMPLE].tolist())
    if not sample or len(cache.known(list(sample))) < len(sample):
        return None
    found = cache.get(keys.tolist())
    packed = list(filter(None, map(found.get, keys.tolist())))
    return GuideVectors(rows, unit_rows(pooled(packed))) if len(packed) == len(rows) else None
