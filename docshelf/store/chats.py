"""Saved conversations."""

import time

from docshelf.errors import NotFoundError
from docshelf.store.database import Database


class SavedChats:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, id: str, title: str, state_json: str) -> None:
        with self._database.writing() as connection:
            connection.execute("REPLACE INTO chats VALUES (?, ?, ?, ?)", (id, title, time.time(), state_json))

    def load(self, id: str) -> str:
        with self._database.reading() as connection:
            row = connection.execute("SELECT state FROM chats WHERE id = ?", (id,)).fetchone()
        if row is None:
            raise NotFoundError(f"No saved chat is called {id!r}. See them with `docshelf chat --list`.")
        return str(row[0])

    def list(self) -> list[tuple[str, str, float]]:
        """The id, title and time of each, newest first."""
        with self._database.reading() as connection:
            return connection.execute("SELECT id, title, updated FROM chats ORDER BY updated DESC").fetchall()
