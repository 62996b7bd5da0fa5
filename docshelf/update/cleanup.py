"""One writer at a time for each name, and clearing up after writers, finished or not."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from docshelf.errors import DamagedIndexError, DocshelfError, StoreError
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.store.storage import Storage


@contextmanager
def sole_writer(storage: Storage, name: str, patience: float | None = None) -> Iterator[None]:
    """Failing to clear up fails nothing: the next writer does it."""
    files, owner = storage.generations, storage.generations.owner(name)
    _live(storage)  # a damaged or newer shelf is refused before anything is written beside it
    with files.locked(owner, patience) as ours:
        if not ours:
            raise DocshelfError("Another update of it is running. Ask again when that is done.")
        try:
            yield
            # Only after success: the vectors of an abandoned generation are what a rerun resumes from.
            with suppress(StoreError):
                if dead := {path.stem for path in files.leftovers(_live(storage)).get(owner, ())}:
                    _forget_unused(storage, set().union(*(_keys(storage, each) for each in dead)), dead)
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
    for path in storage.generations.folder.glob("*.keywords"):
        if keys and path.stem not in dead:
            keys.difference_update(_keys(storage, path.stem))
    if keys := storage.vectors.known(list(keys)):
        storage.vectors.forget(keys)


def _keys(storage: Storage, generation: str) -> list[int]:
    with suppress(DamagedIndexError):  # a draft, or swept by another writer meanwhile
        return list(PassageIndex(storage.generations, generation).keys.tolist())
    return []


def _live(storage: Storage) -> set[str]:
    return {library.generation for library in storage.libraries()}
