"""What the tables need of a database. Statements are written once, in SQLite's dialect."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

from docshelf.advice import Advice, Do
from docshelf.errors import StoreError

T = TypeVar("T")
Row = tuple[Any, ...]
Memory = dict[Hashable, Any]
Migrations = Sequence[Sequence[str]]  # the nth takes format n to n + 1
AMONG = "IN (SELECT value FROM json_each(?))"  # its value is a list


class DamagedDatabaseError(StoreError):
    """The file is not, or is no longer, one of docshelf's databases."""


class Transaction(ABC):
    is_remote = False  # whether each statement costs a trip over the network

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def remembered(self, name: Hashable, find: Callable[[], T]) -> T:
        """Found once for all the readers of this state of the database."""
        if name not in self._memory:
            self._memory[name] = find()
        return cast(T, self._memory[name])

    def first(self, statement: str, values: Sequence[object] = ()) -> Row | None:
        return next(iter(self.run(statement, values)), None)

    @abstractmethod
    def run(self, statement: str, values: Sequence[object] = ()) -> Iterable[Row]: ...

    @abstractmethod
    def run_many(self, statement: str, rows: Iterable[Row]) -> None: ...

    @abstractmethod
    def insert(self, table: str, rows: Sequence[Row]) -> None: ...

    @abstractmethod
    def insert_new(self, table: str, rows: Sequence[tuple[int, bytes]]) -> None:
        """Passes over those whose key is there already."""


class Database(ABC):
    def __init__(self, read_only: bool) -> None:
        self._read_only = read_only

    def __del__(self) -> None:
        self.close()

    @property
    def writable(self) -> bool:
        return not self._read_only and self._may_write()

    def require_writable(self) -> None:
        if self._read_only:
            # A server's client meets this when it names a package. In Python, the cause says enough.
            cause = "The shelf was opened read-only, so it cannot be changed from here."
            raise StoreError(cause, Advice(Do.ADD, ""))
        if not self._may_write():
            raise self._not_writable()

    @abstractmethod
    def reading(self) -> AbstractContextManager[Transaction]:
        """One consistent view, whatever is committed meanwhile. A database not yet made reads as empty."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Transaction]:
        """One transaction, committed unless the block raises. Writers take turns."""

    @abstractmethod
    def verify(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _may_write(self) -> bool: ...

    @abstractmethod
    def _not_writable(self) -> StoreError: ...


def pending(migrations: Migrations, format: int, database: object) -> list[str]:
    """The statements that bring a database of this format up to date."""
    if format > len(migrations):
        raise StoreError(
            f"{database} is in format {format}, from a newer docshelf; this one reads up to "
            f"format {len(migrations)}. Upgrade docshelf."
        )
    return [statement for migration in migrations[format:] for statement in migration]
