"""What a read adds for itself: a source that it names, and the version that the project uses."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from docshelf.advice import Advice, Do, Notice
from docshelf.errors import DocshelfError, NotFoundError, SourceError
from docshelf.project.working_folder import serves_many_projects
from docshelf.reading.team_adds import adding
from docshelf.store.catalog import Catalog
from docshelf.store.library_row import LibraryRow, encode_options
from docshelf.store.storage import Storage
from docshelf.text import counted, encodable, listing
from docshelf.types import WHOLE_SHELF, Libraries, Update

if TYPE_CHECKING:
    from docshelf.update.updater import Updater

SourcePolicy = bool | Literal["registry"] | None  # see Shelf
_RETRY_SECONDS = 300
_QUICK_TOKENS = 200_000
_log = logging.getLogger("docshelf")


class FirstUse:
    def __init__(self, storage: Storage, updater: Callable[[], "Updater"], policy: SourcePolicy) -> None:
        self._storage = storage
        self._updater = updater
        self._policy = policy
        self._tried: dict[tuple[str, str], float] = {}  # when each version of a library was last asked for

    def labels(self, library: Libraries) -> list[str]:
        """The libraries that names or sources stand for. A source that is not on the shelf is added."""
        names = [library] if isinstance(library, str | os.PathLike) else library or ()
        if WHOLE_SHELF in names:
            with self._storage.catalog() as catalog:
                names = [
                    *(name for name in names if name != WHOLE_SHELF),
                    *map(catalog.label, catalog.scope(())),
                ]
        return [self._label(os.fspath(name), isinstance(name, os.PathLike)) for name in names]

    def get_versions_in_use(self, labels: Sequence[str], whole_shelf: bool) -> None:
        """A package's bare name means the project's version. Where that cannot be had, the reader says so."""
        if self._policy is False:
            return
        with self._storage.catalog() as catalog:
            names = labels or ([row.name for row in catalog.libraries] if whole_shelf else [])
            rows = {catalog.library(name) for name in names if "@" not in name}
            lacking = [(row, version) for row in rows if (version := _lacking_version(catalog, row))]
        for row, version in lacking:
            if self._storage.database.writable and self.is_due(row.name, version):
                try:
                    _report(self._updater().add(row.source_of(version), row.name))
                except DocshelfError as error:
                    _log.warning(
                        Notice(f"Could not get {row.name} {version}, which this project uses.", error)
                    )
                self.note_try(row.name, version)
        # What was only compared so far is embedded at its first search, if that is quick.
        for row in rows if whole_shelf else ():
            is_pending = row.is_for_comparison and not self._storage.generations.has_vectors(row.generation)
            if is_pending and row.tokens <= _QUICK_TOKENS:
                with suppress(DocshelfError):
                    self._updater().finish(row)

    def is_due(self, name: str, versions: str) -> bool:
        """What could not be had is not asked for again at every question."""
        return time.monotonic() - self._tried.get((name, versions), -_RETRY_SECONDS) >= _RETRY_SECONDS

    def note_try(self, name: str, versions: str) -> None:
        self._tried[name, versions] = time.monotonic()

    def may_add(self, source: str) -> bool:
        """Of a package, or of another version of a library that is on the shelf."""
        is_package = source.startswith(("pypi:", "npm:"))
        return self._policy is not False and (is_package or self._policy != "registry")

    def require_leave_to_add(self, family: str, subject: str) -> None:
        if not self.may_add(family):
            do = Do.ADD_MISSING if family.startswith(("pypi:", "npm:")) else Do.ADD_NON_PACKAGE
            raise NotFoundError(
                f"Cannot add {subject} from here.", Advice(do, "Add it first, with `docshelf add`.")
            )
        self._storage.database.require_writable()

    def add_for_comparison(self, source: str, name: str, like: LibraryRow | None) -> None:
        """Another version, with the options of the one `like` it. Its embedding is left for later."""
        from docshelf.update.options import GivenOptions

        given = GivenOptions(embed=False)
        if like:
            old = like.source_options
            given = GivenOptions(
                old.include, old.exclude, old.follow, like.embedder, False, by_project=old.by_project
            )
        with adding(self._storage, source, name) as own_name:
            before = {(row.name, row.version) for row in self._storage.libraries()}
            added = (update := self._updater().add(source, own_name, given)).library
        with self._storage.writing() as store:
            for row in store.all():
                if (row.name, row.version) == (added.name, added.version):
                    is_new = (row.name, row.version) not in before
                    options = encode_options(row.source_options, row.origin, for_comparison=is_new)
                    store.save(row._replace(options=options, embed=not like or bool(like.embed)))
        # Its other notes are about searching it.
        _report(replace(update, notes=tuple(note for note in update.notes if note.startswith("Could not"))))

    def _label(self, name: str, is_path: bool) -> str:
        with self._storage.catalog() as catalog:
            if catalog.find(name):
                return name
            from docshelf.ingest.sources import canonical_spec
            from docshelf.specs import is_registry_package

            package = catalog.label_of_package(name)
            if serves_many_projects() and (source := _source_of_version(catalog, name, package)):
                name = source
            elif package:
                return package
            elif serves_many_projects() and self._policy == "registry" and not is_registry_package(name):
                return encodable(name)  # with no look at this machine's files, of which a reply could tell
            if not (spec := self._policy is not False and canonical_spec(name)):
                return encodable(name)  # the catalog will say that it is unknown
            pinned = _at_version_in_use(spec)
            if label := catalog.label_of_source(pinned):
                return label
            if label := catalog.label_of_source(
                spec
            ):  # at another version, so it is as good as its bare name
                return catalog.library(label).name
            if serves_many_projects() and not self._storage.database.writable:
                return _without_adding(catalog, spec)
        # A string may be a stranger's text. A path object is the program's own choice.
        is_trusted = self._policy is True or (is_path and self._policy is None)
        if not is_trusted and not is_registry_package(name):
            raise NotFoundError(
                f"No library is called {name!r}, and only pypi: and npm: packages are added on first use.",
                Advice(
                    Do.ADD_NON_PACKAGE,
                    "Add any other source first, with `docshelf add SOURCE` or `Shelf.add`.",
                ),
            )
        if pinned != spec:
            try:
                return self._add(pinned)
            except SourceError as error:
                _log.warning(Notice(f"Could not get {pinned}, which this project uses.", error))
        return self._add(name)

    def _add(self, source: str) -> str:
        from docshelf.update.placement import OtherMachineError

        with adding(self._storage, source, None) as name:
            with self._storage.catalog() as catalog:
                # Another client's turn may have come first.
                if serves_many_projects() and (label := catalog.label_of_source(source)):
                    return label
            try:
                update = self._updater().add(source, name)
            except OtherMachineError as error:
                # The same path may hold other docs there, but a release is the same wherever it is installed.
                if not (source.startswith("installed:") and error.library.package and error.library.version):
                    raise
                _log.warning("Using the copy of this version that %s added.", error.library.other_machine)
                return error.library.exact_label
        _report(update)
        return f"{update.library.name}@{update.library.version}".removesuffix("@")


def _lacking_version(catalog: Catalog, library: LibraryRow) -> str:
    if not library.package:
        return ""
    from docshelf.specs import package_name

    used = catalog.in_use(library)
    # One that was given a name of its own, such as click-7, was meant to stay at its version.
    follows_project = used.is_listed or library.name.lower() == package_name(library.package)
    return used.wanted if follows_project and not library.holds(used.wanted) else ""


def _source_of_version(catalog: Catalog, *labels: str) -> str:
    """With no project to ask, httpx@0.27.2 is how a client says which version it needs."""
    for label in labels:
        if catalog.find(label):
            break
        name, _, version = label.partition("@")
        if version and (row := catalog.find(name)) and row.family.startswith(("pypi:", "npm:")):
            return row.source_of(version)
    return ""


def _without_adding(catalog: Catalog, source: str) -> str:
    """What a shelf that cannot be written has for a package. A version that is named is never another."""
    from docshelf.specs import parse_spec

    spec = parse_spec(source)
    rows = [row for row in catalog.libraries if row.family == spec.family]
    for row in rows:
        if not spec.version or row.holds(spec.version):
            return row.exact_label if spec.version else row.name
    held = f" It has {listing([row.version for row in rows])}." if rows else ""
    raise NotFoundError(f"{spec} is not on the shelf, which is read-only.{held} Ask its owner to add it.")


def _at_version_in_use(text: str) -> str:
    from docshelf.project.in_use import current_project
    from docshelf.specs import package_name, parse_spec

    spec = parse_spec(text)
    if spec.kind not in ("pypi", "npm") or spec.version:
        return text
    return str(
        replace(spec, version=current_project().version_of(package_name(spec.target), spec.family).wanted)
    )


def _report(update: Update) -> None:
    library = update.library
    failed = [
        Notice(f"Could not read {each.path}:", each.reason)
        for each in update.problems
        if each.kind == "failed"
    ]
    added = f"Added {f'{library.name} {library.version}'.strip()}: {counted(library.pages, 'page')}."
    for line in (added, *update.notes, *failed):
        _log.warning(line)
