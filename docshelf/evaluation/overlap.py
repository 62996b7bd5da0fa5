"""How much text two sets of passages share, although searched passages are trimmed and picks are not."""

import re
from collections.abc import Iterable, Iterator, Sequence

from docshelf.ingest.headings import parse
from docshelf.refs import Ref
from docshelf.retrieval.context.budget import contains
from docshelf.retrieval.index.passages import split_page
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
    """The part of the passages' text that the others hold too, from the same place in the docs."""
    total = shared = 0
    for passage in passages:
        own = set(_runs([passage]))
        near = [other for other in others if overlaps(passage, other)]
        whole = any(other.picked and contains(other, passage) for other in near)
        total += len(own)
        shared += len(own if whole else own.intersection(_runs(near)))
    return round(shared / total, 3) if total else 0.0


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
