"""The files that stay out of a library by every route: as pages, includes, titles, links and source code."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from posixpath import normpath
from typing import TYPE_CHECKING

from docshelf.ingest.file_tree import FileTree
from docshelf.ingest.files.git_ignores import GitIgnores, RepositoryRules
from docshelf.ingest.files.left_out import EXCLUDED, HIDDEN, IGNORED
from docshelf.ingest.files.names import base_name, folders_of, parent
from docshelf.ingest.files.selection import FileSelection
from docshelf.ingest.formats.suffixes import format_of

if TYPE_CHECKING:
    from docshelf.ingest.files.archive import Archive


class Privacy:
    """The user's hidden, ignored and excluded files. No wildcard lets one in: only its exact name does."""

    def __init__(self, selection: FileSelection, ignores: GitIgnores | None) -> None:
        self._selection, self._ignores = selection, ignores
        self._folders: dict[str, str | None] = {}

    def reason(self, path: str) -> str | None:
        """Why a file or folder stays out, if it does."""
        if not path.endswith("/") and self._selection.excluded(path):
            return EXCLUDED
        for step in dict.fromkeys([*folders_of(path), path]):
            if base_name(step).lower() == ".git":
                return HIDDEN
            if (reason := self._own_reason(step)) and not self._selection.names(step, on_the_way_to=path):
                return reason
        return None

    def _own_reason(self, path: str) -> str | None:
        if path in self._folders:
            return self._folders[path]
        if base_name(path).startswith("."):
            return HIDDEN
        reason = IGNORED if self._ignores and self._ignores.ignores(path) else None
        if path.endswith("/"):
            self._folders[path] = reason
        return reason


class Screened:
    """A published tree without its excluded files. Whatever else is in it, its author chose to show."""

    def __init__(self, tree: FileTree, selection: FileSelection) -> None:
        self._tree, self._selection = tree, selection

    @property
    def links(self) -> Mapping[str, str]:
        return self._tree.links

    @cached_property
    def paths(self) -> Collection[str]:
        return dict.fromkeys(filter(self._is_listed, self._tree.paths)).keys()

    def read(self, path: str) -> bytes | None:
        return None if self._withholds(normpath(path)) else self._tree.read(path)

    def load(self, path: str) -> bytes | None:
        return None if self._withholds(normpath(path)) else self._tree.load(path)

    def is_private(self, path: str) -> bool:
        return path in self._tree.paths and any(map(self._reason, (path, self.links.get(path, path))))

    def _reason(self, path: str) -> str | None:
        return EXCLUDED if self._selection.excluded(path) else None

    def _is_listed(self, path: str) -> bool:
        if reason := self._reason(path):
            if format_of(path):
                self._selection.left_out.page(path, reason)
            return False
        return path not in self.links or not self._withholds(path)

    def _withholds(self, path: str) -> bool:
        for name in (path, self.links.get(path, path)) if path in self._tree.paths else ():
            if reason := self._reason(name):
                self._selection.left_out.part(name, reason)
                return True
        return False


class OwnArchive(Screened):
    """An archive that may be a packed folder of the user's, with the same files kept out."""

    def __init__(self, archive: "Archive", selection: FileSelection) -> None:
        super().__init__(archive, selection)
        # What `git archive` wrote was all tracked.
        ignores = None if archive.is_from_git else GitIgnores(_Packed(archive), "", selection.names)
        self._privacy = Privacy(selection, ignores)
        self._twins = {
            archive.links[path]: reason
            for path in archive.hard_links
            if (reason := self._privacy.reason(path)) and not selection.names(archive.links[path])
        }

    def _reason(self, path: str) -> str | None:
        return self._privacy.reason(path) or self._twins.get(path)


class _Packed:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def gitignore(self, folder: str) -> bytes:
        return self._tree.read(f"{folder}.gitignore") or b""

    def repository(self, folder: str) -> RepositoryRules | None:
        if f"{folder}.git/HEAD" not in self._tree.paths:
            return None
        return RepositoryRules([self._tree.read(f"{folder}.git/info/exclude") or b""])

    def entries(self, folder: str) -> Iterable[str]:
        within = (path for path in self._tree.paths if path.startswith(folder))
        return {step for path in within for step in (*folders_of(path), path) if parent(step) == folder}
