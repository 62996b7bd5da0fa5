"""A repository on GitHub, or a folder or file in one."""

from docshelf.ingest.git.hosts import on_github
from docshelf.ingest.http.github import RepositoryPath
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.source import Source
from docshelf.ingest.sources.git import RepositorySource
from docshelf.specs import Spec

_MAX_REF_PARTS = 4


def open_source(spec: Spec, ingestion: Ingestion) -> Source:
    return _source(spec, spec.target, ingestion).open([(spec.version or "HEAD", "")], spec.version_label)


def open_place(spec: Spec, place: RepositoryPath, ingestion: Ingestion) -> Source:
    parts = (place.rest or "HEAD").split("/")
    ends = range(1, min(len(parts), _MAX_REF_PARTS) + 1)
    readings = [("/".join(parts[:end]), "/".join(parts[end:])) for end in ends]
    return _source(spec, place.repository, ingestion).open(readings, "")


def _source(spec: Spec, repository: str, ingestion: Ingestion) -> RepositorySource:
    hosted = on_github(repository)
    return RepositorySource(spec, hosted, hosted.clone_url, ingestion)
