"""The headers, footers and page numbers that are printed around the text."""

import re
from collections import Counter, defaultdict

from docshelf.ingest.formats.pdf.extraction import PrintedLine

_NUMBER = re.compile(r"\b(?:[0-9]{1,5}|[ivxl]{1,7})\b")
_PAGE_NUMBER = re.compile(r"^\W*+(?:\w+ )?([0-9]{1,5})\b(?!\.\d)|(?<![\w.])([0-9]{1,5})\W*$")
_ROWS = 2  # at each edge

Sheets = list[list[PrintedLine]]


def without_running_lines(sheets: Sheets) -> Sheets:
    for edge in (max, min) * _ROWS:
        rows: defaultdict[int, dict[int, str]] = defaultdict(dict)  # by height, then by sheet
        for number, lines in enumerate(sheets):
            if lines:
                height = round(edge(line.y for line in lines))
                rows[height][number] = " ".join(line.text for line in lines if _is_at(line, height))
        heights = {number: y for y, texts in rows.items() for number in _running(texts, y, sheets)}
        sheets = [
            [line for line in lines if number not in heights or not _is_at(line, heights[number])]
            for number, lines in enumerate(sheets)
        ]
    return sheets


def _is_at(line: PrintedLine, height: int) -> bool:
    return abs(line.y - height) < 2


def _running(texts: dict[int, str], height: int, sheets: Sheets) -> list[int]:
    """Of the sheets whose outermost row is at one height, those where it is no part of the text.

    Such a row stands apart, and most rows at its height recur or count the sheets.
    """
    texts = {number: text for number, text in texts.items() if _stands_apart(height, sheets[number])}
    offsets = {
        number: {int(first or last) - number for first, last in _PAGE_NUMBER.findall(text)}
        for number, text in texts.items()
    }
    by_offset = Counter(offset for each in offsets.values() for offset in each)
    by_wording = Counter(_NUMBER.sub("0", text) for text in texts.values())
    least = 2 if len(sheets) < 5 else 3
    counting = [number for number in texts if any(by_offset[each] >= least for each in offsets[number])]
    repeated = [number for number, text in texts.items() if by_wording[_NUMBER.sub("0", text)] >= least]
    return list(texts) if 3 * len({*counting, *repeated}) > 2 * len(texts) else []


def _stands_apart(height: int, lines: list[PrintedLine]) -> bool:
    """By a gap, and in type no larger than the rest: "Step 2" at the top of each sheet is a heading."""
    size = max((line.size for line in lines if _is_at(line, height)), default=0)
    others = [line for line in lines if not _is_at(line, height)]
    is_larger = others and size > 1.25 * sorted(line.size for line in others)[len(others) // 2]
    return not is_larger and all(abs(line.y - height) > 1.5 * size for line in others)
