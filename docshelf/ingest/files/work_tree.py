"""The ignore files on disk that bear on a local source, each with its status."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from docshelf.ingest import stamps
from docshelf.ingest.files.git_ignores import RepositoryRules
from docshelf.ingest.files.names import folders_of
from docshelf.ingest.files.repository import Repository, is_repository, top_of
from docshelf.settings import DOCUMENT_SIZE


class LocalWorkTree:
    """From the top of the source's repository, or from the source itself if it is in none."""

    def __init__(self, root: Path, statuses: dict[str, str]) -> None:
        self._statuses = statuses
        top = top_of(root)
        self.top, self._has_repository = top or root, bool(top)
        self.root = "".join(f"{name}/" for name in root.relative_to(self.top).parts)
        self._digests: dict[str, str] = {}
        self._read_for: dict[str, list[str]] = {}  # by folder, the files whose rules start there
        for folder in () if top else root.parents:
            if os.path.lexists(folder / ".gitignore"):  # whose rules count as soon as `git init` is run
                self._watch(folder / ".git")

    def gitignore(self, folder: str) -> bytes:
        return self._read(self.top / folder / ".gitignore", folder)

    def repository(self, folder: str) -> RepositoryRules | None:
        if not (is_repository(self.top / folder) if folder else self._has_repository):
            return None
        found = Repository(self.top / folder, lambda file: self._read(file, folder), self._watch)
        return RepositoryRules(found.exclude_files, found.folds_case, found.tracks)

    def entries(self, folder: str) -> Iterable[str]:
        with suppress(OSError):
            return [folder + entry.name + "/" * entry.is_dir() for entry in os.scandir(self.top / folder)]
        return []

    def rule_files(self, path: str) -> dict[str, tuple[str, str]]:
        """The status and digest of each file whose edit could make git ignore a path of the source."""
        files = (
            file for each in ("", *folders_of(self.root + path)) for file in self._read_for.get(each, ())
        )
        return {file: (self._statuses[file], self._digests[file]) for file in files}

    def _watch(self, file: Path) -> None:
        self._statuses.setdefault(str(file), stamps.status(str(file)))

    def _read(self, file: Path, folder: str) -> bytes:
        self._watch(file)
        data = None
        with suppress(OSError, ValueError):
            if file.is_file():  # opening a pipe would block
                DOCUMENT_SIZE.check(file.stat().st_size, str(file))
                data = file.read_bytes()
                self._watch(file.resolve())  # the kernel reports an edit in the folder that a link leads to
        self._digests[str(file)] = stamps.digest(data)
        self._read_for.setdefault(folder, []).append(str(file))
        return data or b""
