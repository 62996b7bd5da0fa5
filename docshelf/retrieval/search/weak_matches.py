"""Telling when the docs probably do not answer a question."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from math import log

from docshelf.retrieval.index.terms import terms, words
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.query import Query
from docshelf.types import Hit

_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_BEST_HITS = 10
_SMALL_LIBRARY = 250  # passages


def lacks_keywords(query: Query, hits: Iterable[Hit], closeness: float | None) -> bool:
    """Whether few keywords meet anywhere, or the best hits lack what the question names.

    This finds what meaning does not: a question on a library's topic is near its pages, answered or not.
    """
    size = max(1, sum(len(each.passages) for each in query.libraries))
    strength = log(query.best_passage_score / log(size + 1) + 0.1) + weights.WEAKNESS_ALLOWED
    # A few pages have few words, so a good question may well share none with them.
    strength += weights.SMALLNESS * max(0, log(_SMALL_LIBRARY / (size + 1)))
    if closeness is not None:
        strength += weights.CLOSENESS * (closeness - weights.USUAL_CLOSENESS)
    rarities = dict(zip(query.terms, query.rarities.tolist(), strict=True))
    lacking = _terms_of([*query.unfamiliar, *_PROPER_NAME.findall(query.text)]) & rarities.keys()

    def is_lacking() -> bool:
        share = sum(map(rarities.__getitem__, sorted(lacking))) / (sum(rarities.values()) or 1)
        return weights.LACKING_NAMES * share > strength

    unread = islice(hits, _BEST_HITS)
    while lacking and is_lacking() and (hit := next(unread, None)):
        lacking -= _terms_of(words(" ".join([hit.page, *hit.headings, hit.text])))
    return is_lacking()


def _terms_of(found: Sequence[str]) -> set[str]:
    return {term for word in set(found) for term in terms(word)}
