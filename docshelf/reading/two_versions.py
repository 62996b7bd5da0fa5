"""Which library and which two releases an upgrade is about, and getting those that the shelf lacks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from docshelf.advice import Advice, Do, Notice
from docshelf.changes.changelogs import Changelog
from docshelf.changes.questions import upgrade_asked
from docshelf.changes.releases import ReleaseNumber, newest_of, release_number, tagged_number
from docshelf.changes.versions import Versions
from docshelf.errors import DocshelfError, NotFoundError
from docshelf.ingest import stamps
from docshelf.project.in_use import current_project
from docshelf.reading.first_use import FirstUse
from docshelf.specs import is_registry_package, looks_like_source, package_name, parse_spec
from docshelf.store.catalog import Catalog
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage
from docshelf.text import encodable

_REPOSITORIES = ("github:", "git:")


@dataclass
class TwoVersions:
    name: str
    family: str  # of the sources that give its other versions; empty if there are none
    since: ReleaseNumber  # either may stand for a series
    until: ReleaseNumber | None  # None is the newest
    like: LibraryRow | None = None  # the version on the shelf whose options the others get
    notes: list[str] = field(default_factory=list)
    wants_newest: bool = field(init=False)
    failures: dict[str, DocshelfError] = field(default_factory=dict)  # by "since" and "until"
    _published: set[str] = field(default_factory=set)  # those of the two that are known to exist

    def __post_init__(self) -> None:
        self.wants_newest = not self.until

    @classmethod
    def given(
        cls, storage: Storage, first_use: FirstUse, library: str, since: str, until: str | None
    ) -> Self:
        first = _number(since)
        last = _number(until) if until and until.strip().lower() not in ("latest", "newest") else None
        library = encodable(library).strip()
        with storage.catalog() as catalog:
            if row := _on_the_shelf(catalog, library):
                row = _with_versions(catalog, row)
                return cls(row.name, _family(catalog, row), first, last, row)._in_order()
            if not library or not first_use.may_add("pypi:"):
                catalog.library(library)  # which says what the shelf holds
        if is_registry_package(library):
            family = parse_spec(library).family
        elif looks_like_source(library) and not _is_a_name(library):
            (label,) = first_use.labels(library)
            with storage.catalog() as catalog:
                row = catalog.library(label)
                return cls(row.name, _family(catalog, row), first, last, row)._in_order()
        else:
            from docshelf.changes.published import family_of

            family = family_of(library, first)
        return cls(package_name(family.partition(":")[2]), family, first, last)._in_order()

    @classmethod
    def asked(cls, catalog: Catalog, question: str, labels: Sequence[str]) -> Self | None:
        """For the one library whose versions the question's numbers are."""
        named = filter(None, map(catalog.find, labels or {row.name for row in catalog.libraries}))
        rows = (_with_versions(catalog, row) for row in named)
        found = []
        for row in {row.name: row for row in rows}.values():
            had = release_number(catalog.in_use(row).had)
            if asked := upgrade_asked(question, {row.name.lower(), row.package.lower()} - {""}, had):
                wanted = cls(row.name, _family(catalog, row), asked.since, asked.until, row)
                if asked.is_named or wanted._fits(catalog):
                    found.append((wanted, wanted._fit_count(catalog)))
        best = [wanted for wanted, count in found if count == max(count for _, count in found)]
        return best[0] if len(best) == 1 else None

    def fetch(self, storage: Storage, first_use: FirstUse) -> None:
        """What cannot be had is kept in `failures`: a changelog on the shelf may still tell."""
        if not self.family:
            return
        with storage.catalog() as catalog:
            needs_new = self._needs_new(catalog)
        if needs_new:
            self.until = self._get("until", self.until, storage, first_use)
        with storage.catalog() as catalog:
            if not (noted := self._noted(catalog, self._stored(catalog, self.until))):
                return
            since = self._first(catalog)
            needs_old = not self._stored(catalog, since) and since != self.until
            if self.family.startswith(_REPOSITORIES):
                needs_old &= not newest_of(Changelog(catalog.store, noted).releases, since)
        if needs_old:
            self.since = self._get("since", since, storage, first_use) or since

    def on(self, catalog: Catalog) -> Versions:
        """The best that the shelf has for them."""
        failure, wants_newest = self.failures.get("until"), self.wants_newest
        new = self._stored(catalog, self.until) if self.until or self.family else None
        noted = self._noted(catalog, new)
        if not noted:
            raise failure or self._unknown(self.until, [])
        releases = Changelog(catalog.store, noted).releases
        until = (new and tagged_number(new.version)) or newest_of(releases, self.until)
        until = until or (None if releases else self.until)  # a migration guide may still tell
        if not until:
            raise failure or self._unknown(self.until, releases)
        self.until = until
        wanted = self._first(catalog)
        old = self._stored(catalog, wanted)
        since = (old and tagged_number(old.version)) or newest_of(releases, wanted)
        if not since:
            # A release from before the changelog began is no mistake, unless the registry denies it.
            is_possible = "since" in self._published or not releases or wanted < min(releases)
            if "since" in self.failures or not is_possible:
                raise self.failures.get("since") or self._unknown(wanted, releases)
            since = wanted
        if since >= until:
            raise failure or DocshelfError(
                f"There is nothing to compare from {self.name} {since} to {until}"
                f"{', which is the newest' * wants_newest}. Give an earlier version to start from."
            )
        if failure:
            self.notes.append(Notice(f"Took {self.name} {until} from what the shelf has.", failure))
        if noted.package and not (old and new):
            lacking = f"{self.name} {until if old else since}"
            why = self.failures.get("since", "") if new else ""
            self.notes.append(
                Notice(f"The APIs were not compared, since {lacking} is not on the shelf.", why)
            )
        elif not noted.package:
            self.notes.append(
                Notice(
                    "The APIs were not compared.",
                    Advice(Do.COMPARE_PACKAGE, "For that, give the package: pypi:NAME or npm:NAME."),
                )
            )
        return Versions(self.name, since, until, old, new, noted)

    def _in_order(self) -> Self:
        if self.until and self.until < self.since and not self.until.covers(self.since):
            self.since, self.until = self.until, self.since
            self.notes.append(f"{self.since} is the earlier version, so these are the changes made after it.")
        return self

    def _rows(self, catalog: Catalog) -> list[LibraryRow]:
        """Those under the library's own name come first."""
        families = {self.family, self.like.family if self.like else ""}
        rows = [row for row in catalog.libraries if row.family in families]
        rows += [
            row
            for row in catalog.libraries
            if row.name == self.name and _family(catalog, row) == self.family != ""
        ]
        return sorted(dict.fromkeys(rows), key=lambda row: row.name != self.name)

    def _stored(self, catalog: Catalog, wanted: ReleaseNumber | None) -> LibraryRow | None:
        numbered = {
            number: row for row in self._rows(catalog)[::-1] if (number := tagged_number(row.version))
        }
        return numbered.get(found) if (found := newest_of(numbered, wanted)) else None

    def _first(self, catalog: Catalog) -> ReleaseNumber:
        """A series means the project's release of it, or its start if the later version is in it."""
        if not self.since.is_series:
            return self.since
        had = release_number(current_project().version_of(self.name, self.family).had)
        if had and not had.is_series and self.since.covers(had) and not (self.until and had >= self.until):
            return had
        if self.until and self.since.covers(self.until):
            return release_number(".".join(map(str, self.since.order[0][:3]))) or self.since
        return self.since

    def _noted(self, catalog: Catalog, new: LibraryRow | None) -> LibraryRow | None:
        """The new version, unless only a later one has its release notes."""
        for row in sorted(self._rows(catalog), key=lambda row: (row != new, -row.refreshed)):
            own, wanted = tagged_number(row.version), (new and tagged_number(new.version)) or self.until
            is_late_enough = not own or not wanted or own >= wanted
            if is_late_enough and newest_of(Changelog(catalog.store, row).releases, wanted):
                return row
        return new or next((row for row in self._rows(catalog) if not self.family), None)

    def _needs_new(self, catalog: Catalog) -> bool:
        if self.family.startswith(_REPOSITORIES):
            noted = self._noted(catalog, None)
            return not (noted and (self.until or not tagged_number(noted.version)))
        new = self._stored(catalog, self.until) if self.until else None
        # An installed copy seldom has the changelog that its release has.
        return not new or (new.family != self.family and not Changelog(catalog.store, new).releases)

    def _get(
        self, end: str, wanted: ReleaseNumber | None, storage: Storage, first_use: FirstUse
    ) -> ReleaseNumber | None:
        from docshelf.changes.published import published_source

        try:
            first_use.require_leave_to_add(self.family, f"{self.name} {wanted or 'in its newest version'}")
            spec = published_source(self.family, wanted, self.like)
            with storage.catalog() as catalog:
                row = self._stored(catalog, tagged_number(spec.version))
                is_there = (
                    row
                    and row.family == self.family
                    and tagged_number(row.version) == tagged_number(spec.version)
                )
            # A repository has no API reference to compare, so its old tag need only exist.
            if not is_there and not (end == "since" and self.family.startswith(_REPOSITORIES)):
                first_use.add_for_comparison(str(spec), self.name, self.like)
            self._published.add(end)
            return _exactly(tagged_number(spec.version)) or wanted
        except DocshelfError as error:
            self.failures[end] = error
            return wanted

    def _fit_count(self, catalog: Catalog) -> int:
        return sum(bool(self._stored(catalog, each)) for each in (self.since, self.until))

    def _fits(self, catalog: Catalog) -> bool:
        """Whether the numbers are versions that the library has, or may have had since it was stored."""
        if self._fit_count(catalog):
            return True
        assert self.like
        releases = Changelog(catalog.store, self.like).releases
        return all(newest_of(releases, each) for each in (self.since, self.until))

    def _unknown(self, wanted: ReleaseNumber | None, releases: Collection[ReleaseNumber]) -> NotFoundError:
        if not releases:
            lacks = f"no version {wanted}, and " * bool(wanted)
            return NotFoundError(
                f"The shelf's {self.name} has {lacks}no changelog.",
                Advice(Do.COMPARE_PACKAGE, "Give its package: pypi:NAME or npm:NAME."),
            )
        newest = ", ".join(map(str, sorted(releases, reverse=True)[:5]))
        return NotFoundError(
            f"The changelog of {self.name} has no version {wanted}. The newest are {newest}."
        )


