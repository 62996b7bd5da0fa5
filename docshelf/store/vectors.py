"""Every vector computed so far, by a hash of its model and text, so that no text is embedded twice."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager

from docshelf.store.database import AMONG, Database, Row, Transaction


class VectorCache:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, keys: list[int]) -> dict[int, bytes]:
        return dict(self._select(f"SELECT key, vector FROM vectors WHERE key {AMONG}", keys))

    def known(self, keys: list[int]) -> set[int]:
        return {key for (key,) in self._select(f"SELECT key FROM vectors WHERE key {AMONG}", keys)}

    def keys(self) -> list[int]:
        with self._database.reading() as transaction:
            return [key for (key,) in transaction.run("SELECT key FROM vectors")]

    def put(self, vectors: Mapping[int, bytes]) -> None:
        with self._writing() as transaction:
            # In one order, so that two machines that put the same keys cannot each wait for the other.
            transaction.insert_new("vectors", sorted(vectors.items()))

    def forget(self, keys: Iterable[int]) -> None:
        with self._writing() as transaction:
            transaction.run(f"DELETE FROM vectors WHERE key {AMONG}", [list(keys)])

    def _select(self, query: str, keys: list[int]) -> list[Row]:
        with self._database.reading() as transaction:
            return list(transaction.run(query, [keys]))

    def _writing(self) -> AbstractContextManager[Transaction]:
        return self._database.writing()
