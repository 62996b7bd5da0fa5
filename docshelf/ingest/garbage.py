"""Python's collector of cycles, held back while a library is read."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Parsers make millions of objects that last. By default, going over them again is a third of an add's time.
_THRESHOLDS = (100_000, 100, 100)
_lock = threading.Lock()
_users = 0
_usual = gc.get_threshold()


@contextmanager
def rare_collections() -> Iterator[None]:
    """The setting is the whole process's, so the last thread to leave puts it back."""
    global _users, _usual
    with _lock:
        if not _users:
            _usual = gc.get_threshold()
            gc.set_threshold(
                *(max(pair) if _usual[0] else 0 for pair in zip(_usual, _THRESHOLDS, strict=True))
            )
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                gc.set_threshold(*_usual)
