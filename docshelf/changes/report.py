"""The changes between two versions. The field names are also those of `--json`."""

from dataclasses import dataclass
from typing import Literal

from docshelf.changes.wording import EntryKind

DifferenceKind = Literal["removed", "moved", "changed", "deprecated", "added"]


@dataclass(frozen=True, slots=True, order=True)
class CodeUse:
    """A place in the project's code."""

    file: str  # from the project's root
    line: int
    is_certain: bool = True  # if not, only the name is the same, on a value whose type is not known


@dataclass(frozen=True, slots=True)
class ApiDifference:
    name: str
    kind: DifferenceKind
    detail: str
    breaking: bool
    ref: str  # in the old version if it is gone, and else in the new
    uses: tuple[CodeUse, ...] = ()


@dataclass(frozen=True, slots=True)
class ChangelogEntry:
    version: str
    kind: EntryKind
    text: str
    ref: str
    uses: tuple[CodeUse, ...] = ()


@dataclass(frozen=True, slots=True)
class GuideSection:
    title: str
    text: str
    ref: str
    uses: tuple[CodeUse, ...] = ()


@dataclass(frozen=True, slots=True)
class Changes:
    """Its parts are those that `text` tells of, each whole."""

    library: str
    since: str
    until: str
    text: str
    tokens: int
    api: tuple[ApiDifference, ...]
    changelog: tuple[ChangelogEntry, ...]
    guide: tuple[GuideSection, ...]
    left_out: int  # how many more did not fit the budget
    notes: tuple[str, ...] = ()
