"""A library's API reference, read back from its pages."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from docshelf.changes.reference_sections import ReferenceSection, last_part
from docshelf.fences import markdown_blocks
from docshelf.refs import Ref
from docshelf.retrieval.index.bm25 import hashed
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.store.catalog import Catalog
from docshelf.text import heading_key
from docshelf.types import Node

_SURELY = 0.7  # a heading or another name for one, and no list item
_MOST_NAMESAKES = 60


class StoredReferencePage(NamedTuple):
    path: str
    url: str
    lines: list[str]
    nodes: list[Node]
    places: dict[str, int]  # among the nodes, by name. A function may have its module's, and then keeps it.


class Definition(ReferenceSection):
    """The section of one object or module."""

    def __init__(self, reference: "ApiReference", page: StoredReferencePage, place: int) -> None:
        self.reference, self.page, self._place = reference, page, place
        self.node = page.nodes[place]
        self.name = self.node.headings[-1]
        self.short_name = last_part(self.name)
        self.module = self.node.headings[0]
        self.ref = str(Ref(reference.label, page.path, self.node.anchor))
        following = page.nodes[place + 1 : place + 2]
        self.end = following[0].start if following else self.node.end  # of its own text, before its members
        super().__init__(page.path, page.lines[self.node.start + 1 : self.end], len(self.node.headings) == 1)

    @cached_property
    def blocks(self) -> list[str]:
        return [block.rstrip() for block in markdown_blocks(self.text) if block]

    @property
    def is_python(self) -> bool:
        return self.reference.is_python

    @property
    def is_type(self) -> bool:
        return bool(re.search(r"^(?:abstract |const )?(?:class|interface|enum|type) ", self.signature, re.M))

    @property
    def is_value(self) -> bool:
        """A variable, a constant or a field: nothing that is called."""
        start = rf"(?:@.*\n)*(?:\w+ )*{re.escape(self.short_name)}\??(?:$| =|: (?![(<])|\(\): )"
        found = re.match(start, self.signature)
        is_call = found and found[0].endswith("(): ") and not found[0].startswith("get ")
        return bool(found) and not is_call and not self.is_type and "\n\n" not in self.signature

    @property
    def origin(self) -> str:
        """The full name that it is imported from, if that is all that is known of it."""
        found = re.match(r"(?:from (\S+) )?import (\S+)", self.signature)
        return ".".join(filter(None, found.groups())) if found else ""

    @property
    def is_legacy(self) -> bool:
        """Whether its whole module is kept for older programs."""
        return self.reference.definition(self.page, 0).mark[0] == "Legacy"

    @property
    def is_deprecated(self) -> bool:
        return self.mark[0] == "Deprecated" or (self.mark[0] == "Legacy" and not self.is_legacy)

    @cached_property
    def owner(self) -> "Definition | None":
        """The class or namespace that it is a member of."""
        place = self.page.places.get(self.node.headings[-2]) if len(self.node.headings) > 2 else None
        return None if place is None else self.reference.definition(self.page, place)

    @cached_property
    def members(self) -> dict[str, "Definition"]:
        holds_all = self.holds_all_exports  # and then it stands beside what it holds
        depth = len(self.node.headings) + 1 - holds_all
        found = {}
        for place in range(0 if holds_all else self._place + 1, len(self.page.nodes)):
            node = self.page.nodes[place]
            if node.start >= self.node.end and not holds_all:
                break
            if len(node.headings) == depth and place != self._place:
                member = self.reference.definition(self.page, place)
                if not holds_all or member.name.startswith(f"{self.name}."):
                    found[member.short_name] = member
        return found

    def linked(self, opening: str) -> Iterator["Definition"]:
        """The sections that its remarks with this opening lead to."""
        return self.links_in("\n".join(self.remarks(opening)))

    def links_in(self, text: str) -> Iterator["Definition"]:
        return self.reference.at(self.targets(text))

    def passed_on(self) -> Iterator[tuple[str, "Definition"]]:
        """The names that it exports too, each with the module that describes it."""
        for home, names, _ in self.borrowed:
            if module := self.reference.module(home):
                yield from ((name, module) for name in names)


class ApiReference:
    def __init__(self, catalog: Catalog, label: str, index: PassageIndex) -> None:
        self.catalog, self.label, self.index = catalog, label, index
        self.library = catalog.library(label)
        self._generated: dict[str, bool] = {}
        self._pages: dict[str, StoredReferencePage] = {}
        self._definitions: dict[tuple[str, int], Definition] = {}
        self.is_python = self.library.family.startswith("pypi:")  # else known once a page is read

    @property
    def title(self) -> str:
        return f"{self.library.name} {self.library.version}".strip()

    def holds(self, path: str) -> bool:
        """Whether this is one of the reference's pages, and no guide."""
        if path not in self._generated:
            stamp = path.startswith("api/") and self.catalog.store.stamp(self.library, path)
            self._generated[path] = '"reference":' in (stamp or "")
        return self._generated[path]

    def module(self, name: str) -> Definition | None:
        page = self._page(f"api/{name}.md")
        return self.definition(page, 0) if page else None

    def on_page(self, path: str, name: str) -> Definition | None:
        page = self._page(path)
        return self.definition(page, page.places[name]) if page and name in page.places else None

    def at(self, targets: Iterable[tuple[str, str]]) -> Iterator[Definition]:
        return filter(None, (self.on_page(path, anchor.removesuffix("-module")) for path, anchor in targets))

    def named(self, name: str) -> list[Definition]:
        """The objects whose name ends in this one, or that are exported under it, in any letter case."""
        places = [
            (self.index.page(row).path, self.index.chunk(row).headings[-1:]) for row in self.defining(name)
        ]
        if "$" in name or not name.strip("_"):  # the index does not take these for names
            rows = self.catalog.store.sections_titled([heading_key(name)])
            places += [(row.path, row.node.headings[-1:]) for row in rows if row.library == self.library.id]
        places = sorted({place for place in places if place[1] and self.holds(place[0])}, key=_nearness)
        found = (self.on_page(path, title) for path, (title,) in places[:_MOST_NAMESAKES])
        return [each for each in found if each and not each.is_module]

    def defining(self, name: str) -> list[int]:
        """The passages that open a section of this name, in the guides too."""
        rows, certainties = self.index.defining(hashed([name if len(name) == 1 else name.lower()]))
        return list(dict.fromkeys(rows[certainties > _SURELY].tolist()))

    def all_names(self) -> list[str]:
        rows = self.catalog.store.sections(self.library)
        return [row.node.headings[-1] for row in rows if len(row.node.headings) > 1 and self.holds(row.path)]

    def definition(self, page: StoredReferencePage, place: int) -> Definition:
        if (page.path, place) not in self._definitions:
            self._definitions[page.path, place] = Definition(self, page, place)
        return self._definitions[page.path, place]

    def _page(self, path: str) -> StoredReferencePage | None:
        if path not in self._pages and self.holds(path):
            page = self.catalog.store.page(self.library, path)
            assert page
            nodes = [row.node for row in self.catalog.store.sections(self.library, path) if row.node.headings]
            places = {node.headings[-1]: place for place, node in enumerate(nodes)}
            self._pages[path] = StoredReferencePage(path, page.url, page.text.split("\n"), nodes, places)
            if "\n```" in page.text:  # a module may only pass on another's names
                self.is_python = "\n```ts\n" not in page.text
        page_read = self._pages.get(path)
        return page_read if page_read and page_read.nodes else None


def _nearness(place: tuple[str, tuple[str, ...]]) -> tuple[int, int, str, str]:
    path, (title,) = place
    return title.count("."), path.count("/"), path, title
