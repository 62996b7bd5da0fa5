"""The tree's pages and sections, and a page as the reading pane shows it."""

from functools import lru_cache, partial
from typing import Annotated

from pydantic import Field

from docshelf.refs import Ref
from docshelf.shelf import Shelf
from docshelf.text import count_tokens, folded
from docshelf.types import Library, Node, Section
from docshelf.web.actions.shelf_state import shelf_state
from docshelf.web.links import Links
from docshelf.web.markdown import document_html
from docshelf.web.page_outline import PageOutline, SectionPart, outline_of
from docshelf.web.replies import Json

Line = Annotated[int, Field(ge=1)]
Words = Annotated[str, Field(max_length=1000)]
_MOST_MATCHES = 200


class ReadingActions:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        # A Library differs after each refresh, so it keys these caches.
        self._links = lru_cache(8)(self._links_of)
        self._titled_pages = lru_cache(256)(self._titled_pages_of)

    def pages(self, library: str) -> list[Section]:
        return self._shelf.pages(library)

    def find_pages(self, words: Words) -> Json:
        """The pages with every word in their ref or title."""
        wanted = folded(words).split()
        found = [
            {"page": page, "title": title}
            for library in self._shelf.libraries()
            for page, title, names in self._titled_pages(library)
            if all(word in names for word in wanted)
        ]
        return {"matches": found[:_MOST_MATCHES], "more": len(found[_MOST_MATCHES:])}

    def sections(self, ref: str) -> list[Json]:
        page, outline = self._open(ref)
        return [_described(page, node) for node in outline.nodes if node.anchor]

    def read(self, ref: str, line: Line | None = None, quote: str = "") -> Json:
        """The stretch that holds the line, or else the quote, or else the start of the ref's section."""
        page, outline = self._open(ref)
        stretch = outline.stretch(line - 1 if line else outline.line_of(Ref.parse(ref).anchor, quote))
        library = self._shelf.library(Ref.parse(page.ref).label)
        follow = partial(self._links(library).follow, page)

        def shown(part: SectionPart) -> Json:
            html = document_html(part.text, part.first_line, outline.references, follow)
            return _described(page, part.node) | {"html": html, "is_continued": part.is_continued}

        def place(line: int) -> Json:
            return _described(page, outline.node_at(line)) | {"line": line + 1}

        return {
            "page": page,
            "version": library.version,
            "generation": library.generation,
            "sections": list(map(shown, outline.parts(stretch))),
            "earlier": place(stretch.start - 1) if stretch.start else None,
            "later": None if outline.is_last(stretch) else place(stretch.stop),
            "shelf_state": shelf_state(self._shelf.libraries()),
        }

    def _open(self, ref: str) -> tuple[Section, PageOutline]:
        (page,) = self._shelf.show(str(Ref.parse(ref).page))
        return Section(page.ref, page.page, (), count_tokens(page.text), page.url), outline_of(page.text)

    def _links_of(self, library: Library) -> Links:
        return Links(self._shelf.pages(library.label))

    def _titled_pages_of(self, library: Library) -> list[tuple[Section, str, str]]:
        """Each page with its title, and the text in which words are looked for."""
        titles = self._shelf.page_titles(library.label)
        titled = ((page, titles.get(page.ref, "")) for page in self._shelf.pages(library.label))
        return [(page, title, folded(f"{page.ref} {title}")) for page, title in titled]


def _described(page: Section, node: Node) -> Json:
    ref = str(Ref.parse(page.ref)._replace(anchor=node.anchor))
    return {"ref": ref, "headings": node.headings, "tokens": node.tokens, "lines": (node.start + 1, node.end)}
