"""Where each library's index files lie, who may write them, and when they are swept away."""

import logging
import os
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from docshelf.errors import DamagedIndexError
from docshelf.store.database import disk_errors
from docshelf.store.sharing import keep_private

_SILENT_SECONDS = 2
_END = "end"


def damaged_index(path: Path) -> DamagedIndexError:
    cause = "damaged or outdated" if path.exists() else "missing"
    return DamagedIndexError(f"The index {path} is {cause}. Rebuild it with `docshelf check`.", path.stem)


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

    def keywords(self, generation: str) -> Path:
        return self.folder / f"{generation}.keywords"

    def vectors(self, generation: str) -> Path:
        return self.folder / f"{generation}.vectors"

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

    def leftovers(self, live: Collection[str]) -> dict[str, list[Path]]:
        """The files that no library uses, by owner. One that is being written counts too."""
        found: dict[str, list[Path]] = {}
        for path in sorted(self.folder.glob("????????-*")):
            if path.stem not in live:
                found.setdefault(path.name[:8], []).append(path)
        return found

    def sweep(self, owner: str, live: Collection[str]) -> None:
        """Keywords go before vectors, so a reader that finds only keywords knows it is not embedded yet."""
        for path in self.leftovers(live).get(owner, ()):
            with suppress(OSError):  # Windows keeps a file that a reader has mapped; a later sweep gets it
                path.unlink()

    @contextmanager
    def locked(self, owner: str, patience: float | None = None) -> Iterator[bool]:
        """Yields whether the lock was had within `patience` seconds. It is freed if the process dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._locks / owner)
        with disk_errors(self.folder):
            keep_private(self.folder.parent)
            with suppress(Timeout):
                lock.acquire(timeout=_SILENT_SECONDS if patience is None else patience)
            if patience is None and not lock.is_locked:
                logging.getLogger("docshelf").warning("Waiting for another update of this library to finish.")
                lock.acquire()
        try:
            yield lock.is_locked
        finally:
            lock.release()
