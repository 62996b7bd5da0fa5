"""A shelf among the machine's other users: closed to them, unless its owner opens it for reading."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_OWNER_ONLY = 0o700


def keep_private(home: Path) -> None:
    """Make the shelf's folders. What is there already is closed once, so that the owner can open it again."""
    for folder in (home, home / "indexes", home / "locks"):
        folder.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
    if not (done := home / "locks" / "made-private").exists():
        # Not the folder itself: the user may keep other things in one that they made.
        for path in (home / "indexes", home / "locks", *home.glob("shelf.db*"), *home.glob("vectors.db*")):
            with suppress(
                FileNotFoundError, PermissionError
            ):  # a log comes and goes; a file may be another's
                path.chmod(path.stat().st_mode & _OWNER_ONLY)
        done.touch()


@contextmanager
def folder_lock(folder: Path, *, exclusive: bool) -> Iterator[None]:
    """A lock that takes no write access, unlike one on a lock file."""
    with ExitStack() as stack:
        if sys.platform != "win32":  # where a folder is never read-only
            import fcntl

            with suppress(OSError):  # the folder is not made yet, or its file system has no such locks
                stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                fcntl.flock(descriptor, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
        yield
