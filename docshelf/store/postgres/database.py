"""Snapshots, commits and locks in a database that many machines use at once."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psycopg

from docshelf.errors import StoreError
from docshelf.store.database import Database, Memory, Migrations, Row, Transaction, pending
from docshelf.store.locations import DatabaseAddress
from docshelf.store.postgres.connections import (
    Connection,
    Connections,
    closed_on_error,
    explained,
    is_in_transaction,
)
from docshelf.store.postgres.dialect import PostgresTransaction, translated
from docshelf.store.sqlite import empty_tables

_CREATING = 0x44534846  # "DSHF": the lock of whoever makes or migrates the tables
_POLL_SECONDS = 0.1
# Its one row has the format, and a revision that is new after each commit.
_MARK = "CREATE TABLE docshelf AS SELECT 0 AS format, ''::text AS revision"
_STATE = "SELECT format, revision FROM docshelf"
_RIGHTS = """SELECT to_regclass('docshelf') IS NOT NULL, current_setting('transaction_read_only') = 'off'
    AND coalesce(has_table_privilege(to_regclass('docshelf'), 'UPDATE'),
                 has_schema_privilege(current_schema(), 'CREATE'), false)"""
_LOCK = "SELECT pg_try_advisory_lock('docshelf'::regclass::oid::int, %s)"
# Several times as fast as the usual compression, where the server has it.
_COMPRESS_QUICKLY = """SELECT set_config(name, 'lz4', true) FROM pg_settings
    WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"""


class _InUse(threading.local):
    def __init__(self) -> None:
        self.stack: list[Transaction | Connection] = []  # a connection stands for the lock that it holds


class PostgresDatabase(Database):
    def __init__(self, address: DatabaseAddress, migrations: Migrations, read_only: bool) -> None:
        super().__init__(read_only)
        self.address = address
        self._migrations = migrations
        self._connections = Connections(address)
        self._in_use = _InUse()
        self._has_tables = False  # these two as the latest new connection found them
        self._has_rights: bool | None = None
        self._latest: tuple[str, Memory] = ("", {})  # a revision, and what is remembered of it

    def close(self) -> None:
        self._connections.close()

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        if not self._look_for_tables():
            with empty_tables(self._migrations) as nothing:
                yield nothing
            return
        begin = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_STATE}"
        with self._begun(begin, may_linger=True) as (connection, (format, revision)):
            self._require_format(format)
            if (latest := self._latest)[0] != revision:
                latest = self._latest = (revision, {})
            with self._using(transaction := PostgresTransaction(connection, latest[1])):
                yield transaction

    @contextmanager
    def joining(self) -> Iterator[Transaction]:
        """The snapshot that this thread has open, which costs no round trip; or else a new one."""
        if (stack := self._in_use.stack) and isinstance(transaction := stack[-1], Transaction):
            with explained(self.address):
                yield transaction
        else:
            with self.reading() as transaction:
                yield transaction

    @contextmanager
    def writing(self, *, in_turn: bool = True) -> Iterator[Transaction]:
        """What no reader remembers need not be written `in_turn`, and holds up no other writer."""
        self._prepare_to_write()
        begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
        turn = f"{_COMPRESS_QUICKLY}; {_STATE} FOR UPDATE" if in_turn else _STATE
        with self._begun(f"{begin}; {turn}") as (connection, (format, _)):
            self._require_format(format)
            with self._using(transaction := PostgresTransaction(connection, {})):
                yield transaction
            if in_turn:
                renew_revision(transaction)

    @contextmanager
    def lock(self, number: int) -> Iterator[Callable[[float], bool]]:
        """Yields a function that tries for the lock for so many seconds. The block's end frees it.

        Until then this thread works through the lock's own connection, so a writer that has lost its lock,
        as when the database restarts, can write nothing more.
        """

        def take(seconds: float) -> bool:
            deadline = time.monotonic() + seconds
            while not _last_row(connection.execute(_LOCK, [number - 2**31]))[0]:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(_POLL_SECONDS)
            return True

        self._prepare_to_write()
        with explained(self.address):
            connection, _ = self._borrow(_STATE)
            try:
                with self._using(connection):
                    yield take
            finally:
                with suppress(psycopg.Error), closed_on_error(connection):
                    connection.execute("SELECT pg_advisory_unlock_all()")
                    self._connections.put_back(connection)

    def verify(self) -> None:
        with self.reading():
            pass

    def _may_write(self) -> bool:
        if self._has_rights is None:
            self._look_for_tables()
        return bool(self._has_rights)

    def _not_writable(self) -> StoreError:
        return StoreError(
            f"The shelf at {self.address} is read-only for this role. Use a URL with a role "
            "that may create and change tables there."
        )

    def _require_format(self, format: int) -> None:
        if pending(self._migrations, format, self.address):
            raise StoreError(
                f"{self.address} is in the older format {format}, and this role cannot migrate it. "
                "Open it once with this release of docshelf, as the owner of its tables."
            )

    def _look_for_tables(self) -> bool:
        if not self._has_tables:
            with explained(self.address):
                self._connections.close()
                self._connections.put_back(self._open())
        return self._has_tables

    def _prepare_to_write(self) -> None:
        self.require_writable()
        if not self._has_tables:
            with explained(self.address), self._connections.open() as connection:
                self._migrate(connection)
            self._has_tables = True

    def _open(self) -> Connection:
        with closed_on_error(connection := self._connections.open()):
            has_tables, self._has_rights = _last_row(connection.execute(_RIGHTS))
            if (
                has_tables
                and self.writable
                and _last_row(connection.execute(_STATE))[0] < len(self._migrations)
            ):
                self._migrate(connection)
            self._has_tables = has_tables
        return connection

    def _migrate(self, connection: Connection) -> None:
        connection.execute(f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({_CREATING})")
        if not _last_row(connection.execute(_RIGHTS))[0]:  # another machine may have been first
            connection.execute(_MARK)
        format, _ = _last_row(connection.execute(f"{_STATE} FOR UPDATE"))
        for statement in pending(self._migrations, format, self.address):
            connection.execute(translated(statement))
        connection.execute("UPDATE docshelf SET format = %s", [len(self._migrations)])
        renew_revision(PostgresTransaction(connection, {}))
        connection.execute("COMMIT")

    @contextmanager
    def _begun(self, statements: str, may_linger: bool = False) -> Iterator[tuple[Connection, Row]]:
        """A transaction that is begun with these, and committed unless the block raises."""
        innermost = next(reversed(self._in_use.stack), None)
        locking = None if isinstance(innermost, Transaction) else innermost
        with explained(self.address):
            connection, row = (locking, None) if locking else self._borrow(statements)
            try:
                yield connection, row or _last_row(connection.execute(statements))
                if locking or not may_linger:
                    connection.execute("COMMIT")
            except BaseException:
                with suppress(psycopg.Error), closed_on_error(connection):
                    connection.rollback()
                raise
            finally:
                if not locking and not connection.closed:
                    self._connections.put_back(connection)

    def _borrow(self, statements: str) -> tuple[Connection, Row]:
        """A connection that has just run these, and their last row. An idle one may have died meanwhile."""
        if connection := self._connections.take_idle():
            with suppress(psycopg.OperationalError), closed_on_error(connection):
                ending = "COMMIT; " * is_in_transaction(connection)
                return connection, _last_row(connection.execute(ending + statements))
            self._connections.close()
        with closed_on_error(connection := self._open()):
            return connection, _last_row(connection.execute(statements))

    @contextmanager
    def _using(self, entry: Transaction | Connection) -> Iterator[None]:
        (stack := self._in_use.stack).append(entry)
        try:
            yield
        finally:
            stack.remove(entry)


def renew_revision(transaction: Transaction) -> None:
    """Tells readers that what they remember may be out of date. Other writers wait for the commit."""
    transaction.run("UPDATE docshelf SET revision = ?", [os.urandom(16).hex()])


def _last_row(cursor: psycopg.Cursor[Row]) -> Row:
    while cursor.nextset():
        pass
    (row,) = cursor.fetchall()
    return row
