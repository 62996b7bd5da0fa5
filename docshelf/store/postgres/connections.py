"""Connections to the database: opening them, keeping them between reads, and saying why they fail."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psycopg
from psycopg import errors
from psycopg.pq import TransactionStatus

from docshelf.errors import StoreError
from docshelf.store.database import Row
from docshelf.store.locations import DatabaseAddress

Connection = psycopg.Connection[Row]
_LINGER_SECONDS = 0.25
_IDLE_SECONDS = 30
# The URL may overrule these. With them, each side notices within a minute that the other is gone.
_DEFAULTS = {
    "application_name": "docshelf",
    "connect_timeout": "5",
    "keepalives_idle": "20",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "40000",
}
_SET_UP = """
    SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;
    SET tcp_user_timeout = 40000;
    -- A read lasts as long as a model's answer, and a lock as long as an update.
    SET idle_in_transaction_session_timeout = 0; SET idle_session_timeout = 0;
    -- Every query has an index. Statistics from before a large add would have the planner pass over it.
    SET enable_seqscan = off; SET jit = off;
"""


class _Idle(NamedTuple):
    connection: Connection
    since: float


class Connections:
    """A read does not wait for its transaction to end: the next one ends it, or else a thread does."""

    def __init__(self, address: DatabaseAddress) -> None:
        self._address = address
        self._lock = threading.Lock()
        self._idle: list[_Idle] = []  # the latest last
        self._is_tended = False

    def open(self) -> Connection:
        parameters = _DEFAULTS | self._address.parameters | {"client_encoding": "UTF8"}
        conninfo = psycopg.conninfo.make_conninfo(**parameters)
        connection = psycopg.connect(conninfo, autocommit=True, prepare_threshold=None)
        with closed_on_error(connection):
            if (encoding := connection.info.parameter_status("server_encoding")) not in ("UTF8", "SQL_ASCII"):
                raise StoreError(
                    f"The database {self._address} stores {encoding}, which lacks most of the world's "
                    "letters. Use one that was created with ENCODING 'UTF8'."
                )
            connection.execute(_SET_UP)
        return connection

    def take_idle(self) -> Connection | None:
        with self._lock:
            return self._idle.pop().connection if self._idle else None

    def put_back(self, connection: Connection) -> None:
        with self._lock:
            self._idle.append(_Idle(connection, time.monotonic()))
            if not self._is_tended:
                threading.Thread(target=self._tend, name="Idle connections", daemon=True).start()
                self._is_tended = True

    def close(self) -> None:
        while connection := self.take_idle():
            connection.close()

    def _tend(self) -> None:
        while True:
            time.sleep(_LINGER_SECONDS)
            with self._lock:
                if not self._idle:
                    self._is_tended = False
                    return
                now = time.monotonic()
                due = [each for each in self._idle if now - each.since > _patience(each.connection)]
                self._idle = [each for each in self._idle if each not in due]
            for each in due:
                if is_in_transaction(each.connection):
                    with suppress(psycopg.Error), closed_on_error(each.connection):
                        each.connection.execute("COMMIT")
                        with self._lock:
                            self._idle.insert(0, each)
                else:
                    each.connection.close()


def _patience(connection: Connection) -> float:
    return _LINGER_SECONDS if is_in_transaction(connection) else _IDLE_SECONDS


def is_in_transaction(connection: Connection) -> bool:
    return connection.pgconn.transaction_status != TransactionStatus.IDLE


@contextmanager
def closed_on_error(connection: Connection) -> Iterator[None]:
    try:
        yield
    except BaseException:
        connection.close()
        raise


@contextmanager
def explained(address: DatabaseAddress) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        # libpq's first line ends with the cause, after which host it tried.
        line = error.diag.message_primary or str(error).partition("\n")[0]
        cause = " ".join(line.rpartition("failed: ")[2].removeprefix("FATAL:").split()).rstrip(".")
        raise StoreError(f"Cannot use the database {address}: {cause}. {_next_step(error, cause)}") from error


def _next_step(error: psycopg.Error, cause: str) -> str:
    """A refused connection has no error code, so its words have to do."""
    if isinstance(error, errors.InsufficientPrivilege | errors.ReadOnlySqlTransaction):
        return "Use a role that may do this, or ask the database's owner for the right."
    if isinstance(error, errors.DuplicateTable | errors.InvalidSchemaName):
        return "Give the shelf a database or a schema of its own."
    if isinstance(error, errors.UndefinedTable | errors.UndefinedColumn | errors.InternalError):
        return "It is damaged, and was left as it is. Restore it from a backup."
    if isinstance(error, errors.DiskFull):
        return "Free some space on its server, then retry."
    if "password" in cause or "authentication" in cause or cause.startswith("role "):
        return "Check the user and the password, in the URL, PGPASSWORD or ~/.pgpass."
    if cause.startswith("database ") and cause.endswith("does not exist"):
        return "Check its name, or make it with `createdb`."
    if "too many" in cause or "connection slots" in cause:
        return "Retry in a moment, or raise its max_connections."
    if "unrecognized configuration parameter" in cause:
        return "docshelf needs PostgreSQL 14 or newer."
    return "Check that it is running and can be reached, then retry. Nothing was lost."
