"""Python's collector of cycles, held back while a library is read."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Parsers make millions of objects that last. By default, going over them again is a third of an add's time.
_THRESHOLDS = (100_000, 100, 100)
_MANY_ROUNDS = 3  # of the youngest generation, after which a job counts as large
_lock = threading.Lock()
_users = 0
_usual = gc.get_threshold()
_has_leftovers = False


@contextmanager
def rare_collections() -> Iterator[None]:
    """The setting is the whole process's, so the last thread to leave puts it back."""
    global _users, _usual, _has_leftovers
    collect_leftovers()
    with _lock:
        if not _users:
            _usual = gc.get_threshold()
            if _usual[0]:  # zero turns the collector off
                gc.set_threshold(*map(max, _usual, _THRESHOLDS))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                if gc.get_count()[1] >= _MANY_ROUNDS and not gc.get_freeze_count():
                    # This ages them all. A process that is about to end then never has to free them.
                    gc.freeze()
                    gc.unfreeze()
                    _has_leftovers = True
                gc.set_threshold(*_usual)


def collect_leftovers() -> None:
    """Free what a large job left, before more memory is needed."""
    global _has_leftovers
    if _has_leftovers:
        _has_leftovers = False
        gc.collect()
