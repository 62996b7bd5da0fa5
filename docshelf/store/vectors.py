"""Every vector computed so far, by a hash of its model and text, so that no text is embedded twice."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from docshelf.store.database import Database, disk_errors

_FORMAT_1 = ("CREATE TABLE vectors (key INTEGER PRIMARY KEY, vector BLOB NOT NULL)",)
# A vector takes just over half of SQLite's usual page, and the rest would stay empty. It fills small ones.
_PAGE_SIZE = 1024
_AMONG = "key IN (SELECT value FROM json_each(?))"


class VectorCache:
    def __init__(self, home: Path) -> None:
        self.database = Database(
            home / "vectors.db",
            [_FORMAT_1],
            "Replace it with `docshelf check`.",
            gate=home / "indexes",
            page_size=_PAGE_SIZE,
        )

    def get(self, keys: list[int]) -> dict[int, bytes]:
        with self.database.reading() as connection:
            return dict(connection.execute(f"SELECT * FROM vectors WHERE {_AMONG}", (json.dumps(keys),)))

    def known(self, keys: list[int]) -> set[int]:
        with self.database.reading() as connection:
            rows = connection.execute(f"SELECT key FROM vectors WHERE {_AMONG}", (json.dumps(keys),))
            return {key for (key,) in rows}

    def keys(self) -> list[int]:
        with self.database.reading() as connection:
            return [key for (key,) in connection.execute("SELECT key FROM vectors")]

    def put(self, vectors: Mapping[int, bytes]) -> None:
        with self.database.writing() as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())

    def forget(self, keys: Iterable[int]) -> None:
        with self.database.writing() as connection:
            connection.execute(f"DELETE FROM vectors WHERE {_AMONG}", (json.dumps(list(keys)),))

    def discard(self) -> None:
        self.database.close()
        with disk_errors(self.database.path):
            self.database.path.unlink(missing_ok=True)
