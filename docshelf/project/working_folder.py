"""Where the search for the project starts. One process may serve several projects at once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import FunctionType
from typing import TypeVar

T = TypeVar("T")
NO_PROJECT = Path(os.devnull)  # stands for the folder of a server whose clients' projects are elsewhere
_chosen: ContextVar[Path | None] = ContextVar("working folder", default=None)


def chosen_folder() -> Path | None:
    return _chosen.get()


def serves_many_projects() -> bool:
    return _chosen.get() is NO_PROJECT


def working_folder() -> str:
    """The folder chosen for this call, or else the process's. Empty if there is none, or it was deleted."""
    if serves_many_projects():
        return ""
    try:
        return os.fspath(_chosen.get() or os.getcwd())  # noqa: PTH109 (every read asks, and pathlib is slow)
    except OSError:
        return ""


@contextmanager
def working_in(folder: Path | None) -> Iterator[None]:
    """Choose the folder for this thread or task. None leaves it as it is."""
    token = _chosen.set(folder or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


def tied_to(folder: Path | None, instance: T) -> T:
    """The instance, each of whose public methods now works in that folder, from whichever thread."""
    for name in dir(type(instance)) if folder else ():
        if not name.startswith("_") and isinstance(getattr(type(instance), name), FunctionType):
            setattr(instance, name, working_in(folder)(getattr(instance, name)))
    return instance
