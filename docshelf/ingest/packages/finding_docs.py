"""A package's own docs if it ships any, or else those that its project links lead to."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack
from functools import partial

from docshelf.errors import LimitError, SourceError
from docshelf.ingest import stamps
from docshelf.ingest.files.archive import Archive
from docshelf.ingest.files.documents import DocumentReader
from docshelf.ingest.files.selection import SelectionScope, in_docs, is_readme
from docshelf.ingest.http import github
from docshelf.ingest.http.docs_site import site_pages
from docshelf.ingest.http.fetching import Fetcher
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.packages.package import Package, file_links
from docshelf.ingest.reference.pages import ApiReference
from docshelf.ingest.source import Item, Kept
from docshelf.specs import split_login
from docshelf.types import Problem


def package_pages(package: Package, ingestion: Ingestion, known: Mapping[str, str]) -> Iterator[Item]:
    own = ingestion.reader(package.tree, package.link or file_links(package))
    own.api = package.api or own.api
    documents = ingestion.choose(package.tree, SelectionScope.RELEASE)
    label = f"{package.name} {package.version}"
    follower = _Follower(package, ingestion, known, own.api)
    if _has_docs(documents):
        ingestion.notes.append(f"Used the docs in the {package.origin} of {label}.")
    elif ingestion.options.follow:
        yield from follower.pages()
    else:
        ingestion.notes.append(
            f"The {package.origin} of {label} has no docs but its README, and links were not followed."
        )
    if follower.is_final:
        own.fields = lambda stamp: {"release": package.release}
    if not follower.replaces_readme:
        yield from own.pages(documents, known)
    if package.api:
        yield from own.reference(known, ingestion.selection)
    if follower.failed:
        # What a link gave last time stays, without the mark that would keep a refresh from trying again.
        for path, old in known.items():
            stamp = stamps.decode(old)
            if not stamp.get("reference"):
                yield Kept(path, stamps.encode(stamp | {"release": ""}))


def _has_docs(documents: list[str]) -> bool:
    return any(in_docs(path) and not is_readme(path) for path in documents)


class _Follower:
    def __init__(
        self, package: Package, ingestion: Ingestion, known: Mapping[str, str], api: ApiReference
    ) -> None:
        self._package, self._ingestion, self._known, self._api = package, ingestion, known, api
        self.is_final = True  # The same release will give the same pages.
        self.replaces_readme = False
        self.failed = False  # If the link that gave the stored docs fails, they stay.

    def pages(self) -> Iterator[Item]:
        package, notes = self._package, self._ingestion.notes
        self.is_final = False
        may_differ = f"They may be of another version than {package.version}."
        with ExitStack() as stack:
            tag, tagged = self._download(package.tags, stack)
            if tagged and _has_docs(documents := self._ingestion.choose(tagged, SelectionScope.RELEASE)):
                notes.append(f"Used the docs in {package.repository} at the tag {tag}.")
                self.is_final = True
                yield from self._read(tagged, tag, documents)
                return
            for url in package.sites:
                if not self.failed and not github.place_of(url) and (yield from self._crawl(url)):
                    notes.append(f"Used the docs at {url}. {may_differ}")
                    return
            _, latest = self._download([] if tagged or self.failed else ["HEAD"], stack)
            if latest and _has_docs(documents := self._ingestion.choose(latest, SelectionScope.RELEASE)):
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
                if response := github.download(repository, full, self._ingestion.progress, use_token=False):
                    return ref, stack.enter_context(Archive(response.file, repository))
        except (SourceError, LimitError) as error:
            self._report(repository, error, was_used=self._was_used("files"))
        return "", None

    def _read(self, archive: Archive, ref: str, documents: list[str]) -> Iterator[Item]:
        package = self._package
        reader = DocumentReader(
            archive, partial(github.blob_url, package.repository, ref), self._ingestion.progress, self._api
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
                for item in site_pages(fetcher, url, self._ingestion, known):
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
        self._ingestion.notes.append(f"Could not follow the link to {link}. {error}")
