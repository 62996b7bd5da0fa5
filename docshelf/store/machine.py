"""Telling this machine from the others that use a shelf. Host names repeat, so each has an id too."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from docshelf import settings
from docshelf.store.disk import disk_errors


def this_machine() -> str:
    """HOST/ID. The id is made on first need."""
    from filelock import FileLock

    with disk_errors(file := _file()):
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock")):
            if not _id():
                file.write_text(os.urandom(8).hex(), encoding="ascii")
    return f"{_host()}/{_id()}"


def is_this_machine(machine: str) -> bool:
    """Machines that share a home folder share the id. A Mac's name changes with its network."""
    host, _, id = machine.rpartition("/")
    return id == _id() and (sys.platform == "darwin" or host == _host())


def _host() -> str:
    from socket import gethostname

    return gethostname()


def _id() -> str:
    with suppress(OSError):
        return _file().read_text(encoding="ascii", errors="replace").strip()
    return ""


def _file() -> Path:
    return settings.data_folder() / "machine"
