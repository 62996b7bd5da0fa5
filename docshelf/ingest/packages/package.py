"""A published package, and where a person can read its files."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from docshelf.decoding import decode
from docshelf.errors import LimitError, SourceError
from docshelf.ingest.file_tree import FileTree
from docshelf.ingest.http import github
from docshelf.ingest.reference.python.reader import PythonReference

_LINKS_TO_RELEASES = re.compile(r"(changelog|changes|history|readme)(\.\w+)?|pkg-info|[^/]+/metadata", re.I)
_TAGGED = r"(?:releases/tag|compare|blob|tree)/([\w@=-]{0,100}?)\d++(?:\.\d++)++(?!\.?\w)"


@dataclass(frozen=True, slots=True)
class Package:
    name: str
    version: str
    tree: FileTree
    origin: str  # what the tree is, in words: "source distribution"
    release: str  # see Ingestion.release
    repositories: list[str]  # links that may be its repository, the likeliest first
    sites: list[str]  # and those that may be its docs
    page: str  # where a person can read about it, if the repository is unknown
    registry: str  # the one host on a private network that its links may lead to
    folder: str = ""  # its place in the repository
    commit: str = ""  # that it was published from, if the registry says
    link: Callable[[str], str] | None = None  # to its files, if they are on this computer
    api: PythonReference | None = None  # its Python source, which gets a reference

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


def file_links(package: Package) -> Callable[[str], str]:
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
