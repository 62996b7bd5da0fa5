"""Libraries, their pages and their sections, within one transaction."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from docshelf.project.version_ranges import allows, is_range
from docshelf.store.picks import PicksTable
from docshelf.text import BYTES_PER_TOKEN, heading_key
from docshelf.types import Node, PackageOrigin, Page, SourceOptions

if TYPE_CHECKING:
    from packaging.version import Version


class LibraryRow(NamedTuple):
    id: int | None  # None until it is saved
    name: str
    version: str
    source: str
    family: str
    options: str
    embedder: str
    embed: bool  # whether a refresh embeds too
    generation: str  # names the index that matches the stored pages
    pages: int = 0
    tokens: int = 0
    refreshed: float = 0.0
    other_source: str = ""  # an earlier source of this same version, which keeps it if `source` moves on

    @property
    def is_local(self) -> bool:
        """Whether it may be read from files that the user edits."""
        return not self.family.startswith(("http:", "https:", "github:", "git:", "pypi:", "npm:"))

    @property
    def package(self) -> str:
        """Its name in its registry, if it is a package."""
        kind, _, name = self.family.partition(":")
        return name if kind in ("pypi", "npm", "installed") else ""

    def source_of(self, version: str) -> str:
        """The source that gives one version of it."""
        if self.family.startswith("installed:"):
            return self.family
        return f"{self.family}{'==' if self.family.startswith('pypi:') else '@'}{version}"

    def holds(self, version: str) -> bool:
        """1.0 is 1.0.0, a build such as 1.0+cpu has the docs of 1.0, and npm's "18" is whatever it gave."""
        if not version or version == self.version:
            return bool(version)
        if is_range(version):
            return allows(version, self.version)
        asked_for = not self.family.startswith("installed:") and self.source_of(version) in (
            self.source,
            self.other_source,
        )
        return asked_for or version_order(version) == version_order(self.version) != version_order("")

    @property
    def source_options(self) -> SourceOptions:
        include, exclude, follow, *later = json.loads(self.options)
        return SourceOptions(tuple(include), tuple(exclude), follow, any(later[1:2]))

    @property
    def is_for_comparison(self) -> bool:
        """Whether it was fetched only to tell what changed."""
        return any(json.loads(self.options)[5:])

    @property
    def origin(self) -> PackageOrigin | None:
        stored = json.loads(self.options)[3:]
        return PackageOrigin(*stored[0]) if stored and isinstance(stored[0], list) else None


def version_order(version: str) -> "Version":
    from packaging.version import InvalidVersion, Version

    try:
        return Version(version.partition("+")[0])
    except InvalidVersion:
        return Version("0")


def encode_options(
    options: SourceOptions, origin: PackageOrigin | None = None, for_comparison: bool = False
) -> str:
    fields = [options.include, options.exclude, options.follow, origin, options.by_project]
    return json.dumps(fields + [True] * for_comparison)


class SectionRow(NamedTuple):
    library: int
    path: str
    url: str
    node: Node


_SECTIONS = """SELECT library, path, url, anchor, headings, start, end, tokens
    FROM pages JOIN sections ON sections.page = pages.id"""


