"""A local folder as `Files`: nothing outside it, and nothing private in it, can be read by any name."""

import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from docshelf.ingest import stamps
from docshelf.ingest.files.git_ignores import GitIgnores
from docshelf.ingest.files.left_out import HIDDEN, LINKED
from docshelf.ingest.files.names import composed, text_name
from docshelf.ingest.files.privacy import Privacy
from docshelf.ingest.files.selection import FileSelection, folder_reason
from docshelf.ingest.files.unread_formats import is_document
from docshelf.ingest.files.work_tree import LocalWorkTree
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.stamps import Stamp
from docshelf.settings import DOCUMENT_SIZE
from docshelf.types import Problem, SourceOptions

_GLANCE = 2000  # files and folders


class Folder:
    def __init__(self, root: Path, selection: FileSelection, source: Path | None = None) -> None:
        self.root = root  # with its links resolved
        self._source = source or root
        # Of all that is read or listed, and taken before that, so that an edit meanwhile shows later.
        self.statuses = {str(self._source): stamps.status(str(self._source))}
        self.problems: list[Problem] = []
        self.links: dict[str, str] = {}  # filled as the paths are found
        self._selection = selection
        self._work_tree = LocalWorkTree(root, self.statuses)
        self._ignores = GitIgnores(self._work_tree, self._work_tree.root, selection.names)
        self._privacy = Privacy(selection, self._ignores)
        self._real_path = cache(self._confine)  # every page looks for the same few settings files
        self._names_in = cache(_names_in)

    @property
    def paths(self) -> Collection[str]:
        return self._locations.keys()

    @cached_property
    def _locations(self) -> dict[str, str]:
        return dict(self._walk())

    @property
    def is_ignored(self) -> bool:
        """Whether git ignores the very file or folder that was added."""
        is_file = self._source != self.root
        return self._ignores.is_source_ignored or (is_file and self._ignores.ignores(self._source.name))

    def locate(self, path: str) -> str | None:
        """Where a path would lie on disk, or None if that is outside the folder or private."""
        path = posixpath.normpath(path)
        return self._locations.get(path) or self._real_path(path)

    def is_private(self, path: str) -> bool:
        if not (location := self.locate(path)):
            return True
        return location != str(self._source) and self._is_private_twin(location, path)

    def link(self, path: str) -> str:
        return Path(self.locate(path) or self.root).as_uri()

    def watch(self, stamp: Stamp) -> Stamp:
        """The fields by which an edit shows without reading the source again."""
        stats = {}
        for name, digest in stamp["files"].items():
            if file := self.locate(name):
                stats[file] = (self.statuses.get(file, ""), digest)
            stats = self._work_tree.rule_files(name) | stats
        return {"source": str(self._source), "stats": stats}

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
        if location != str(self._source) and self._is_private_twin(location, path):
            self._selection.left_out.part(path, LINKED)
            return None
        DOCUMENT_SIZE.check(file.stat().st_size, path)
        return file.read_bytes()

    def _confine(self, path: str) -> str | None:
        if "\0" in path or Path(path).anchor:  # Even resolving a Windows share's path would connect to it.
            return None
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root):
            return None
        for name in map(self._as_on_disk, dict.fromkeys([Path(path), real.relative_to(self.root)])):
            if reason := self._privacy.reason(name):
                if os.path.isfile(real) and ".git" not in name.lower().split("/"):  # noqa: PTH113
                    self._selection.left_out.part(name, reason)
                return None
        return str(real)

    def _as_on_disk(self, path: Path) -> str:
        """Many disks open secret.txt for SECRET.TXT, which no rule mentions."""
        found = Path()
        for name in path.parts:
            names = self._names_in(self.root / found)
            found /= names.get(name) or names.get(_folded(name), name)
        return found.as_posix()

    def _walk(self) -> Iterator[tuple[str, str]]:
        pending = [("", str(self.root))]
        while pending:
            prefix, location = pending.pop()
            self.statuses.setdefault(location, stamps.status(location))
            try:
                entries = sorted(os.scandir(location), key=lambda entry: entry.name)
            except OSError as error:
                self.problems.append(Problem("failed", text_name(prefix), error.strerror or str(error)))
                continue
            for entry in entries:
                path = prefix + entry.name
                if not entry.is_symlink() and entry.is_dir():
                    if self._enters(f"{path}/"):
                        pending.append((f"{path}/", entry.path))
                elif self._takes(path, entry):
                    yield text_name(path), entry.path

    def _enters(self, folder: str) -> bool:
        reason = self._default_reason(folder)
        if not reason or self._selection.lifts_filters(folder):
            reason = self._privacy.reason(folder)
        if reason and reason != HIDDEN and self._may_hold_documents(folder):
            self._selection.left_out.page(folder, reason)
        return not reason

    def _may_hold_documents(self, folder: str) -> bool:
        """Only so much of it is looked at: it may be a huge cache."""
        names = (
            name
            for _, folders, files in os.walk(self.root / folder)
            for name in (*files, *[""] * len(folders))
        )
        return any(count == _GLANCE or is_document(name) for count, name in enumerate(names))

    def _default_reason(self, folder: str) -> str | None:
        def exists(path: str) -> bool:
            return os.path.lexists(self.root / path)

        return folder_reason(folder, exists) or ("vendored" if exists(f"{folder}pyvenv.cfg") else None)

    def _takes(self, path: str, entry: os.DirEntry[str]) -> bool:
        reason = self._privacy.reason(path)
        if not reason and entry.is_symlink() and not self._follows(entry.path, path):
            return False
        if format_of(path):
            reason = reason or (LINKED if self._is_private_twin(entry.path, path) else None)
            if reason:
                self._selection.left_out.page(path, reason)
        return not reason

    def _follows(self, link: str, path: str) -> bool:
        # A linked folder within the source is walked under its own name, so loops cannot arise.
        target = os.path.realpath(link)
        if not os.path.lexists(target) or not Path(target).is_relative_to(self.root):
            if format_of(path) or os.path.isdir(target):  # noqa: PTH112 (pathlib raises where it may not look)
                self.problems.append(
                    Problem("skipped", text_name(path), "the link is broken or leads out of the source")
                )
            return False
        name = Path(target).relative_to(self.root).as_posix()
        self.links[text_name(path)] = text_name(name)
        return os.path.isfile(target) and bool(self._real_path(name))  # noqa: PTH113

    def _is_private_twin(self, location: str, path: str) -> bool:
        with suppress(OSError):
            found = os.stat(location)  # noqa: PTH116
            is_linked = found.st_nlink > 1 and not self._selection.names(path)
            return is_linked and (found.st_dev, found.st_ino) in self._private_twins
        return False

    @cached_property
    def _private_twins(self) -> set[tuple[int, int]]:
        """The private files with several names, here and in the rest of the repository."""
        found = set(self._private_inodes(""))
        if (root := self._work_tree.root) and not self._ignores.is_source_ignored:
            around = Folder(self._work_tree.top, FileSelection(SourceOptions()))
            found.update(around._private_inodes(root))
            del around.statuses[str(around.root)]
            self.statuses.update(around.statuses | self.statuses)
        return found

    def _private_inodes(self, skipped: str) -> Iterator[tuple[int, int]]:
        for location, folders, files in os.walk(self.root):
            prefix = "".join(f"{name}/" for name in Path(location).relative_to(self.root).parts)
            # Installers and builds link the project's public files into their own folders.
            folders[:] = [
                name
                for name in folders
                if name != ".git" and f"{prefix}{name}/" != skipped
                if not os.path.lexists(f"{location}/{name}/pyvenv.cfg")
                if self._default_reason(f"{prefix}{name}/") in (None, HIDDEN)
            ]
            for name in files:
                with suppress(OSError):
                    if (found := os.lstat(f"{location}/{name}")).st_nlink > 1 and self._privacy.reason(
                        prefix + name
                    ):
                        yield found.st_dev, found.st_ino


class Siblings(Folder):
    """One file, and what it may include: the files beside and below it."""

    def __init__(self, file: Path, selection: FileSelection) -> None:
        super().__init__(file.parent, selection, file)

    def _walk(self) -> Iterator[tuple[str, str]]:
        yield text_name(self._source.name), str(self._source)


def _names_in(folder: Path) -> dict[str, str]:
    """Each name in a folder, by itself and by its folded form."""
    with suppress(OSError):
        names = os.listdir(folder)  # noqa: PTH208
        return {_folded(name): name for name in names} | {name: name for name in names}
    return {}


def _folded(name: str) -> str:
    return composed(name.casefold())
