"""One writer at a time for each name, and clearing up after writers, finished or not."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from docshelf.errors import DocshelfError, StoreError
from docshelf.store.storage import Storage


class BusyError(DocshelfError):
    """Another writer has the library, and did not finish in time."""


@contextmanager
def sole_writer(storage: Storage, name: str, patience: float | None = None) -> Iterator[None]:
    """Failing to clear up fails nothing: the next writer does it."""
    files, owner = storage.generations, storage.generations.owner(name)
    _live(storage)  # a damaged or newer shelf is refused before anything is written beside it
    with files.locked(owner, patience) as ours:
        if not ours:
            raise BusyError("Another update of it is running. Ask again when that is done.")
        try:
            yield
            # Only after success: the vectors of an abandoned generation are what a rerun resumes from.
            with suppress(StoreError):
                if dead := files.leftovers(_live(storage)).get(owner):
                    _forget_unused(storage, set().union(*files.vector_keys(list(dead))), dead)
        finally:
            with suppress(StoreError):
                files.sweep(owner, _live(storage))
    with suppress(StoreError):
        _sweep(storage)


def tidy(storage: Storage) -> None:
    """Delete every file and vector that no library uses."""
    _sweep(storage)
    _forget_unused(storage, set(storage.vectors.keys()), ())


def _sweep(storage: Storage) -> None:
    """Delete what interrupted writers left, but not what a running one is building."""
    files = storage.generations
    for owner in files.leftovers(_live(storage)):
        with files.locked(owner, patience=0) as ours:
            if ours:
                files.sweep(owner, _live(storage))


def _forget_unused(storage: Storage, keys: set[int], dead: Collection[str]) -> None:
    owners = {generation[:8] for generation in dead}
    # A generation's successor has most of its keys, and often all.
    others = sorted(storage.generations.stored().difference(dead), key=lambda each: each[:8] not in owners)
    in_use = storage.generations.vector_keys(others)
    while keys and (used := next(in_use, None)) is not None:
        keys.difference_update(used)
    if keys := storage.vectors.known(list(keys)):
        storage.vectors.forget(keys)


def _live(storage: Storage) -> frozenset[str]:
    with storage.reading() as store:
        return store.holdings().generations
