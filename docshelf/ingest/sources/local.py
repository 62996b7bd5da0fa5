"""A file, folder or archive on this computer."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.source import Kept, Source
from docshelf.ingest.sources.documents import Item, Reader, require_pages
from docshelf.ingest.sources.folder import Folder, Siblings
from docshelf.ingest.sources.selection import PROJECT_FILES, Scope, Selection
from docshelf.ingest.sources.specs import Spec, path_name
from docshelf.ingest.stamps import Stamp
from docshelf.types import Progress, SourceOptions


def open_source(spec: Spec, options: SourceOptions, progress: Progress) -> Source:
    path = Path(spec.target)
    try:
        path.stat()
    except OSError as error:
        raise SourceError(
            f"Cannot open {path}: {error.strerror}. Check the path, or name a package as pypi:NAME or npm:NAME."
        ) from error
    selection = Selection(options)
    notes: list[str] = []

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        return require_pages(_folder_pages(path, selection, progress, known, notes), str(path), notes)

    return Source(str(spec), spec.family, path_name(path), "", pages, notes)


def _folder_pages(
    path: Path, selection: Selection, progress: Progress, known: Mapping[str, str], notes: list[str]
) -> Iterator[Item]:
    if path.is_dir():
        folder = Folder(path, selection)
        is_project = any(os.path.lexists(path / name) for name in PROJECT_FILES)
        documents = selection.choose(folder.paths, Scope.CHECKOUT if is_project else Scope.FOLDER)
    else:
        folder = Siblings(path, selection)
        documents = list(folder.paths)
    notes += selection.notes()

    def link(page: str) -> str:
        return Path(folder.locate(page) or path).as_uri()

    def mark(stamp: Stamp) -> Stamp:
        located = ((folder.locate(name), digest) for name, digest in stamp["files"].items())
        stats = {file: (stamps.status(file), digest) for file, digest in located if file}
        return {**stamp, "source": str(path), "stats": stats}

    yield from Reader(folder, link, progress, None, mark).pages(documents, known)
    yield from folder.problems
    unreadable = tuple(problem.path for problem in folder.problems if problem.kind == "failed")
    yield from (Kept(page, stamp) for page, stamp in known.items() if page.startswith(unreadable))
