"""Where each library's index files lie, who may write them, and when they are swept away."""

import logging
import math
import os
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from docshelf.errors import DamagedIndexError
from docshelf.file_status import status
from docshelf.store.disk import disk_errors, whole_file
from docshelf.store.sharing import keep_private

if TYPE_CHECKING:
    from docshelf.store.arrays import Array

IndexKind = Literal["keywords", "vectors"]
_SILENT_SECONDS = 2
_END = "end"


class Generations:
    """A generation is named OWNER-RANDOM. The owner, which a writer locks, stands for a library's name."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "indexes"
        self._locks = home / "locks"

    @staticmethod
    def owner(name: str) -> str:
        return f"{zlib.crc32(name.casefold().encode()):08x}"

    def new(self, name: str) -> str:
        return f"{self.owner(name)}-{os.urandom(8).hex()}"

    def path(self, generation: str, kind: IndexKind) -> Path:
        """Where the file is written, before it is published."""
        return self.folder / f"{generation}.{kind}"

    def publish(self, generation: str, kind: IndexKind) -> None:
        """Let every reader have a file that has just been written. In a folder, they have it already."""

    def install(self, generation: str, kind: IndexKind, source: "Generations") -> None:
        """Take the file from another shelf."""
        from shutil import copyfileobj

        source.read(generation, kind)
        with (
            disk_errors(original := source.path(generation, kind)),
            original.open("rb") as given,
            whole_file(self.path(generation, kind)) as file,
        ):
            copyfileobj(given, file)
        self.publish(generation, kind)

    def read(self, generation: str, kind: IndexKind) -> "dict[str, Array]":
        from docshelf.store.arrays import read_arrays

        return read_arrays(self.path(generation, kind))

    def drop_copies(self, generation: str) -> None:
        """So that the next read is of the shelf's own files. In a folder, each is."""

    def has_vectors(self, generation: str) -> bool:
        return self.path(generation, "vectors").exists()

    def marks(self, generation: str) -> tuple[str, str]:
        """Of its vectors and its keywords. Each changes with its file, and is empty if there is none."""
        # Vectors first: they are swept last, so if they have gone, the keywords are found missing too.
        return status(str(self.path(generation, "vectors"))), status(str(self.path(generation, "keywords")))

    def vector_keys(self, generations: Sequence[str]) -> Iterator[list[int]]:
        """Of the vectors that they use, some at a time."""
        for generation in generations:
            with suppress(DamagedIndexError):  # a draft, or swept by another writer meanwhile
                yield self.read(generation, "keywords")["keys"].tolist()

    def stored(self) -> set[str]:
        """The generations that have files. One that is being written counts too."""
        return {path.name.partition(".")[0] for path in self.folder.glob("????????-*")}

    def statuses(self, generation: str) -> dict[str, str] | None:
        """The local files and folders that the generation was read from, as they were. None if not known."""
        try:
            fields = os.fsdecode((self.folder / f"{generation}.statuses").read_bytes()).split("\0")
        except OSError:
            return None
        return dict(zip(fields[:-1:2], fields[1::2], strict=False)) if fields[-1] == _END else None

    def save_statuses(self, generation: str, statuses: Mapping[str, str]) -> None:
        """A file that is cut short lacks its end mark, and costs a reader only a refresh."""
        path = self.folder / f"{generation}.statuses"
        # A shelf may lie within its source, and its own writes are no edits.
        home = f"{self.folder.parent.resolve()}{os.sep}"
        outside = (pair for pair in statuses.items() if not f"{pair[0]}{os.sep}".startswith(home))
        with disk_errors(path):
            path.write_bytes(os.fsencode("\0".join([*chain.from_iterable(outside), _END])))

    def leftovers(self, live: Collection[str]) -> dict[str, set[str]]:
        """The generations that no library uses, by owner."""
        found: dict[str, set[str]] = {}
        for generation in self.stored():
            if generation not in live:
                found.setdefault(generation[:8], set()).add(generation)
        return found

    def sweep(self, owner: str, live: Collection[str]) -> None:
        """Keywords go before vectors, so a reader that finds only keywords knows it is not embedded yet."""
        for path in sorted(self.folder.glob(f"{owner}-*")):
            if path.stem not in live:
                # Windows keeps a file that a reader has mapped; a later sweep gets it.
                with suppress(OSError):
                    path.unlink()

    @contextmanager
    def locked(self, owner: str, patience: float | None = None) -> Iterator[bool]:
        """Yields whether the lock was had within `patience` seconds. It is freed if the process dies."""
        with self._lock(owner) as take:
            is_ours = take(_SILENT_SECONDS if patience is None else patience)
            if patience is None and not is_ours:
                logging.getLogger("docshelf").warning("Waiting for another update of this library to finish.")
                is_ours = take(math.inf)
            yield is_ours

    @contextmanager
    def _lock(self, owner: str) -> Iterator[Callable[[float], bool]]:
        """Yields a function that tries for the lock for so many seconds. The block's end frees it."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._locks / owner)

        def take(seconds: float) -> bool:
            with disk_errors(self.folder), suppress(Timeout):
                keep_private(self.folder.parent)
                lock.acquire(timeout=seconds)
            return lock.is_locked

        try:
            yield take
        finally:
            lock.release()
