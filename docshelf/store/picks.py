"""Saved picks, within one transaction."""

import json

from docshelf.store.database import Transaction
from docshelf.types import PickSet


class PicksTable:
    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction

    def all(self) -> list[PickSet]:
        rows = self._transaction.run("SELECT name, question, sections FROM picks ORDER BY name")
        return [PickSet(name, question, json.loads(sections)) for name, question, sections in rows]

    def save(self, picks: PickSet) -> None:
        self.remove(picks.name)
        self._transaction.insert("picks", [(picks.name, picks.question, json.dumps(picks.sections))])

    def remove(self, name: str) -> None:
        self._transaction.run("DELETE FROM picks WHERE name = ?", (name,))
