"""A package's own guides if it ships any, or else those that its project links lead to."""

import re
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from docshelf.advice import Advice, Aside, Do, Notice
from docshelf.errors import LimitError, SourceError
from docshelf.ingest import stamps
from docshelf.ingest.files.documents import DocumentReader
from docshelf.ingest.files.guides import is_guide
from docshelf.ingest.files.selection import SelectionScope, in_docs, is_readme
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.git.archives import what_it_lacks
from docshelf.ingest.git.hosts import linked_repository
from docshelf.ingest.git.pages import commit_pages, file_links, hold_hidden_pages
from docshelf.ingest.git.tree import GitTree
from docshelf.ingest.http.docs_site import site_pages, stored_urls
from docshelf.ingest.http.fetching import Fetcher
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.packages.file_links import unchecked_links
from docshelf.ingest.packages.package import Package
from docshelf.ingest.packages.package_repository import Checkout, PackageRepository
from docshelf.ingest.packages.release_notes import kind_of_notes, lacking_kinds, release_note_files
from docshelf.ingest.source import LEFT_OUT, Absence, Item, keep_all
from docshelf.ingest.stamps import Stamp
from docshelf.specs import split_login
from docshelf.types import Problem

_FEW = 2  # guides. A package with so few, or under half of its repository's, ships only scraps of its docs.


def package_pages(package: Package, ingestion: Ingestion, known: Mapping[str, str]) -> Iterator[Item]:
    with ExitStack() as stack:
        follower = _Follower(package, ingestion, known, stack)
        own = ingestion.reader(package.tree, package.link or follower.links())
        own.api = package.api or own.api
        pages = own.pages(ingestion.choose(package.tree, SelectionScope.RELEASE), known)
        # The reference comes first because workers cannot make it, while they can read the guides meanwhile.
        reference = list(own.reference(known, ingestion.selection)) if package.api else []
        items = list(pages)
        guides = [item.path for item in items if _is_real_guide(item)]
        label = f"{package.origin} of {package.name} {package.version}"
        if guides and not follower.has_many_more(guides):
            ingestion.notes.append(Aside(f"Used the docs in the {label}."))
        elif ingestion.options.follow:
            yield from follower.pages(own)
        else:
            ingestion.notes.append(f"The {label} has no guides, and links were not followed.")
        yield from follower.release_notes([item.path for item in items if not isinstance(item, Problem)])
    fields = Stamp(release=package.release if follower.is_final else "", published=package.published)
    own.fields = lambda stamp: fields
    for item in items:
        if item.path not in follower.paths and not (follower.replaces_readme and _is_top_readme(item.path)):
            yield item if isinstance(item, Problem) else replace(item, stamp=own.restamped(item.stamp))
    yield from (replace(page, stamp=own.restamped(page.stamp)) for page in reference)
    if follower.failure:
        for path, stamp in known.items():
            if path not in package.tree.paths and "reference" not in stamps.of_any_release(stamp):
                is_wanted = ingestion.selection.wanted(path)
                ingestion.evidence.absences[path] = (
                    Absence("unusable", follower.failure) if is_wanted else LEFT_OUT
                )


def _guides(documents: Sequence[str]) -> list[str]:
    return [path for path in documents if in_docs(path) and is_guide(path) and format_of(path)]


def _is_real_guide(item: Item) -> bool:
    """It gave a page, and is more than a frame around the README or the changelog."""
    if isinstance(item, Problem) or not _guides([item.path]):
        return False
    included = stamps.of_any_release(item.stamp).get("included", [])
    return all(map(is_guide, included))


def _is_top_readme(path: str) -> bool:
    return is_readme(path) and "/" not in path


