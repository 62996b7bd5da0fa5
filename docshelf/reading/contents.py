"""Tables of contents: of a library, a folder, a page or a section, in as much detail as can be read."""

import logging
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from docshelf.advice import Advice, Do
from docshelf.errors import DocshelfError, NotFoundError
from docshelf.reading.reader import Reader
from docshelf.reading.section_links import SectionLinks
from docshelf.refs import Ref
from docshelf.store.catalog import Catalog
from docshelf.text import encodable, folded, listing
from docshelf.types import Outline, OutlineEntry, Section

_ROOM = 23_000  # bytes of refs and titles: one result of the MCP server
_LINE = 16  # bytes of each line that are neither
_MOST_SECTIONS = 250
_MOST_PAGES = 120  # that are listed one by one
_OVERVIEW_LINES = 50
_MOST_SLASHES = 30
_PACKAGE = re.compile(r"(?i)((?:pypi|npm|installed):(?:@[^/]+/)?[^/ ]+|github:[^/@]+/[^/@]+)/(.*)")
# A reference has a page for each module, so there a dot does what a slash does.
_NEXT_PART = re.compile(r"[^/]*/|[^/.]+\.(?=[^/]*\.)")


def split_target(catalog: Catalog, text: str) -> tuple[str, str]:
    """The library and the path in LIBRARY[/PATH], where a name or a source may hold slashes of its own."""
    parts = text.split("/", _MOST_SLASHES)
    for end in range(len(parts), 0, -1):
        library, path = "/".join(parts[:end]), "/".join(parts[end:])
        if label := _label(catalog, library):
            is_source = "://" in text or os.path.lexists(text)
            if not (path and is_source) or _pages_at(catalog.pages(label), path):
                return library, path
    if package := _PACKAGE.fullmatch(text):
        return package[1], package[2]
    if re.match(r"\w[^/:]*/", text) and not os.path.lexists(parts[0]):  # an unknown library, and not a path
        return parts[0], text.partition("/")[2]
    return text, ""


def _label(catalog: Catalog, library: str) -> str | None:
    if found := catalog.find(library) or catalog.find(catalog.label_of_package(library)):
        return catalog.label(found)
    if not re.match(r"[./~]|\w+:", library):  # these spare a name the import
        return None
    from docshelf.ingest.sources import canonical_spec

    return catalog.label_of_source(spec) if (spec := canonical_spec(library)) else None


