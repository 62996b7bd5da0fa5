"""Where a page's paragraphs, headings, code, tables and HTML lie.

Most blocks are so plain that a pattern finds them, at a tenth of the parser's cost. It gets all the others.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from docshelf.ingest.markdown_parser import markdown_parser

# A line that can start nothing but a paragraph, and can end none.
_TEXT = r"(?:[^\s\d#>+*=_~<\[|:`-]|\*\*?+[^\s*]|``?+[^`\n]|\[[^\[\]\n\\]*+\][^:\n]).*+\n"
_PARAGRAPH = rf"{_TEXT}(?: *+{_TEXT})*+"
_ITEM_PARAGRAPH = re.compile(rf"(?:- |  ){_PARAGRAPH}")
_PLAIN_BLOCK = re.compile(
    rf"(?P<paragraph>{_PARAGRAPH})(?=\n|\Z)"
    r"|(?P<heading>(?P<marks>#{1,6}) (?P<title>\S.*+)(?<![#\s])\n)(?=\n|\Z)"
    r"|(?P<fence>(?P<ticks>`{3,}+)[^`|\n]*+\n(?:(?! {0,3}(?P=ticks)).*+\n)*+(?P=ticks)\n)"
    rf"|(?P<list>(?:- {_PARAGRAPH}(?:\n++  {_PARAGRAPH})*+\n*+)++)(?:(?<=\n\n)(?=[^\s-])|\Z)"
)
_KEPT = frozenset({"paragraph_open", "heading_open", "fence", "code_block", "table_open", "html_block"})


class FoundBlock(NamedTuple):
    type: str  # of markdown-it's token
    start: int  # lines, from 0, with an exclusive end
    end: int
    is_nested: bool = False
    rank: int = 0  # a heading's
    title: str = ""


def find_blocks(text: str, references: dict[str, Any]) -> Iterator[FoundBlock]:
    """The page's link definitions go into `references`."""
    tokens: list[Any] = _parser().parse(text, references)
    for position, token in enumerate(tokens):
        if isinstance(token, FoundBlock):
            yield token
        elif token.type in _KEPT:
            start, end = token.map
            rank = int(token.tag[1]) if token.type == "heading_open" else 0
            yield FoundBlock(
                token.type, start, end, token.level > 0, rank, tokens[position + 1].content if rank else ""
            )


@cache
def _parser() -> MarkdownIt:
    parser = markdown_parser().disable(["inline", "text_join"])
    parser.block.ruler.before("table", "plain_blocks", _plain_blocks)
    return parser


def _plain_blocks(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if state.level:
        return False
    text, starts, line = state.src, state.bMarks, start
    found: list[Any] = state.tokens
    while line < end and (block := _PLAIN_BLOCK.match(text, starts[line])):
        after = line + text.count("\n", *block.span())
        if block.lastgroup == "list":
            for paragraph in _ITEM_PARAGRAPH.finditer(text, *block.span()):
                first = line + text.count("\n", starts[line], paragraph.start())
                line = first + paragraph[0].count("\n")
                found.append(FoundBlock("paragraph_open", first, line, True))
        elif block.lastgroup == "heading":
            found.append(FoundBlock("heading_open", line, after, False, len(block["marks"]), block["title"]))
        else:
            found.append(FoundBlock("fence" if block["ticks"] else "paragraph_open", line, after))
        state.line = after
        line = state.skipEmptyLines(after)
    return line > start
