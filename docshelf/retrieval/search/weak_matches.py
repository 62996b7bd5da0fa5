"""Telling when the docs probably do not answer a question."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from math import log

import numpy as np

from docshelf.retrieval.index.terms import terms, words
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.query import Query
from docshelf.types import Hit

_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_BEST_HITS = 10
_SMALL_LIBRARY = 250  # passages


def weakness(query: Query, hits: Iterable[Hit], closeness: float | None) -> float:
    """Above zero for a weak match: few keywords meet anywhere, or the best hits lack what the question names.

    This finds what meaning does not: a question on a library's topic is near its pages, answered or not.
    """
    size = max(1, sum(len(each.passages) for each in query.libraries))
    keywords = log(query.best_passage_score / log(size + 1) + 0.1)
    lacking = _terms_of([*query.unfamiliar, *_PROPER_NAME.findall(query.text)])
    for hit in islice(hits, _BEST_HITS):
        if not lacking:
            break
        lacking -= _terms_of(words(" ".join([hit.page, *hit.headings, hit.text])))
    rarities = query.rarities
    share = np.dot(rarities, [term in lacking for term in query.terms]) / (rarities.sum() or 1)
    # A few pages have few words, so a good question may well share none with them.
    allowed = weights.WEAKNESS_ALLOWED + weights.SMALLNESS * max(0, log(_SMALL_LIBRARY / (size + 1)))
    if closeness is not None:
        allowed += weights.CLOSENESS * (closeness - weights.USUAL_CLOSENESS)
    return float(weights.LACKING_NAMES * share - keywords - allowed)


def _terms_of(found: Sequence[str]) -> set[str]:
    return {term for word in set(found) for term in terms(word)}
