"""Pages that a generator made from others: the HTML of a source file, and a whole manual on one page.

Their wording differs a little from the source's, so they are compared by short phrases.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.repeats.cutting import WORD, PageCutter, PageSection, TextPiece

if TYPE_CHECKING:
    import numpy as np

_ONE_PAGE = re.compile(
    r"(^|/)(print([-_]?page)?|_print|single([-_]?(page|html))?|one[-_]?page|all([-_]in[-_]one)?|llms-(full|small))"
    r"(/index)?\.(html?|txt|md)$",
    re.I,
)
_FRONT_PAGE = re.compile(r"(^|/)(_?index|readme)\.\w+$", re.I)
_PHRASE = 3  # words
_TELLING = 12  # words: fewer are a caption or a menu, or are known by chance
_STUB = 200  # characters
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
_ITEM_MARKS = re.compile(r"^(?: *+(?:[-*+]|\d{1,9}[.)]) )++")
# Shares of a text's phrases that other pages have.
_NEARLY_ALL = 0.8
_MOSTLY = 0.5
_HARDLY = 0.2


def suspects(paths: Collection[str]) -> dict[str, str]:
    """By their names, the pages that may be copies, each with its source if it has a single one."""
    found = {path: "" for path in paths if _ONE_PAGE.search(path)}
    built = [path for path in paths if format_of(path) == "html" and path not in found]
    sources: dict[str, list[str]] = {}
    for path in sorted(set(paths).difference(built, found)) if built else ():
        sources.setdefault(_steps(path)[-1], []).append(path)
        if _FRONT_PAGE.search(path):
            sources.setdefault("/", []).append(path)
    for path in built:
        if namesakes := sources.get(_steps(path)[-1]) or (_FRONT_PAGE.search(path) and sources.get("/")):
            found[path] = max(namesakes, key=lambda other: (_shared_end(path, other), -other.count("/")))
    return found


def renamed(built: Mapping[str, str], sources: Mapping[str, str]) -> dict[str, str]:
    """By their text, the pages whose one source has another name: installation.html from INSTALL.txt."""
    known = KnownPhrases(sources.values())
    copies = {path: text for path, text in built.items() if len(text) > _STUB and known.has_nearly_all(text)}
    each = {path: KnownPhrases([text]) for path, text in sources.items()} if copies else {}
    return {
        path: source
        for path, text in copies.items()
        if (source := next((other for other in each if each[other].has_nearly_all(text)), ""))
    }


def _steps(path: str) -> list[str]:
    """a/b.md is built as a/b.html or a/b/index.html, and a README as an index."""
    return re.sub(r"(\.(md|rst))?\.\w+$", "", _FRONT_PAGE.sub(".x", path)).split("/")


def _shared_end(one: str, other: str) -> int:
    pairs = zip(reversed(_steps(one)), reversed(_steps(other)), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(other))


class KnownPhrases:
    def __init__(self, texts: Iterable[str]) -> None:
        import numpy as np

        self._hashes = np.sort(np.concatenate([np.zeros(1, np.int64), *map(_phrases, texts)]))

    def share(self, text: str) -> float:
        if not len(phrases := _phrases(text)):
            return 1.0
        phrases.sort()  # which makes looking them up several times as fast
        nearest = self._hashes.searchsorted(phrases).clip(max=len(self._hashes) - 1)
        return float((self._hashes[nearest] == phrases).mean())

    def has_nearly_all(self, text: str) -> bool:
        """Its start is tried first, which spares most of the work when the answer is no."""
        return self.share(text[: _STUB * 10]) >= _HARDLY and self.share(text) >= _NEARLY_ALL

    def is_copy(self, text: str, source: str) -> bool:
        """Most of it is known, or it has most of its source and adds to that."""
        return self.share(text) >= _MOSTLY or (bool(source) and KnownPhrases([text]).share(source) >= _MOSTLY)

    def cut_known(self, cutter: PageCutter) -> bool:
        """Leave only what no other page says, under its headings. Says whether there is any."""
        titles = {_wording(section.title) for section in cutter.sections}
        has_new = [self._cut_known(cutter, section, titles) for section in cutter.tops]
        return any(has_new)

    def _cut_known(self, cutter: PageCutter, section: PageSection, titles: set[str]) -> bool:
        # A table of contents says nothing, though no other page has these headings in a row.
        pieces = [piece for piece in section.pieces if not _lists_titles(piece, titles)]
        new = [piece for piece in pieces if self._is_new(piece)]
        whole = "\n".join(piece.text for piece in pieces)
        if len(WORD.findall(whole)) >= _TELLING / 2 and self.share(whole) < _HARDLY:
            new = pieces
        if any([*(self._cut_known(cutter, child, titles) for child in section.children), bool(new)]):
            cutter.cut([piece for piece in section.pieces if piece not in new])
            return True
        cutter.cut_section(section)
        return False

    def _is_new(self, piece: TextPiece) -> bool:
        is_menu = piece.text.count("](") * 6 > piece.words
        return piece.words >= _TELLING and not is_menu and self.share(piece.text) < _HARDLY


def _lists_titles(piece: TextPiece, titles: set[str]) -> bool:
    lines = (_ITEM_MARKS.sub("", line) for line in piece.plain.split("\n") if line.strip())
    return bool(_ITEM_MARKS.match(piece.text)) and all(_wording(line) in titles for line in lines)


def _wording(text: str) -> str:
    return " ".join(WORD.findall(text))


def _phrases(text: str) -> "np.ndarray":
    import numpy as np

    words = WORD.findall(_LINK_TARGET.sub("", text).casefold())
    return np.fromiter(map(hash, zip(*(words[n:] for n in range(_PHRASE)), strict=False)), np.int64)
