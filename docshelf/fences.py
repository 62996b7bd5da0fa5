"""Where fenced code starts and ends in lines of Markdown."""

import re
from collections.abc import Iterator
from itertools import pairwise

LIST_MARKER = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,9}[.)]|\[\^[^\]]{1,80}\]:)[ \t]++)++")
OPENING = re.compile(
    r"(?P<margin>(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t])*+)(?P<marker>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)"
)


def indentation(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def fence_end(lines: list[str], start: int, opening: re.Match[str], container: int = 0) -> tuple[int, bool]:
    """The number of the line after a fence's content, and whether that line closes the fence.

    `container` is the indentation of the list item that the fence is in.
    """
    marker, is_quoted = opening["marker"], ">" in opening["margin"]
    deepest = max(len(opening["margin"].expandtabs(4)), container + 3)
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if marker in line:
            bare = line.strip(" \t>" if is_quoted else " \t")
            if not bare.strip(marker[0]) and indentation(line) <= deepest:
                return number, True
        if is_quoted and not line.lstrip().startswith(">"):
            return number, False
        if container and line.strip() and indentation(line) < container:
            return number, False
    return len(lines), False


def outside_code(lines: list[str], start: int) -> Iterator[tuple[int, str]]:
    number = start
    while number < len(lines):
        if opening := OPENING.match(lines[number]):
            end, is_closed = fence_end(lines, number, opening)
            number = end + is_closed
        else:
            yield number, lines[number]
            number += 1


def close_last(markdown: str) -> str:
    """A piece of a page, which must not leave a fence open for the next piece to fall into."""
    lines, number = markdown.strip("\n").split("\n"), 0
    while number < len(lines):
        if opening := OPENING.match(lines[number]):
            if number == len(lines) - 1:
                return "\n".join(lines[:-1])
            number, is_closed = fence_end(lines, number, opening)
            if not is_closed and not opening["margin"].strip():
                return "\n".join([*lines, opening["margin"] + opening["marker"]])
        number += 1
    return "\n".join(lines)


def markdown_blocks(text: str) -> list[str]:
    """Paragraphs and whole code blocks, each with the blank lines after it. Joined, they are the text."""
    lines = text.split("\n")
    gaps = {number for number, line in outside_code(lines, 0) if not line.strip()}
    written = [number for number, line in enumerate(lines) if line.strip()]
    starts = [0, *(number for number in written[1:] if number - 1 in gaps), len(lines)]
    return ["\n".join(lines[start:end]) + "\n" * (end < len(lines)) for start, end in pairwise(starts)]
