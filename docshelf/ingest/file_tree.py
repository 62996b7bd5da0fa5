"""The view of a folder or archive that formats read includes and source code through."""

from collections.abc import Collection, Mapping
from typing import Protocol


class Readable(Protocol):
    def read(self, path: str) -> bytes | None:
        """A file's bytes, or None if the normalised path is missing or outside the source."""


class Files(Readable, Protocol):
    @property
    def paths(self) -> Collection[str]:
        """Every file, relative to the source's root, with forward slashes."""


class FileTree(Files, Protocol):
    @property
    def links(self) -> Mapping[str, str]:
        """The paths that are links, each with the path of the file that it leads to."""

    def load(self, path: str) -> bytes | None:
        """As `read`, but a file that is there and cannot be read raises."""
