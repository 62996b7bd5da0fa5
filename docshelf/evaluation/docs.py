"""What comparing and scoring need of a shelf."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from docshelf.assistant import docs as assistant
from docshelf.retrieval.picks import Picks
from docshelf.types import Context, Hit, Libraries, Mode, Passage, Section

RANKED = 50  # how far down the hits a right section is looked for


def rank_text(rank: int | None) -> str:
    return str(rank or f"over {RANKED}")


class Docs(assistant.Docs, Protocol):
    @property
    def picks(self) -> Picks: ...

    def toc(self, library: str, page: str | None = None) -> list[Section]: ...

    def show(self, refs: str | Sequence[str], library: Libraries = None) -> list[Passage]: ...

    def search(
        self, question: str, library: Libraries = None, limit: int = 10, mode: Mode = ...
    ) -> list[Hit]: ...

    def context(
        self,
        question: str | None = None,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = ...,
        *,
        mode: Mode = ...,
        exclude: Iterable[Passage] = (),
    ) -> Context: ...