class _Follower:
    def __init__(
        self, package: Package, ingestion: Ingestion, known: Mapping[str, str], stack: ExitStack
    ) -> None:
        self._package, self._ingestion, self._known = package, ingestion, known
        self._repository: PackageRepository | None = None
        if package.repository and ingestion.options.follow:
            self._repository = PackageRepository(package, package.repository, ingestion.progress, stack)
        self._has_asked = False
        self._unreachable: Exception | None = None
        self.is_final = True  # The same release will give the same pages.
        self.replaces_readme = False
        self.paths: set[str] = set()  # of the pages that came from the repository
        self.failure = ""  # of the link that gave the stored docs; no lesser link is then tried

    def links(self) -> Callable[[str], str]:
        repository = self._asked()
        return repository.links() if repository else unchecked_links(self._package)

    def has_many_more(self, guides: list[str]) -> bool:
        """Whether the repository has, as it stood at the release."""
        repository = self._asked() if self._has_asked else None
        if not repository or repository.git_failure or not (tagged := repository.at_release()):
            return False
        if len(guides) > _FEW and not any(map(repository.is_at_the_top, guides)):
            return False
        assert isinstance(tagged.tree, GitTree)
        found = _guides(self._ingestion.preview(tagged.tree.ids.keys(), SelectionScope.RELEASE))
        return not self._package.place and len(found) > 2 * len(guides) + _FEW

    def pages(self, own: DocumentReader) -> Iterator[Item]:
        package, notes = self._package, self._ingestion.notes
        self.is_final = False
        may_differ = f"They may be of another version than {package.version}."
        tagged = self._checkout(PackageRepository.at_release)
        if tagged and (items := self._read(tagged, own, is_release=True)):
            yield from items
            return
        if not tagged and not self.failure and (used := self._stored_ref()):
            self._report(self._link, f"It no longer gives {used}.", was_used=True)
        for url in package.sites:
            is_site = not linked_repository(url, is_declared=False)
            if not self.failure and is_site and (yield from self._crawl(url)):
                notes.append(f"Used the docs at {url}. {may_differ}")
                return
        latest = None if tagged or self.failure else self._checkout(PackageRepository.as_it_is_now)
        if latest and (items := self._read(latest, own, is_release=False)):
            notes[-1] = Notice(notes[-1], may_differ)  # no longer an aside
            yield from items
        elif not self.failure:
            notes.append(
                Notice(
                    f"Found no guides for {package.name} beyond its {package.origin}.",
                    Advice(Do.ADD_SITE, "Add its docs site by URL."),
                )
            )

    def release_notes(self, own_paths: Collection[str]) -> list[Item]:
        """The repository's changelog and migration guide at the release, for a package that ships none."""
        held = {*own_paths, *self.paths}
        if not self._has_asked or not (kinds := lacking_kinds(held)):
            return []
        if (repository := self._asked()) and not repository.git_failure:
            try:
                tagged = repository.at_release()
                return self._read_notes(tagged, kinds) if tagged else []
            except (SourceError, LimitError) as error:
                self._report(self._link, error, was_used=False)
                self.is_final = False
        # An outage takes nothing away.
        notes = {path: old for path, old in self._known.items() if kind_of_notes(path) and path not in held}
        return [*keep_all({path: old for path, old in notes.items() if "ref" in stamps.of_any_release(old)})]

    def _read_notes(self, tagged: Checkout, kinds: Collection[str]) -> list[Item]:
        package, ingestion, tree = self._package, self._ingestion, tagged.tree
        assert self._repository
        assert isinstance(tree, GitTree)
        found = release_note_files(tree.ids.keys(), package, tagged.name, kinds)
        if not (documents := list(filter(ingestion.selection.wanted, found))):
            return []
        reader = ingestion.reader(tree, file_links(self._repository.hosted, tagged.ref, tree))
        fields = Stamp(release=package.release if self.is_final else "", ref=tagged.name)
        reader.fields = lambda stamp: fields
        return [each for each in commit_pages(tree, reader, documents, self._known) if each.path in documents]

    @property
    def _link(self) -> str:
        return self._package.repository.web if self._package.repository else ""

    def _asked(self) -> PackageRepository | None:
        if self._repository and not self._has_asked:
            self._has_asked = True
            try:
                self._repository.find_release()
            except (SourceError, LimitError) as error:
                self._unreachable = error
        return None if self._unreachable else self._repository

    def _checkout(self, get: Callable[[PackageRepository], Checkout | None]) -> Checkout | None:
        if not (repository := self._asked()):
            if self._unreachable and self._repository:
                self._report(self._link, self._unreachable, was_used=bool(self._stored_files()))
            self._repository = None
            return None
        try:
            found = get(repository)
            if not found and (error := repository.git_failure) and not error.is_lasting:
                raise error
        except (SourceError, LimitError) as error:
            self._unreachable = error
            return self._checkout(get)
        return found

    def _read(self, checkout: Checkout, own: DocumentReader, *, is_release: bool) -> list[Item]:
        """Its pages, if any of them is a guide."""
        assert self._repository
        package, ingestion, tree = self._package, self._ingestion, checkout.tree
        failure = self._repository.git_failure
        reader = ingestion.reader(tree, file_links(self._repository.hosted, checkout.ref, tree))
        is_final = is_release and (not failure or failure.is_lasting)
        fields = Stamp(release=package.release if is_final else "", ref=checkout.name, git=not failure)
        reader.api, reader.fields = own.api, lambda stamp: fields
        try:
            if not isinstance(tree, GitTree):
                ingestion.notes.append(what_it_lacks(tree, str(failure)))
                hold_hidden_pages(tree, self._known, ingestion.evidence, str(failure))
            if not _guides(ingestion.preview(tree.paths, SelectionScope.RELEASE)):
                return []
            documents = self._about_the_package(ingestion.choose(tree, SelectionScope.RELEASE))
            if isinstance(tree, GitTree):
                items = commit_pages(tree, reader, documents, self._known)
            else:
                items = list(reader.pages(documents, self._known))
        except (SourceError, LimitError) as error:
            self._report(self._link, error, was_used=bool(self._stored_files()))
            return []
        if not any(map(_is_real_guide, items)):
            return []
        self.is_final, self.paths = is_final, {item.path for item in items}
        self.replaces_readme = any(map(_is_top_readme, documents))
        ingestion.notes.append(Aside(f"Used the docs in {self._link} at {checkout.name}."))
        return items

    def _about_the_package(self, documents: list[str]) -> list[str]:
        """In a repository of many packages, the one in the registry has the README that belongs to it."""
        if not (place := self._package.place):
            return documents
        within = [path for path in documents if path.startswith(f"{place}/") and in_docs(path[len(place) :])]
        return within if _guides(within) else list(filter(in_docs, documents))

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
        paths = [path for path in _guides(list(self._known)) if path not in self._package.tree.paths]
        stored = (stamps.of_any_release(self._known[path]) for path in paths)
        return [stamp for stamp in stored if "files" in stamp and "reference" not in stamp]

    def _stored_ref(self) -> str:
        """The tag or commit of this very release, if the stored docs were read there."""
        version = self._package.version
        for stamp in self._stored_files():
            is_same = stamp.get("release") == self._package.release != ""
            tag = stamp.get("url", "").partition("/blob/")[2].partition("/")[0]  # as earlier releases have it
            if is_same or re.search(rf"(?<![\d.]){re.escape(version)}$", stamp.get("ref", tag)):
                return stamp.get("ref", f"the tag {tag}")
        return ""

    def _report(self, link: str, error: str | Exception, *, was_used: bool) -> None:
        if was_used:
            self.failure = Notice(f"{link}:", error) if link not in str(error) else str(error)
        sentence = error if str(error).endswith(".") else f"{error!s}."
        self._ingestion.notes.append(Notice(f"Could not follow the link to {link}.", sentence))
