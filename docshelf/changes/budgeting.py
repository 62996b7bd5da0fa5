"""Writing the changes within a budget: a little of all that breaks, then more of it, then the rest."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from docshelf.changes.report import ApiDifference, ChangelogEntry, GuideSection
from docshelf.text import BYTES_PER_TOKEN, count_tokens
from docshelf.types import Passage

# What each class of lines is called, and the heading that it is written under, in the order of writing.
CLASSES = {
    "api breaking": "Breaking",
    "breaking": "Breaking",
    "likely breaking": "Breaking",
    "api obscure": "Breaking",  # of names that no guide mentions
    "api deprecated": "Deprecated",
    "deprecated": "Deprecated",
    "guide": "Migration guide",
    "api changed": "Changed",
    "changed": "Changed",
    "api added": "Added",
    "added": "Added",
    "fixed": "Fixed",
    "other": "Other",
}
HEADINGS = list(dict.fromkeys(CLASSES.values()))
_LEFT_OUT = {
    "api breaking": "breaking differences in the API",
    "breaking": "breaking changelog entries",
    "likely breaking": "breaking changelog entries",
    "api obscure": "breaking differences in names that no guide mentions",
    "guide": "of the guide's sections",
}
_WHOLE = 2
# In turn: a class, which form of its lines, and the share of the budget that the class may have by then.
_ROUNDS = (
    ("api breaking", 0, 0.12),
    ("breaking", 0, 0.8),
    ("guide", 0, 0.1),
    ("likely breaking", 0, 0.5),
    ("breaking", 0, 1),
    ("guide", 0, 0.25),
    ("likely breaking", 0, 1),
    ("api breaking", 0, 0.3),
    ("deprecated", 0, 0.15),
    ("changed", 0, 0.1),
    ("api deprecated", 0, 0.1),
    ("breaking", 1, 1),
    ("likely breaking", 1, 1),
    ("guide", 0, 0.4),
    ("api breaking", 0, 1),
    ("deprecated", 0, 1),
    ("api deprecated", 0, 1),
    ("changed", 0, 0.25),
    ("api obscure", 0, 0.3),
    ("guide", 0, 1),
    ("breaking", _WHOLE, 1),
    ("likely breaking", _WHOLE, 1),
    ("deprecated", 1, 1),
    ("guide", 1, 1),
    ("api obscure", 0, 1),
    *((name, 0, 1) for name in ("changed", "api changed", "added", "api added", "fixed")),
    *((name, _WHOLE, 1) for name in CLASSES),
)


@dataclass(frozen=True, eq=False, slots=True)
class ReportLine:
    kind: str  # one of CLASSES
    place: Passage  # that it is cited by, without any text
    remark: str  # after the ref
    forms: tuple[str, str, str]  # the shortest first
    parts: Sequence[ApiDifference | ChangelogEntry | GuideSection]
    is_wanted: bool = False  # it concerns the project's code or the question
    is_minor: bool = False  # it gives way to the others of its class

    @property
    def block(self) -> tuple[str, str, str]:
        return CLASSES[self.kind], self.place.ref, self.remark


class ReportBlock(NamedTuple):
    heading: str
    place: Passage
    remark: str
    text: str


class Selection:
    def __init__(self, lines: Sequence[ReportLine], room: int, label_bytes: int = 0) -> None:
        """`room` is in bytes. `label_bytes` is what a label costs beyond its ref and remark."""
        self._lines, self._room, self._label_bytes = lines, room, label_bytes
        self._forms: dict[ReportLine, int] = {}
        self._labels: set[object] = set()
        self._spent: Counter[str] = Counter()
        for line in lines:
            if line.is_wanted and CLASSES[line.kind] == "Breaking":
                self._take(line, 0, 1)
        ranked = sorted(lines, key=lambda line: (not line.is_wanted, line.is_minor))
        for kind, form, share in _ROUNDS:
            for line in (each for each in ranked if each.kind == kind):
                self._take(line, form, share)

    @property
    def shown(self) -> list[ReportLine]:
        return [line for line in self._lines if line in self._forms]

    @property
    def left_out(self) -> list[ReportLine]:
        return [line for line in self._lines if line not in self._forms]

    @property
    def is_whole(self) -> bool:
        return not self.left_out and all(
            line.forms[form] == line.forms[_WHOLE] for line, form in self._forms.items()
        )

    def blocks(self) -> Iterable[ReportBlock]:
        order = {block: n for n, block in enumerate(dict.fromkeys(line.block for line in self._lines))}
        shown = sorted(self.shown, key=lambda line: (HEADINGS.index(line.block[0]), order[line.block]))
        for (heading, _, remark), group in groupby(shown, key=lambda line: line.block):
            lines = list(group)
            text = "\n".join(line.forms[self._forms[line]] for line in lines)
            first, last = (
                min(line.place.lines[0] for line in lines),
                max(line.place.lines[1] for line in lines),
            )
            yield ReportBlock(heading, replace(lines[0].place, lines=(first, last)), remark, text)

    def _take(self, line: ReportLine, form: int, share: float) -> None:
        if form <= self._forms.get(line, -1):
            return
        cost = _size(line.forms[form]) - (_size(line.forms[self._forms[line]]) if line in self._forms else -1)
        heading, ref, remark = line.block
        if line.block not in self._labels:
            cost += _size(label(ref, remark)) + self._label_bytes
        if heading not in self._labels:
            cost += _size(f"\n## {heading}\n")
        if self._spent.total() + cost <= self._room and self._spent[line.kind] + cost <= share * self._room:
            self._spent[line.kind] += cost
            self._forms[line] = form
            self._labels |= {line.block, heading}


def label(ref: str, remark: str) -> str:
    return f"\n{f'[{ref}] {remark}'.rstrip()}\n"


def written(blocks: Iterable[ReportBlock]) -> str:
    return "".join(
        f"\n## {heading}\n" + "".join(f"{label(each.place.ref, each.remark)}{each.text}\n" for each in group)
        for heading, group in groupby(blocks, key=lambda block: block.heading)
    )


def what_is_left_out(
    lines: Sequence[ReportLine], left_out: Sequence[ReportLine], label_bytes: int = 0
) -> str:
    """How many of each kind, and the budget that would hold them all."""
    counts: Counter[str] = Counter()
    for line in sorted(left_out, key=lambda line: list(CLASSES).index(line.kind)):
        counts[_LEFT_OUT.get(line.kind) or CLASSES[line.kind].lower()] += len(line.parts)
    kinds = "; ".join(f"{count:,} {kind}" for kind, count in counts.items())
    labels = sum(_size(label(ref, remark)) + label_bytes for _, ref, remark in {line.block for line in lines})
    needed = sum(count_tokens(line.forms[_WHOLE] + "\n") for line in lines) + labels // BYTES_PER_TOKEN
    start = f"Not shown: {kinds}. " * bool(kinds)
    enough = round(needed + 700, -3)
    return f"{start}A … marks what was shortened. For the rest, read a ref or give a budget of {enough}."


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
