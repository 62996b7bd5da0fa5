"""Writing a file whole or not at all, and saying why the disk refused."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from docshelf.errors import StoreError


def unusable(path: Path, error: Exception) -> StoreError:
    cause = getattr(error, "strerror", None) or error
    return StoreError(f"Cannot use {path}: {cause}. Check the disk's free space and permissions, then retry.")


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unusable(path, error) from error


@contextmanager
def whole_file(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """It gets its name when the block ends. A copy that can be fetched again need not be `durable`."""
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.draft")
    with disk_errors(path):
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            draft.replace(path)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise
