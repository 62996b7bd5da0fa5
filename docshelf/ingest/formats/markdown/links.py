"""Where a page of Markdown leads."""

import re

from docshelf.fences import outside_code

_LINK = re.compile(
    r"""\]\(\s*+(?:<([^<>\n]*+)>|((?:[^\s()]|\([^\s()]*+\))++))|^ {0,3}\[[^\[\]\n]++\]: *<?([^\s>]++)"""
    r"""|<(https?://[^\s<>]++)>|\bhref=["']([^"'\s]++)""",
    re.M,
)


def markdown_links(text: str) -> list[str]:
    """The targets of a page's links, in order, those in code blocks left out."""
    lines = text.split("\n")
    prose = "\n".join(line for _, line in outside_code(lines, 0))
    return list(dict.fromkeys(target for match in _LINK.findall(prose) if (target := "".join(match))))
