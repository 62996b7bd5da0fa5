"""A published package: its own docs if it ships any, or else those that its project links lead to."""

import re
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial

from docshelf.errors import LimitError, SourceError
from docshelf.ingest import stamps
from docshelf.ingest.decoding import decode
from docshelf.ingest.reference import Api
from docshelf.ingest.source import Kept
from docshelf.ingest.sources import github, web
from docshelf.ingest.sources.archive import Archive
from docshelf.ingest.sources.documents import Item, Reader, Tree
from docshelf.ingest.sources.fetching import Fetcher
from docshelf.ingest.sources.job import Job
from docshelf.ingest.sources.selection import Scope, in_docs, is_readme
from docshelf.ingest.sources.specs import split_login
from docshelf.types import Problem

_LINKS_TO_RELEASES = re.compile(r"(changelog|changes|history|readme)(\.\w+)?|pkg-info|[^/]+/metadata", re.I)
_TAGGED = r"(?:releases/tag|compare|blob|tree)/([\w@=-]{0,100}?)\d++(?:\.\d++)++(?!\.?\w)"


@dataclass(frozen=True, slots=True)
class Package:
    name: str
    version: str
    tree: Tree
    origin: str  # what the tree is, in words: "source distribution"
    release: str  # see Job.release
    repositories: list[str]  # links that may be its repository, the likeliest first
    sites: list[str]  # and those that may be its docs
    page: str  # where a person can read about it, if the repository is unknown
    registry: str  # the one host on a private network that its links may lead to
    folder: str = ""  # its place in the repository
    commit: str = ""  # that it was published from, if the registry says
    link: Callable[[str], str] | None = None  # to its files, if they are on this computer
    api: Api | None = None  # its Python source, which gets a reference

    @property
    def repository(self) -> str:
        places = (github.place_of(url) for url in self.repositories)
        return next(
            (place.repository for place in places if place and not place.repository.startswith("sponsors/")),
            "",
        )

    @property
    def tags(self) -> list[str]:
        """What the tag of this release may be called, the likeliest first."""
        name, version = self.name, self.version
        short = name.rpartition("/")[2]
        prefixes = ["v", "", f"{name}@", f"{short}-", f"{short}-v", f"{name}=="]
        return [prefix + version for prefix in prefixes]


def package_pages(package: Package, job: Job, known: Mapping[str, str]) -> Iterator[Item]:
    own = job.reader(package.tree, package.link or _links(package))
    own.api = package.api or own.api
    documents = job.choose(package.tree, Scope.RELEASE)
    label = f"{package.name} {package.version}"
    follower = _Follower(package, job, known, own.api)
    if _has_docs(documents):
        job.notes.append(f"Used the docs in the {package.origin} of {label}.")
    elif job.options.follow:
        yield from follower.pages()
    else:
        job.notes.append(
            f"The {package.origin} of {label} has no docs but its README, and links were not followed."
        )
    if follower.is_final:
        own.fields = lambda stamp: {"release": package.release}
    if not follower.replaces_readme:
        yield from own.pages(documents, known)
    if package.api:
        yield from own.reference(known, job.selection)
    if follower.failed:
        # What a link gave last time stays, without the mark that would keep a refresh from trying again.
        for path, old in known.items():
            stamp = stamps.decode(old)
            if not stamp.get("reference"):
                yield Kept(path, stamps.encode(stamp | {"release": ""}))


def _has_docs(documents: list[str]) -> bool:
    return any(in_docs(path) and not is_readme(path) for path in documents)


def _links(package: Package) -> Callable[[str], str]:
    """Where a person can read the package's files."""
    if not (repository := package.repository):
        return lambda path: package.page
    ref = package.commit or _evident_tag(package) or "HEAD"  # a guessed tag would give dead links
    return lambda path: github.blob_url(repository, ref, f"{package.folder}/{path}".lstrip("/"))


