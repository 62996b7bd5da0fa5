"""One versioned SQLite file, shared by threads and processes."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from docshelf.errors import StoreError

_APPLICATION_ID = 0x44534846  # "DSHF"
_BUSY_SECONDS = 600  # the largest libraries commit in seconds, so a writer's turn always comes
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    def __init__(self, path: Path, migrations: Sequence[Sequence[str]], remedy: str) -> None:
        """`migrations[n]` takes format n to n + 1. `remedy` is the next step when the file is damaged."""
        self.path = path
        self._migrations = migrations
        self._remedy = remedy
        self._idle: list[sqlite3.Connection] = []

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @property
    def writable(self) -> bool:
        return all(os.access(path, os.W_OK) for path in (self.path.parent, self.path) if path.exists())

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, whatever is committed meanwhile. A missing file reads as an empty one."""
        with self._explained(), self._connection() as connection:
            connection.execute("BEGIN")
            try:
                yield connection
            finally:
                connection.rollback()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, committed unless the block raises."""
        self.require_writable()
        with self._explained():
            if not self.path.exists():
                with disk_errors(self.path):
                    self._create()
            with self._connection() as connection, connection:
                connection.execute("BEGIN IMMEDIATE")
                yield connection

    def require_writable(self) -> None:
        if not self.writable:
            raise StoreError(
                f"The shelf at {self.path.parent} is read-only. Set DOCSHELF_HOME to a folder you can write to."
            )

    def verify(self) -> None:
        with self.reading() as connection:
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise self._damaged(" ".join(verdict.split()))

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            connection, reusable = self._idle.pop(), True
        except IndexError:
            connection, reusable = self._connect()
        try:
            yield connection
        finally:
            if reusable:
                self._idle.append(connection)
            else:
                connection.close()

    def _connect(self) -> tuple[sqlite3.Connection, bool]:
        if self.path.parent.is_file():
            raise StoreError(f"{self.path.parent} is a file. Set DOCSHELF_HOME to a folder.")
        if not self.path.exists():
            connection = sqlite3.connect(":memory:", isolation_level=None)
            self._migrate(connection)
            return connection, False
        # Without a log, which it could not create, SQLite reads a read-only file only as immutable.
        frozen = not self.writable and not Path(f"{self.path}-wal").exists()
        connection = sqlite3.connect(
            self.path.as_uri() + ("?immutable=1" if frozen else "?mode=rw"),
            uri=True,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            self._check_format(connection)
        except BaseException:
            connection.close()
            raise
        connection.execute("PRAGMA foreign_keys = ON")
        return connection, not frozen

    def _check_format(self, connection: sqlite3.Connection) -> None:
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise self._damaged("it is empty, or not docshelf's")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(self._migrations):
            raise StoreError(
                f"{self.path} is in format {version}, from a newer docshelf; this one reads up to "
                f"format {len(self._migrations)}. Upgrade docshelf."
            )
        if version < len(self._migrations):
            self._migrate(connection)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            for migration in self._migrations[version:]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {len(self._migrations)}")

    def _create(self) -> None:
        """Build the file under another name, so that an empty or half-made one always means damage."""
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_suffix(".draft")
        with FileLock(self.path.with_suffix(".lock")):
            if self.path.exists():
                return
            # A log left by a deleted database would be replayed into the new one.
            for leftover in (*draft.parent.glob(f"{draft.name}*"), *draft.parent.glob(f"{self.path.name}-*")):
                leftover.unlink()
            with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                connection.execute("PRAGMA auto_vacuum = FULL")
                connection.execute("PRAGMA journal_mode = WAL")
                self._migrate(connection)
            draft.replace(self.path)

    def _damaged(self, cause: str) -> StoreError:
        return StoreError(f"{self.path} is damaged ({cause}) and was left as it is. {self._remedy}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                raise self._damaged(str(error)) from error
            raise unusable(self.path, error) from error


def unusable(path: Path, error: Exception) -> StoreError:
    cause = getattr(error, "strerror", None) or error
    return StoreError(f"Cannot use {path}: {cause}. Check the disk's free space and permissions, then retry.")


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unusable(path, error) from error
