"""Saved conversations.

A chat is one row of settings, and a row for each turn, under the id CHAT/NUMBER.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from docshelf.advice import Advice, Do
from docshelf.errors import NotFoundError
from docshelf.store.database import Database, Transaction
from docshelf.text import encodable


class ChatRows:
    """One chat's rows, within a transaction."""

    def __init__(self, transaction: Transaction, id: str) -> None:
        self._transaction, self._id = transaction, encodable(id)

    def state(self) -> str | None:
        query = "SELECT state FROM chats WHERE id = ? AND id NOT LIKE '%/%'"
        row = self._transaction.first(query, (self._id,))
        return str(row[0]) if row else None

    def turns(self) -> list[str]:
        query = "SELECT state FROM chats WHERE id > ? || '/' AND id < ? || '0' ORDER BY id"  # 0 follows /
        return [state for (state,) in self._transaction.run(query, (self._id, self._id))]

    def put_state(self, title: str, state_json: str) -> None:
        self._put(self._id, title, state_json)

    def put_turn(self, number: int, turn_json: str) -> None:
        self._put(f"{self._id}/{number:09}", "", turn_json)

    def _put(self, id: str, title: str, state_json: str) -> None:
        self._transaction.run("REPLACE INTO chats VALUES (?, ?, ?, ?)", (id, title, time.time(), state_json))


class SavedChats:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def writable(self) -> bool:
        return self._database.writable

    @contextmanager
    def changing(self, id: str) -> Iterator[ChatRows]:
        """Nobody else writes between what the block reads and what it puts."""
        with self._database.writing() as transaction:
            yield ChatRows(transaction, id)

    def save(self, id: str, title: str, state_json: str) -> None:
        with self.changing(id) as rows:
            rows.put_state(title, state_json)

    def load(self, id: str) -> str:
        return self.load_with_turns(id)[0]

    def load_with_turns(self, id: str) -> tuple[str, list[str]]:
        with self._database.reading() as transaction:
            rows = ChatRows(transaction, id)
            state, turns = rows.state(), rows.turns()
        if state is None:
            raise NotFoundError(
                f"No saved chat is called {id!r}.",
                Advice(Do.LIST_CHATS, "See them with `docshelf chat --list`."),
            )
        return state, turns

    def list(self) -> list[tuple[str, str, float]]:
        """The id, title and time of each, newest first."""
        query = "SELECT id, title, updated FROM chats WHERE id NOT LIKE '%/%' ORDER BY updated DESC"
        with self._database.reading() as transaction:
            return list(transaction.run(query))
