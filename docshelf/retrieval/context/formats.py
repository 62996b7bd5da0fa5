"""How a context's passages are written out and labelled."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from docshelf.errors import DocshelfError
from docshelf.types import ContextFormat, Passage

_NOT_LETTERS = re.compile(r"[\W_]+")
# Only the form's own tags are escaped, so that code in a document stays exact.
_XML_TAG = re.compile(r"<(?=\s{0,20}/?\s{0,20}(?:documents?|document-content|src)(?![\w-]))", re.IGNORECASE)


class Layout(NamedTuple):
    entry: Callable[[int, Passage], str]
    head: str = ""
    gap: str = ""
    foot: str = ""

    def render(self, passages: Sequence[Passage]) -> str:
        entries = (self.entry(number, each) for number, each in enumerate(passages, 1))
        return self.head + self.gap.join(entries) + self.foot

    def size(self, number: int, passage: Passage) -> int:
        """The bytes that a passage adds."""
        return len((self.gap + self.entry(number, passage)).encode())


def layout_of(format: ContextFormat) -> Layout:
    if format == "markdown":
        return Layout(_markdown_entry, gap="\n")
    if format == "xml":
        return Layout(_xml_entry, head="<documents>", foot="</documents>")
    raise DocshelfError(f"There is no context format {format!r}. Use markdown or xml.")


def _markdown_entry(number: int, passage: Passage) -> str:
    label = f"[{passage.ref}]"
    # The anchor nearly always spells the heading, which then need not be paid for twice.
    title = passage.headings[-1] if passage.headings and not passage.picked else ""
    if _letters(title) not in _letters(passage.ref):
        label += f" {title}"
    return f"{label}{' (stale)' * passage.stale}\n{_ended(passage.text)}"


def _xml_entry(number: int, passage: Passage) -> str:
    ref, text = (_XML_TAG.sub("&lt;", each) for each in (passage.ref, passage.text.strip("\n").rstrip()))
    source = f"<src>\n{ref}{' (stale)' * passage.stale}\n</src>"
    return (
        f'<document index="{number}">{source}<document-content>\n{_ended(text)}</document-content></document>'
    )


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


def _ended(text: str) -> str:
    return text if text.endswith("\n") else f"{text}\n"
