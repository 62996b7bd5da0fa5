"""Filling a budget: the picks whole and first, then the best passages, with no text twice."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from docshelf.advice import Advice, Do
from docshelf.errors import BudgetError
from docshelf.fences import markdown_blocks
from docshelf.refs import Ref
from docshelf.retrieval.context.formats import Layout, layout_of
from docshelf.retrieval.index.trimming import trim_prose
from docshelf.text import BYTES_PER_TOKEN, count_tokens
from docshelf.types import Context, ContextFormat, Passage

_MISFITS = 6  # after this many passages that do not fit, the budget counts as spent
_SHORT = 30  # characters; a block this short ("For example:") may recur
_JOINT = "\n\n"


class Candidate(NamedTuple):
    passage: Passage
    row: int  # consecutive rows of one section are consecutive text
    parts: Sequence[str]


def too_small(budget: int, least: int) -> BudgetError:
    advice = Advice(Do.GIVE_BUDGET, f"Give at least {least}.", tokens=least)
    return BudgetError(f"The budget is {budget} token{'s' * (budget != 1)}.", advice)


def build_context(
    picks: Sequence[Passage],
    candidates: Iterable[Candidate] = (),
    budget: int = sys.maxsize,
    format: ContextFormat = "markdown",
    exclude: Sequence[Passage] = (),
    misfits: int = _MISFITS,
) -> Context:
    layout = layout_of(format)
    if budget < (least := max(1, count_tokens(layout.render([])))):
        raise too_small(budget, least)
    picks = [pick for pick in outermost(picks) if not any(_repeats(pick, sent) for sent in exclude)]
    picked_text = layout.render(picks)
    if (needed := count_tokens(picked_text)) > budget:
        largest = sorted(picks, key=lambda pick: -len(pick.text))[:5]
        sizes = ", ".join(f"{pick.ref}: {count_tokens(pick.text):,}" for pick in largest)
        raise BudgetError(
            f"The picks need {needed:,} tokens ({sizes}), and the budget is {budget:,}.",
            Advice(Do.RAISE_BUDGET, f"Pick smaller sections, or pass --budget {needed}.", tokens=needed),
        )
    room = budget * BYTES_PER_TOKEN - len(picked_text.encode())
    passages = (*picks, *_merge(_choose(candidates, room, layout, picks, exclude, misfits)))
    text = layout.render(passages)
    return Context(text, count_tokens(text), passages)


def shortened(context: Context, budget: int) -> Context:
    """The context less its last searched passages. Picks stay whole, whatever their size."""
    if context.tokens <= budget:
        return context
    picks = [passage for passage in context.passages if passage.picked]
    # Rows that are apart, since neighbours have been joined already.
    found = (
        Candidate(passage, 2 * number, markdown_blocks(passage.text))
        for number, passage in enumerate(context.passages)
        if not passage.picked
    )
    smaller = build_context(picks, found, max(budget, build_context(picks).tokens, 1), misfits=1)
    if smaller.passages == context.passages:
        return context
    return replace(smaller, weak=context.weak, notes=context.notes)


def joined(context: Context, more: Context) -> Context:
    """Both in one. The match is weak only if the second brought nothing better."""
    better = more if context.weak and more.passages and not more.weak else context
    both = dict.fromkeys((*context.passages, *more.passages))
    picks = outermost([each for each in both if each.picked])
    passages = tuple(
        each
        for each in both
        if each in picks or not (each.picked or any(contains(pick, each) for pick in picks))
    )
    text = layout_of("markdown").render(passages)
    return Context(text, count_tokens(text), passages, better.weak, better.notes)


def outermost(picks: Sequence[Passage]) -> list[Passage]:
    """The picks in their order, less those that lie within another."""
    kept: list[Passage] = []
    for pick in sorted(picks, key=lambda each: (Ref.parse(each.ref).page, each.lines[0], -each.lines[1])):
        if not kept or not contains(kept[-1], pick):
            kept.append(pick)
    refs = {pick.ref for pick in kept}
    return list({pick.ref: pick for pick in picks if pick.ref in refs}.values())


def contains(outer: Passage, inner: Passage) -> bool:
    within = outer.lines[0] <= inner.lines[0] and inner.lines[1] <= outer.lines[1]
    return within and Ref.parse(outer.ref).page == Ref.parse(inner.ref).page


def _repeats(pick: Passage, sent: Passage) -> bool:
    return contains(sent, pick) and pick.text in sent.text


class _Said:
    """The text that the reader already has, whatever its spacing."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self._given = "\0".join(
            _gist(text) for each in passages for text in {each.text, trim_prose(each.text)}
        )
        self._found: set[str] = set()

    def __contains__(self, text: str) -> bool:
        return _gist(text) in self._found or _gist(text) in self._given

    def add(self, texts: Iterable[str]) -> None:
        self._found.update(map(_gist, texts))

    def new_parts(self, parts: Sequence[str]) -> list[str]:
        """The blocks that are not repeats, or none if only short ones are left."""
        long = [part for part in parts if len(part) > _SHORT]
        new = {_gist(part): True for part in long if part not in self}
        if "".join(parts) in self or (long and not new):
            return []
        return [part for part in parts if len(part) <= _SHORT or new.pop(_gist(part), False)]


def _gist(text: str) -> str:
    return " ".join(text.split())


def _choose(
    candidates: Iterable[Candidate],
    room: int,
    layout: Layout,
    picks: Sequence[Passage],
    sent: Sequence[Passage],
    misfits: int,
) -> dict[tuple[str, int], Passage]:
    said = _Said([*picks, *sent])
    chosen: dict[tuple[str, int], Passage] = {}
    earlier = list(picks)
    for passage, row, parts in candidates:
        if any(contains(pick, passage) for pick in picks) or not (new := said.new_parts(parts)):
            continue
        joins = (passage.ref, row - 1) in chosen or (passage.ref, row + 1) in chosen
        shared_label = layout.size(replace(passage, text=""), earlier) - len(_JOINT) - 1 if joins else 0
        # While nothing is chosen, the start of the best passage is better than an empty context.
        for count in [len(new)] if chosen else range(len(new), 0, -1):
            trimmed = replace(passage, text="".join(new[:count]).lstrip("\n"))
            cost = layout.size(trimmed, earlier) - shared_label
            if cost <= room:
                room -= cost
                chosen[passage.ref, row] = trimmed
                earlier.append(trimmed)
                said.add([*new[:count], trimmed.text])
                break
        else:
            misfits -= 1
            if not misfits:
                break
    return chosen


def _merge(chosen: dict[tuple[str, int], Passage]) -> list[Passage]:
    """Best first, with neighbours joined in reading order under one label."""
    merged, left = [], dict(chosen)
    for ref, row in chosen:
        while (ref, row - 1) in left:
            row -= 1
        run = []
        while (ref, row) in left:
            run.append(left.pop((ref, row)))
            row += 1
        if run:
            text = _JOINT.join(passage.text for passage in run)
            merged.append(replace(run[0], text=text, lines=(run[0].lines[0], run[-1].lines[1])))
    return merged
