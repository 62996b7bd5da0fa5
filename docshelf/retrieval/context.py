"""Filling a budget: the picks whole and first, then the best passages, with no text twice."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from docshelf.errors import BudgetError, DocshelfError
from docshelf.retrieval.trim import trim_prose
from docshelf.text import BYTES_PER_TOKEN, count_tokens
from docshelf.types import Context, ContextFormat, Passage

_MISFITS = 6  # after this many passages that do not fit, the budget counts as spent
_SHORT = 30  # characters; a block this short ("For example:") may recur
_NOT_WORDS = re.compile(r"[\W_]+")
_XML_TAG = re.compile(r"<(?=\s*/?\s*(?:documents?|document-content|src)(?![\w-]))", re.IGNORECASE)


class Candidate(NamedTuple):
    passage: Passage
    row: int  # consecutive rows of one section are consecutive text
    parts: Sequence[str]
    score: float


class Layout(NamedTuple):
    entry: Callable[[int, Passage], str]
    head: str = ""
    gap: str = ""
    foot: str = ""

    def render(self, passages: Sequence[Passage]) -> str:
        return (
            self.head + self.gap.join(self.entry(n, each) for n, each in enumerate(passages, 1)) + self.foot
        )


def _markdown_entry(number: int, passage: Passage) -> str:
    label = f"[{passage.ref}]"
    # The anchor nearly always spells the heading, which then need not be paid for twice.
    title = passage.headings[-1] if passage.headings and not passage.picked else ""
    if _letters(title) not in _letters(passage.ref):
        label += f" {title}"
    if passage.stale:
        label += " (stale)"
    return f"{label}\n{passage.text}" + ("" if passage.text.endswith("\n") else "\n")


def _xml_entry(number: int, passage: Passage) -> str:
    ref, text = (_XML_TAG.sub("&lt;", each) for each in (passage.ref, passage.text))
    text += "" if text.endswith("\n") else "\n"
    return f'<document index="{number}"><src>\n{ref}\n</src><document-content>\n{text}</document-content></document>'


_LAYOUTS = {
    "markdown": Layout(_markdown_entry, gap="\n"),
    "xml": Layout(_xml_entry, "<documents>", "", "</documents>"),
}


def build_context(
    picks: Sequence[Passage],
    candidates: Iterable[Candidate],
    budget: int,
    format: ContextFormat,
    exclude: Sequence[Passage],
) -> Context:
    if format not in _LAYOUTS:
        raise DocshelfError(f"There is no context format {format!r}. Use markdown or xml.")
    layout = _LAYOUTS[format]
    if budget < (least := max(1, count_tokens(layout.render([])))):
        raise BudgetError(f"The budget is {budget} tokens. Give at least {least}.")
    picks = [pick for pick in outermost(picks) if not any(_repeats(pick, sent) for sent in exclude)]
    picked_text = layout.render(picks)
    if (needed := count_tokens(picked_text)) > budget:
        sizes = ", ".join(f"{pick.ref}: {count_tokens(pick.text):,}" for pick in picks[:5])
        raise BudgetError(
            f"The picks need {needed:,} tokens ({sizes}), and the budget is {budget:,}. "
            f"Pick smaller sections, or pass --budget {needed}."
        )
    room = budget * BYTES_PER_TOKEN - len(picked_text.encode())
    return assemble([*picks, *_merge(_choose(candidates, room, layout, picks, exclude))], format=format)


def assemble(
    passages: Sequence[Passage],
    weak: bool = False,
    notes: Sequence[str] = (),
    format: ContextFormat = "markdown",
) -> Context:
    text = _LAYOUTS[format].render(passages)
    return Context(text, count_tokens(text), tuple(passages), weak, tuple(notes))


def outermost(picks: Sequence[Passage]) -> list[Passage]:
    """The picks, less those that lie within another."""
    unique = list({pick.ref: pick for pick in picks}.values())
    return [
        pick
        for n, pick in enumerate(unique)
        if not any(
            contains(other, pick) and (m < n or not contains(pick, other))
            for m, other in enumerate(unique)
            if m != n
        )
    ]


def contains(outer: Passage, inner: Passage) -> bool:
    same_page = outer.ref.partition("#")[0] == inner.ref.partition("#")[0]
    return same_page and outer.lines[0] <= inner.lines[0] and inner.lines[1] <= outer.lines[1]


def _repeats(pick: Passage, sent: Passage) -> bool:
    return contains(sent, pick) and pick.text in sent.text


def _letters(text: str) -> str:
    return _NOT_WORDS.sub("", text).lower()


def _gist(text: str) -> str:
    return " ".join(text.split())


def _choose(
    candidates: Iterable[Candidate],
    room: int,
    layout: Layout,
    picks: Sequence[Passage],
    sent: Sequence[Passage],
) -> dict[tuple[str, int], Passage]:
    given = "\0".join(_gist(text) for each in (*picks, *sent) for text in {each.text, trim_prose(each.text)})
    seen: set[str] = set()
    chosen: dict[tuple[str, int], Passage] = {}
    misfits = 0
    for passage, row, parts, _ in candidates:
        if any(contains(pick, passage) for pick in picks):
            continue
        whole = _gist(passage.text)
        if whole in seen or whole in given:
            continue
        gists = {_gist(part): part for part in parts if len(part) > _SHORT}
        fresh = {gist: part for gist, part in gists.items() if gist not in seen and gist not in given}
        if gists and not fresh:
            continue
        kept = [part for part in parts if len(part) <= _SHORT or (part is fresh.get(_gist(part)))]
        joins = (passage.ref, row - 1) in chosen or (passage.ref, row + 1) in chosen
        number = len(picks) + len(chosen) + 1
        # While nothing is chosen, the start of the best passage is better than an empty context.
        for count in range(len(kept), 0 if not chosen else len(kept) - 1, -1):
            trimmed = replace(passage, text="".join(kept[:count]).lstrip("\n"))
            cost = len((layout.gap + layout.entry(number, trimmed)).encode())
            if joins:
                cost += 3 - len((layout.gap + layout.entry(number, replace(passage, text=""))).encode())
            if cost <= room:
                room -= cost
                chosen[passage.ref, row] = trimmed
                seen.update(fresh, [whole])
                break
        else:
            misfits += 1
            if misfits == _MISFITS:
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
            text = "\n\n".join(passage.text for passage in run)
            merged.append(replace(run[0], text=text, lines=(run[0].lines[0], run[-1].lines[1])))
    return merged
