"""Markdown: plain CommonMark passes through, and dialects become plain."""

import re
from collections.abc import Callable

from docshelf.fences import outside_code
from docshelf.ingest.formats import front_matter
from docshelf.ingest.formats.conversion import Conversion, Converted

# Looking for these is many times as fast as reading lines, and most documents have none.
# A pattern that starts with one fixed character is found fastest.
_DIALECT_MARKS = [
    re.compile(mark)
    for mark in (
        r"\?\?\?[ +]",
        r'"(?:(?<==== ")|(?<====[!+] "))',
        r":(?:::|(?<=\n:)   |(?:material|octicons|fontawesome)-)",
        r"!(?:!! |code |(?<=`#!)\w)",
        r"-(?<=highlight-)(?:next-line|start)",
        r"/// ",
        r"\.  (?<=[ \n][A-Za-z#]\.  ).{1,200}+\n\n? {4,}+[`~]{3}",
        r"<(?:-(?<=8<-)|<< |script setup|Badge |/[A-Z][a-z]|[A-Z]\w++ />|project:|include\b)",
        r"@(?:include|(?<= from ['\"]@))",
        r";base64,",
        r"=(?:(?<=\)=)\n|(?<= file=)\S+\.\w)",
        r"\](?:(?<=\[\])\(|(?<=\[\[toc\])\])",
        r"\{(?:[!*%]|/\*|:? ?\.\w|: ?[\w#]|\{ ?#|[\w:-]{1,40}\}`|(?<=[`~]{3}\{)|(?<=[`~]{3} \{))",
    )
]
_BY_ID = re.compile(r"\]\[(?:([A-Za-z_]\w*+[.-][\w.-]++)|(?<=`\]\[))\]")
_BY_LABEL = re.compile(r"\]\(#?[\w-]++\)")
_UNBROKEN_HEADING = re.compile("^(#{1,6})[\xa0\u3000]")


def convert(text: str, conversion: Conversion) -> Converted:
    return page(text, conversion, render)


def page(text: str, conversion: Conversion, render_body: Callable[[str, Conversion], str]) -> Converted:
    fields, body = front_matter.read_front_matter(text)
    conversion.fields = fields
    markdown = render_body(front_matter.without_later_front_matter(body), conversion)
    return conversion.result(front_matter.with_description(markdown, fields), front_matter.title_in(fields))


def render(text: str, conversion: Conversion) -> str:
    text = with_plain_heading_marks(text)
    if "{" in text and ("{{" in text or "{%" in text):
        from docshelf.ingest.formats.markdown import templates

        text = templates.expand(text, conversion)
    if any(mark.search(text) for mark in _DIALECT_MARKS) or _may_name_other_pages(text, conversion):
        from docshelf.ingest.formats.markdown import dialects

        return dialects.flatten(text, conversion)
    return text


def _may_name_other_pages(text: str, conversion: Conversion) -> bool:
    if conversion.files is None:
        return False
    if (found := _BY_ID.search(text)) and (not found[1] or f"[{found[1]}]:" not in text):
        return True
    return bool(_BY_LABEL.search(text) and conversion.site_file("conf.py"))


def with_plain_heading_marks(text: str) -> str:
    """Pasting, or typing on a Mac or in Japanese, leaves a space after "#" that CommonMark does not take."""
    if text.isascii() or ("#\xa0" not in text and "#\u3000" not in text):
        return text
    lines = text.split("\n")
    for number, line in outside_code(lines, 0):
        lines[number] = _UNBROKEN_HEADING.sub(r"\1 ", line)
    return "\n".join(lines)
