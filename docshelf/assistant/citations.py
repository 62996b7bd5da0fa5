"""Checks a reply's citations against the passages, and numbers those that hold, as the text streams."""

import re
from collections.abc import Sequence
from itertools import accumulate

from docshelf.assistant.citation_markers import claims_in, marker_at, may_become_marker
from docshelf.assistant.messages import Citation, OnText
from docshelf.types import Passage

_PIECE = re.compile(r"`+|~{3,}|\s+|[^`~\s\[]+|.")


def locate(quote: str, text: str) -> str | None:
    """The text's own spelling of a quote that differs from it in white space at most."""
    wanted = "".join(quote.split())
    start = "".join(text.split()).find(wanted)
    if not wanted or start < 0:
        return None
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()]
    return text[offsets[start] : offsets[start + len(wanted) - 1] + 1]


class Footnotes:
    """Passes text on with a marker such as [1] for each citation that holds, and none for the others."""

    def __init__(
        self,
        passages: Sequence[Passage],
        numbered: bool,
        on_text: OnText | None,
        cited: Sequence[Citation] = (),
    ) -> None:
        self.citations = list(cited)  # earlier replies of the same answer have taken the first numbers
        self.unverified = 0
        self.marker_offsets: list[int] = []
        self._length = 0
        self._passages = passages
        self._numbered = numbered  # the model writes its citations into the text
        self._on_text = on_text
        self._written: list[str] = []
        self._unread = ""
        self._space = ""  # held back, so that a marker comes right after its claim
        self._code = ""  # the backticks that opened the code we are in
        self._markers: list[int] = []
        self._misquoted: set[int] = set()
        self._after_word = self._after_fence = False

    def write(self, text: str) -> None:
        if self._passages:
            self._unread += text
            self._read(final=False)
        elif text:
            self._emit(text)

    def cite(self, index: int, quote: str, ref: str | None = None) -> None:
        """Records that the text so far rests on a quote from the passage at `index`."""
        self._read(final=True)
        self._check(index, quote, ref)

    def close(self) -> str:
        self._read(final=True)
        self._place_markers()
        if self._space:
            self._emit(self._space)
        return "".join(self._written)

    def _spelling(self, index: int, quote: str) -> str | None:
        return locate(quote, self._passages[index].text) if 0 <= index < len(self._passages) else None

    def _check(self, index: int, quote: str, ref: str | None = None) -> None:
        found = self._spelling(index, quote)
        if quote.strip() and not found:
            self._misquoted.add(index)
        is_known = 0 <= index < len(self._passages) and ref in (None, self._passages[index].ref)
        # After a false quote, a bare number would bring back the citation that was left out.
        if not is_known or (not found and index in self._misquoted):
            self.unverified += 1
            return
        passage = self._passages[index]
        citation = Citation(passage.ref, passage.url, found or "", passage.version)
        if citation not in self.citations:
            self.citations.append(citation)
        self._markers.append(self.citations.index(citation) + 1)

    def _read(self, final: bool) -> None:
        text, position = self._unread, 0
        while piece := _PIECE.match(text, position):
            if self._numbered and piece[0] == "[" and not self._code:
                if marker := marker_at(text, position, self._after_word):
                    for index, quote in claims_in(marker, self._spelling):
                        self._check(index, quote)
                    self._space = self._space.rstrip(" ")
                    position = marker.end()
                    continue
                if not final and may_become_marker(text, position):
                    break
            if not final and piece[0][0] in "`~" and not text[position:].strip(piece[0][0]):
                break  # the run may go on in the next piece
            self._pass_on(piece[0])
            position = piece.end()
        self._unread = text[position:]

    def _pass_on(self, piece: str) -> None:
        self._after_word = piece[-1].isascii() and (piece[-1].isalnum() or piece[-1] in "_])")
        if piece.isspace():
            self._space += piece
            if "\n" in piece and len(self._code) < 3:
                self._code = ""
            return
        if not self._code:
            self._place_markers()
        self._after_fence = False
        if piece[0] == "`" or piece.startswith("~~~"):
            self._after_fence = len(self._code) >= 3 and piece.startswith(self._code)
            self._code = piece if not self._code else "" if piece.startswith(self._code) else self._code
        self._emit(self._space + piece)
        self._space = ""

    def _place_markers(self) -> None:
        if self._markers:
            gap = "\n" if self._after_fence else " "  # on the fence's line, it would keep the code open
            markers = [f"[{number}]" for number in dict.fromkeys(self._markers)]
            self.marker_offsets += accumulate(map(len, markers[:-1]), initial=self._length + len(gap))
            self._emit(gap + "".join(markers))
            self._markers.clear()

    def _emit(self, text: str) -> None:
        self._written.append(text)
        self._length += len(text)
        if self._on_text:
            self._on_text(text)
