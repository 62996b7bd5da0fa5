"""A repository as git reaches it: with the user's own credentials or, for a stranger's link, with none."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self, TypeVar
from urllib.parse import urlsplit

from docshelf.errors import SourceError
from docshelf.ingest.git.program import GitAccess, GitError, ScratchRepository
from docshelf.ingest.http import addresses, github
from docshelf.ingest.http.fetching import AGENT, Fetcher, proxy_for
from docshelf.settings import offline, while_offline
from docshelf.types import Progress

T = TypeVar("T")
COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_REF = re.compile(r"HEAD|refs/[^\s:*\udc80-\udcff]+")
_REMOTE = "docshelf"
_DISCOVERY = "/info/refs?service=git-upload-pack"
# A helper is asked only for its own host, also after a redirect. A header would follow the redirect.
_LOGIN_HELPER = (
    '!f() { test "$1" != get || '
    'printf "username=%s\\npassword=%s\\n" "$DOCSHELF_GIT_USER" "$DOCSHELF_GIT_PASSWORD"; }; f'
)
_PLAIN_URL = re.compile(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?/[\w.~+%/-]*", re.I | re.A)


@dataclass(frozen=True, slots=True)
class Revision:
    ref: str  # in full, as refs/tags/v1.0; or HEAD, or a commit
    commit: str
    has_namesake: bool = False  # a tag and a branch have its name


class Remote:
    def __init__(self, url: str, progress: Progress, *, login: str = "", home: str | None = None) -> None:
        """With a `home`, the URL is a stranger's: it gets no login, and no private host but that one."""
        self.url, self.progress, self.login, self.home = url, progress, login, home
        self.scratch = ScratchRepository(url, progress)
        self._fetched_at = url
        self._refs = cache(self._list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.scratch.close()

    def tags(self) -> dict[str, Revision]:
        return {ref.removeprefix("refs/tags/"): found for ref, found in self._refs("--tags").items()}

    def find(self, name: str) -> Revision | None:
        """As in git, a tag comes before a branch of the same name."""
        if COMMIT.fullmatch(name.lower()):
            self._refs("--heads")  # which shows that the server speaks git
            return Revision(name.lower(), name.lower())
        if name == "HEAD" or re.match(r"refs/(?!heads/|tags/)", name):
            return self._refs(pattern=name).get(name)
        refs = self._refs("--heads", "--tags")
        meanings = (name, f"refs/{name}", f"refs/tags/{name}", f"refs/heads/{name}")
        if found := [refs[ref] for ref in meanings if ref in refs]:
            short = found[0].ref.split("/", 2)[2]
            return replace(
                found[0], has_namesake={f"refs/tags/{short}", f"refs/heads/{short}"} <= refs.keys()
            )
        return self._refs(pattern=f"refs/{name}").get(f"refs/{name}") if "/" in name else None

    def fetch(self, revision: Revision, *, with_files: bool) -> None:
        """One commit and its folders. A server that has no filters sends the files in any case."""
        self.scratch.create(revision.commit)
        try:
            self._fetch(["--depth=1", *["--filter=blob:none"] * (not with_files)], revision.ref)
        except GitError as error:
            if "shallow" not in str(error):
                raise
            self._fetch([], revision.ref)  # a plain web server can only give the whole history

    def fetch_files(self, ids: Sequence[str]) -> None:
        self._fetch(["--filter=blob:none", "--no-write-fetch-head", "--stdin"], feed=ids)

    def _fetch(self, options: list[str], *refs: str, feed: Sequence[str] = ()) -> None:
        if self.url.startswith("file:"):
            options.append("--upload-pack=git -c uploadpack.allowFilter=true upload-pack")
        command = ["fetch", "--quiet", "--no-tags", *options, _REMOTE, *refs]
        self._reaching(lambda access: self.scratch.run(*command, access=access, feed=feed))

    def _list(self, *options: str, pattern: str = "") -> dict[str, Revision]:
        command = ["ls-remote", "--symref", *options, _REMOTE, *filter(None, [pattern])]
        refs, targets = {}, {}
        for line in self._reaching(lambda access: self.scratch.lines(*command, access=access)):
            value, _, ref = line.partition("\t")
            ref = ref.removesuffix("^{}")  # the commit of an annotated tag, which comes second
            if value.startswith("ref: refs/"):
                targets[ref] = value.removeprefix("ref: ")
            elif COMMIT.fullmatch(value) and _REF.fullmatch(full := targets.get(ref, ref)):
                refs[ref] = Revision(full, value)
        return refs

    def _reaching(self, command: Callable[[GitAccess], T]) -> T:
        """Run it in the first way that the server accepts."""
        if offline() and not self.url.startswith("file:"):
            raise SourceError(while_offline(self.url))
        while True:
            access = self._ways[0]
            remote = [f"remote.{_REMOTE}.url={self._fetched_at}", "fetch.negotiationAlgorithm=noop"]
            try:
                return command(replace(access, settings=[*remote, *access.settings]))
            except GitError as error:
                if error.is_lasting and len(self._ways) > 1:
                    del self._ways[0]
                elif self.home is not None and re.search(r"error: 30\d", str(error)):
                    self._follow_redirect(self.home, error)
                else:
                    raise

    @cached_property
    def _ways(self) -> list[GitAccess]:
        if self.home is not None:
            return [_anonymous(self.url, self.home)]
        if self.url.startswith("file:"):
            return [GitAccess("file", is_anonymous=False)]
        own = GitAccess("https:http:ssh:git", is_anonymous=False)
        login = self.login or github.git_login(self.url)
        return [_with_login(own, self.url, login), own] if login else [own]

    def _follow_redirect(self, home: str, error: GitError) -> None:
        """git would follow it to any address, so docshelf finds where it ends."""
        if self._fetched_at != self.url:
            raise error
        with Fetcher(home, from_link=True) as fetcher:
            headers = {"Git-Protocol": "version=2", "User-Agent": f"git/2 {AGENT}"}
            end = fetcher.get(self.url + _DISCOVERY, headers).url
        if not end.endswith(_DISCOVERY) or end == self.url + _DISCOVERY:
            raise GitError("it redirects to a page, and the repository was not found")
        self._fetched_at = end.removesuffix(_DISCOVERY)
        self._ways[:] = [_anonymous(self._fetched_at, home)]


def _with_login(access: GitAccess, url: str, login: str) -> GitAccess:
    if not login.isprintable():
        raise SourceError("The login has characters that no login has. Give it again.")
    user, _, password = login.partition(":")
    helper = f"credential.{'/'.join(url.split('/')[:3])}.helper="
    return replace(
        access,
        settings=[helper, helper + _LOGIN_HELPER],  # the first clears the user's own, which would store it
        variables={"DOCSHELF_GIT_USER": user, "DOCSHELF_GIT_PASSWORD": password},
    )


def _anonymous(url: str, home: str) -> GitAccess:
    """git connects only to the addresses that were checked."""
    parts, port = urlsplit(url), 0
    with suppress(ValueError):
        port = parts.port or (443 if parts.scheme == "https" else 80)
    if not _PLAIN_URL.fullmatch(url) or not port or not (host := parts.hostname):
        raise SourceError(f"{url[:200]!r} is not the web address of a repository. Check the link.")
    home_host = urlsplit(home).hostname or ""
    found = addresses.AddressGuard(home_host, home_leads_on=False).check_name(host)
    proxy = proxy_for(parts.scheme, host)
    if not found and not proxy:
        raise GitError(f"Could not resolve host: {host}")
    # A git older than 2.37 looks the name up again. Then a private host gives itself away by its certificate.
    if parts.scheme == "http" and host != home_host:
        raise SourceError(f"A link leads to {url}, which is not https. If you trust it, add git:{url}.")
    pinned = ",".join(f"[{address}]" if ":" in address else address for address in found)
    settings = ["http.followRedirects=false"]
    settings += [f"http.curloptResolve={host}:{port}:{pinned}"] * bool(found and ":" not in host)
    return GitAccess(parts.scheme, settings=settings, variables={f"{parts.scheme}_proxy": proxy or ""})
