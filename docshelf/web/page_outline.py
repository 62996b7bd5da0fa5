"""A stored page's sections, and the stretches in which a long one is sent."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from docshelf.ingest.headings import parse
from docshelf.retrieval.index.trimming import trim_prose
from docshelf.types import Node
from docshelf.web.markdown import link_references

_STRETCH = 150_000  # characters
_LINE = 40  # the characters that a line counts for beyond its own: the markup of a table's row
_NOT_LETTERS = re.compile(r"[\W_]+")
_QUOTE_START = 60  # letters by which a quote is found


class SectionPart(NamedTuple):
    """What a stretch holds of a section, without its subsections."""

    node: Node
    text: str
    first_line: int  # of the text, from 1
    is_continued: bool  # from the stretch before


class PageOutline:
    def __init__(self, text: str) -> None:
        tree = parse(text)
        self.nodes = tree.nodes
        self._text = text
        self._lines = text.split("\n")
        self._blocks = [block for blocks in tree.blocks for block in blocks]
        self._starts = [node.start for node in self.nodes]
        self._block_starts = [block.start for block in self._blocks]
        self._numbers = {node.anchor: number for number, node in enumerate(self.nodes)}

    @cached_property
    def references(self) -> dict[str, Any]:
        return link_references(self._text)

    def node_at(self, line: int) -> Node:
        return self.nodes[max(0, bisect_right(self._starts, line) - 1)]

    def relatives(self, anchor: str) -> tuple[list[Node], list[Node]]:
        """The sections that a section lies within, and those that lie within it."""
        if (number := self._numbers.get(anchor)) is None:
            return [], []
        own = self.nodes[number]
        above = [node for node in self.nodes[:number] if node.end > own.start]
        return above, self.nodes[number + 1 : bisect_right(self._starts, own.end - 1)]

    def line_of(self, anchor: str, quote: str = "") -> int:
        """Where a section starts or, in one that spans stretches, where it says this."""
        number = self._numbers.get(anchor, 0)
        start = self.nodes[number].start
        end = self.nodes[number].end if anchor else len(self._lines)
        if not (wanted := _letters(quote)[:_QUOTE_START]) or end <= self.stretch(start).stop:
            return start
        lines = list(map(_letters, self._lines[start:end]))
        if (found := "".join(lines).find(wanted)) < 0:
            return start
        return start + bisect_right(list(accumulate(map(len, lines))), found)

    def stretch(self, line: int) -> range:
        """The lines that this one is sent with."""
        number = min(bisect_right(self._cuts, line), len(self._cuts) - 1)
        return range(self._cuts[number - 1], self._cuts[number])

    def is_last(self, stretch: range) -> bool:
        return stretch.stop == len(self._lines)

    def parts(self, stretch: range) -> list[SectionPart]:
        parts = []
        for node, own_end in zip(self.nodes, [*self._starts[1:], len(self._lines)], strict=True):
            if (start := max(node.start, stretch.start)) < (end := min(own_end, stretch.stop)):
                opening = self._opening_before(start)
                text = "\n".join([*opening, *self._lines[start:end]])
                parts.append(SectionPart(node, text, start + 1 - len(opening), start > node.start))
        return parts

    @cached_property
    def _cuts(self) -> list[int]:
        """Between sections if one starts late in a stretch, else between blocks, else between lines."""
        offsets = list(accumulate((len(line) + _LINE for line in self._lines), initial=0))
        cuts = [0]
        while (end := bisect_right(offsets, offsets[cuts[-1]] + _STRETCH) - 1) < len(self._lines):
            latest = (
                starts[number - 1]
                for starts in (self._starts, self._block_starts)
                if (number := bisect_right(starts, end))
            )
            late_enough = (line for line in latest if offsets[line] - offsets[cuts[-1]] > _STRETCH // 2)
            cuts.append(next(late_enough, max(end, cuts[-1] + 1)))
        return cuts if cuts[-1] == len(self._lines) else [*cuts, len(self._lines)]

    def _opening_before(self, line: int) -> list[str]:
        """The lines that make the rest of a table or of fenced code read as what it is."""
        number = bisect_right(self._block_starts, line)
        if not number or not (block := self._blocks[number - 1]).start < line < block.end:
            return []
        if block.kind == "html" and self._lines[block.start].lstrip().startswith("<table"):
            return ["<table>"]
        count = {"table": 2, "fence": 1}.get(block.kind, 0)
        return self._lines[block.start : min(block.start + count, line)]


outline_of = lru_cache(16)(PageOutline)


def _letters(markdown: str) -> str:
    return _NOT_LETTERS.sub("", trim_prose(markdown))
