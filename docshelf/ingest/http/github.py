"""GitHub's addresses, and where its token may go."""

import os
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from docshelf.errors import SourceError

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


def is_own_host(address: str) -> bool:
    """Whether a URL or an scp-like address is on the GitHub server in use."""
    base = urlsplit(base_url())
    over_ssh = (f"git@{base.hostname}:", f"ssh://git@{base.hostname}/")
    return address.startswith((f"{base.scheme}://{base.netloc}/", *over_ssh))


def _token() -> str:
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise SourceError("GITHUB_TOKEN has characters that no token has. Set it again, or unset it.")
    return token


def _authorization() -> str:
    return (token := _token()) and f"Bearer {token}"


def raw_authorization(url: str) -> str:
    """The token, for a raw file on github.com's own host for those."""
    return (
        _authorization()
        if url.startswith("https://raw.githubusercontent.com/") and base_url() == _PUBLIC
        else ""
    )


def git_login(url: str) -> str:
    """The token as USER:PASSWORD, for the server that it belongs to."""
    is_its_own = url.split("/")[:3] == base_url().split("/")[:3]
    return f"x-access-token:{token}" if is_its_own and (token := _token()) else ""


def archive_routes(repository: str, ref: str, *, use_token: bool) -> list[tuple[str, str]]:
    """The addresses to try for an archive, each with its Authorization header."""
    base = base_url()
    address = f"{base}/{repository}/archive/{quote(ref)}.tar.gz"
    if not (authorization := use_token and _authorization()):
        return [(address, "")]
    # Some kinds of token work only on the API, and an expired one must not hide a public repository.
    api = "https://api.github.com" if base == _PUBLIC else f"{base}/api/v3"
    tarball = f"{api}/repos/{repository}/tarball/{quote(ref)}"
    return [(address, authorization), (tarball, authorization), (address, "")]
