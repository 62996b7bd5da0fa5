"""A document's conversion with all that it depended on, and having workers make it ahead of time."""

import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple, NoReturn

from docshelf.errors import DocshelfError
from docshelf.ingest import stamps
from docshelf.ingest.file_tree import FileTree
from docshelf.ingest.files.names import folders_of
from docshelf.ingest.formats import convert
from docshelf.ingest.formats.conversion import ApiObjects, Converted, Titles
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.workers import WorkerJob, batches, would_share

_AT_A_TIME = 8 * 1024 * 1024  # bytes of documents
_BYTES_A_SECOND = {"markdown": 20e6}
_USUAL_BYTES_A_SECOND = 2e6
_QUOTES_CODE = re.compile(rb"\.\. auto(?:class|module|function|summary)::|\n::: \w++\.")


class Draft(NamedTuple):
    converted: Converted
    digests: dict[str, str]  # of each file that was asked for
    titles: dict[str, str]  # of each label that was


def make_draft(
    data: bytes, path: str, read: Callable[[str], bytes | None], api: ApiObjects, title: Titles
) -> Draft:
    digests: dict[str, str] = {}
    titles: dict[str, str] = {}

    def watched(name: str) -> bytes | None:
        digests[posixpath.normpath(name)] = stamps.digest(found := read(name))
        return found

    converted = convert(
        data,
        path,
        files=SimpleNamespace(read=watched),
        api=api,
        titles=lambda label: titles.setdefault(label, title(label)),
    )
    return Draft(converted, digests, titles)


class Drafts:
    """Workers see only the documents that are next in turn. Any that needs more is left to the caller."""

    def __init__(self, tree: FileTree, paths: Iterable[str], titles: Callable[[], Mapping[str, str]]) -> None:
        """The paths are in the order in which they will be asked for."""
        self._tree, self._titles = tree, titles
        self._later = dict.fromkeys(paths if would_share(float("inf")) else ())
        self._files: dict[str, bytes] = {}
        self._jobs: dict[str, WorkerJob[dict[str, Draft]]] = {}
        self._load_more()

    def load(self, path: str) -> bytes | None:
        while path in self._later:
            self._load_more()
        return self._files.get(path) or self._tree.load(path)

    def take(self, path: str) -> Draft | None:
        """Its digests are those of the files as the worker saw them."""
        job = self._jobs.pop(path, None)
        return (job.taken() or {}).pop(path, None) if job else None

    def _load_more(self) -> None:
        self._files, self._jobs, size = {}, {}, 0
        upcoming = deque(self._later)
        while upcoming and size < _AT_A_TIME:
            del self._later[path := upcoming.popleft()]
            size += self._load(path)
        paths = [path for path, data in self._files.items() if not _QUOTES_CODE.search(data)]
        if not paths or not would_share(sum(map(self._seconds, paths))):
            return
        sphinx = [path for path in paths if format_of(path) in ("rst", "text")]
        for settings in {f"{folder}conf.py" for path in sphinx for folder in ["", *folders_of(path)]}:
            if settings in self._tree.paths:
                self._load(settings)
        view = _View(self._files, frozenset(self._tree.paths), self._titles() if sphinx else None)
        for batch in batches(paths, self._seconds):
            self._jobs |= dict.fromkeys(
                batch, WorkerJob(_make_drafts, view, batch, sum(map(self._seconds, batch)))
            )

    def _load(self, path: str) -> int:
        with suppress(OSError, DocshelfError):  # it is reported when its turn comes
            if data := self._tree.load(path):
                self._files[path] = data
                return len(data)
        return 0

    def _seconds(self, path: str) -> float:
        return len(self._files[path]) / _BYTES_A_SECOND.get(format_of(path) or "", _USUAL_BYTES_A_SECOND)


class _OutOfViewError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class _View:
    files: Mapping[str, bytes]
    paths: frozenset[str]
    titles: Mapping[str, str] | None

    def read(self, path: str) -> bytes | None:
        if (path := posixpath.normpath(path)) in self.paths and path not in self.files:
            raise _OutOfViewError
        return self.files.get(path)

    def title(self, label: str) -> str:
        if self.titles is None:
            raise _OutOfViewError
        return self.titles.get(label, "")

    def has(self, name: str) -> NoReturn:
        """The first question to the source code."""
        raise _OutOfViewError


def _make_drafts(view: _View, paths: list[str]) -> dict[str, Draft]:
    drafts = {}
    api: Any = view
    for path in paths:
        with suppress(_OutOfViewError, DocshelfError):
            drafts[path] = make_draft(view.files[path], path, view.read, api, view.title)
    return drafts
