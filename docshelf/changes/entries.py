"""Cutting a section of release notes into its entries, without the links that only cost tokens."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from textwrap import dedent
from typing import NamedTuple

from docshelf.changes.wording import heading_kind, is_category
from docshelf.fences import close_last, indentation, outside_code

_BULLET = re.compile(r"[ \t]*(?:[-*+]|\d{1,3}[.)])[ \t]+")
_NO_TEXT = re.compile(r"\s*(?:[-=~^_*]{3,}|\[[^\]]+\]:\s*\S+.*|<a [^>]*>\s*</a>|<!--.*-->)\s*")
_LONGEST_LABEL = 60
_DATED = re.compile(r"\W*releas(?:ed|e date)\W+(?:on )?(?:\w+ )?\d[\w ,./-]{0,30}\W*", re.I)
_LINK = re.compile(
    r"!?\[((?:[^\[\]]|\[[^\[\]]{0,200}\]){0,400})\]\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"]*\")?\)"
)
_TICKET = r"(?:\[?(?:[\w.-]{1,40}/[\w.-]{1,40})?(?:#|GH-? ?|gh-)\d+\]?|`?(?=[a-f]*\d)[0-9a-f]{7,40}`?)"
_TICKETS = rf"{_TICKET}(?:[ ,;]+{_TICKET}){{0,20}}"
_CREDITS = re.compile(
    rf" ?\((?:closes |fixes )?{_TICKETS}\)|^{_TICKETS}(?::| Thanks [^!]{{1,80}}! -) "
    rf"|,? (?:by @[\w-]+ in \S+|{_TICKETS} by @[\w-]+)|(?:,? closes|(?<=\.)) {_TICKETS}$",
    re.M,
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!:](?=\s+[A-Z`*-]|\s*\n)|(?=\n)")


class NoteItem(NamedTuple):
    text: str  # a list item without its bullet, or a paragraph with the code that follows it
    label: str  # the words above it that serve as a heading: "Breaking:"
    lines: tuple[int, int]  # within those given, from 0, with an exclusive end
    is_item: bool


def pieces(lines: list[str], offset: int = 0, label: str = "") -> Iterator[NoteItem]:
    for start, end in _spans(lines):
        bullet = _BULLET.match(lines[start])
        first = lines[start][bullet.end() if bullet else 0 :].strip()
        rest = dedent("\n".join(lines[start + 1 : end])).split("\n")
        name = first.strip("*_: ")
        is_label = (
            len(name) <= _LONGEST_LABEL
            and "`" not in name
            and bool(re.search(r":[*_]*$|^\*\*[^*]+\*\*$", first))
        )
        below = next((line for line in rest if line.strip()), "")
        if is_label and bullet and _BULLET.match(below) and is_category(name):
            yield from pieces(rest, offset + start + 1, name)
        elif is_label and not bullet and not below and (heading_kind(name) or first.startswith("**")):
            label = name
        elif (below or not (_LINK.fullmatch(first) or _DATED.fullmatch(first))) and (
            text := tidied("\n".join([first, *rest]))
        ):
            yield NoteItem(text, label, (offset + start, offset + end), bool(bullet))


def _spans(lines: list[str]) -> Iterator[tuple[int, int]]:
    starts: list[int] = []
    margin, is_item, after_gap = 0, False, True
    for number, line in outside_code(lines, 0):
        if line.strip() and not _NO_TEXT.fullmatch(line):
            depth, bullet = indentation(line), _BULLET.match(line)
            is_within = depth > margin + (1 if is_item else 3)
            if not starts or (not is_within and (bullet or after_gap)):
                starts.append(number)
                margin, is_item = depth, bool(bullet)
        after_gap = not line.strip()
    return zip(starts, [*starts[1:], len(lines)], strict=False)


def narrowed(text: str, is_wanted: Callable[[str], object]) -> str:
    """An entry that lists many changes, with its opening and only the wanted items, if it has any."""
    lines = text.split("\n")
    starts = [number for number, line in outside_code(lines, 0) if number and _BULLET.match(line)]
    margin = min((indentation(lines[number]) for number in starts), default=0)
    starts = [number for number in starts if indentation(lines[number]) == margin]
    items = ["\n".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]
    kept = list(filter(is_wanted, items))
    if not kept or len(kept) == len(items) or is_wanted(head := "\n".join(lines[: starts[0]])):
        return text
    return "\n".join([head, *kept, "- …"])


def tidied(text: str) -> str:
    """Each paragraph on one line, links as their words, and no ticket numbers or credits."""
    lines = text.split("\n")
    prose = {number for number, _ in outside_code(lines, 0)}
    joined: list[tuple[str, bool]] = []
    is_open = False
    for number, line in enumerate(lines):
        if number not in prose:
            joined.append((line, False))
        elif not line.strip() or _NO_TEXT.fullmatch(line):
            is_open = False
            continue
        elif is_open and not _BULLET.match(line) and not line.lstrip().startswith(("|", ">")):
            joined[-1] = (f"{joined[-1][0]} {line.strip()}", True)
        else:
            joined.append((line.rstrip(), True))
        is_open = number in prose
    return "\n".join(_without_links(line) if is_prose else line for line, is_prose in joined).strip()


def _without_links(line: str) -> str:
    def words(link: re.Match[str]) -> str:
        # Where the notes only point to another site, its address is all that they give.
        points_away = (
            re.search(r"(?i)\b(?:here|guide|post|notes|changelog)\b", link[1]) and "](http" in link[0]
        )
        return link[0] if points_away else link[1]

    return _CREDITS.sub("", _LINK.sub(words, line))


def opening(text: str, length: int) -> str:
    """Its first sentences, in about that many characters, with a mark if there is more."""
    if len(text) <= length:
        return text
    head = text.partition("```")[0].rstrip() or text.split("```")[min(2, text.count("```"))].strip()
    ends = [end.end() for end in _SENTENCE_END.finditer(head[: 2 * length] + "\n") if end.end() > 20]
    ends = [end for end in ends if not head[:end].count("`") % 2]
    cut = max((end for end in ends if end <= length), default=ends[0] if ends else length)
    if cut == 2 * length:
        cut = head.rfind(" ", 0, cut)
    start = head[:cut].rstrip()
    return text if len(text) - len(start) < 20 else close_last(f"{start}{'`' * (start.count('`') % 2)} …")
