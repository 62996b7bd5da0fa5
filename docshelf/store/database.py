"""One versioned SQLite file, shared by threads and processes."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path, PurePath

from docshelf.errors import StoreError
from docshelf.store.sharing import folder_lock, keep_private

_APPLICATION_ID = 0x44534846  # "DSHF"
_BUSY_SECONDS = 600  # the largest libraries commit in seconds, so a writer's turn always comes
_LOG_BYTES = (
    4 * 1024 * 1024
)  # or a server's open connection would keep the log as large as the largest commit
# A plain error means that a table or column is missing, since the statements are fixed.
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_NO_ROOM = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)

_Identity = tuple[int, int]  # a file's device and inode


class DamagedDatabaseError(StoreError):
    """The file is not, or is no longer, one of docshelf's databases."""


class Database:
    def __init__(
        self, path: Path, migrations: Sequence[Sequence[str]], remedy: str, gate: Path, page_size: int = 4096
    ) -> None:
        """`migrations[n]` takes format n to n + 1. `remedy` is the next step when the file is damaged.

        `gate` is a folder, not shared with another database, that readers lock when SQLite cannot lock.
        """
        self.is_read_only = False
        self._gate = gate
        self._page_size = page_size  # of a new file
        self.path = path
        self._migrations = migrations
        self._remedy = remedy
        self._idle: list[tuple[sqlite3.Connection, _Identity]] = []

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        with suppress(IndexError):  # other threads pop too
            while True:
                self._idle.pop()[0].close()

    @property
    def writable(self) -> bool:
        return not self.is_read_only and self._may_write()

    def _may_write(self) -> bool:
        with disk_errors(self.path):
            return all(os.access(path, os.W_OK) for path in (self.path.parent, self.path) if path.exists())

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, whatever is committed meanwhile. A missing file reads as an empty one."""
        with self._explained(), self._connection(write=False) as connection:
            connection.execute("BEGIN")
            yield connection
            connection.rollback()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, committed unless the block raises."""
        self.require_writable()
        with self._explained():
            if not self._identity():
                with disk_errors(self.path):
                    self._create()
            with self._connection(write=True) as connection:
                # The log is there now, so later readers go through it. Those from before must finish first.
                with folder_lock(self._gate, exclusive=True):
                    pass
                connection.execute("BEGIN IMMEDIATE")
                yield connection
                connection.execute("COMMIT")

    def require_writable(self) -> None:
        if self.is_read_only:
            raise StoreError("The shelf was opened read-only, so it cannot be changed from here.")
        if not self.writable:
            raise StoreError(
                f"The shelf at {self.path.parent} is read-only. Set DOCSHELF_HOME to a writable folder."
            )

    def verify(self) -> None:
        with self.reading() as connection:
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise self._damaged(verdict)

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
    def _connection(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        identity = self._identity()
        with ExitStack() as locks:
            connection, reusable = self._connect(identity, write, locks)
            try:
                yield connection
            except BaseException:
                # Not reused: a cursor that the traceback holds would pin its snapshot.
                with closing(connection), suppress(sqlite3.Error):
                    connection.rollback()
                raise
        if identity and reusable:
            self._idle.append((connection, identity))
        else:
            connection.close()

    def _connect(
        self, identity: _Identity | None, write: bool, locks: ExitStack
    ) -> tuple[sqlite3.Connection, bool]:
        """A connection, and whether it will see later commits."""
        with suppress(IndexError):
            while True:
                connection, opened = self._idle.pop()
                if opened == identity:
                    return connection, True
                connection.close()  # its file was deleted or replaced, and what it wrote would be lost
        if not identity and not write:
            connection = sqlite3.connect(":memory:", isolation_level=None)
            self._migrate(connection)
            return connection, False
        if self._may_write() and (logged := self._open_with_log(write)):
            return logged, True
        # SQLite cannot make its log on a read-only or full disk. If nothing is logged, none is needed,
        # so long as no writer starts meanwhile.
        locks.enter_context(folder_lock(self._gate, exclusive=False))
        if self._log().exists() and (logged := self._open_with_log(write)):
            locks.close()
            return logged, True
        return self._open("immutable=1"), False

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
            if self._format(connection) < len(self._migrations):
                self._migrate(connection)
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
        except BaseException:
            connection.close()
            raise
        return connection

    def _format(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise StoreError(
                f"{self.path} is in format {version}, from a newer docshelf; this one reads up to "
                f"format {len(self._migrations)}. Upgrade docshelf."
            )
        return version

    def _migrate(self, connection: sqlite3.Connection) -> None:
        connection.execute("BEGIN IMMEDIATE")
        for migration in self._migrations[self._format(connection) :]:  # another process may have been first
            for statement in migration:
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
        return DamagedDatabaseError(f"{self.path} is damaged ({cause}) and was left as it is. {self._remedy}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if _code(error) in _DAMAGED:
                raise self._damaged(str(error)) from error
            raise _unusable(self.path, error) from error


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a URI that names a host, so a Windows share's server has to be part of the path."""
    return re.sub(r"^file://(?=[^/])", "file:////", path.as_uri())


def _code(error: sqlite3.Error) -> int:
    """The primary result code. Python's own error for text that is not UTF-8 has none."""
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)) & 0xFF


def _unusable(path: Path, error: Exception) -> StoreError:
    cause = getattr(error, "strerror", None) or error
    return StoreError(f"Cannot use {path}: {cause}. Check the disk's free space and permissions, then retry.")


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _unusable(path, error) from error
