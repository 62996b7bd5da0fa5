"""A repository on GitHub, or a folder or file in one, read from a single archive download."""

from collections.abc import Iterator, Mapping
from functools import partial
from urllib.parse import urlsplit

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.files.archive import Archive
from docshelf.ingest.files.selection import SelectionScope
from docshelf.ingest.http.fetching import Response
from docshelf.ingest.http.github import RepositoryPath, base_url, blob_url, download
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.source import Item, Source, keep_all
from docshelf.ingest.stamps import same_release
from docshelf.specs import Spec, library_name

_MAX_REF_PARTS = 4


def open_source(spec: Spec, ingestion: Ingestion) -> Source:
    return _open(spec, spec.target, [(spec.version or "HEAD", "")], spec.version_label, ingestion)


def open_place(spec: Spec, place: RepositoryPath, ingestion: Ingestion) -> Source:
    parts = (place.rest or "HEAD").split("/")
    ends = range(1, min(len(parts), _MAX_REF_PARTS) + 1)
    return _open(
        spec,
        place.repository,
        [("/".join(parts[:end]), "/".join(parts[end:])) for end in ends],
        "",
        ingestion,
    )


def _open(
    spec: Spec, repository: str, readings: list[tuple[str, str]], version: str, ingestion: Ingestion
) -> Source:
    release = ingestion.release(f"{base_url()} {spec}")

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        before = (
            stamps.decode(next(iter(known.values()))).get("fetched") if same_release(known, release) else None
        )
        for ref, path in readings:
            if response := download(
                repository, ref, ingestion.progress, before["validators"] if before else {}
            ):
                yield from keep_all(known) if response.status == 304 else read(response, ref, path, known)
                return
        at = f" at {readings[0][0]}" if readings[0][0] != "HEAD" else ""
        raise SourceError(
            f"{urlsplit(base_url()).netloc} has no repository {repository}{at}. "
            "Check the name and ref, or set GITHUB_TOKEN to a token that can read it."
        )

    def read(response: Response, ref: str, path: str, known: Mapping[str, str]) -> Iterator[Item]:
        fetched = stamps.Fetched(url="", validators=response.validators, body="")
        with Archive(response.file, repository) as archive:
            reader = ingestion.reader(archive, partial(blob_url, repository, ref))
            reader.fields = lambda stamp: {"release": release, "fetched": fetched}
            yield from reader.pages(ingestion.choose(archive, SelectionScope.RELEASE, under=path), known)

    owner, name = repository.split("/")
    return ingestion.source(spec, library_name(name, owner), version, pages)
