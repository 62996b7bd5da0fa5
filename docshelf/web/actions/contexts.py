"""Searching, and filling a budget."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from docshelf.refs import Ref
from docshelf.settings import DEFAULT_BUDGET
from docshelf.shelf import Shelf
from docshelf.text import count_tokens
from docshelf.types import Context, ContextFormat, Hit, Libraries, Mode, Passage
from docshelf.web.actions.fields import Budget, Refs
from docshelf.web.actions.shelf_state import shelf_state
from docshelf.web.page_outline import PageOutline, outline_of
from docshelf.web.replies import Json

HitCount = Annotated[int, Field(ge=1, le=1000)]


class ContextActions:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def search(
        self, question: str, library: Libraries = None, limit: HitCount = 10, mode: Mode = "hybrid"
    ) -> list[Hit]:
        return self._shelf.search(question, library, limit, mode)

    def context(
        self,
        question: str = "",
        library: Libraries = None,
        picks: Refs = (),
        budget: Budget = DEFAULT_BUDGET,
        format: ContextFormat = "markdown",
    ) -> Context:
        return self._shelf.context(question, library, picks, budget, format=format)

    def meter(
        self,
        question: str = "",
        library: Libraries = None,
        picks: Refs = (),
        budget: Budget = DEFAULT_BUDGET,
        format: ContextFormat = "markdown",
    ) -> Json:
        meter = self._shelf.meter(question, library, picks, budget, format=format)
        return {
            "picks": self._with_relatives(meter.picks),
            "gone": meter.gone,
            "picked_tokens": meter.picked_tokens,
            "context": meter.context,
            "no_hit_fits": bool(meter.context and meter.context.needs),
            "shelf_state": shelf_state(self._shelf.libraries()),
        }

    def _with_relatives(self, picks: Sequence[Passage]) -> list[Json]:
        """By ref, since line numbers would mean something else after an edit."""
        refs = [Ref.parse(pick.ref) for pick in picks]
        pages = list(dict.fromkeys(str(ref.page) for ref in refs if ref.anchor))
        outlines = {page.ref: outline_of(page.text) for page in (self._shelf.show(pages) if pages else ())}
        return [
            measured(pick) | _relatives(ref, outlines.get(str(ref.page)))
            for pick, ref in zip(picks, refs, strict=True)
        ]


def measured(pick: Passage) -> Json:
    return {
        "ref": pick.ref,
        "headings": pick.headings,
        "lines": pick.lines,
        "tokens": count_tokens(pick.text),
    }


def _relatives(ref: Ref, outline: PageOutline | None) -> Json:
    """A whole page lists none: its ref is the start of all its sections'."""
    above, below = outline.relatives(ref.anchor) if outline else ((), ())
    return {
        "above": [str(ref._replace(anchor=node.anchor)) for node in above],
        "below": [str(ref._replace(anchor=node.anchor)) for node in below],
    }
