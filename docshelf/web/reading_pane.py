"""A stored page as the reading pane shows it: section by section, each with its own HTML."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from docshelf.ingest.headings import parse
from docshelf.refs import Ref
from docshelf.shelf import Shelf
from docshelf.text import count_tokens
from docshelf.types import Library, Node, Section
from docshelf.web.links import Links
from docshelf.web.markdown import document_html, link_references
from docshelf.web.replies import Json

_STRETCH_TOKENS = 25_000  # a longer page is sent in stretches of about this size


@dataclass(frozen=True, slots=True)
class _PageOutline:
    lines: list[str]
    nodes: list[Node]
    references: dict[str, Any]

    def own_lines(self, number: int) -> list[str]:
        """A section without its subsections."""
        end = self.nodes[number + 1].start if number + 1 < len(self.nodes) else len(self.lines)
        return self.lines[self.nodes[number].start : end]

    def stretch(self, wanted: int) -> range:
        """The run of sections that the wanted one is sent with."""
        first = size = 0
        for number in range(len(self.nodes)):
            if size > _STRETCH_TOKENS:
                if number > wanted:
                    return range(first, number)
                first, size = number, 0
            size += count_tokens("\n".join(self.own_lines(number)))
        return range(first, len(self.nodes))


class ReadingPane:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._links = lru_cache(8)(self._links_of)

    def sections(self, ref: str) -> list[Json]:
        page, outline = self._open(ref)
        return [_described(page, node) for node in outline.nodes if node.anchor]

    def read(self, ref: str) -> Json:
        page, outline = self._open(ref)
        nodes, anchor = outline.nodes, Ref.parse(ref).anchor
        shown = outline.stretch(next((n for n, node in enumerate(nodes) if node.anchor == anchor), 0))
        library = self._shelf.library(Ref.parse(page.ref).label)
        follow = partial(self._links(library).follow, page)

        def html(number: int) -> str:
            text = "\n".join(outline.own_lines(number))
            return document_html(text, nodes[number].start + 1, outline.references, follow)

        return {
            "page": page,
            "version": library.version,
            "sections": [_described(page, nodes[number]) | {"html": html(number)} for number in shown],
            "earlier": _described(page, nodes[shown.start - 1]) if shown.start else None,
            "later": _described(page, nodes[shown.stop]) if shown.stop < len(nodes) else None,
        }

    def _open(self, ref: str) -> tuple[Section, _PageOutline]:
        (page,) = self._shelf.show(str(Ref.parse(ref).page))
        return Section(page.ref, page.page, (), count_tokens(page.text), page.url), _outline(page.text)

    def _links_of(self, library: Library) -> Links:
        """A Library differs after each refresh, so it keys the cache."""
        return Links(self._shelf.pages(library.label))


@lru_cache(4)
def _outline(text: str) -> _PageOutline:
    return _PageOutline(text.split("\n"), parse(text).nodes, link_references(text))


def _described(page: Section, node: Node) -> Json:
    ref = str(Ref.parse(page.ref)._replace(anchor=node.anchor))
    return {"ref": ref, "headings": node.headings, "tokens": node.tokens, "lines": (node.start + 1, node.end)}
