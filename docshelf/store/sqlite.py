"""One versioned SQLite file, shared by threads and processes."""

import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from pathlib import Path, PurePath

from docshelf.advice import Advice
from docshelf.errors import StoreError
from docshelf.store.database import (
    DamagedDatabaseError,
    Database,
    Memory,
    Migrations,
    Row,
    Transaction,
    pending,
)
from docshelf.store.disk import disk_errors, unusable
from docshelf.store.sharing import folder_lock, keep_private

_APPLICATION_ID = 0x44534846  # "DSHF"
_BUSY_SECONDS = 600  # the largest libraries commit in seconds, so a writer's turn always comes
# Or a server's open connection would keep the log as large as the largest commit.
_LOG_BYTES = 4 * 1024 * 1024
# A plain error means that a table or column is missing, since the statements are fixed.
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_NO_ROOM = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)

_Identity = tuple[int, int]  # a file's device and inode


class _Session:
    def __init__(self, connection: sqlite3.Connection, identity: _Identity | None) -> None:
        self.connection = connection
        self.identity = identity  # None if it will not see later commits
        self.version: int | None = None  # of the data that `memory` is about
        self.memory: Memory = {}


class _SqliteTransaction(Transaction):
    def __init__(self, connection: sqlite3.Connection, memory: Memory) -> None:
        super().__init__(memory)
        self._connection = connection

    def run(self, statement: str, values: Sequence[object] = ()) -> Iterable[Row]:
        bound = [json.dumps(each) if isinstance(each, list) else each for each in values]
        return self._connection.execute(statement, bound)

    def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        self._connection.executemany(statement, rows)

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        if rows:
            self.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def insert_new(self, table: str, rows: Sequence[tuple[int, bytes]]) -> None:
        self.run_many(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", rows)


class SqliteDatabase(Database):
    def __init__(
        self,
        path: Path,
        migrations: Migrations,
        remedy: str | Advice,
        gate: Path,
        read_only: bool,
        page_size: int = 4096,
    ) -> None:
        """`remedy` is the next step when the file is damaged.

        `gate` is a folder, not shared with another database, that readers lock when SQLite cannot lock.
        """
        super().__init__(read_only)
        self._gate = gate
        self._page_size = page_size  # of a new file
        self.path = path
        self._migrations = migrations
        self._remedy = remedy
        self._idle: list[_Session] = []

    def close(self) -> None:
        with suppress(IndexError):  # other threads pop too
            while True:
                self._idle.pop().connection.close()

    def _may_write(self) -> bool:
        with disk_errors(self.path):
            return all(os.access(path, os.W_OK) for path in (self.path.parent, self.path) if path.exists())

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._explained(), self._connection(write=False) as session:
            session.connection.execute("BEGIN")
            (version,) = session.connection.execute("PRAGMA data_version").fetchone()
            if version != session.version:
                session.version, session.memory = version, {}
            yield _SqliteTransaction(session.connection, session.memory)
            session.connection.rollback()

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        self.require_writable()
        with self._explained():
            if not self._identity():
                with disk_errors(self.path):
                    self._create()
            with self._connection(write=True) as session:
                # The log is there now, so later readers go through it. Those from before must finish first.
                with folder_lock(self._gate, exclusive=True):
                    pass
                session.version = None  # it counts only other connections' commits
                session.connection.execute("BEGIN IMMEDIATE")
                yield _SqliteTransaction(session.connection, {})
                session.connection.execute("COMMIT")

    def verify(self) -> None:
        with self.reading() as transaction:
            ((verdict,),) = transaction.run("PRAGMA integrity_check(1)")
        if verdict != "ok":
            raise self._damaged(verdict)

    def discard(self) -> None:
        self.close()
        with disk_errors(self.path):
            self.path.unlink(missing_ok=True)

    def _not_writable(self) -> StoreError:
        return StoreError(
            f"The shelf at {self.path.parent} is read-only. Set DOCSHELF_HOME to a writable folder."
        )

    def _identity(self) -> _Identity | None:
        with disk_errors(self.path):
            try:
                status = self.path.stat()
            except FileNotFoundError:
                return None
            except NotADirectoryError:
                raise StoreError(f"{self.path.parent} is not a folder. Set DOCSHELF_HOME to one.") from None
        return status.st_dev, status.st_ino

    @contextmanager
    def _connection(self, *, write: bool) -> Iterator[_Session]:
        identity = self._identity()
        with ExitStack() as locks:
            session = self._connect(identity, write, locks)
            try:
                yield session
            except BaseException:
                # Not reused: a cursor that the traceback holds would pin its snapshot.
                with closing(session.connection), suppress(sqlite3.Error):
                    session.connection.rollback()
                raise
        if session.identity:
            self._idle.append(session)
        else:
            session.connection.close()

    def _connect(self, identity: _Identity | None, write: bool, locks: ExitStack) -> _Session:
        with suppress(IndexError):
            while True:
                if (session := self._idle.pop()).identity == identity:
                    return session
                session.connection.close()  # its file was deleted or replaced, and its writes would be lost
        if not identity and not write:
            return _Session(_in_memory(self._migrations), None)
        if self._may_write() and (logged := self._open_with_log(write)):
            return _Session(logged, identity)
        # SQLite cannot make its log on a read-only or full disk. If nothing is logged, none is needed,
        # so long as no writer starts meanwhile.
        locks.enter_context(folder_lock(self._gate, exclusive=False))
        if self._log().exists() and (logged := self._open_with_log(write)):
            locks.close()
            return _Session(logged, identity)
        return _Session(self._open("immutable=1"), None)

    def _open_with_log(self, write: bool) -> sqlite3.Connection | None:
        try:
            return self._open("mode=rw")
        except sqlite3.OperationalError as error:
            if write or _code(error) not in _NO_ROOM or self._has_logged():
                raise
            return None

    def _log(self) -> Path:
        return Path(f"{self.path}-wal")

    def _has_logged(self) -> bool:
        with suppress(FileNotFoundError):
            return self._log().stat().st_size > 0
        return False

    def _open(self, mode: str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{sqlite_uri(self.path)}?{mode}",
            uri=True,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise self._damaged("it is empty, or not docshelf's")
            if self._pending(connection):
                self._migrate(connection)
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
        except BaseException:
            connection.close()
            raise
        return connection

    def _pending(self, connection: sqlite3.Connection) -> list[str]:
        return pending(self._migrations, connection.execute("PRAGMA user_version").fetchone()[0], self.path)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        connection.execute("BEGIN IMMEDIATE")
        for statement in self._pending(connection):  # another process may have been first
            connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(self._migrations)}")
        connection.execute("COMMIT")

    def _create(self) -> None:
        """Build the file under another name, so that an empty or half-made one always means damage."""
        from filelock import FileLock

        keep_private(self.path.parent)
        draft = self.path.with_suffix(".draft")
        with FileLock(self.path.with_suffix(".lock")):
            if self.path.exists():
                return
            # A log left by a deleted database would be replayed into the new one.
            for leftover in (*draft.parent.glob(f"{draft.name}*"), *draft.parent.glob(f"{self.path.name}-*")):
                leftover.unlink()
            draft.touch(0o600)  # its log and the like take their permissions from it
            with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                connection.execute(f"PRAGMA page_size = {self._page_size}")
                connection.execute("PRAGMA auto_vacuum = FULL")
                self._migrate(connection)
                # Last, or the tables would be in a log that the rename leaves behind if its checkpoint fails.
                connection.execute("PRAGMA journal_mode = WAL").fetchall()
            draft.replace(self.path)

    def _damaged(self, cause: str) -> StoreError:
        cause = " ".join(cause.split())[:100]
        return DamagedDatabaseError(f"{self.path} is damaged ({cause}) and was left as it is.", self._remedy)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if _code(error) in _DAMAGED:
                raise self._damaged(str(error)) from error
            raise unusable(self.path, error) from error


@contextmanager
def empty_tables(migrations: Migrations) -> Iterator[Transaction]:
    with closing(_in_memory(migrations)) as connection:
        yield _SqliteTransaction(connection, {})


def _in_memory(migrations: Migrations) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    for statement in chain.from_iterable(migrations):
        connection.execute(statement)
    return connection


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a URI that names a host, so a Windows share's server has to be part of the path."""
    return re.sub(r"^file://(?=[^/])", "file:////", path.as_uri())


def _code(error: sqlite3.Error) -> int:
    """The primary result code. Python's own error for text that is not UTF-8 has none."""
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)) & 0xFF
