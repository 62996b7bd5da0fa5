"""The lines that give a document its structure."""

import re

DELIMITER = re.compile(r"--|([-.=*_+/~])\1{3,}+|[|,:!]={3,}+|```(?!`).*")
BLOCK_ATTRIBUTES = re.compile(r"\[(|[\w.#%{,\"'].*|\[[^\W\d][\w:.-]*+(?:,.+)?\])\]")
BLOCK_TITLE = re.compile(r"\.(\.?[^\s.].*)")
_TITLE = re.compile(r"(={1,6}|#{1,6})[ \t]++(.+)")
_UNDERLINES = "=-~^+"


def closing_of(delimiter: str) -> str:
    return "```" if delimiter.startswith("`") else delimiter


def is_comment(line: str) -> bool:
    return line.startswith("//") and not line.startswith("///")


def is_verbatim(delimiter: str) -> bool:
    return delimiter != "--" and delimiter[0] in "-./+`"


def section_title(lines: list[str], number: int) -> tuple[int, str, int] | None:
    """The level from 0, the text, and how many lines it takes."""
    line = lines[number]
    if marked := _TITLE.fullmatch(line):
        return len(marked[1]) - 1, marked[2].removesuffix(f" {marked[1]}"), 1
    below = lines[number + 1] if number + 1 < len(lines) else ""
    if len(below) > 1 and below[0] in _UNDERLINES and abs(len(line) - len(below)) < 2:
        is_text = any(map(str.isalnum, line)) and not line.startswith((".", "[", " ", "//"))
        if is_text and not below.strip(below[0]):
            return _UNDERLINES.index(below[0]), line, 2
    return None
