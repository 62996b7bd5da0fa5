"""Saved picks, within one transaction."""

import json
import sqlite3

from docshelf.types import PickSet


class PicksTable:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    def all(self) -> list[PickSet]:
        rows = self._run("SELECT name, question, sections FROM picks")
        return [PickSet(name, question, json.loads(sections)) for name, question, sections in rows]

    def save(self, picks: PickSet) -> None:
        self._run(
            "REPLACE INTO picks VALUES (?, ?, ?)", (picks.name, picks.question, json.dumps(picks.sections))
        )

    def remove(self, name: str) -> None:
        self._run("DELETE FROM picks WHERE name = ?", (name,))
