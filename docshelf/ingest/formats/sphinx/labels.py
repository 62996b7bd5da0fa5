"""The titles that cross-references show: of a page, and of the section that a Sphinx label marks."""

import re
from collections.abc import Iterator
from contextlib import suppress

from docshelf.decoding import decode
from docshelf.errors import DocshelfError
from docshelf.ingest.file_tree import Files
from docshelf.ingest.formats.sphinx.roles import HEADING, heading_text
from docshelf.ingest.formats.suffixes import format_of

_LABEL = re.compile(r"^(?:\.\. _`?([^:`\n]{1,200})`?:|\(([^()\n]{1,200})\)=)[ \t]*+$", re.M)
# What may stand between a label and its heading: blank lines, index entries and an overline.
_GAP = re.compile(r"(?:[ \t]*+\n|\.\. index::.*+\n(?:[ \t]+\S.*+\n)*+|([=\-~*#^+\"'`])\1{2,}+ *+\n)*+")


def section_titles(files: Files) -> dict[str, str]:
    """By label, in lower case, across all pages of a source."""
    titles: dict[str, str] = {}
    for path in sorted(files.paths):
        if format_of(path) in ("rst", "markdown", "text"):
            with suppress(DocshelfError):  # it is reported when it is read as a page
                data = files.read(path) or b""
                titles.update(_labelled(decode(data)))
    return titles


def _labelled(text: str) -> Iterator[tuple[str, str]]:
    waiting: list[str] = []
    for label in _LABEL.finditer(text):
        waiting.append((label[1] or label[2]).lower())
        gap = _GAP.match(text, label.end())
        if gap and not _LABEL.match(text, gap.end()):
            if heading := HEADING.match(text, gap.end()):
                yield from ((name, heading_text(heading)) for name in waiting)
            waiting = []
