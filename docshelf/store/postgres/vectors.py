"""Vectors in the team's database, where every machine finds what any has embedded."""

from contextlib import AbstractContextManager

from docshelf.store.database import Row, Transaction
from docshelf.store.postgres.database import PostgresDatabase
from docshelf.store.vectors import VectorCache


class SharedVectors(VectorCache):
    _database: PostgresDatabase

    def get(self, keys: list[int]) -> dict[int, bytes]:
        found = super().get(keys)
        if lacking := [key for key in keys if key not in found]:
            # The snapshot does not see what was embedded after it began, not even by this search.
            with self._database.reading():
                found |= super().get(lacking)
        return found

    def _select(self, query: str, keys: list[int]) -> list[Row]:
        with self._database.joining() as transaction:
            return list(transaction.run(query, [keys]))

    def _writing(self) -> AbstractContextManager[Transaction]:
        return self._database.writing(in_turn=False)