class LibraryTables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute
        self._run_many = connection.executemany
        self.picks = PicksTable(connection)

    def all(self) -> list[LibraryRow]:
        return [LibraryRow(*row) for row in self._run("SELECT * FROM libraries ORDER BY name, version")]

    def paths(self, library: LibraryRow) -> list[str]:
        return [path for (path,) in self._run("SELECT path FROM pages WHERE library = ?", (library.id,))]

    def written_pages(self, library: LibraryRow, most: int) -> list[str]:
        """The paths of those that are no part of a generated API reference."""
        query = """SELECT path FROM pages WHERE library = ?
            AND (path NOT GLOB 'api/*' OR NOT instr(stamp, '"reference":')) LIMIT ?"""
        return [path for (path,) in self._run(query, (library.id, most))]

    def pages_titled(self, library: LibraryRow, words: Sequence[str]) -> list[str]:
        """The written pages with one of these lower-case words in their path, their title or a heading."""
        query = """SELECT pages.path FROM pages, json_each(?) AS word WHERE library = ?
            AND (instr(lower(pages.path || ' ' || title), word.value)
                OR EXISTS (SELECT 1 FROM sections WHERE page = pages.id AND instr(title_key, word.value)))"""
        found = {path for (path,) in self._run(query, (json.dumps(words), library.id))}
        return sorted(found.intersection(self.written_pages(library, -1)))

    def stamps_holding(self, library: LibraryRow, text: str) -> dict[str, str]:
        query = "SELECT path, stamp FROM pages WHERE library = ? AND instr(stamp, ?)"
        return dict(self._run(query, (library.id, text)))

    def page_sizes(self, library: LibraryRow) -> Iterator[tuple[str, str, int]]:
        """Each page's path, URL and tokens."""
        query = "SELECT path, url, length(CAST(text AS BLOB)) FROM pages WHERE library = ? ORDER BY path"
        for path, url, size in self._run(query, (library.id,)):
            yield path, url, -(-size // BYTES_PER_TOKEN)

    def stamps(self, library: LibraryRow) -> dict[str, str]:
        return dict(self._run("SELECT path, stamp FROM pages WHERE library = ?", (library.id,)))

    def stamp(self, library: LibraryRow, path: str) -> str | None:
        query = "SELECT stamp FROM pages WHERE library = ? AND path = ?"
        row = self._run(query, (library.id, path)).fetchone()
        return str(row[0]) if row else None

    def any_stamp(self, library: LibraryRow) -> str:
        row = self._run("SELECT stamp FROM pages WHERE library = ? LIMIT 1", (library.id,)).fetchone()
        return str(row[0]) if row else ""

    def page(self, library: LibraryRow, path: str) -> Page | None:
        query = "SELECT path, url, text, title, stamp FROM pages WHERE library = ? AND path = ?"
        row = self._run(query, (library.id, path)).fetchone()
        return Page(*row) if row else None

    def pages_holding(self, library: LibraryRow, phrases: Sequence[str]) -> dict[str, int]:
        """How many of the phrases each page holds, for the pages that hold any."""
        pages = self._run("SELECT path, CAST(text AS BLOB) FROM pages WHERE library = ?", (library.id,))
        wanted = [phrase.encode() for phrase in phrases]
        # Python's substring search is several times as fast as SQLite's.
        return {path: count for path, text in pages if (count := sum(each in text for each in wanted))}

    def sections(self, library: LibraryRow, path: str | None = None) -> Iterator[SectionRow]:
        if path is None:
            return self._sections("library = ?", [library.id])
        return self._sections("library = ? AND path = ?", [library.id, path])

    def sections_titled(self, keys: Sequence[str]) -> Iterator[SectionRow]:
        return self._sections("title_key IN (SELECT value FROM json_each(?))", [json.dumps(keys)])

    def _sections(self, condition: str, values: Sequence[object]) -> Iterator[SectionRow]:
        rows = self._run(f"{_SECTIONS} WHERE {condition} ORDER BY library, path, start", values)
        for library, path, url, anchor, headings, start, end, tokens in rows:
            path_of_headings = tuple(headings.split("\n")) if headings else ()
            yield SectionRow(library, path, url, Node(anchor, path_of_headings, start, end, tokens))

    def save(self, library: LibraryRow) -> LibraryRow:
        fields = LibraryRow._fields
        cursor = self._run(
            f"INSERT INTO libraries VALUES ({', '.join('?' * len(fields))}) ON CONFLICT (id) DO UPDATE SET "
            + ", ".join(f"{field} = excluded.{field}" for field in fields[1:]),
            library,
        )
        return library._replace(id=library.id or cursor.lastrowid)

    def remove(self, library: LibraryRow) -> None:
        self._run("DELETE FROM libraries WHERE id = ?", (library.id,))

    def remove_pages(self, library: LibraryRow, paths: Iterable[str]) -> None:
        self._run_many("DELETE FROM pages WHERE library = ? AND path = ?", ((library.id, p) for p in paths))

    def restamp(self, library: LibraryRow, stamps: Mapping[str, str]) -> None:
        self._run_many(
            "UPDATE pages SET stamp = ? WHERE library = ? AND path = ?",
            ((stamp, library.id, path) for path, stamp in stamps.items()),
        )

    def add_page(self, library: LibraryRow, page: Page, nodes: Iterable[Node]) -> None:
        page_id = self._run(
            "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (library.id, page.path, page.url, page.title, page.stamp, page.text),
        ).lastrowid
        self._run_many(
            "INSERT INTO sections VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (page_id, n.start, n.end, n.anchor, "\n".join(n.headings), _title_key(n), n.tokens)
                for n in nodes
            ),
        )

    def recount(self, library: LibraryRow) -> LibraryRow:
        query = "SELECT count(*), total(length(CAST(text AS BLOB))) FROM pages WHERE library = ?"
        pages, size = self._run(query, (library.id,)).fetchone()
        return self.save(library._replace(pages=pages, tokens=-(-int(size) // BYTES_PER_TOKEN)))


def _title_key(node: Node) -> str:
    return heading_key(node.headings[-1]) if node.headings else ""
