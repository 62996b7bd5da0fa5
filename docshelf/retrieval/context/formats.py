"""How a context's passages are written out and labelled."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from docshelf.errors import DocshelfError
from docshelf.refs import Ref
from docshelf.types import ContextFormat, Passage

_NOT_LETTERS = re.compile(r"[\W_]+")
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
    label = f"[{passage.ref}]"
    # The anchor nearly always spells the heading, which then need not be paid for twice.
    title = passage.headings[-1] if passage.headings and not passage.picked else ""
    if _letters(title) not in _letters(passage.ref):
        label += f" {title}"
    return f"{label}{remarks}\n{_ended(passage.text)}"


def _xml_entry(number: int, passage: Passage, remarks: str) -> str:
    ref, text = (_XML_TAG.sub("&lt;", each) for each in (passage.ref, passage.text.strip("\n").rstrip()))
    source = f"<src>\n{ref}{_XML_TAG.sub('&lt;', remarks)}\n</src>"
    return (
        f'<document index="{number}">{source}<document-content>\n{_ended(text)}</document-content></document>'
    )


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


def _ended(text: str) -> str:
    return text if text.endswith("\n") else f"{text}\n"
