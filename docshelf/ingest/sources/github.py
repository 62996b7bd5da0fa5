"""A repository on GitHub, or a folder or file in one, read from a single archive download."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote, unquote, urlsplit

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.source import Source
from docshelf.ingest.sources.archive import Archive
from docshelf.ingest.sources.documents import Item, keep_all, same_release
from docshelf.ingest.sources.fetching import Fetcher, FetchError, Reply
from docshelf.ingest.sources.job import Job
from docshelf.ingest.sources.selection import Scope
from docshelf.ingest.sources.specs import Spec, library_name
from docshelf.types import Progress

_PUBLIC = "https://github.com"
_PLACE = re.compile(
    r"/([\w-][\w.-]*/(?!\.\.?(?:/|$))[\w.-]+?)(?:\.git)?(?:/(?:tree|blob|releases/tag)/(.+?))?/?"
)
_MAX_REF_PARTS = 4


@dataclass(frozen=True, slots=True)
class Place:
    repository: str  # OWNER/REPO
    rest: str = ""  # REF/PATH; only the server knows where one ends, as a ref may have slashes


def base_url() -> str:
    return (os.environ.get("DOCSHELF_GITHUB_URL") or _PUBLIC).rstrip("/")


def place_of(url: str) -> Place | None:
    """The place that a URL names, if it is on github.com or on the server set in its stead."""
    for base in (base_url(), _PUBLIC, "https://www.github.com", "http://github.com"):
        if url.startswith(base) and (found := _PLACE.fullmatch(re.split("[?#]", url[len(base) :])[0])):
            return Place(found[1], unquote(found[2] or ""))
    return None


def blob_url(repository: str, ref: str, path: str) -> str:
    return f"{base_url()}/{repository}/blob/{quote(ref)}/{quote(path)}"


def _authorization() -> str:
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise SourceError("GITHUB_TOKEN has characters that no token has. Set it again, or unset it.")
    return token and f"Bearer {token}"


def raw_authorization(url: str) -> str:
    """The token, for a raw file on github.com's own host for those."""
    return (
        _authorization()
        if url.startswith("https://raw.githubusercontent.com/") and base_url() == _PUBLIC
        else ""
    )


def download(
    repository: str, ref: str, progress: Progress, headers: Mapping[str, str] = {}, *, use_token: bool = True
) -> Reply | None:
    """The archive at a ref, or None if there is none that the user may see."""
    base = base_url()
    address = f"{base}/{repository}/archive/{quote(ref)}.tar.gz"
    routes = [(address, "")]
    if authorization := use_token and _authorization():
        # Some kinds of token work only on the API, and an expired one must not hide a public repository.
        api = "https://api.github.com" if base == _PUBLIC else f"{base}/api/v3"
        routes[:0] = [
            (address, authorization),
            (f"{api}/repos/{repository}/tarball/{quote(ref)}", authorization),
        ]
    for url, credentials in routes:
        try:
            with Fetcher(url, credentials) as fetcher:
                reply = fetcher.download(url, progress, headers)
        except FetchError as error:
            if not error.gone and error.status != 401:
                raise
        else:
            if reply.media_type != "text/html":  # a sign-in page
                return reply
            reply.file.close()
    return None


def open_source(spec: Spec, job: Job) -> Source:
    return _open(spec, spec.target, [(spec.version or "HEAD", "")], spec.version_label, job)


def open_place(spec: Spec, place: Place, job: Job) -> Source:
    parts = (place.rest or "HEAD").split("/")
    ends = range(1, min(len(parts), _MAX_REF_PARTS) + 1)
    return _open(
        spec, place.repository, [("/".join(parts[:end]), "/".join(parts[end:])) for end in ends], "", job
    )


def _open(spec: Spec, repository: str, readings: list[tuple[str, str]], version: str, job: Job) -> Source:
    release = job.release(f"{base_url()} {spec}")

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        before = (
            stamps.decode(next(iter(known.values()))).get("fetched") if same_release(known, release) else None
        )
        for ref, path in readings:
            if reply := download(repository, ref, job.progress, before["validators"] if before else {}):
                yield from keep_all(known) if reply.status == 304 else read(reply, ref, path, known)
                return
        at = f" at {readings[0][0]}" if readings[0][0] != "HEAD" else ""
        raise SourceError(
            f"{urlsplit(base_url()).netloc} has no repository {repository}{at}. "
            "Check the name and ref, or set GITHUB_TOKEN to a token that can read it."
        )

    def read(reply: Reply, ref: str, path: str, known: Mapping[str, str]) -> Iterator[Item]:
        fetched = stamps.Fetched(url="", validators=reply.validators, body="")
        with Archive(reply.file, repository) as archive:
            reader = job.reader(archive, partial(blob_url, repository, ref))
            reader.fields = lambda stamp: {"release": release, "fetched": fetched}
            yield from reader.pages(job.choose(archive, Scope.RELEASE, under=path), known)

    owner, name = repository.split("/")
    return job.source(spec, library_name(name, owner), version, pages)
