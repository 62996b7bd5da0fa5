"""Libraries, their pages and their sections, within one transaction."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from docshelf.store.database import AMONG, Row, Transaction
from docshelf.store.holdings import Holdings
from docshelf.store.library_row import LibraryRow
from docshelf.store.machine import this_machine
from docshelf.store.picks import PicksTable
from docshelf.text import BYTES_PER_TOKEN, heading_key
from docshelf.types import Node, Page

T = TypeVar("T")
PageWithSections = tuple[Page, Sequence[Node]]
_BATCH = 250  # pages in memory at a time
_PAGES = "SELECT path, url, text, title, stamp FROM pages WHERE library = ?"
_SECTIONS = """SELECT library, path, url, anchor, headings, start, "end", tokens
    FROM pages JOIN sections ON sections.page = pages.id"""
_MOST_REMEMBERED = 256
_stamps_holding: dict[tuple[LibraryRow, str], dict[str, str]] = {}  # a row differs after each update


class SectionRow(NamedTuple):
    library: int
    path: str
    url: str
    node: Node


class LibraryTables:
    """Every query says in which order it wants its rows, so that both databases give the same."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._run = transaction.run
        self.remembered = transaction.remembered
        self.picks = PicksTable(transaction)

    def all(self) -> list[LibraryRow]:
        return [
            LibraryRow(*row) for row in self._run("SELECT * FROM libraries ORDER BY lower(name), version")
        ]

    def holdings(self) -> Holdings:
        """For a transaction that only reads."""
        return self.remembered("holdings", lambda: Holdings(self.all()))

    def paths(self, library: LibraryRow) -> list[str]:
        query = "SELECT path FROM pages WHERE library = ? ORDER BY path"
        return [path for (path,) in self._run(query, (library.id,))]

    def written_pages(self, library: LibraryRow, most: int = sys.maxsize) -> list[str]:
        """The paths of those that are no part of a generated API reference."""
        query = """SELECT path FROM pages WHERE library = ?
            AND (substr(path, 1, 4) <> 'api/' OR instr(stamp, '"reference":') = 0) ORDER BY path LIMIT ?"""
        return [path for (path,) in self._run(query, (library.id, most))]

    def top_modules(self, libraries: Sequence[LibraryRow]) -> Iterable[Row]:
        """The id of a library with each name that its generated API reference starts with."""
        query = f"""SELECT DISTINCT library, substr(path, 5, instr(path || '.', '.') - 5) AS module FROM pages
            WHERE library {AMONG} AND path > 'api/' AND path < 'api0' AND instr(substr(path, 5), '/') = 0
            AND instr(stamp, '"reference":') > 0 ORDER BY library, module"""
        return self._run(query, [[library.id for library in libraries]])

    def pages_titled(self, library: LibraryRow, words: Sequence[str]) -> list[str]:
        """The written pages with one of these lower-case words in their path, their title or a heading."""
        query = """SELECT path FROM pages WHERE library = ? AND (instr(lower(path || ' ' || title), ?) > 0
            OR EXISTS (SELECT 1 FROM sections WHERE page = pages.id AND instr(title_key, ?) > 0))"""
        found = {path for word in words for (path,) in self._run(query, (library.id, word, word))}
        return sorted(found.intersection(self.written_pages(library)))

    def page_sizes(self, library: LibraryRow) -> Iterator[tuple[str, str, int]]:
        """Each page's path, URL and tokens."""
        query = "SELECT path, url, length(CAST(text AS BLOB)) FROM pages WHERE library = ? ORDER BY path"
        for path, url, size in self._run(query, (library.id,)):
            yield path, url, -(-size // BYTES_PER_TOKEN)

    def titles(self, library: LibraryRow) -> dict[str, str]:
        return dict(self._run("SELECT path, title FROM pages WHERE library = ? ORDER BY path", (library.id,)))

    def stamps(self, library: LibraryRow) -> dict[str, str]:
        return dict(self._run("SELECT path, stamp FROM pages WHERE library = ? ORDER BY path", (library.id,)))

    def stamps_holding(self, library: LibraryRow, text: str) -> dict[str, str]:
        query = "SELECT path, stamp FROM pages WHERE library = ? AND instr(stamp, ?) > 0 ORDER BY path"
        return dict(self._run(query, (library.id, text)))

    def stamp(self, library: LibraryRow, path: str) -> str | None:
        row = self._transaction.first(
            "SELECT stamp FROM pages WHERE library = ? AND path = ?", (library.id, path)
        )
        return str(row[0]) if row else None

    def stamp_holding(self, library: LibraryRow, path: str, text: str) -> str:
        """Empty unless it holds the text. Each hit needs it, so a remote database gives all at once."""
        if not self._transaction.is_remote:
            return stamp if text in (stamp := self.stamp(library, path) or "") else ""
        if (stamps := _stamps_holding.get((library, text))) is None:
            if len(_stamps_holding) > _MOST_REMEMBERED:
                _stamps_holding.clear()
            stamps = _stamps_holding[library, text] = self.stamps_holding(library, text)
        return stamps.get(path, "")

    def any_stamp(self, library: LibraryRow) -> str:
        query = "SELECT stamp FROM pages WHERE library = ? ORDER BY path LIMIT 1"
        row = self._transaction.first(query, (library.id,))
        return str(row[0]) if row else ""

    def page(self, library: LibraryRow, path: str) -> Page | None:
        row = self._transaction.first(f"{_PAGES} AND path = ?", (library.id, path))
        return Page(*row) if row else None

    def whole_pages(self, library: LibraryRow) -> Iterator[PageWithSections]:
        for paths in _batches(self.paths(library)):
            values = (library.id, paths[0], paths[-1])
            nodes: dict[str, list[Node]] = {path: [] for path in paths}
            for section in self._sections("library = ? AND path BETWEEN ? AND ?", values):
                nodes[section.path].append(section.node)
            for row in self._run(f"{_PAGES} AND path BETWEEN ? AND ? ORDER BY path", values):
                yield Page(*row), nodes[row[0]]

    def pages_holding(self, library: LibraryRow, phrases: Sequence[str]) -> dict[str, int]:
        """How many of the phrases each page holds, for the pages that hold any."""
        query = "SELECT path, CAST(text AS BLOB) FROM pages WHERE library = ? ORDER BY path"
        pages, wanted = self._run(query, (library.id,)), [phrase.encode() for phrase in phrases]
        # Python's substring search is several times as fast as SQLite's.
        return {path: count for path, text in pages if (count := sum(each in text for each in wanted))}

    def sections(self, library: LibraryRow, path: str | None = None) -> Iterator[SectionRow]:
        if path is None:
            return self._sections("library = ?", [library.id])
        return self._sections("library = ? AND path = ?", [library.id, path])

    def sections_titled(self, keys: Sequence[str]) -> Iterator[SectionRow]:
        return self._sections(f"title_key {AMONG}", [list(keys)])

    def _sections(self, condition: str, values: Sequence[object]) -> Iterator[SectionRow]:
        rows = self._run(f"{_SECTIONS} WHERE {condition} ORDER BY library, path, start", values)
        for library, path, url, anchor, headings, start, end, tokens in rows:
            path_of_headings = tuple(headings.split("\n")) if headings else ()
            yield SectionRow(library, path, url, Node(anchor, path_of_headings, start, end, tokens))

    def save(self, library: LibraryRow) -> LibraryRow:
        if self._transaction.is_remote and library.is_from_one_machine and not library.machine:
            library = library.on_machine(this_machine())
        library = library._replace(id=library.id or self._next_id("libraries"))
        fields = LibraryRow._fields
        self._run(
            f"INSERT INTO libraries VALUES ({', '.join('?' * len(fields))}) ON CONFLICT (id) DO UPDATE SET "
            + ", ".join(f"{field} = excluded.{field}" for field in fields[1:]),
            [int(each) if isinstance(each, bool) else each for each in library],
        )
        return library

    def remove(self, library: LibraryRow) -> None:
        self._run("DELETE FROM libraries WHERE id = ?", (library.id,))

    def remove_pages(self, library: LibraryRow, paths: Iterable[str]) -> None:
        self._run(f"DELETE FROM pages WHERE library = ? AND path {AMONG}", (library.id, list(paths)))

    def restamp(self, library: LibraryRow, stamps: Mapping[str, str]) -> None:
        self._transaction.run_many(
            "UPDATE pages SET stamp = ? WHERE library = ? AND path = ?",
            ((stamp, library.id, path) for path, stamp in stamps.items()),
        )

    def add_pages(self, library: LibraryRow, pages: Iterable[PageWithSections]) -> None:
        for batch in _batches(enumerate(pages, self._next_id("pages"))):
            rows = [(id, library.id, p.path, p.url, p.title, p.stamp, p.text) for id, (p, _) in batch]
            self._transaction.insert("pages", rows)
            sections = [_section_row(id, node) for id, (_, nodes) in batch for node in nodes]
            self._transaction.insert("sections", sections)

    def recount(self, library: LibraryRow) -> LibraryRow:
        query = "SELECT count(*), sum(length(CAST(text AS BLOB))) FROM pages WHERE library = ?"
        ((pages, size),) = self._run(query, (library.id,))
        return self.save(library._replace(pages=pages, tokens=-(-int(size or 0) // BYTES_PER_TOKEN)))

    def _next_id(self, table: str) -> int:
        """Writers take turns, so no other can be given the same."""
        ((last,),) = self._run(f"SELECT max(id) FROM {table}")
        return int(last or 0) + 1


def _section_row(page: int, node: Node) -> Row:
    title_key = heading_key(node.headings[-1]) if node.headings else ""
    return page, node.start, node.end, node.anchor, "\n".join(node.headings), title_key, node.tokens


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, _BATCH)), [])
