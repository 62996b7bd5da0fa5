"""Telling whether the files that a library was read from have been edited, added to or removed."""

import os
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from docshelf.file_status import status, unchanged
from docshelf.ingest import stamps
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage

# On these the kernel does not hear of what another machine writes.
_SHARED_FILE_SYSTEMS = (
    "nfs",
    "cifs",
    "smb",
    "9p",
    "fuse",
    "virtiofs",
    "vboxsf",
    "prl_fs",
    "ceph",
    "lustre",
    "afs",
)


class LocalEdits:
    """Looking at every file takes 4 ms a thousand. Where the kernel reports changes, once is enough."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._lock = threading.Lock()
        self._events: Any = None
        self._asked: set[str] = set()
        # By generation, while no change has been reported: the source's root and its status.
        self._watched: dict[str, tuple[str, str]] = {}

    def close(self) -> None:
        with self._lock:
            if self._events:
                self._events.close()
            self._events, self._watched = None, {}

    def __del__(self) -> None:
        self.close()

    def possible(self, library: LibraryRow) -> bool:
        """False only if nothing has changed, or the whole source is gone and so has nothing newer."""
        generation = library.generation
        with self._lock:
            if self._events and self._events.read(timeout=0):
                self._watched.clear()
            # The root is looked at each time, for no change is reported when a folder above it is replaced.
            if (watched := self._watched.get(generation)) and status(watched[0]) == watched[1]:
                return False
            if (statuses := self._storage.generations.statuses(generation)) is None:  # a refresh makes them
                with self._storage.reading() as store:
                    return stamps.has_local_source(store.any_stamp(library))
            if not statuses:
                return False
            root = next(iter(statuses))
            # A command that reads once would spend more on watching than it saves.
            is_watched = generation in self._asked and self._watch(statuses)
            self._asked.add(generation)
            if not unchanged(statuses):
                return bool(status(root))
            if is_watched:
                self._watched[generation] = root, statuses[root]
            return False

    def _watch(self, paths: Iterable[str]) -> bool:
        if sys.platform != "linux":
            return False
        from inotify_simple import INotify, flags

        changes = (
            flags.MODIFY | flags.ATTRIB | flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        )
        with suppress(OSError):  # the user's watches have run out
            folders = _folders(paths)
            if _shared_devices().isdisjoint(folder.stat().st_dev for folder in folders):
                self._events = self._events or INotify()
                for folder in folders:
                    self._events.add_watch(folder, changes)
                return True
        return False


def _folders(paths: Iterable[str]) -> set[Path]:
    """Those among the paths, and for any other the nearest that exists above it."""
    named = {path if os.path.isdir(path) else os.path.dirname(path) for path in paths}  # noqa: PTH112, PTH120
    return {next(filter(Path.is_dir, (folder, *folder.parents))) for folder in map(Path, named)}


def _shared_devices() -> set[int]:
    mounts = [line.split() for line in os.fsdecode(Path("/proc/self/mountinfo").read_bytes()).splitlines()]
    shared = (mount for mount in mounts if mount[mount.index("-") + 1].startswith(_SHARED_FILE_SYSTEMS))
    return {os.makedev(*map(int, mount[2].split(":"))) for mount in shared}