class Contents:
    """What lies at or below a path. A depth counts levels of headings, and 0 leaves only the pages."""

    def __init__(self, reader: Reader, path: str) -> None:
        self._reader, self._catalog = reader, reader.catalog
        self._path = path = encodable(path)
        self._all = [page for label in reader.scope for page in self._catalog.pages(label)]
        self._pages = _pages_at(self._all, path)
        self._within: Section | None = None
        page, _, anchor = path.rpartition("#")
        if not self._pages and page and len(pages := _pages_at(self._all, page)) == 1:
            self._pages, self._within = pages, reader.section(f"{pages[0].ref}#{anchor}")
        for note in reader.notes_on(self._pages):
            logging.getLogger("docshelf").warning(note)

    def require_pages(self) -> None:
        if self._pages:
            return
        from difflib import get_close_matches

        pages = [each.page for each in self._all]
        places = list(dict.fromkeys([*(page.rpartition("/")[0] for page in pages), *pages]))
        wanted = folded(self._path[:200].strip("/"))
        close = [each for each in places if wanted in folded(each)][:5] or get_close_matches(wanted, places)
        hint = f"Perhaps you meant {listing(close)}." * bool(close)
        advice = Advice(Do.BROWSE, f"`docshelf toc {shlex.quote(self._reader.scope[0])}` shows what it has.")
        raise NotFoundError(
            f"{listing(self._reader.scope)} has no page or folder {self._path[:200]!r}.", hint, advice
        )

    def sections(self, depth: int | None) -> list[Section]:
        linked = SectionLinks(self._catalog).applied
        return self._pages if depth == 0 else list(map(linked, self._sections(depth)))

    def outline(self, depth: int | None) -> Outline:
        """With no depth, all of it if that is short, and else the most detail that is."""
        self.require_pages()
        libraries = tuple(self._catalog.describe(self._catalog.library(each)) for each in self._reader.scope)
        whole = _if_short(self._entries(None)) if depth is None else list(self._entries(depth))
        entries = whole if whole or depth is not None else self._shortened()
        is_overview = not whole and depth is None
        if is_overview and len(self._pages) == 1:  # it may have had no subsections to leave out
            is_overview = len(entries) < len(list(self._sections(None)))
        return Outline(libraries, tuple(entries), len(self._pages), is_overview)

    def _shortened(self) -> list[OutlineEntry]:
        if entries := _if_short(self._entries(3)) or _if_short(self._entries(2)):
            return entries
        if len(self._pages) == 1:
            # A page's only top heading is its title, which tells nothing of what it holds.
            top = list(self._entries(1))
            return top if len(top) > 2 else list(self._entries(2))
        if len(self._pages) <= _MOST_PAGES:
            return list(self._entries(0))
        return [self._group(prefix, pages) for prefix, pages in sorted(_overview(self._pages).items())]

    def _sections(self, depth: int | None) -> Iterator[Section]:
        if depth is not None and depth < 0:
            raise DocshelfError(f"The depth is {depth}. Give 0 for pages alone, or more for headings too.")
        for page in self._pages:
            sections = self._catalog.toc(Ref.parse(page.ref).label, page.page)
            above = len(self._within.headings) if self._within else 0
            for section in _subtree(sections, self._within.ref) if self._within else sections:
                if depth is None or len(section.headings) - above <= depth:
                    yield section

    def _entries(self, depth: int | None) -> Iterator[OutlineEntry]:
        if depth == 0:
            return map(self._page, self._pages)
        return (
            OutlineEntry(each.ref, "".join(each.headings[-1:]), len(each.headings), each.tokens)
            for each in self._sections(depth)
        )

    def _page(self, page: Section) -> OutlineEntry:
        rows = self._catalog.store.sections(self._catalog.library(Ref.parse(page.ref).label), page.page)
        title = next((row.node.headings[0] for row in rows if row.node.headings), "")
        return OutlineEntry(page.ref, title, 0, page.tokens, 1)

    def _group(self, prefix: str, pages: Sequence[Section]) -> OutlineEntry:
        if len(pages) == 1:
            return self._page(pages[0])
        return OutlineEntry(prefix, "", 0, sum(each.tokens for each in pages), len(pages))


def _pages_at(pages: Sequence[Section], path: str) -> list[Section]:
    """The path may start with its library, as a ref does, and a page's may lack its suffix."""
    if not (path := path.removeprefix("./").lstrip("/")):
        return list(pages)
    names = [(each, (each.page, each.ref.partition("/")[2], each.ref)) for each in pages]
    if exact := [each for each, spellings in names if path in spellings]:
        return exact[:1]
    for start in [path] if path.endswith(("/", ".")) else [f"{path}/", f"{path}."]:
        for way in range(3):
            if found := [each for each, spellings in names if spellings[way].startswith(start)]:
                return found
    return []


def _subtree(sections: Sequence[Section], ref: str) -> Iterator[Section]:
    level = None
    for section in sections:
        if level is None and section.ref == ref:
            level = len(section.headings)
        elif level is None:
            continue
        elif len(section.headings) <= level:
            return
        yield section


def _if_short(entries: Iterable[OutlineEntry]) -> list[OutlineEntry]:
    """Stops reading as soon as it is not."""
    kept, room = [], _ROOM
    for entry in entries:
        kept.append(entry)
        if (room := room - len(f"{entry.ref}{entry.title}".encode()) - _LINE) < 0 or len(
            kept
        ) > _MOST_SECTIONS:
            return []
    return kept


def _overview(pages: Sequence[Section]) -> dict[str, list[Section]]:
    """The pages by the starts of their refs. Folders of folders are opened for as long as there is room."""
    groups, waiting = {"": list(pages)}, [""]
    for prefix in waiting:
        inner = _split(prefix, groups[prefix])
        folders = [each for each in inner if len(inner[each]) > 1]
        has_folders = sum(each.endswith("/") for each in folders) > 1
        if len(groups) == 1 or (has_folders and len(groups) - 1 + len(inner) <= _OVERVIEW_LINES):
            del groups[prefix]
            groups |= inner
            waiting += sorted(folders, key=lambda each: -len(inner[each]))
    return groups


def _split(prefix: str, pages: Sequence[Section]) -> dict[str, list[Section]]:
    groups = defaultdict(list)
    for page in pages:
        part = _NEXT_PART.match(page.ref, len(prefix))
        groups[prefix + part[0] if part else page.ref].append(page)
    return groups
