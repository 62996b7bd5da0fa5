"""A file, folder or archive on this computer."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.source import Kept, Source
from docshelf.ingest.sources.documents import Item
from docshelf.ingest.sources.folder import Folder, Siblings, text_name
from docshelf.ingest.sources.job import Job
from docshelf.ingest.sources.selection import scope_of
from docshelf.ingest.sources.specs import Spec, is_archive, library_name, local_path, stem
from docshelf.types import Problem


def open_source(spec: Spec, job: Job) -> Source:
    path = Path(local_path(spec.target))
    try:
        path.stat()
    except OSError as error:
        raise SourceError(
            f"Cannot open {spec}: {error.strerror}. Check the path, or name a package as pypi:NAME."
        ) from error

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        if path.is_dir():
            folder = Folder(path, job.selection)
            documents = job.choose(folder, scope_of(lambda name: os.path.lexists(path / name)))
            return folder_pages(folder, documents, job, known)
        if is_archive(path.name) and path.is_file():
            return _archive_pages(path, job, known)
        file = Siblings(path, job.selection)
        return folder_pages(file, list(file.paths), job, known)

    names = [path.name if path.is_dir() else stem(path.name), *(parent.name for parent in path.parents)]
    return job.source(spec, library_name(*names), "", pages)


def folder_pages(
    folder: Folder, documents: list[str], job: Job, known: Mapping[str, str], *, reference: bool = False
) -> Iterator[Item]:
    reader = job.reader(folder, folder.link)
    reader.fields = folder.watch
    yield from reader.pages(documents, known)
    if reference:
        yield from reader.reference(known, job.selection)
    yield from folder.problems
    unreadable = tuple(problem.path for problem in folder.problems if problem.kind == "failed")
    yield from (Kept(page, stamp) for page, stamp in known.items() if page.startswith(unreadable))


def _archive_pages(path: Path, job: Job, known: Mapping[str, str]) -> Iterator[Item]:
    from docshelf.ingest.sources.archive import Archive

    stats = {str(path): (stamps.status(str(path)), "")}
    try:
        file = path.open("rb")
    except OSError as error:
        yield Problem("failed", text_name(path.name), error.strerror or str(error))
        return
    with Archive(file, text_name(path.name)) as archive:
        reader = job.reader(archive, lambda page: path.as_uri())
        reader.fields = lambda stamp: {"source": str(path), "stats": stats}
        yield from reader.pages(job.choose(archive), known)
