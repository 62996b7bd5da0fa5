"""What comparing and scoring need of a shelf."""

from collections.abc import Sequence
from typing import Protocol

from docshelf.assistant import docs as assistant
from docshelf.retrieval.picks import Picks
from docshelf.types import Libraries, Passage

RANKED = 50  # how far down the hits a right section is looked for


def rank_text(rank: int | None) -> str:
    return str(rank or f"over {RANKED}")


class Docs(assistant.Docs, Protocol):
    @property
    def picks(self) -> Picks: ...

    def show(self, refs: str | Sequence[str], library: Libraries = None) -> list[Passage]: ...
