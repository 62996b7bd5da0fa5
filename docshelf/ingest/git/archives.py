"""A host's archive of a repository, for when git cannot serve."""

import re
from collections.abc import Mapping

from docshelf.decoding import decode
from docshelf.ingest.files.archive import Archive
from docshelf.ingest.files.repository import git_program
from docshelf.ingest.git.hosts import GITHUB, HostedRepository
from docshelf.ingest.git.remote import Remote
from docshelf.ingest.http import github
from docshelf.ingest.http.fetching import Fetcher, FetchError, Response, basic
from docshelf.text import listing

_EXPORT_IGNORED = re.compile(r"^[ \t]*([^#\s]\S*)[ \t].*(?<!\S)export-ignore\b", re.M)


def fetcher_for(remote: Remote, url: str, authorization: str = "") -> Fetcher:
    """With no more trust than git was given."""
    if remote.home is not None:
        return Fetcher(remote.home, from_link=True)
    return Fetcher(url, authorization or basic(remote.login))


def download(
    hosted: HostedRepository, remote: Remote, ref: str, headers: Mapping[str, str] = {}
) -> Response | None:
    """The archive at a ref, or None if there is none that the user may see."""
    place = github.place_of(hosted.web) if hosted.forge is GITHUB else None
    routes = [(hosted.archive_url(ref), "")] if hosted.forge and hosted.web.startswith("http") else []
    if place:
        routes = github.archive_routes(place.repository, ref, use_token=remote.home is None)
    for url, authorization in routes:
        try:
            with fetcher_for(remote, url, authorization) as fetcher:
                response = fetcher.download(url, remote.progress, headers)
        except FetchError as error:
            if not error.gone and error.status != 401:
                raise
            continue
        if response.status != 300 and response.media_type != "text/html":  # a sign-in page
            return response
        response.file.close()
        if response.status == 300 and not ref.startswith("refs/"):  # a tag and a branch have that name
            return download(hosted, remote, f"refs/tags/{ref}", headers)
    return None


def what_it_lacks(archive: Archive, cause: str) -> str:
    patterns = [
        path.removesuffix(".gitattributes") + pattern.lstrip("/")
        for path in archive.paths
        if path.rpartition("/")[2] == ".gitattributes"
        for pattern in _EXPORT_IGNORED.findall(decode(archive.read(path) or b"", "latin-1")[:100_000])
    ]
    patterns.sort(key=lambda pattern: not re.search(r"doc|guide|\.(md|rst)$", pattern, re.I))
    lacks = (
        f"what the repository marks export-ignore ({listing(patterns)})"
        if patterns
        else ("anything that the repository marks export-ignore")
    )
    advice = "" if git_program() else " For all of it, install git and run this again."
    return f"Read the repository's archive, not through git ({cause}). An archive lacks {lacks}.{advice}"
