"""A package's repository, at its release or as it is now. The link is a stranger's, so it gets no login."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

from docshelf.ingest.files.archive import Archive
from docshelf.ingest.git import archives
from docshelf.ingest.git.hosts import HostedRepository
from docshelf.ingest.git.pages import linked_ref
from docshelf.ingest.git.program import GitError
from docshelf.ingest.git.remote import COMMIT, Remote, Revision
from docshelf.ingest.git.tags import likely_tags, release_tag
from docshelf.ingest.git.tree import GitTree
from docshelf.ingest.http import github
from docshelf.ingest.packages.file_links import SameFiles, checked_links, unchecked_links
from docshelf.ingest.packages.package import Package
from docshelf.types import Progress


@dataclass(frozen=True, slots=True)
class Checkout:
    tree: GitTree | Archive
    ref: str  # as links spell it
    name: str  # in words: "the tag v1.0"


class PackageRepository:
    def __init__(
        self, package: Package, hosted: HostedRepository, progress: Progress, stack: ExitStack
    ) -> None:
        self._package, self._hosted, self._stack = package, hosted, stack
        home = github.base_url() if github.is_own_host(hosted.web) else package.registry
        self._remote = stack.enter_context(Remote(hosted.clone_url, progress, home=home))
        self.git_failure: GitError | None = None
        self._tagged: Checkout | None = None
        self._same: SameFiles | None = None

    @cached_property
    def hosted(self) -> HostedRepository:
        with archives.fetcher_for(self._remote, self._hosted.web) as fetcher:
            return self._hosted.identified(fetcher)

    def find_release(self) -> None:
        """Through git. It takes the list of tags and the release's folders, but no file."""
        package = self._package
        try:
            tags = self._remote.tags()
            if tag := release_tag(
                tags, package.version, package.tag_names, "npm" if package.is_npm else "pypi"
            ):
                self._tagged = self._checkout(tags[tag], f"the tag {tag}")
        except GitError as error:
            self.git_failure = error
            return
        if not tag and COMMIT.fullmatch(package.commit):
            try:
                commit = Revision(package.commit, package.commit)
                self._tagged = self._checkout(commit, f"the commit {package.commit[:12]}")
            except GitError as error:  # It is lasting if that commit was never pushed.
                self.git_failure = None if error.is_lasting else error

    def links(self) -> Callable[[str], str]:
        """For the package's own files."""
        if self._tagged and self._same:
            return checked_links(self._package, self.hosted, self._tagged.ref, self._same)
        return unchecked_links(self._package) if self.git_failure else lambda path: self._package.page

    def is_at_the_top(self, path: str) -> bool:
        """Whether a file of the package has the same place in the repository, which is then all about it."""
        return bool(self._same and self._same.find(path) == path)

    def at_release(self) -> Checkout | None:
        if not self.git_failure:
            return self._tagged
        tags = likely_tags(self._package.name, self._package.version)
        return next(filter(None, (self._archive(f"refs/tags/{tag}", f"the tag {tag}") for tag in tags)), None)

    def as_it_is_now(self) -> Checkout | None:
        if self.git_failure:
            return self._archive("HEAD", "the default branch")
        if not (head := self._remote.find("HEAD")):
            return None
        ref = linked_ref(self.hosted, head, is_default=True)
        return Checkout(GitTree(self._remote, head), ref, "the default branch")

    def _checkout(self, revision: Revision, name: str) -> Checkout:
        tree = GitTree(self._remote, revision)
        self._same = SameFiles(self._package, tree.ids)
        return Checkout(tree, linked_ref(self.hosted, revision), name)

    def _archive(self, ref: str, name: str) -> Checkout | None:
        if not (response := archives.download(self.hosted, self._remote, ref)):
            return None
        return Checkout(self._stack.enter_context(Archive(response.file, self.hosted.web)), ref, name)
