"""Markdown: plain CommonMark passes through, and dialects become plain."""

import re

from docshelf.fences import outside_code
from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.front_matter import split_front_matter

# Looking for these is many times as fast as reading lines, and most documents have none.
_DIALECT_MARKS = ["!!! ", "??? ", "???+", '=== "', '===! "', '===+ "', ":::", "/// ", "8<-", "<<< ", "[]("]
_DIALECT_MARKS += ["@include", ";base64,", ")=\n", "<script setup", "<Badge ", "[[toc]]"]
_DIALECT_MARKS += [" from '@", ' from "@']
_BRACE_MARK = re.compile(r"\{(?:[!*%]|:? ?\.\w|\{ ?#|[\w:-]{1,40}\}`|(?<=[`~]{3}\{)|(?<=[`~]{3} \{))")
_UNBROKEN_HEADING = re.compile("^(#{1,6})[\xa0\u3000]")
_COMPONENT_MARK = re.compile(r"</[A-Z][a-z]")


def convert(text: str, conversion: Conversion) -> Converted:
    title, body = split_front_matter(text)
    return conversion.result(render(body, conversion), title)


def render(text: str, conversion: Conversion) -> str:
    text = with_plain_heading_marks(text)
    if (
        any(mark in text for mark in _DIALECT_MARKS)
        or _BRACE_MARK.search(text)
        or _COMPONENT_MARK.search(text)
    ):
        from docshelf.ingest.formats.markdown import dialects

        return dialects.flatten(text, conversion)
    return text


def with_plain_heading_marks(text: str) -> str:
    """Pasting, or typing on a Mac or in Japanese, leaves a space after "#" that CommonMark does not take."""
    if "#\xa0" not in text and "#\u3000" not in text:
        return text
    lines = text.split("\n")
    for number, line in outside_code(lines, 0):
        lines[number] = _UNBROKEN_HEADING.sub(r"\1 ", line)
    return "\n".join(lines)
