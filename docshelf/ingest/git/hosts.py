"""Which links name a repository, and how each kind of host addresses its files and archives."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from docshelf.errors import DocshelfError
from docshelf.ingest.http import github
from docshelf.ingest.http.fetching import Fetcher


class Forge(NamedTuple):
    """A kind of host."""

    hosts: str  # a pattern for the names that are known to run it
    signature: bytes  # and one for its pages, wherever else it runs
    file: str
    archive: str


GITHUB = Forge(
    r"github\.com", rb'content="GitHub"|githubassets', "blob/{name}/{path}", "archive/{name}.tar.gz"
)
_GITLAB = Forge(
    r"gitlab\..+|salsa\.debian\.org|invent\.kde\.org|framagit\.org",
    rb'content="GitLab[ "]',
    "-/blob/{name}/{path}",
    "-/archive/{name}/archive.tar.gz",
)
_FORGES = (
    GITHUB,
    _GITLAB,
    Forge(
        r"codeberg\.org|(gitea|forgejo)\..+",
        rb'(?i)<meta name="(author|keywords)" content="[^"]*(gitea|forgejo)',
        "src/{kind}/{name}/{path}",
        "archive/{name}.tar.gz",
    ),
    Forge(r"bitbucket\.org", b"", "src/{name}/{path}", "get/{name}.tar.gz"),
    Forge(r"git\.sr\.ht", b"", "tree/{name}/item/{path}", "archive/{name}.tar.gz"),
)
_SHORTHANDS = {"": "github.com", "github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
_SHORTHAND = re.compile(r"(?:(github|gitlab|bitbucket):)?([\w-][\w.-]*/[\w./-]+)")
_ADDRESS = re.compile(
    r"(?:(?:git\+)?(?P<scheme>https?|ssh|git)://(?:[^/@]*@)?|[\w.-]+@)?"
    r"(?P<host>[a-z0-9][a-z0-9.-]*)(?P<port>:\d{1,5}(?=/))?[:/](?!//)/?(?P<path>[\w.~+%@/-]+)",
    re.I | re.A,
)
_BELOW_THE_REPOSITORY = re.compile(
    r"/(?:-/)?(?:tree|blob|src(?:/branch|/tag)?)/[^/]+/?(.*)|/-/.*|/(?:issues|releases|tags)$"
)


@dataclass(frozen=True, slots=True)
class HostedRepository:
    web: str  # its page
    forge: Forge | None
    folder: str = ""  # that a link to it led into

    @property
    def clone_url(self) -> str:
        return self.web + ".git" * (self.forge in (GITHUB, _GITLAB) and not self.web.endswith(".git"))

    def file_url(self, ref: str, path: str) -> str:
        """`ref` is in full if its kind is known. An unknown kind of host has no known view of a file."""
        return self._url(self.forge.file, ref, path) if self.forge else self.web

    def archive_url(self, ref: str) -> str:
        return self._url(self.forge.archive, ref, "") if self.forge else ""

    def identified(self, fetcher: Fetcher) -> "HostedRepository":
        """With its kind of host, if the host's front page tells that."""
        with suppress(DocshelfError):
            page = b"" if self.forge else fetcher.get("/", base=self.web).body
            if forge := next(
                (each for each in _FORGES if each.signature and re.search(each.signature, page)), None
            ):
                return replace(self, web=self.web.removesuffix(".git"), forge=forge)
        return self

    def _url(self, form: str, ref: str, path: str) -> str:
        kind = {"refs/tags": "tag", "refs/heads": "branch"}.get("/".join(ref.split("/")[:2]), "")
        name = ref.split("/", 2)[2] if kind else ref
        kind = kind or ("commit" if re.fullmatch(r"[0-9a-f]{7,64}", ref) else "branch")
        return f"{self.web}/{form.format(kind=kind, name=quote(name), path=quote(path))}"


def on_github(repository: str) -> HostedRepository:
    return HostedRepository(f"{github.base_url()}/{repository}", GITHUB)


def at_address(address: str) -> HostedRepository:
    """The repository that git reaches at a URL or an scp-like address, as its host shows it on the web."""
    if (place := github.place_of(address)) and not place.rest:
        return on_github(place.repository)
    if address.startswith("file:") or not (found := _ADDRESS.fullmatch(address)):
        return HostedRepository(address, None)
    host, is_web = found["host"].lower().removeprefix("www."), (found["scheme"] or "").startswith("http")
    forge = next((each for each in _FORGES if re.fullmatch(each.hosts, host)), None)
    if is_web and forge is not GITHUB:
        web = f"{found['scheme']}://{found['host'].lower()}{found['port'] or ''}/{found['path'].rstrip('/')}"
    else:
        web = f"https://{host}/{found['path'].rstrip('/')}"
    return HostedRepository(web.removesuffix(".git") if forge else web, forge)


def linked_repository(link: str, *, is_declared: bool, home: str = "") -> HostedRepository | None:
    """The repository that a package's link names, always by its web address.

    A link on an unknown host counts only if the package `is_declared` to have its source there.
    """
    address = re.split("[?#]", link.strip()[:2000])[0].rstrip("/")
    if (short := _SHORTHAND.fullmatch(address)) and (short[1] or "." not in address.partition("/")[0]):
        address = f"https://{_SHORTHANDS[short[1] or '']}/{short[2]}"
    if place := github.place_of(address):
        is_repository = not place.repository.startswith(("sponsors/", "orgs/"))
        return (
            replace(on_github(place.repository), folder=place.rest.partition("/")[2])
            if is_repository
            else None
        )
    if not (found := _ADDRESS.fullmatch(address)) or ".." in found["path"]:
        return None
    host, path = found["host"].lower(), f"/{found['path']}"
    below = _BELOW_THE_REPOSITORY.search(path, max(0, path.find("/", path.find("/", 1) + 1)))
    is_web = (found["scheme"] or "").startswith("http")
    scheme = "http" if found["scheme"] == "http" and host == urlsplit(home).hostname else "https"
    web = f"{scheme}://{host}{(found['port'] or '') * is_web}{path[: below.start()] if below else path}"
    hosted = replace(at_address(web), folder=unquote(below[1] or "") if below else "")
    if hosted.forge is GITHUB:
        return hosted if github.place_of(hosted.web) else None
    if not hosted.forge and "/-/" in path:
        return replace(hosted, forge=_GITLAB)
    is_project = hosted.forge and hosted.web.count("/") > 3
    return hosted if is_project or (not hosted.forge and (is_declared or path.endswith(".git"))) else None
