"""Plain text, which may be Markdown or reStructuredText under another suffix."""

import re
from collections.abc import Iterator

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.markdown_parser import markdown_parser

_RST = re.compile(r"^\.\. (?:[\w:-]+::|_[\w -]+:)|:(?:ref|doc|class|func|mod):`", re.M)
_MARKDOWN = re.compile(r"^```|\n\n#{2,6} \w.*\n\n|\A# \w.*\n\n(?!#)", re.M)
# Underlined titles stay headings. A comment sign does not start one, and nothing starts a hidden block.
_BLOCK_START = re.compile(
    r"^((?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t])*+)"
    r"(?=#{1,6}(?:\s|$)|<[A-Za-z/!?]|~~~|`{3,}+[^`\n]*+$|\[[^\[\]]{1,999}+\]:)",
    re.M,
)


def convert(text: str, conversion: Conversion) -> Converted:
    if "```" not in text and _RST.search(text):
        return conversion.formats("rst").convert(text, conversion)
    if _MARKDOWN.search(text):
        return conversion.formats("markdown").convert(text, conversion)
    if writing.escape(text) == text and not _BLOCK_START.search(text) and "`" not in text:
        return Converted(text)
    lines = text.split("\n")
    for start, end in _paragraphs(text):
        escaped = writing.escape("\n".join(lines[start:end]), is_whole=True)
        lines[start:end] = _BLOCK_START.sub(r"\1\\", escaped).split("\n")
    return Converted("\n".join(lines))


def _paragraphs(text: str) -> Iterator[list[int]]:
    """The lines of each. What is indented is read as code, in which a backslash would show."""
    parser = markdown_parser(html=False).disable(["inline", "fence", "heading", "reference"])
    for token in parser.parse(text):
        if token.map and token.type in ("paragraph_open", "heading_open", "table_open"):
            yield token.map
