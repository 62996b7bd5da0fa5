"""A local folder as `Files`: nothing outside it can be read, through `..` or through a link."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from docshelf.decoding import decode
from docshelf.errors import FormatError
from docshelf.ingest import stamps
from docshelf.ingest.files.selection import FileSelection, folder_reason
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.stamps import Stamp
from docshelf.settings import DOCUMENT_SIZE
from docshelf.types import Problem

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_Ignores = list[tuple[str, "GitIgnoreSpec"]]  # each with its folder, the innermost first


def text_name(name: str) -> str:
    """A file name that can be stored and printed: bytes that are not UTF-8 become %XX."""
    name = name.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff\0-\x1f]", lambda found: f"%{ord(found[0]) & 0xFF:02X}", name)


class Folder:
    def __init__(self, root: Path, selection: FileSelection) -> None:
        self.root = root  # with its links resolved
        self._source = root
        # Of all that is read or listed, and taken before that, so that an edit meanwhile shows later.
        self.statuses = {str(root): stamps.status(str(root))}
        self.problems: list[Problem] = []
        self.links: dict[str, str] = {}  # filled as the paths are found
        self._selection = selection
        self._real_path = cache(self._confine)  # every page looks for the same few settings files

    @property
    def paths(self) -> Collection[str]:
        return self._locations.keys()

    @cached_property
    def _locations(self) -> dict[str, str]:
        return dict(self._walk())

    def locate(self, path: str) -> str | None:
        """Where a path would lie on disk, or None if that is outside the folder."""
        path = posixpath.normpath(path)
        return self._locations.get(path) or self._real_path(path)

    def link(self, path: str) -> str:
        return Path(self.locate(path) or self.root).as_uri()

    def watch(self, stamp: Stamp) -> Stamp:
        """The fields by which an edit shows without reading the source again."""
        located = ((self.locate(name), digest) for name, digest in stamp["files"].items())
        stats = {file: (self.statuses.get(file, ""), digest) for file, digest in located if file}
        return {"source": str(self._source), "stats": stats}

    def _confine(self, path: str) -> str | None:
        if "\0" in path or Path(path).anchor:  # Even resolving a Windows share's path would connect to it.
            return None
        real = Path(os.path.realpath(self.root / path))
        return str(real) if real.is_relative_to(self.root) and self._may_read(real) else None

    def _may_read(self, file: Path) -> bool:
        return ".git" not in (part.lower() for part in file.relative_to(self.root).parts)

    def read(self, path: str) -> bytes | None:
        with suppress(OSError):
            return self.load(path)
        return None

    def load(self, path: str) -> bytes | None:
        """As `read`, but a file that is there and cannot be read raises."""
        location = self.locate(path)
        if not location:
            return None
        self.statuses.setdefault(location, stamps.status(location))
        if not (file := Path(location)).is_file():  # opening a pipe would block
            return None
        DOCUMENT_SIZE.check(file.stat().st_size, path)
        return file.read_bytes()

    def _walk(self) -> Iterator[tuple[str, str]]:
        pending: list[tuple[str, str, _Ignores]] = [("", str(self.root), [])]
        while pending:
            prefix, location, ignores = pending.pop()
            self.statuses.setdefault(location, stamps.status(location))
            try:
                entries = sorted(os.scandir(location), key=lambda entry: entry.name)
            except OSError as error:
                self.problems.append(Problem("failed", prefix, error.strerror or str(error)))
                continue
            if any(entry.name == ".gitignore" for entry in entries):
                rules = Path(location, ".gitignore")
                self.statuses[str(rules)] = stamps.status(str(rules))
                ignores = [(prefix, _read_ignores(rules)), *ignores]
            for entry in entries:
                path = prefix + text_name(entry.name)
                if entry.is_symlink() and not self._follows(entry.path, path):
                    continue
                if entry.is_dir():
                    if not self._selection.leaves_out(f"{path}/", self._reason(f"{path}/", ignores)):
                        pending.append((f"{path}/", entry.path, ignores))
                elif not _is_ignored(path, ignores) or (
                    format_of(path) and not self._selection.leaves_out(path, "ignored by git")
                ):
                    yield path, entry.path

    def _reason(self, folder: str, ignores: _Ignores) -> str | None:
        def exists(path: str) -> bool:
            return os.path.lexists(self.root / path)

        if reason := folder_reason(folder, exists):
            return reason
        if exists(f"{folder}pyvenv.cfg"):
            return "vendored"
        return "ignored by git" if _is_ignored(folder, ignores) else None

    def _follows(self, link: str, path: str) -> bool:
        # A linked folder within the source is walked under its own name, so loops cannot arise.
        target = os.path.realpath(link)
        is_file = os.path.isfile(target)  # noqa: PTH113 (pathlib raises where it may not look)
        if not os.path.lexists(target) or not Path(target).is_relative_to(self.root):
            if format_of(path) or os.path.isdir(target):  # noqa: PTH112
                self.problems.append(
                    Problem("skipped", path, "the link is broken or leads out of the source")
                )
            return False
        self.links[path] = "/".join(map(text_name, Path(target).relative_to(self.root).parts))
        return is_file and self._may_read(Path(target))


class Siblings(Folder):
    """One file, and what it may include: the files beside and below it that are not hidden."""

    def __init__(self, file: Path, selection: FileSelection) -> None:
        super().__init__(file.parent, selection)
        self._source = file
        self.statuses = {str(file): stamps.status(str(file))}

    def _walk(self) -> Iterator[tuple[str, str]]:
        yield text_name(self._source.name), str(self._source)

    def _may_read(self, file: Path) -> bool:
        return not any(part.startswith(".") for part in file.relative_to(self.root).parts)


def _read_ignores(file: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    rules = GitIgnoreSpec([])
    with suppress(OSError, FormatError):
        for line in decode(file.read_bytes()).splitlines() if file.is_file() else []:
            with suppress(ValueError, re.error):  # git, too, passes over a line that is not valid
                rules += GitIgnoreSpec.from_lines([line])
    return rules


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    verdicts = (rules.check_file(path.removeprefix(folder)).include for folder, rules in ignores)
    return next((verdict for verdict in verdicts if verdict is not None), False)
