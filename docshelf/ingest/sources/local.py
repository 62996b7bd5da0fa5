"""A file, folder or archive on this computer."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.files.folder import Folder, Siblings
from docshelf.ingest.files.names import text_name
from docshelf.ingest.files.privacy import OwnArchive, Screened
from docshelf.ingest.files.selection import SelectionScope, scope_of
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.source import LEFT_OUT, Item, Source
from docshelf.project.manifest import ADD_UNLISTED
from docshelf.specs import Spec, is_archive, library_name, local_path, stem
from docshelf.types import Problem


def open_source(spec: Spec, ingestion: Ingestion) -> Source:
    path = Path(local_path(spec.target))
    try:
        path.stat()
    except OSError as error:
        raise SourceError(
            f"Cannot open {spec}: {error.strerror}. Check the path, or name a package as pypi:NAME."
        ) from error

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        if (
            ingestion.options.by_project
            and (Folder if path.is_dir() else Siblings)(path, ingestion.selection).is_ignored
        ):
            raise SourceError(f"docshelf.toml names {spec}, which git ignores.", ADD_UNLISTED)
        if path.is_dir():
            folder = Folder(path, ingestion.selection)
            documents = ingestion.choose(folder, scope_of(lambda name: os.path.lexists(path / name)))
            return ingestion.folder_pages(folder, documents, known)
        if is_archive(path.name) and path.is_file():
            return _archive_pages(path, ingestion, known)
        file = Siblings(path, ingestion.selection)
        return ingestion.folder_pages(file, list(file.paths), known)

    names = [path.name if path.is_dir() else stem(path.name), *(parent.name for parent in path.parents)]
    return ingestion.source(spec, library_name(*names), "", pages)


def _archive_pages(path: Path, ingestion: Ingestion, known: Mapping[str, str]) -> Iterator[Item]:
    from docshelf.ingest.files.archive import Archive

    ingestion.statuses[str(path)] = status = stamps.status(str(path))
    stats = {str(path): (status, "")}
    try:
        file = path.open("rb")
    except OSError as error:
        yield Problem("failed", text_name(path.name), error.strerror or str(error))
        return
    with Archive(file, text_name(path.name)) as archive:
        scope = scope_of(archive.paths.__contains__)
        tree = (Screened if scope is SelectionScope.RELEASE else OwnArchive)(archive, ingestion.selection)
        private = (page for page in known if page in archive.paths and page not in tree.paths)
        ingestion.evidence.absences |= dict.fromkeys(private, LEFT_OUT)
        reader = ingestion.reader(tree, lambda page: path.as_uri())
        reader.fields = lambda stamp: {"source": str(path), "stats": stats}
        yield from reader.pages(ingestion.choose(tree, scope), known)
