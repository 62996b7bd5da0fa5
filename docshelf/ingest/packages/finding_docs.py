"""A package's own docs if it ships any, or else those that its project links lead to."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack
from functools import partial

from docshelf.errors import LimitError, SourceError
from docshelf.ingest import stamps
from docshelf.ingest.files.archive import Archive
from docshelf.ingest.files.selection import SelectionScope, in_docs, is_readme
from docshelf.ingest.http import github
from docshelf.ingest.http.docs_site import site_pages, stored_urls
from docshelf.ingest.http.fetching import Fetcher
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.packages.package import Package, file_links
from docshelf.ingest.reference.python.reader import PythonReference
from docshelf.ingest.source import LEFT_OUT, Absence, Item
from docshelf.ingest.stamps import Stamp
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
    if follower.failure:
        for path, stamp in known.items():
            if path not in package.tree.paths and "reference" not in stamps.of_any_release(stamp):
                is_wanted = ingestion.selection.wanted(path)
                ingestion.evidence.absences[path] = (
                    Absence("unusable", follower.failure) if is_wanted else LEFT_OUT
                )


def _has_docs(documents: list[str]) -> bool:
    return any(in_docs(path) and not is_readme(path) for path in documents)


class _Follower:
    def __init__(
        self, package: Package, ingestion: Ingestion, known: Mapping[str, str], api: PythonReference
    ) -> None:
        self._package, self._ingestion, self._known, self._api = package, ingestion, known, api
        self.is_final = True  # The same release will give the same pages.
        self.replaces_readme = False
        self.failure = ""  # of the link that gave the stored docs; no lesser link is then tried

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
            if not tagged and not self.failure and (used := self._stored_tag()):
                self._report(package.repository, f"It no longer gives the tag {used}.", was_used=True)
            for url in package.sites:
                if not self.failure and not github.place_of(url) and (yield from self._crawl(url)):
                    notes.append(f"Used the docs at {url}. {may_differ}")
                    return
            _, latest = self._download([] if tagged or self.failure else ["HEAD"], stack)
            if latest and _has_docs(documents := self._ingestion.choose(latest, SelectionScope.RELEASE)):
                notes.append(f"Used the docs on the default branch of {package.repository}. {may_differ}")
                yield from self._read(latest, "HEAD", documents)
                return
        if not self.failure:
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
            self._report(repository, error, was_used=bool(self._stored_files()))
        return "", None

    def _read(self, archive: Archive, ref: str, documents: list[str]) -> Iterator[Item]:
        package = self._package
        reader = self._ingestion.reader(archive, partial(github.blob_url, package.repository, ref))
        reader.api = self._api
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
                known = {
                    path: old
                    for path, old in self._known.items()
                    if "files" not in stamps.of_any_release(old)
                }
                for item in site_pages(fetcher, url, self._ingestion, known):
                    found |= not isinstance(item, Problem)
                    yield item
        except (SourceError, LimitError) as error:
            self._report(link, error, was_used=bool(stored_urls(self._known)))
        return found

    def _stored_files(self) -> list[Stamp]:
        """The stamps of the stored docs that came from files, which the package itself does not have."""
        stored = (stamps.of_any_release(stamp) for path, stamp in self._known.items() if _has_docs([path]))
        return [stamp for stamp in stored if "files" in stamp and "reference" not in stamp]

    def _stored_tag(self) -> str:
        """The tag of this very release, if the stored docs were read there."""
        urls = [stamp.get("url", "") for stamp in self._stored_files()]
        tagged = ((tag, github.blob_url(self._package.repository, tag, "")) for tag in self._package.tags)
        return next((tag for tag, start in tagged if any(url.startswith(start) for url in urls)), "")

    def _report(self, link: str, error: object, *, was_used: bool) -> None:
        if was_used:
            self.failure = f"{link}: {error}" if link not in str(error) else str(error)
        self._ingestion.notes.append(f"Could not follow the link to {link}. {error}")
