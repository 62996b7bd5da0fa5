"""Telling this machine from the others that use a shelf. Host names change and repeat, so each has an id."""

import os
from contextlib import suppress
from pathlib import Path

from docshelf import settings
from docshelf.store.disk import disk_errors


def this_machine() -> str:
    """HOST/ID. The id is made on first need."""
    import socket

    from filelock import FileLock

    with disk_errors(file := _file()):
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock")):
            if not _id():
                file.write_text(os.urandom(8).hex(), encoding="ascii")
    return f"{socket.gethostname()}/{_id()}"


def is_this_machine(machine: str) -> bool:
    return machine.rpartition("/")[2] == _id()


def _id() -> str:
    with suppress(OSError):
        return _file().read_text(encoding="ascii", errors="replace").strip()
    return ""


def _file() -> Path:
    return settings.data_folder() / "machine"
