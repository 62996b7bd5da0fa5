"""Markdown: plain CommonMark passes through, and dialects become plain."""

import re

from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.front_matter import split_front_matter

# Looking for these is many times as fast as reading lines, and most documents have none.
_DIALECT_MARKS = ["!!! ", "??? ", "???+", '=== "', '===! "', '===+ "', ":::", "/// ", "8<-", "<<< ", "[]("]
_DIALECT_MARKS += ["@include", ";base64,", ")=\n", "<script setup", "<Badge ", "[[toc]]"]
_DIALECT_MARKS += [" from '@", ' from "@']
_BRACE_MARK = re.compile(r"\{(?:[!*%]|:? ?\.\w|\{ ?#|[\w:-]{1,40}\}`|(?<=[`~]{3}\{)|(?<=[`~]{3} \{))")
_COMPONENT_MARK = re.compile(r"</[A-Z][a-z]")


def convert(text: str, conversion: Conversion) -> Converted:
    title, body = split_front_matter(text)
    return conversion.result(render(body, conversion), title)


def render(text: str, conversion: Conversion) -> str:
    if (
        any(mark in text for mark in _DIALECT_MARKS)
        or _BRACE_MARK.search(text)
        or _COMPONENT_MARK.search(text)
    ):
        from docshelf.ingest.formats.markdown import dialects

        return dialects.flatten(text, conversion)
    return text
