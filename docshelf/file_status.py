"""Telling that a file has changed without reading it."""

import os
from collections.abc import Mapping


def status(path: str) -> str:
    """Empty if there is no such file. It starts with the size."""
    try:
        found = os.stat(path)  # noqa: PTH116 (runs for every file of a folder, and pathlib doubles its cost)
    except (OSError, ValueError):
        return ""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def unchanged(statuses: Mapping[str, str]) -> bool:
    return list(map(status, statuses)) == list(statuses.values())
