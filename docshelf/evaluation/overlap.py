"""How much text two sets of passages share, although searched passages are trimmed and picks are not."""

import re
from collections.abc import Iterable, Iterator, Sequence

from docshelf.ingest.headings import parse
from docshelf.refs import Ref
from docshelf.retrieval.context.budget import contains
from docshelf.retrieval.index.passages import split_page
from docshelf.text import count_tokens
from docshelf.types import Page, Passage

Run = tuple[str, ...]
_RUN_WORDS = 4
_LINK_TARGET = re.compile(r"(?<=\])\([^\s)]{0,4000}+\)")


def word_runs(text: str) -> set[Run]:
    """Every four words in a row, blind to markup, link targets and letter case. A shorter text is one run."""
    words = re.findall(r"\w+", _LINK_TARGET.sub("", text).lower())
    starts = range(max(len(words) - _RUN_WORDS + 1, bool(words)))
    return {tuple(words[start : start + _RUN_WORDS]) for start in starts}


def share(passages: Sequence[Passage], others: Sequence[Passage]) -> float:
    """The part of the passages' tokens that the others hold too."""
    total = tokens_of(passages)
    return round(sum(shared_tokens(each, others) for each in passages) / total, 3) if total else 0.0


def shared_tokens(passage: Passage, others: Sequence[Passage]) -> int:
    """Its tokens, times the part of its wording that the others hold from the same place in the docs."""
    near = [other for other in others if overlaps(passage, other)]
    if any(other.picked and contains(other, passage) for other in near):
        return tokens_of([passage])
    own = set(_runs([passage])) if near else set()
    return round(tokens_of([passage]) * len(own.intersection(_runs(near))) / len(own)) if own else 0


def tokens_of(passages: Sequence[Passage]) -> int:
    return sum(count_tokens(passage.text) for passage in passages)


def overlaps(one: Passage, other: Passage) -> bool:
    same_lines = one.lines[0] <= other.lines[1] and other.lines[0] <= one.lines[1]
    return same_lines and Ref.parse(one.ref).page == Ref.parse(other.ref).page


def _runs(passages: Iterable[Passage]) -> Iterator[Run]:
    for passage in passages:
        texts = [passage.text]
        if passage.picked:  # as search would give it: trimmed, and without its headings
            texts = [chunk.text for chunk in split_page(Page("", "", passage.text), parse(passage.text))]
        for line in "\n".join(texts).split("\n"):
            yield from word_runs(line)
