"""A page as sections of pieces that can be cut out one by one: paragraphs, list items, tables and code."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from docshelf.ingest.formats import writing
from docshelf.ingest.headings import Block, parse
from docshelf.ingest.workers import batches, in_order

_LINK = re.compile(r"\[([^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*+)\]\(([^()\s]*+)\)")
_WORD_OR_OPERATOR = re.compile(r"[^\W_]+|[<>=+/%&|^!~]|(?<=[\s(`])-(?=\w)")
_CHARACTERS_A_SECOND = 5e6
_SENTENCE = 12  # words: in fewer, where a link leads may be the whole point
WORD = re.compile(r"[^\W_]+")
_FENCE_LINE = re.compile(r"\A *+(?:```|~~~).*+|(?<=\n) *+(?:`{3,}+|~{3,}+)\s*+\Z")
_LIST_ITEM = re.compile(r"([-*+]|\d{1,9}[.)])\s")


class TextPiece(NamedTuple):
    start: int  # lines, from 0, with an exclusive end
    end: int
    text: str
    is_code: bool
    plain: str = ""  # without the targets of links
    key: str = ""  # the same wherever it stands, and whether it came through a site's builder or not
    words: int = 0


def _piece(start: int, end: int, text: str, is_code: bool) -> TextPiece:
    has_links = not is_code and "](" in text
    plain = _LINK.sub(r"\1", text) if has_links else text
    words = len(WORD.findall(plain))
    if is_code:
        return TextPiece(start, end, text, True, plain, _FENCE_LINE.sub("", text).strip(), words)
    links = _LINK.findall(text) if has_links and words < _SENTENCE else []
    # A name links to its own docs, and a relative link is spelled differently on each page.
    targets = [url for label, url in links if url.startswith("http") and not label.startswith(("`", "*"))]
    wording = plain.lstrip().replace("New in version", "Added in version")  # as older Sphinx has it
    return TextPiece(
        start, end, text, False, plain, " ".join([*_WORD_OR_OPERATOR.findall(wording), *targets]), words
    )


@dataclass(eq=False)
class PageSection:
    path: str
    anchor: str
    title: str
    heading: range  # its lines
    end: int  # of its own text, where its subsections begin
    pieces: list[TextPiece]
    children: list["PageSection"] = field(default_factory=list)

    @property
    def is_api(self) -> bool:
        """The sections of API objects have their full name as title and anchor."""
        return self.title == self.anchor != "" and not self.title.replace("-", "").isalnum()

    @property
    def own_name(self) -> str:
        return self.title.rpartition(".")[2]

    @property
    def signature(self) -> TextPiece | None:
        return self.pieces[0] if self.is_api and self.pieces and self.pieces[0].is_code else None

    def link_from(self, path: str) -> str:
        target = posixpath.relpath(f"/{self.path}", posixpath.dirname(f"/{path}"))
        name = writing.code_span(self.title) if self.is_api else writing.escape(self.title or self.path)
        return writing.link(name, f"{target}#{self.anchor}" if self.anchor else target)


class PageCutter:
    def __init__(self, path: str, text: str) -> None:
        self.path, self._lines = path, text.split("\n")
        self._cut: set[int] = set()
        self._added: dict[int, list[str]] = {}
        self.sections: list[PageSection] = []
        self.tops: list[PageSection] = []
        tree = parse(text)
        ends = [*(node.start for node in tree.nodes[1:]), len(self._lines)]
        above: list[PageSection] = []
        for node, blocks, end in zip(tree.nodes, tree.blocks, ends, strict=True):
            height = (1 if self._lines[node.start].lstrip().startswith("#") else 2) * bool(node.anchor)
            title, heading = "".join(node.headings[-1:]), range(node.start, node.start + height)
            section = PageSection(path, node.anchor, title, heading, end, self._pieces(blocks))
            self.sections.append(section)
            del above[max(0, len(node.headings) - 1) :]
            # The first heading is the page's title, even if later ones have its rank.
            parents = above or [top for top in self.tops if top.anchor]
            (parents[-1].children if parents else self.tops).append(section)
            above += [section] * bool(node.anchor)

    @property
    def is_cut(self) -> bool:
        return bool(self._cut)

    @property
    def text(self) -> str:
        lines: list[str] = []
        for number, line in enumerate([*self._lines, ""]):
            for added in self._added.get(number, ()):
                lines += [*[""] * bool(lines and lines[-1].strip()), added, ""]
            follows_cut = number - 1 in self._cut or number in self._added
            if number not in self._cut and (line.strip() or not follows_cut or (lines and lines[-1].strip())):
                lines.append(line)
        return "\n".join(lines).rstrip("\n") + "\n"

    def cut(self, pieces: list[TextPiece]) -> None:
        for piece in pieces:
            self._cut.update(range(piece.start, piece.end))

    def cut_section(self, section: PageSection) -> None:
        """Its link definitions stay, since other sections may use them."""
        self._cut.update(section.heading)
        self.cut(section.pieces)

    def add(self, line: int, block: str) -> None:
        self._added.setdefault(line, []).append(block)

    def _pieces(self, blocks: list[Block]) -> list[TextPiece]:
        """What is nested belongs to the list item or quotation that holds it."""
        spans: list[tuple[int, int, bool]] = []
        for block in blocks:
            first = self._lines[block.start]
            if block.nested and spans and not _LIST_ITEM.match(first) and self._continues(spans[-1], first):
                spans[-1] = (spans[-1][0], block.end, False)
            else:
                spans.append((block.start, block.end, block.kind in ("fence", "code") and not block.nested))
        return [_piece(start, end, "\n".join(self._lines[start:end]), code) for start, end, code in spans]

    def _continues(self, span: tuple[int, int, bool], line: str) -> bool:
        opening = self._lines[span[0]].lstrip()
        return opening.startswith(">") if line.startswith(">") else bool(_LIST_ITEM.match(opening))


def page_cutters(pages: Iterable[tuple[str, str]]) -> Iterator[PageCutter]:
    """For each path and text."""
    for cutters in in_order(_cutters, None, batches(pages, lambda page: len(page[1]) / _CHARACTERS_A_SECOND)):
        yield from cutters


def _cutters(_: None, pages: list[tuple[str, str]]) -> list[PageCutter]:
    return [PageCutter(*page) for page in pages]
