"""The view of a folder or archive that formats read includes and source code through."""

from collections.abc import Collection
from typing import Protocol


class Readable(Protocol):
    def read(self, path: str) -> bytes | None:
        """A file's bytes, or None if the normalised path is missing or outside the source."""


class Files(Readable, Protocol):
    @property
    def paths(self) -> Collection[str]:
        """Every file, relative to the source's root, with forward slashes."""
