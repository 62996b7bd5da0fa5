"""GitHub's addresses, tokens and archive downloads."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote

from docshelf.errors import SourceError
from docshelf.ingest.http.fetching import Fetcher, FetchError, Response
from docshelf.types import Progress

_PUBLIC = "https://github.com"
_PLACE = re.compile(
    r"/([\w-][\w.-]*/(?!\.\.?(?:/|$))[\w.-]+?)(?:\.git)?(?:/(?:tree|blob|releases/tag)/(.+?))?/?"
)


@dataclass(frozen=True, slots=True)
class RepositoryPath:
    repository: str  # OWNER/REPO
    rest: str = ""  # REF/PATH; only the server knows where one ends, as a ref may have slashes


def base_url() -> str:
    return (os.environ.get("DOCSHELF_GITHUB_URL") or _PUBLIC).rstrip("/")


def place_of(url: str) -> RepositoryPath | None:
    """The place that a URL names, if it is on github.com or on the server set in its stead."""
    for base in (base_url(), _PUBLIC, "https://www.github.com", "http://github.com"):
        if url.startswith(base) and (found := _PLACE.fullmatch(re.split("[?#]", url[len(base) :])[0])):
            return RepositoryPath(found[1], unquote(found[2] or ""))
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
) -> Response | None:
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
                response = fetcher.download(url, progress, headers)
        except FetchError as error:
            if not error.gone and error.status != 401:
                raise
        else:
            if response.media_type != "text/html":  # a sign-in page
                return response
            response.file.close()
    return None
