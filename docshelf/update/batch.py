"""Work on many libraries at once: refresh all, sync with a project, check."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from docshelf.advice import Notice
from docshelf.errors import DocshelfError, SourceError, StoreError
from docshelf.project.drift import find_drift
from docshelf.project.environment import project_folders
from docshelf.project.manifest import MANIFEST, find_manifest
from docshelf.project.manifest_entries import (
    ProjectLibrary,
    direct_dependencies,
    listed_libraries,
    write_libraries,
)
from docshelf.project.working_folder import working_folder
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage
from docshelf.types import Drift, Problem, Update, Updates
from docshelf.update.cleanup import BusyError, tidy
from docshelf.update.options import GivenOptions
from docshelf.update.placement import OtherMachineError
from docshelf.update.updater import Updater

_FETCHED_AHEAD = 2  # libraries
_NamedJob = tuple[str, Callable[[], Update | None]]


def refresh_all(storage: Storage, updater: Updater, force: bool) -> Updates:
    libraries = _labelled(storage).items()
    jobs = ((label, partial(updater.refresh, row, force)) for label, row in libraries)
    return each_in_turn(storage, jobs)


def embed_all(storage: Storage, updater: Updater, only_if_wanted: bool) -> Updates:
    libraries = _labelled(storage).items()
    jobs = ((label, partial(updater.embed, row, only_if_wanted)) for label, row in libraries)
    return each_in_turn(storage, jobs)


def find_or_create_manifest(create: bool) -> Path:
    if found := find_manifest():
        return found
    folder = Path(working_folder())
    if not (libraries := direct_dependencies(folder)):
        raise SourceError(
            f"There is no {MANIFEST} here, and no dependencies in pyproject.toml, requirements or "
            f'package.json. Write {MANIFEST} with [libraries], then lines like click = "pypi:click".'
        )
    if not create:
        raise SourceError(f"There is no {MANIFEST} here or above. `docshelf sync --yes` writes one.")
    write_libraries(folder / MANIFEST, libraries)
    return folder / MANIFEST


def mend_manifest(manifest: Path) -> tuple[Drift, ...]:
    """List the project's versions and missing dependencies. What is no dependency may be there on purpose."""
    if mended := tuple(each for each in find_drift(manifest) if each.wanted):
        write_libraries(manifest, [ProjectLibrary(each.wanted, each.library) for each in mended])
    return mended


def sync(
    storage: Storage, updater: Updater, manifest: Path, embed: bool, prune: bool, force: bool
) -> Updates:
    folder = manifest.parent.resolve()
    project = None if folder in project_folders() else folder

    entries = list(listed_libraries(manifest))
    later = deque(entries[1:])
    refreshes = frozenset(row.refreshed for row in storage.libraries())
    busy: list[ProjectLibrary] = []  # that another sync is at work on

    def arguments(entry: ProjectLibrary, waits: bool = False) -> tuple[str, str, GivenOptions]:
        # The file is the whole truth: an option that it leaves out is cleared.
        options = entry.options
        given = GivenOptions(
            options.include, options.exclude, options.follow, embed=embed, force=force, project=project
        )
        given = replace(given, by_project=options.by_project, waits=waits, earlier_refreshes=refreshes)
        return entry.source, entry.name, given

    def add(number: int) -> Update | None:
        while later and len(entries) - len(later) <= number + _FETCHED_AHEAD:
            updater.fetch_ahead(*arguments(later.popleft()))
        try:
            return updater.add(*arguments(entries[number]))
        except BusyError:
            busy.append(entries[number])
            return None

    def jobs() -> Iterator[_NamedJob]:
        yield from ((entry.name, partial(add, number)) for number, entry in enumerate(entries))
        yield from ((entry.name, partial(updater.add, *arguments(entry, waits=True))) for entry in busy)

    try:
        done = each_in_turn(storage, jobs())
    finally:
        updater.abandon_fetches()
    drift = _drift(manifest)
    # Other projects share the shelf, so only an explicit and wholly successful prune removes anything.
    if not prune or done.failures:
        return replace(done, drift=drift)
    listed = {(each.library.name, each.library.version) for each in done.updates}
    unlisted = {
        label: row
        for label, row in _labelled(storage).items()
        if (row.name, row.version) not in listed and not row.other_machine
    }
    for row in unlisted.values():
        updater.remove(row)
    return replace(done, removed=tuple(unlisted), drift=drift)


def _drift(manifest: Path) -> tuple[Drift, ...]:
    try:
        return tuple(find_drift(manifest))
    except DocshelfError as error:  # the libraries are on the shelf all the same
        logging.getLogger("docshelf").warning(
            Notice(f"Could not compare {MANIFEST} with the project.", error)
        )
        return ()


def check(storage: Storage, updater: Updater) -> list[str]:
    """Verify everything, mend what is derived, and say what was mended."""
    storage.database.verify()
    mended = ["Discarded the damaged vector cache."] * storage.discard_damaged_vectors()
    libraries = _labelled(storage)
    for row in libraries.values():
        storage.generations.drop_copies(row.generation)
    # Every index first: keyword search then works even if the embedding model cannot be had.
    rebuilt = [label for label, row in libraries.items() if updater.rebuild(row)]
    finished = [label for label, row in libraries.items() if updater.finish(row)]
    mended += [f"Rebuilt the index of {label}." for label in rebuilt]
    mended += [f"Finished embedding {label}." for label in finished if label not in rebuilt]
    if storage.database.writable:
        tidy(storage)
    return mended


def _labelled(storage: Storage) -> dict[str, LibraryRow]:
    with storage.catalog() as catalog:
        return catalog.labelled()


def each_in_turn(storage: Storage, jobs: Iterable[_NamedJob]) -> Updates:
    updates, failures = [], []
    for name, job in jobs:
        try:
            if update := job():
                updates.append(update)
        except OtherMachineError as error:
            with storage.catalog() as catalog:
                library = catalog.describe(error.library)
            updates.append(Update(library, unchanged=library.pages, notes=(error.reason,)))
        except StoreError:
            raise
        except DocshelfError as error:
            failures.append(Problem("failed", name, str(error)))
    return Updates(tuple(updates), tuple(failures))
