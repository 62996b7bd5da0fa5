"""Markdown: plain CommonMark passes through, and dialects become plain."""

import re

from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.fences import outside_code

_FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n")
_FIELD = re.compile(r"""["']?[\w$-][\w .:-]{0,80}["']? ?(?::(?:\s|$)|=)|\[[\w.\[\]]+$""")
_TITLE = re.compile(r"^title ?[:=][ \t]*+(.*(?:\n[ \t]+.*)*)", re.M)
_LINK = re.compile(
    r"""\]\(\s*+(?:<([^<>\n]*+)>|((?:[^\s()]|\([^\s()]*+\))++))|^ {0,3}\[[^\[\]\n]++\]: *<?([^\s>]++)"""
    r"""|<(https?://[^\s<>]++)>|\bhref=["']([^"'\s]++)""",
    re.M,
)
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
        from docshelf.ingest.formats import dialects

        return dialects.flatten(text, conversion)
    return text


def split_front_matter(text: str) -> tuple[str, str]:
    """The title in the front matter, and the rest. Prose between two rules is not front matter."""
    if not (opening := _FRONT_MATTER.match(text)):
        return "", text
    closing = re.compile(rf"^(?:{re.escape(opening[1])}|\.\.\.)[ \t]*$", re.M).search(text, opening.end())
    if not closing:
        return "", text
    matter = text[opening.end() : closing.start()]
    fields = [line for line in matter.split("\n") if line.strip() and not line.startswith("#")]
    if matter.strip() and not (fields and _FIELD.match(fields[0].strip())):
        return "", text
    title = _TITLE.search(matter)
    return _scalar(title[1]) if title else "", text[closing.end() :].lstrip("\n")


def _scalar(value: str) -> str:
    if value.startswith(("'", '"', ">", "|")) or " #" in value:
        import yaml

        try:
            # Only the one value is parsed: a mistake in another field should not cost the title.
            value = next((t.value for t in yaml.scan(value) if isinstance(t, yaml.ScalarToken)), "")
        except (yaml.YAMLError, ValueError, OverflowError):
            value = value.strip("'\"")
    return " ".join(value.encode(errors="replace").decode().replace("\0", "").split())


def markdown_links(text: str) -> list[str]:
    """The targets of a page's links, in order, those in code blocks left out."""
    lines = text.split("\n")
    prose = "\n".join(line for _, line in outside_code(lines, 0))
    return list(dict.fromkeys(target for match in _LINK.findall(prose) if (target := "".join(match))))
