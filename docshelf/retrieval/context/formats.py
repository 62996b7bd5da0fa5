"""How a context's passages are written out and labelled."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from docshelf.errors import DocshelfError
from docshelf.refs import Ref
from docshelf.types import ContextFormat, Passage

_NOT_LETTERS = re.compile(r"[\W_]+")
_RELEASE = re.compile(r"\d\.\d|\bv\d|\b20\d\d\b|unreleased", re.IGNORECASE)
_VAGUE_WORDS = 2
_REPEAT = re.compile(r"[-_]\d+$")  # how an anchor is told from an earlier one of the same heading
_STEM = 5
# Only the form's own tags are escaped, so that code in a document stays exact.
_XML_TAG = re.compile(r"<(?=\s{0,20}/?\s{0,20}(?:documents?|document-content|src)(?![\w-]))", re.IGNORECASE)


class Layout(NamedTuple):
    entry: Callable[[int, Passage, str], str]  # from its number, and what to say of it after its ref
    head: str = ""
    gap: str = ""
    foot: str = ""

    def render(self, passages: Sequence[Passage]) -> str:
        entries = (
            self.entry(number + 1, each, _remarks(each, islice(passages, number)))
            for number, each in enumerate(passages)
        )
        return self.head + self.gap.join(entries) + self.foot

    def size(self, passage: Passage, earlier: Sequence[Passage]) -> int:
        """The bytes that a passage adds."""
        return len((self.gap + self.entry(len(earlier) + 1, passage, _remarks(passage, earlier))).encode())


def layout_of(format: ContextFormat) -> Layout:
    if format == "markdown":
        return Layout(_markdown_entry, gap="\n")
    if format == "xml":
        return Layout(_xml_entry, head="<documents>", foot="</documents>")
    raise DocshelfError(f"There is no context format {format!r}. Use markdown or xml.")


def _remarks(passage: Passage, earlier: Iterable[Passage]) -> str:
    """A library's version is paid for once, at its first passage."""
    stale = " (stale)" * passage.stale
    if not passage.version or any(
        Ref.parse(each.ref).label == Ref.parse(passage.ref).label for each in earlier
    ):
        return stale
    return f" (version {passage.version}){stale}"


def _markdown_entry(number: int, passage: Passage, remarks: str) -> str:
    return f"[{passage.ref}]{whereabouts(passage)}{remarks}\n{_ended(passage.text)}"


def whereabouts(passage: Passage) -> str:
    """The headings that the ref does not tell, after a space: "0.28.0 > Changed" for #changed-12."""
    if not passage.headings:
        return ""
    ref, told = Ref.parse(passage.ref), _letters(passage.ref)
    *above, own = passage.headings
    is_repeat = bool(_REPEAT.search(ref.anchor)) and _letters(ref.anchor) != _letters(own)
    # "Example" needs what it is under, and "Dropping old Pythons" only the number of its release.
    is_vague = is_repeat or len(own.split()) <= _VAGUE_WORDS
    # The page's path stands for its title.
    has_title = above and (not is_repeat or _words(above[0]) & _words(str(ref.page)))
    shown = [
        heading
        for depth, heading in enumerate(above)
        if _letters(heading) not in told
        and (_RELEASE.search(heading) or (is_vague and (depth or not has_title)))
    ]
    if not passage.picked and (shown or _letters(own) not in told):  # a pick's text starts with its heading
        shown.append(own)
    return f" {' > '.join(shown)}" if shown else ""


def _words(text: str) -> set[str]:
    return {word[:_STEM] for word in _NOT_LETTERS.split(text.lower()) if word}


def _xml_entry(number: int, passage: Passage, remarks: str) -> str:
    ref, text = (_XML_TAG.sub("&lt;", each) for each in (passage.ref, passage.text.strip("\n").rstrip()))
    source = f"<src>\n{ref}{_XML_TAG.sub('&lt;', whereabouts(passage) + remarks)}\n</src>"
    return (
        f'<document index="{number}">{source}<document-content>\n{_ended(text)}</document-content></document>'
    )


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


def _ended(text: str) -> str:
    return text if text.endswith("\n") else f"{text}\n"
