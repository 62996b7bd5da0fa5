"""git:URL[@REF]: a repository on any host, read through git or, failing that, from the host's archive."""

import re
import shlex
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.files.archive import Archive
from docshelf.ingest.files.repository import git_program
from docshelf.ingest.files.selection import SelectionScope
from docshelf.ingest.git import archives
from docshelf.ingest.git.hosts import HostedRepository, at_address
from docshelf.ingest.git.pages import commit_pages, file_links, hold_hidden_pages, linked_ref
from docshelf.ingest.git.program import GitError
from docshelf.ingest.git.remote import Remote, Revision
from docshelf.ingest.git.tree import GitTree
from docshelf.ingest.http import github
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.packages.logins import is_trusted, trust_advice
from docshelf.ingest.source import Item, Source, keep_all
from docshelf.ingest.stamps import same_release
from docshelf.specs import Spec, library_name

_SHORT_COMMIT = re.compile(r"[0-9a-f]{4,39}", re.I)


def open_source(spec: Spec, ingestion: Ingestion) -> Source:
    source = RepositorySource(spec, at_address(spec.target), spec.target, ingestion)
    return source.open([(spec.version or "HEAD", "")], spec.version_label)


@dataclass
class RepositorySource:
    spec: Spec
    hosted: HostedRepository
    url: str  # that git is given
    ingestion: Ingestion

    def open(self, readings: list[tuple[str, str]], version: str) -> Source:
        """Each reading is a ref and a path within it. The first whose ref exists is read."""
        *_, owner, name = ["", *re.split("[/:]", re.sub(r"/?\.git$", "", unquote(self.url)))]
        pages = partial(self._pages, readings)
        return self.ingestion.source(self.spec, library_name(name, owner), version, pages)

    def _pages(self, readings: list[tuple[str, str]], known: Mapping[str, str]) -> Iterator[Item]:
        with Remote(self.url, self.ingestion.progress, login=self.spec.login, home=self._home()) as remote:
            try:
                found = next(((each, path) for ref, path in readings if (each := remote.find(ref))), None)
            except GitError as error:
                if not (yield from self._from_archive(remote, readings, known, str(error))):
                    raise self._explained(error, remote, readings[0][0]) from error
                return
            try:
                if found:
                    yield from self._through_git(remote, *found, known)
                    return
            except GitError as error:
                raise self._explained(error, remote, readings[0][0]) from error
            short = [(ref, path) for ref, path in readings if _SHORT_COMMIT.fullmatch(ref)]
            if not (
                short
                and (yield from self._from_archive(remote, short, known, "it needs a commit's whole id"))
            ):
                raise self._unknown_ref(readings[0][0])

    def _home(self) -> str | None:
        """A project's file may be a stranger's, and so may the host that it names."""
        if (
            not self.ingestion.options.by_project
            or github.is_own_host(self.url)
            or is_trusted(self.hosted.web)
        ):
            return None
        if not self.url.startswith("http"):
            raise SourceError(
                f"docshelf.toml would log you in to {self.url}. {trust_advice(self.hosted.web)}"
            )
        return self.url

    def _through_git(
        self, remote: Remote, revision: Revision, path: str, known: Mapping[str, str]
    ) -> Iterator[Item]:
        release = self.ingestion.release(f"{self.url} {self.spec} {revision.commit}")
        if same_release(known, release):
            yield from keep_all(known)
            return
        if revision.has_namesake and revision.ref.startswith("refs/tags/"):
            name = revision.ref.removeprefix("refs/tags/")
            self.ingestion.notes.append(
                f"Read the tag {name}. For the branch of that name, give heads/{name}."
            )
        tree = GitTree(remote, revision)
        ref = linked_ref(hosted := self._identified(remote), revision, is_default=not self.spec.version)
        reader = self.ingestion.reader(tree, file_links(hosted, ref, tree))
        reader.fields = lambda stamp: {"release": release, "git": True}
        documents = self.ingestion.choose(tree, SelectionScope.RELEASE, under=path)
        yield from commit_pages(tree, reader, documents, known)

    def _from_archive(
        self, remote: Remote, readings: list[tuple[str, str]], known: Mapping[str, str], cause: str
    ) -> Generator[Item, None, bool]:
        release, hosted = self.ingestion.release(f"{self.url} {self.spec}"), self._identified(remote)
        stored = stamps.decode(next(iter(known.values()))) if same_release(known, release) else {}
        validators = stored["fetched"]["validators"] if "fetched" in stored else {}
        responses = (
            (archives.download(hosted, remote, ref, validators), ref, path) for ref, path in readings
        )
        response, ref, path = next((each for each in responses if each[0]), (None, "", ""))
        if response and response.status == 304:
            yield from keep_all(known)
        elif response:
            fetched = stamps.Fetched(url="", validators=response.validators, body="")
            with Archive(response.file, hosted.web) as archive:
                self.ingestion.notes.append(archives.what_it_lacks(archive, cause))
                hold_hidden_pages(archive, known, self.ingestion.evidence, cause)
                reader = self.ingestion.reader(archive, file_links(hosted, ref, archive))
                reader.fields = lambda stamp: {"release": release, "fetched": fetched}
                documents = self.ingestion.choose(archive, SelectionScope.RELEASE, under=path)
                yield from reader.pages(documents, known)
        return bool(response)

    def _identified(self, remote: Remote) -> HostedRepository:
        if self.hosted.forge or not self.url.startswith("http"):
            return self.hosted
        with archives.fetcher_for(remote, self.url) as fetcher:
            return self.hosted.identified(fetcher)

    def _unknown_ref(self, ref: str) -> SourceError:
        if ref == "HEAD":
            return SourceError(f"{self.url} is empty, or has no default branch. Name a branch with @BRANCH.")
        advice = "Give a commit's whole id." if _SHORT_COMMIT.fullmatch(ref) else "Check its name."
        return SourceError(f"{self.url} has no branch or tag {ref}. {advice}")

    def _explained(self, error: GitError, remote: Remote, ref: str) -> SourceError:
        cause = "it needs a login, or does not exist" if "could not read Username" in str(error) else error
        at = f" at {ref}" * (ref != "HEAD")
        return SourceError(f"Cannot read {self.url}{at}: {cause}. {self._advice(error, remote)}")

    def _advice(self, error: GitError, remote: Remote) -> str:
        is_web = self.url.startswith("http")
        if is_web and not error.is_lasting:
            return "Check the address and your connection."
        if is_web and github.is_own_host(self.url):
            return "Check the name and ref, or set GITHUB_TOKEN to a token that can read it."
        if not git_program():
            return "Install git."
        if remote.home is not None:
            return f"Only docshelf.toml names it, so it got no login. {trust_advice(self.url)}"
        if is_web:
            return "Check the address, or give a login to git's credential helper, or as USER:TOKEN@HOST."
        if "Host key" in str(error):
            return f"Run `git ls-remote {shlex.quote(self.url)}` once, to check the host's key and accept it."
        return "Check the address." + " A key with a passphrase must be in ssh-agent." * error.is_refusal
