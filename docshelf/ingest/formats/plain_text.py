"""Plain text, which may be Markdown or reStructuredText under another suffix."""

import re

from docshelf.ingest.formats.conversion import Conversion, Converted

_RST = re.compile(r"^\.\. (?:[\w:-]+::|_[\w -]+:)|:(?:ref|doc|class|func|mod):`", re.M)
_MARKDOWN = re.compile(r"^```|\n\n#{2,6} \w.*\n\n|\A# \w.*\n\n(?!#)", re.M)
# Underlined titles stay headings. A comment sign does not start one, and nothing starts a hidden block.
_MARKUP = re.compile(r"^( {0,3})(?=#{1,6}(?:\s|$)|<[A-Za-z/!?]|~~~)", re.M)


def convert(text: str, conversion: Conversion) -> Converted:
    if "```" not in text and _RST.search(text):
        return conversion.formats("rst").convert(text, conversion)
    if _MARKDOWN.search(text):
        return conversion.formats("markdown").convert(text, conversion)
    return Converted(_MARKUP.sub(r"\1\\", text))
