"""A page's heading tree and blocks, as a CommonMark parser sees them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from docshelf.ingest.placeholders import show_placeholders
from docshelf.text import BYTES_PER_TOKEN, slug
from docshelf.types import Node

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

BlockKind = Literal["prose", "fence", "code", "table", "html"]

_KINDS: dict[str, BlockKind] = {
    "paragraph_open": "prose",
    "heading_open": "prose",
    "fence": "fence",
    "code_block": "code",
    "table_open": "table",
    "html_block": "html",
}
_LONGEST_TITLE = 500
_ATTRIBUTES = re.compile(r"\\?\{:? *(?:\.[\w-]+ +)*(?:#(?P<id>[^\s{}\\]+)|\.[\w-]+)[^{}]*\}$")
_HTML_ID = re.compile(r"""<(?:a|span)\s[^<>]*?\b(?:id|name)=["']([^"'\s]+)["']""")
_MARKUP = re.compile(r"[\\`*\[<&]|(?<!\w)_")  # within a word, an underscore opens nothing


class Block(NamedTuple):
    kind: BlockKind
    start: int  # lines, from 0, with an exclusive end
    end: int
    nested: bool


@dataclass(frozen=True, slots=True)
class HeadingTree:
    nodes: list[Node]
    blocks: list[list[Block]]  # for each node, the blocks between its heading and the next one
    link_labels: frozenset[str] = frozenset()  # those that the page defines, in upper case


@cache
def _parser() -> "MarkdownIt":
    from docshelf.ingest.markdown_parser import markdown_parser

    return markdown_parser()


def parse(text: str) -> HeadingTree:
    from docshelf.ingest.markdown_blocks import find_blocks  # a search needs no parser

    lines = text.split("\n")
    references: dict[str, Any] = {}
    headings: list[tuple[int, int, str, str]] = [(0, 0, "", "")]
    blocks: list[list[Block]] = [[]]
    for token_type, start, end, is_nested, rank, source in find_blocks(text, references):
        if rank and not is_nested:
            title, anchor = _read_heading(source, references)
            if title:
                headings.append((start, rank, title, anchor))
                blocks.append([])
            if len(title) >= _LONGEST_TITLE - 1:  # it is cut: a paragraph with a rule below it, most likely
                blocks[-1].append(Block("prose", start, max(start + 1, end - 1), False))
        elif not blocks[-1] or start >= blocks[-1][-1].end:
            blocks[-1].append(Block(_KINDS[token_type], start, end, is_nested))
    nodes = _nest(headings, lines)
    if len(nodes) > 1 and not any(line.strip() for line in lines[: nodes[1].start]):
        nodes, blocks = nodes[1:], blocks[1:]
    return HeadingTree(nodes, blocks, frozenset(references.get("references", ())))


def _read_heading(source: str, references: dict[str, Any]) -> tuple[str, str]:
    """The title that a reader sees, and the anchor that the author chose, if any."""
    source, anchor = source[: 4 * _LONGEST_TITLE], ""
    if attributes := _ATTRIBUTES.search(source):
        source, anchor = source[: attributes.start()], attributes["id"] or ""
    if _MARKUP.search(source):
        tokens = _parser().parseInline(source, references)
        tags = "".join(child.content for child in tokens[0].children or () if child.type == "html_inline")
        if not anchor and (html_id := _HTML_ID.search(tags)):
            anchor = html_id[1]
        show_placeholders(tokens[0])
        source = "".join(_words(tokens, images=False)).strip() or "".join(_words(tokens, images=True))
    return " ".join(source.split())[:_LONGEST_TITLE], anchor


def _words(tokens: list["Token"], images: bool) -> Iterator[str]:
    for token in tokens:
        if token.type in ("text", "text_special", "code_inline"):
            yield token.content
        elif token.type.endswith("break"):
            yield " "
        elif token.children and (images or token.type != "image"):
            yield from _words(token.children, images)


def _nest(headings: list[tuple[int, int, str, str]], lines: list[str]) -> list[Node]:
    ends = [len(lines)] * len(headings)
    paths: list[tuple[str, ...]] = [()]
    unclosed: list[int] = []
    for position, (start, level, title, _) in enumerate(headings[1:], 1):
        while unclosed and headings[unclosed[-1]][1] >= level:
            ends[unclosed.pop()] = start
        paths.append((*paths[unclosed[-1] if unclosed else 0], title))
        unclosed.append(position)
    offsets = [0, *accumulate(len(line.encode()) + 1 for line in lines)]
    offsets[-1] -= 1
    return [
        Node(anchor, path, start, end, -((offsets[start] - offsets[end]) // BYTES_PER_TOKEN))
        for anchor, path, (start, *_), end in zip(_anchors(headings), paths, headings, ends, strict=True)
    ]


def _anchors(headings: list[tuple[int, int, str, str]]) -> Iterator[str]:
    """Unique anchors, numbered as GitHub does. A slug never takes an id that the author gave."""
    chosen = {anchor for *_, anchor in headings}
    taken: set[str] = set()
    repeats: dict[str, int] = {}
    yield ""
    for *_, title, own in headings[1:]:
        anchor = base = own or slug(title) or "section"
        while anchor in taken or (anchor in chosen and anchor != own):
            repeats[base] = repeats.get(base, 0) + 1
            anchor = f"{base}-{repeats[base]}"
        taken.add(anchor)
        yield anchor
