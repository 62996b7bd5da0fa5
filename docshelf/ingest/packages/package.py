"""A published package, and what it says of its repository."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from docshelf.ingest.file_tree import FileTree
from docshelf.ingest.git.hosts import HostedRepository, linked_repository
from docshelf.ingest.reference.python.reader import PythonReference


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    tree: FileTree
    origin: str  # what the tree is, in words: "source distribution"
    release: str  # see Ingestion.release
    repositories: list[str]  # the links that it gives as those of its source
    other_links: list[str]  # which count as that only on a known host
    sites: list[str]  # those that may be its docs
    page: str  # where this very version is published
    registry: str  # the one host on a private network that its links may lead to
    folder: str = ""  # its place in the repository
    commit: str = ""  # that it was published from, if the registry says
    made_up: Collection[str] = ()  # files of the tree that were written from its metadata
    published: str = ""  # for an installed copy: the source of the same release in its registry
    link: Callable[[str], str] | None = None  # to its files, if they are on this computer
    api: PythonReference | None = None  # its Python source, which gets a reference

    @cached_property
    def repository(self) -> HostedRepository | None:
        found = [
            linked_repository(link, is_declared=link in self.repositories, home=self.registry)
            for link in (*self.repositories, *self.other_links)
        ]
        return min(filter(None, found), key=lambda each: each.forge is None, default=None)

    @property
    def place(self) -> str:
        """Its folder in the repository, as far as it says."""
        return self.folder or (self.repository.folder if self.repository else "")

    @property
    def is_npm(self) -> bool:
        return self.origin not in ("source distribution", "wheel")

    @property
    def tag_names(self) -> list[str]:
        """What its tags may call it, the most telling first."""
        names = [self.name, self.name.rpartition("/")[2], self.place.rpartition("/")[2]]
        repository = self.repository.web.rpartition("/")[2].removesuffix(".git") if self.repository else ""
        return [*names, *[repository] * (not self.place)]
