"""Running the store's statements, which are written for SQLite, on PostgreSQL."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from psycopg import Connection

from docshelf.store.database import AMONG, Memory, Row, Transaction

_PHRASES = {
    # An entry of an index has a limit, and a heading has none.
    "sections (title_key)": "sections (left(title_key, 200))",
    f"title_key {AMONG}": (
        "(left(title_key, 200), title_key) IN (SELECT left(key, 200), key FROM unnest(%s::text[]) AS key)"
    ),
    AMONG: "= ANY(%s)",
    "length(CAST(text AS BLOB))": "octet_length(text)",
    "CAST(text AS BLOB)": "convert_to(text, 'UTF8')",
    "instr(": "strpos(",
    "?": "%s",
    " TEXT": ' text COLLATE "C"',  # in the order of its bytes, whatever the server's language
    " INTEGER": " bigint",
    " REAL": " double precision",
    " BLOB": " bytea",
    " COLLATE NOCASE": "",
    " WITHOUT ROWID": "",
}
_PHRASE = re.compile("|".join(map(re.escape, _PHRASES)))
_BLOB_COLUMN = re.compile(r"CREATE TABLE (\w+) .*\b(\w+) BLOB\b", re.DOTALL)


@cache
def translated(statement: str) -> str:
    text = _PHRASE.sub(lambda found: _PHRASES[found[0]], statement)
    if blob := _BLOB_COLUMN.match(statement):
        # Vectors and indexes do not compress, and a vector is read fastest from its own row.
        text += " WITH (toast_tuple_target = 8160);"
        text += f"ALTER TABLE {blob[1]} ALTER {blob[2]} SET STORAGE EXTERNAL"
    return text


class PostgresTransaction(Transaction):
    is_remote = True

    def __init__(self, connection: Connection[Row], memory: Memory) -> None:
        super().__init__(memory)
        self._connection = connection

    def run(self, statement: str, values: Sequence[object] = ()) -> Iterable[Row]:
        cursor = self._connection.execute(translated(statement), _storable(values), binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else ()

    def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        self._connection.cursor().executemany(translated(statement), map(_storable, rows))

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        with self._connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(_storable(row))

    def insert_new(self, table: str, rows: Sequence[tuple[int, bytes]]) -> None:
        statement = (
            f"INSERT INTO {table} SELECT * FROM unnest(%b::bigint[], %b::bytea[]) ON CONFLICT DO NOTHING"
        )
        self._connection.execute(statement, ([key for key, _ in rows], [data for _, data in rows]))


def _storable(values: Sequence[object]) -> list[object]:
    """PostgreSQL's text has no NUL. No page holds one, but a question or a ref may."""
    storable = list(values)
    for place, value in enumerate(values):
        if isinstance(value, str):
            storable[place] = value.replace("\0", "\ufffd")
        elif isinstance(value, list):
            storable[place] = _storable(value)
    return storable
