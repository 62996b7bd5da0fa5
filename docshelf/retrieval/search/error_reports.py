"""Reading a traceback or a compiler's error: what to search for, and which packages it is about."""

from collections.abc import Collection
from typing import NamedTuple


class ErrorReport(NamedTuple):
    text: str
    packages: tuple[str, ...]  # as they are imported, likeliest first

    def question(self, packages: Collection[str]) -> str:
        """What to search the docs of these packages for."""
        return self.text


def read_error(text: str) -> ErrorReport | None:
    return None
