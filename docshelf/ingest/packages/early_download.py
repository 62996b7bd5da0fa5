"""A package's file, which may be fetched before its pages are asked for."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any, Generic, TypeVar
from weakref import finalize

Opened = TypeVar("Opened", bound=AbstractContextManager[Any, Any])


class EarlyDownload(Generic[Opened]):
    def __init__(self, download: Callable[[], Opened]) -> None:
        self._download = download
        self._fetched: list[Opened] = []
        self._untaken = ExitStack()
        finalize(self, self._untaken.close)

    def fetch(self) -> None:
        self._fetched.append(self._untaken.push(self._download()))

    def take(self) -> Opened:
        """The caller closes it."""
        self._untaken.pop_all()
        return self._fetched.pop() if self._fetched else self._download()