def _evident_tag(package: Package) -> str:
    """The release's tag, if the package's own links to releases show how it names them."""
    link = re.compile(rf"/{re.escape(package.repository)}/{_TAGGED}", re.I)
    for path in sorted(filter(_LINKS_TO_RELEASES.fullmatch, package.tree.paths)):
        with suppress(SourceError, LimitError):
            for prefix in link.findall(decode(package.tree.read(path) or b"")):
                if (tag := f"{prefix}{package.version}") in package.tags:
                    return tag
    return ""


class _Follower:
    def __init__(self, package: Package, job: Job, known: Mapping[str, str], api: Api) -> None:
        self._package, self._job, self._known, self._api = package, job, known, api
        self.is_final = True  # The same release will give the same pages.
        self.replaces_readme = False
        self.failed = False  # If the link that gave the stored docs fails, they stay.

    def pages(self) -> Iterator[Item]:
        package, notes = self._package, self._job.notes
        self.is_final = False
        may_differ = f"They may be of another version than {package.version}."
        with ExitStack() as stack:
            tag, tagged = self._download(package.tags, stack)
            if tagged and _has_docs(documents := self._job.choose(tagged, Scope.RELEASE)):
                notes.append(f"Used the docs in {package.repository} at the tag {tag}.")
                self.is_final = True
                yield from self._read(tagged, tag, documents)
                return
            for url in package.sites:
                if not self.failed and not github.place_of(url) and (yield from self._crawl(url)):
                    notes.append(f"Used the docs at {url}. {may_differ}")
                    return
            _, latest = self._download([] if tagged or self.failed else ["HEAD"], stack)
            if latest and _has_docs(documents := self._job.choose(latest, Scope.RELEASE)):
                notes.append(f"Used the docs on the default branch of {package.repository}. {may_differ}")
                yield from self._read(latest, "HEAD", documents)
                return
        if not self.failed:
            notes.append(
                f"Found no docs for {package.name} beyond its {package.origin}. Add its docs site by URL."
            )

    def _download(self, refs: list[str], stack: ExitStack) -> tuple[str, Archive | None]:
        repository = self._package.repository
        try:
            for ref in refs if repository else []:
                # No token: a package's links are a stranger's text, and must not open private repositories.
                full = ref if ref == "HEAD" else f"refs/tags/{ref}"
                if reply := github.download(repository, full, self._job.progress, use_token=False):
                    return ref, stack.enter_context(Archive(reply.file, repository))
        except (SourceError, LimitError) as error:
            self._report(repository, error, was_used=self._was_used("files"))
        return "", None

    def _read(self, archive: Archive, ref: str, documents: list[str]) -> Iterator[Item]:
        package = self._package
        reader = Reader(
            archive, partial(github.blob_url, package.repository, ref), self._job.progress, self._api
        )
        reader.fields = lambda stamp: {"release": package.release if self.is_final else ""}
        # In a repository of many packages, the one in the registry has the README that belongs to it.
        self.replaces_readme = not package.folder and any(
            is_readme(path) and "/" not in path for path in documents
        )
        wanted = [path for path in documents if self.replaces_readme or "/" in path or not is_readme(path)]
        return reader.pages(wanted, self._known)

    def _crawl(self, link: str) -> Generator[Item, None, bool]:
        found = False
        try:
            url = split_login(link)[0]
            with Fetcher(self._package.registry, from_link=True) as fetcher:
                known = {path: old for path, old in self._known.items() if "files" not in stamps.decode(old)}
                for item in web.site_pages(fetcher, url, self._job, known):
                    found |= not isinstance(item, Problem)
                    yield item
        except (SourceError, LimitError) as error:
            self._report(link, error, was_used=self._was_used("fetched"))
        return found

    def _was_used(self, field: str) -> bool:
        stored = (stamps.decode(stamp) for path, stamp in self._known.items() if not is_readme(path))
        return any(field in stamp and "reference" not in stamp for stamp in stored)

    def _report(self, link: str, error: Exception, *, was_used: bool) -> None:
        self.failed |= was_used
        self._job.notes.append(f"Could not follow the link to {link}. {error}")
