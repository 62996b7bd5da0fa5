"""The changes between two versions, within a budget."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Changes:
    text: str
    notes: tuple[str, ...] = ()