def _number(text: str) -> ReleaseNumber:
    if not (number := tagged_number(text.strip())):
        raise DocshelfError(f"{text[:100]!r} is not a version. Give a number, such as 1.4.2, 1.4 or v2.")
    return number


def _exactly(number: ReleaseNumber | None) -> ReleaseNumber | None:
    """A release called 2.0 is that one, and not the newest 2.0.x."""
    return number and replace(number, numbers=(*number.numbers, 0, 0)[: max(3, len(number.numbers))])


def _is_a_name(text: str) -> bool:
    """A folder of the project may well be called as a package is."""
    return text.startswith("@") or not (text.startswith(".") or any(mark in text for mark in ":/\\"))


def _on_the_shelf(catalog: Catalog, text: str) -> LibraryRow | None:
    if row := catalog.find(text) or catalog.find(catalog.label_of_package(text)):
        return row
    if _is_a_name(text) or not looks_like_source(text):
        return None
    family = parse_spec(text).family
    rows = [row for row in catalog.libraries if family in (row.family, _family(catalog, row))]
    return next((row for row in rows if catalog.label(row) == row.name), next(iter(rows), None))


def _with_versions(catalog: Catalog, row: LibraryRow) -> LibraryRow:
    """A folder or a site takes the bare name from a package of that name, but has no versions to compare."""
    if _family(catalog, row) or row.version:
        return row
    return next((each for each in catalog.holdings.by_name[row.name.casefold()] if each.package), row)


def _family(catalog: Catalog, row: LibraryRow) -> str:
    if row.family.startswith("installed:"):
        # Only a copy that came from a registry says so, and no other name may be sent to one.
        stamp = next(iter(catalog.store.stamps_holding(row, '"published":"').values()), "")
        published = stamps.of_any_release(stamp).get("published")
        return parse_spec(published).family if published else ""
    return row.family if row.family.startswith(("pypi:", "npm:", *_REPOSITORIES)) else ""
