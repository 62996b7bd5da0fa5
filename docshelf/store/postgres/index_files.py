"""Index files in the team's database, and this machine's copies of those that it uses."""

import os
import re
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from docshelf import settings
from docshelf.errors import DamagedIndexError, StoreError
from docshelf.store.database import AMONG, Transaction
from docshelf.store.disk import disk_errors, whole_file
from docshelf.store.generations import Generations, IndexKind
from docshelf.store.postgres.database import PostgresDatabase, renew_revision

if TYPE_CHECKING:
    from docshelf.store.arrays import Array

_PART_BYTES = 4 * settings.MB
_ABANDONED_SECONDS = 3600
_AT_ONCE = 50  # generations whose keys are fetched
_GENERATION = re.compile(r"[0-9a-f]{8}-[0-9a-f]{16}")
_KEYS = "keys"  # of a generation's vectors, kept apart so that clearing up needs no library's whole index


class SharedGenerations(Generations):
    """Generations have random names, so one cache with one bound serves every shelf that a user opens."""

    def __init__(self, database: PostgresDatabase) -> None:
        super().__init__(settings.cache_folder())
        self.folder = self.folder.with_name("index-copies")  # the cache may be put in a shelf's own folder
        self._database = database
        self._fetching = threading.Lock()

    def path(self, generation: str, kind: IndexKind) -> Path:
        if not _GENERATION.fullmatch(generation):  # it is about to name a file
            raise StoreError(f"The database {self._database.address} is damaged. Restore it from a backup.")
        return super().path(generation, kind)

    def publish(self, generation: str, kind: IndexKind) -> None:
        path = self.path(generation, kind)
        with self._database.writing(in_turn=False) as transaction:
            with disk_errors(path), path.open("rb") as file:
                _store(transaction, generation, kind, iter(partial(file.read, _PART_BYTES), b""))
            if kind == "keywords":
                keys = super().read(generation, kind)["keys"].astype("<i8")
                _store(transaction, generation, _KEYS, iter([keys.tobytes()]))
            else:
                renew_revision(transaction)
        self._evict(generation)

    def read(self, generation: str, kind: IndexKind) -> "dict[str, Array]":
        path = self.path(generation, kind)
        if arrays := self._read_copy(generation, kind):
            return arrays
        with self._fetching:
            if arrays := self._read_copy(generation, kind):  # another thread was fetching it
                return arrays
            self._make_folder()
            with self._database.joining() as transaction, whole_file(path, durable=False) as file:
                file.writelines(_parts(transaction, generation, kind))
            try:
                return super().read(generation, kind)
            finally:
                self._evict(generation)

    def drop_copies(self, generation: str) -> None:
        for kind in ("keywords", "vectors"):
            with suppress(OSError):
                self.path(generation, kind).unlink()

    def has_vectors(self, generation: str) -> bool:
        query = "SELECT generation FROM index_files WHERE kind = 'vectors' AND part = 0"
        with self._database.joining() as transaction:
            return (generation,) in transaction.remembered("embedded", lambda: set(transaction.run(query)))

    def marks(self, generation: str) -> tuple[str, str]:
        """The database's files never change, and a copy that is open outlives its eviction."""
        return generation * self.has_vectors(generation), generation

    def vector_keys(self, generations: Sequence[str]) -> Iterator[list[int]]:
        import numpy as np

        query = f"SELECT data FROM index_files WHERE kind = '{_KEYS}' AND generation {AMONG}"
        for start in range(0, len(generations), _AT_ONCE):
            with self._database.joining() as transaction:
                rows = transaction.run(query, [list(generations[start : start + _AT_ONCE])])
            yield from (np.frombuffer(data, "<i8").tolist() for (data,) in rows)

    def stored(self) -> set[str]:
        with self._database.reading() as transaction:
            return {generation for (generation,) in transaction.run("SELECT generation FROM index_files")}

    def sweep(self, owner: str, live: Collection[str]) -> None:
        if dead := sorted(self.leftovers(live).get(owner, ())):
            with self._database.writing(in_turn=False) as transaction:
                transaction.run(f"DELETE FROM index_files WHERE generation {AMONG}", [dead])
                renew_revision(transaction)
        for path in self.folder.glob(f"{owner}-*"):
            if path.stem in dead:
                with suppress(OSError):
                    path.unlink()

    @contextmanager
    def _lock(self, owner: str) -> Iterator[Callable[[float], bool]]:
        self._make_folder()
        with self._database.lock(int(owner, 16)) as take:
            yield take

    def _read_copy(self, generation: str, kind: IndexKind) -> "dict[str, Array] | None":
        with suppress(OSError):
            os.utime(self.path(generation, kind))  # the time of its last use
        with suppress(DamagedIndexError):
            return super().read(generation, kind)
        return None

    def _make_folder(self) -> None:
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(
                f"Cannot keep indexes in {self.folder}: {error.strerror}. Set DOCSHELF_CACHE to a folder "
                "that you can write to."
            ) from error

    def _evict(self, in_use: str) -> None:
        """Delete the copies that were opened longest ago, until the rest fit."""
        files = []
        for path in self.folder.glob("????????-*"):
            with suppress(OSError):
                files.append((path, path.stat()))
        excess = sum(status.st_size for _, status in files) - settings.CACHE_SIZE.value
        for path, status in sorted(files, key=lambda file: file[1].st_mtime_ns):
            is_being_written = path.suffix == ".draft" and time.time() - status.st_mtime < _ABANDONED_SECONDS
            if excess > 0 and path.stem != in_use and not is_being_written:
                with suppress(OSError):
                    path.unlink()
                    excess -= status.st_size


def _store(transaction: Transaction, generation: str, kind: str, parts: Iterator[bytes]) -> None:
    transaction.run("DELETE FROM index_files WHERE generation = ? AND kind = ?", (generation, kind))
    for number, data in enumerate(parts):
        transaction.run("INSERT INTO index_files VALUES (?, ?, ?, ?)", (generation, kind, number, data))


def _parts(transaction: Transaction, generation: str, kind: str) -> Iterator[bytes]:
    query = "SELECT data FROM index_files WHERE generation = ? AND kind = ? AND part = ?"
    for number in count():
        if not (row := transaction.first(query, (generation, kind, number))):
            return
        yield row[0]
