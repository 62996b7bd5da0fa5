"""Cutting a page into passages that each make sense alone."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from docshelf import fences
from docshelf.ingest.headings import Block, HeadingTree
from docshelf.retrieval.index.trimming import trim_html, trim_prose, trim_table
from docshelf.types import Page

PASSAGE_CHARS = 700
WHOLE_BLOCK_CHARS = 1400  # a code block or table up to this size is never cut

_LABEL_CHARS = 20  # "Note", or the name of a tab
_SENTENCE_END = re.compile(r"(?<=[.!?;] )|(?<=[。！？\n])")


class Chunk(NamedTuple):
    """A passage as an index keeps it."""

    anchor: str
    headings: tuple[str, ...]
    first_line: int
    last_line: int
    parts: Sequence[str]  # whole blocks; each but the first starts with the line breaks before it

    @property
    def text(self) -> str:
        return "".join(self.parts)


class _Piece(NamedTuple):
    text: str
    start: int
    end: int


def split_page(page: Page, tree: HeadingTree) -> list[Chunk]:
    lines = page.text.split("\n")
    chunks = []
    for position, (node, blocks) in enumerate(zip(tree.nodes, tree.blocks, strict=True)):
        pieces = [
            piece
            for block in blocks
            for piece in _pieces(block, lines, tree.link_labels)
            if piece.text.strip()
        ]
        is_leaf = position + 1 == len(tree.nodes) or tree.nodes[position + 1].start >= node.end
        if not pieces and is_leaf and node.headings:
            pieces = [_Piece(node.headings[-1], node.start, node.start + 1)]
        for group in _pack(pieces):
            chunks.append(Chunk(node.anchor, node.headings, group[0].start + 1, group[-1].end, _parts(group)))
    return chunks


def _pack(pieces: list[_Piece]) -> Iterator[list[_Piece]]:
    """Groups of about equal size. A label, or a line that ends in a colon, stays with what it introduces."""
    units: list[list[_Piece]] = []
    for piece in pieces:
        if units and _introduces(units[-1][-1]) and _size(units[-1]) < PASSAGE_CHARS:
            units[-1].append(piece)
        else:
            units.append([piece])
    total = _size(pieces)
    target = total / max(1, round(total / PASSAGE_CHARS))
    group: list[_Piece] = []
    for unit in units:
        if group and _size(group) + _size(unit) / 2 > target:
            yield group
            group = []
        group += unit
    if group:
        yield group


def _introduces(piece: _Piece) -> bool:
    return piece.text.endswith(":") or len(piece.text) < _LABEL_CHARS


def _size(pieces: list[_Piece]) -> int:
    return sum(len(piece.text) for piece in pieces)


def _parts(pieces: list[_Piece]) -> list[str]:
    rest = (
        ("\n" if piece.start <= before.end else "\n\n") + piece.text for before, piece in pairwise(pieces)
    )
    return [pieces[0].text, *rest]


def _pieces(block: Block, page_lines: list[str], link_labels: frozenset[str]) -> Iterator[_Piece]:
    text = "\n".join(page_lines[block.start : block.end]).rstrip()
    if block.kind == "fence":
        yield from _fence_pieces(
            textwrap.dedent(text).split("\n") if block.nested else text.split("\n"), block
        )
    elif block.kind == "table":
        rows = trim_table(text, link_labels).split("\n")
        repeatable = len(rows[0]) < PASSAGE_CHARS
        yield from _framed(rows[:2], rows[2:], [], block) if repeatable else _framed([], rows, [], block)
    elif block.kind == "code":
        yield from _framed([], text.split("\n"), [], block)
    else:
        trim = trim_html if block.kind == "html" else trim_prose
        yield from _prose_pieces(trim(text, link_labels), block)


def _fence_pieces(lines: list[str], block: Block) -> Iterator[_Piece]:
    opening = fences.OPENING.match(lines[0])
    assert opening is not None
    # The page's parser has found where the block ends, so only its last line can close it.
    _, is_closed = fences.fence_end(lines[:1] + lines[1:][-1:], 0, opening)
    closing = re.sub(r"[^>]", " ", opening["margin"]) + opening["marker"][:200]
    return _framed([lines[0][:200]], lines[1:-1] if is_closed else lines[1:], [closing], block)


def _framed(head: list[str], body: list[str], foot: list[str], block: Block) -> Iterator[_Piece]:
    """Runs of whole lines, each between the fence marks, or under the header, that make sense of it."""
    if sum(map(len, body)) <= WHOLE_BLOCK_CHARS:
        yield _Piece("\n".join([*head, *body, *foot]), block.start, block.end)
        return
    run: list[str] = []
    size, start = 0, block.start
    for number, line in enumerate(body, block.start + len(head)):
        for offset in range(0, len(line) or 1, WHOLE_BLOCK_CHARS):
            part = line[offset : offset + WHOLE_BLOCK_CHARS]
            # A blank line is the better place to cut, so it is taken early.
            if run and size + len(part) > (PASSAGE_CHARS * 1.3 if part.strip() else PASSAGE_CHARS * 0.8):
                yield _Piece("\n".join([*head, *run, *foot]), start, number + bool(offset))
                run, size, start = [], 0, number
            if run or part.strip():
                run.append(part)
                size += len(part) + 1
    if run:
        yield _Piece("\n".join([*head, *run, *foot]), start, block.end)


def _prose_pieces(text: str, block: Block) -> Iterator[_Piece]:
    if len(text) <= WHOLE_BLOCK_CHARS:
        yield _Piece(text, block.start, block.end)
        return
    run = ""
    for sentence in _SENTENCE_END.split(text):
        for part in re.findall(rf"(?s).{{1,{PASSAGE_CHARS}}}(?:\s|\Z)|.{{{PASSAGE_CHARS}}}", sentence):
            if run and len(run) + len(part) > PASSAGE_CHARS:
                yield _Piece(run.rstrip(), block.start, block.end)
                run = ""
            run += part
    yield _Piece(run.rstrip(), block.start, block.end)
