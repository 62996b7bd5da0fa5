"""Which lines are headings: those that the outline names, or else those in larger type."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.pdf.extraction import Bookmark, PrintedLine

_NUMBERING = re.compile(
    r"(?:(?:chapter|appendix|part|section) +\w{1,4}\b|[A-Z]?[\d.]+\b|[A-Z]\b(?= [A-Z]))\W*", re.I
)
_LONGEST_HEADING = 3  # lines
_LEVELS_BY_SIZE = 3

Entry = PrintedLine | str  # a heading is Markdown already


def title_key(text: str) -> str:
    """The same for a title with and without its number."""
    numbering = _NUMBERING.match(text)
    bare = text[numbering.end() :] if numbering else text
    return re.sub(r"[\W_]+", "", bare or text).casefold() or text


def with_headings(sheets: list[list[PrintedLine]], bookmarks: list[Bookmark]) -> list[list[Entry]]:
    if not bookmarks:
        return _by_size(sheets)
    by_sheet = defaultdict(list)
    for bookmark in bookmarks:
        by_sheet[bookmark.sheet].append(bookmark)
    return [list(_bookmarked(lines, by_sheet[number])) for number, lines in enumerate(sheets)]


def _bookmarked(lines: list[PrintedLine], bookmarks: list[Bookmark]) -> Iterator[Entry]:
    spans = defaultdict(list)  # the runs of lines, by their words
    for start in range(len(lines) if bookmarks else 0):
        for end in range(start + 1, min(start + _LONGEST_HEADING, len(lines)) + 1):
            spans[title_key(" ".join(line.text for line in lines[start:end]))].append((start, end))
    done = 0
    for bookmark in bookmarks:
        y = bookmark.y
        if found := [span for span in spans[title_key(bookmark.title)] if span[0] >= done]:
            start, end = min(found, key=lambda span: abs(lines[span[0]].y - y) if y else -lines[span[0]].size)
        else:  # the outline has words of its own
            start = end = next((n for n in range(done, len(lines)) if not y or lines[n].y <= y), len(lines))
        yield from lines[done:start]
        yield _heading(bookmark.level, bookmark.title)
        done = end
    yield from lines[done:]


def _by_size(sheets: list[list[PrintedLine]]) -> list[list[Entry]]:
    characters: Counter[int] = Counter()
    for lines in sheets:
        for line in lines:
            characters[round(line.size)] += len(line.text)
    usual = max(characters, key=characters.__getitem__, default=0)
    larger = [size for size in characters if size > 1.15 * usual]
    levels = {size: min(level, _LEVELS_BY_SIZE) for level, size in enumerate(sorted(larger, reverse=True), 1)}
    return [list(_sized(lines, levels)) for lines in sheets]


def _sized(lines: list[PrintedLine], levels: dict[int, int]) -> Iterator[Entry]:
    start = 0
    for end, line in enumerate(lines, 1):
        size = round(line.size)
        if end == len(lines) or round(lines[end].size) != size or abs(line.y - lines[end].y) > 1.6 * size:
            text = " ".join(each.text for each in lines[start:end])
            is_heading = size in levels and end - start <= _LONGEST_HEADING and re.search(r"[^\W\d]{2}", text)
            yield from [_heading(levels[size], text)] if is_heading else lines[start:end]
            start = end


def _heading(level: int, title: str) -> str:
    return writing.heading(level, writing.escape(title.replace("\ufffe ", "")))
