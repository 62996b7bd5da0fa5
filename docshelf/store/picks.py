"""Saved picks, and the pages where a lost one may have gone."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from docshelf.store.database import Database
from docshelf.store.libraries import LibraryRow


class PicksRow(NamedTuple):
    name: str
    question: str
    sections: dict[str, str]  # each ref's signature, which is empty if the ref was written by hand
    project: bool = False  # kept in docshelf.toml


class PicksTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[PicksRow]:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT name, question, sections FROM picks").fetchall()
        return [PicksRow(name, question, json.loads(sections)) for name, question, sections in rows]

    def save(self, row: PicksRow) -> None:
        with self._database.writing() as connection:
            values = row.name, row.question, json.dumps(row.sections)
            connection.execute("REPLACE INTO picks VALUES (?, ?, ?)", values)

    def remove(self, name: str) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM picks WHERE name = ?", (name,))

    def pages_holding(self, library: LibraryRow, phrases: Sequence[str]) -> dict[str, int]:
        """How many of the phrases each page holds, for the pages that hold any."""
        query = "SELECT path, CAST(text AS BLOB) FROM pages WHERE library = ?"
        wanted = [phrase.encode() for phrase in phrases]
        with self._database.reading() as connection:
            pages = connection.execute(query, (library.id,))
            # Python's substring search is several times as fast as SQLite's.
            return {path: count for path, text in pages if (count := sum(each in text for each in wanted))}
