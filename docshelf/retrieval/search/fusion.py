"""One ranking from several: of a question's parts, and of its other wordings."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from statistics import fmean

from docshelf.retrieval.index.terms import question_terms
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.ranking import Ranked

_NEXT_PART = re.compile(
    r",? and (?:also|then|later) |, and |(?<=\?) | and (?=(?:how|what|why|where|when|which|can|is there)\b)"
)
_MOST_PARTS = 3
_TERMS_OF_A_PART = 2
_LONGEST_QUESTION = 400  # characters; a longer one is a paste


def parts_of(question: str) -> list[str]:
    """None, unless it asks two or three things."""
    if len(question) > _LONGEST_QUESTION or len(parts := _NEXT_PART.split(question.strip())) == 1:
        return []
    parts = [part for part in parts if len(question_terms(part)) >= _TERMS_OF_A_PART]
    return parts if 1 < len(parts) <= _MOST_PARTS else []


def with_parts(whole: list[Ranked], parts: Sequence[list[Ranked]]) -> list[Ranked]:
    """Each part's best comes near the top. The whole still counts, since a part may say only "it"."""
    if not whole:
        return whole
    lifted = []
    for part in filter(None, parts):
        mixed = _combined([part, whole], lambda scores: fmean(scores, [weights.PART, 1 - weights.PART]))
        lift = whole[0].score - mixed[0].score - weights.PART_BEHIND
        lifted.append([each._replace(score=each.score + lift) for each in mixed])
    return _combined([whole, *lifted], max)


def with_wordings(asked: list[Ranked], others: Sequence[tuple[list[Ranked], float]]) -> list[Ranked]:
    """What several wordings find comes first, but the best of one is not lost if the others are wrong.

    Each of the others comes with how far it is trusted, from 0 to 1.
    """
    rankings = [each for each in ((asked, 1.0), *others) if each[0]]

    def fused(scores: Sequence[float]) -> float:
        heeded = [
            scores[0] + trust * (score - scores[0])
            for score, (_, trust) in zip(scores, rankings, strict=True)
        ]
        return weights.BEST_WORDING * max(heeded) + (1 - weights.BEST_WORDING) * sum(heeded) / len(heeded)

    return _combined([ranking for ranking, _ in rankings], fused)


def spread(best: Sequence[Ranked], page_of: Callable[[Ranked], Hashable]) -> list[Ranked]:
    """Each further hit from one page counts a little less."""
    earlier: Counter[Hashable] = Counter()
    scored = []
    for each in best:
        repeats = min(earlier[page := page_of(each)], weights.MOST_REPEATS)
        scored.append(Ranked(each.library, each.row, each.score - weights.SAME_PAGE * repeats, each.bonus))
        earlier[page] += 1
    return _in_order(scored)


def _combined(rankings: Sequence[list[Ranked]], fuse: Callable[[Sequence[float]], float]) -> list[Ranked]:
    """A passage that a ranking lacks gets that ranking's last score."""
    tables = [({each[:2]: each.score for each in ranking}, ranking[-1].score) for ranking in rankings]
    bonuses: dict[tuple[int, int], float] = {}
    for each in (each for ranking in rankings for each in ranking):
        bonuses[each[:2]] = max(each.bonus, bonuses.get(each[:2], 0))
    return _in_order(
        [
            Ranked(*place, fuse([scores.get(place, last) for scores, last in tables]), bonus)
            for place, bonus in bonuses.items()
        ]
    )


def _in_order(ranking: list[Ranked]) -> list[Ranked]:
    return sorted(ranking, key=lambda each: -each.score)
