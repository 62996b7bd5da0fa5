"""Passages about deprecated and legacy names, and the questions that ask for them."""

import re
from collections.abc import Iterator, Sequence

from docshelf.retrieval.index.passages import Chunk
from docshelf.retrieval.index.terms import STOP_WORDS

# As the API reference writes it: under a full name, before all but the signatures.
_MARK = re.compile(r"\s*(?:Deprecated|Legacy)(?::|\s*$)")
_FULL_NAME = re.compile(r"(?!v\d)[@A-Za-z_][\w-]*+[./]\S+")
_FENCE = re.compile(r"\s*```")
_VERSIONED = re.compile(r"[./]v(\d{1,2})(?![^./])")
_ASKS = re.compile(r"deprecat|legacy|obsolete|\bold(?:er)? (?:api|version|style|way|name)", re.IGNORECASE)
_VERSION = re.compile(r"\b(?:v|([a-z][\w-]*+) )(\d{1,2})(?!\w)|\b(\d{1,2})\.x\b", re.IGNORECASE)


def outdated_passages(chunks: Sequence[Chunk]) -> Iterator[tuple[int, int, int]]:
    """Of one page: each such passage, the first of the outermost marked section, and its old version or 0."""
    sections: dict[tuple[str, ...], int] = {}  # the first passage of each
    marked: dict[tuple[str, ...], int] = {}
    is_open = False  # the section has had nothing but code
    for number, chunk in enumerate(chunks):
        is_open |= sections.setdefault(chunk.headings, number) == number
        if is_open and (words := next((part for part in chunk.parts if not _FENCE.match(part)), "")):
            is_open = False
            if chunk.headings and _MARK.match(words) and _FULL_NAME.fullmatch(chunk.headings[-1]):
                marked[chunk.headings] = sections[chunk.headings]
    for number, chunk in enumerate(chunks if marked else ()):
        around = (chunk.headings[: depth + 1] for depth in range(len(chunk.headings)))
        if outermost := next((headings for headings in around if headings in marked), None):
            version = _VERSIONED.search(outermost[-1])
            yield number, marked[outermost], int(version[1]) if version else 0


def asks_for_outdated(question: str) -> bool:
    return bool(_ASKS.search(question))


def asked_versions(question: str) -> list[int]:
    """The major versions in "v1", "1.x" and "pydantic 1.10", but not the number in "up to 1"."""
    found = _VERSION.findall(question)
    return [int(number or series) for word, number, series in found if word.lower() not in STOP_WORDS]
