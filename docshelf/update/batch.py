"""Work on many libraries at once: refresh all, sync with a project, check."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from docshelf.errors import DocshelfError, SourceError, StoreError
from docshelf.ingest.project import find_manifest, read_manifest
from docshelf.retrieval.catalog import Catalog
from docshelf.store.database import DamagedDatabaseError
from docshelf.store.libraries import LibraryRow
from docshelf.store.storage import Storage
from docshelf.types import Problem, Update, Updates
from docshelf.update.leftovers import tidy
from docshelf.update.updater import Updater


def refresh_all(storage: Storage, updater: Updater) -> Updates:
    return Updates(
        *_each((label, partial(updater.refresh, row)) for label, row in _labelled(storage).items())
    )


def sync(storage: Storage, updater: Updater, manifest: Path | None, embed: bool, prune: bool) -> Updates:
    manifest = manifest or find_manifest()
    if manifest is None:
        raise SourceError("There is no docshelf.toml here or above. `docshelf sync --yes` writes one.")
    entries = read_manifest(manifest)
    jobs = (
        (each.name, partial(updater.add, each.source, each.name, embed, None, each.options))
        for each in entries
    )
    updates, failures = _each(jobs)
    # Other projects share the shelf, so only an explicit and wholly successful prune removes anything.
    if not prune or failures:
        return Updates(updates, failures)
    listed = {(each.library.name, each.library.version) for each in updates}
    unlisted = {
        label: row for label, row in _labelled(storage).items() if (row.name, row.version) not in listed
    }
    for row in unlisted.values():
        updater.remove(row)
    return Updates(updates, failures, tuple(unlisted))


def check(storage: Storage, updater: Updater) -> list[str]:
    """Verify everything, mend what is derived, and say what was mended."""
    storage.database.verify()
    mended = []
    try:
        storage.vectors.database.verify()
    except DamagedDatabaseError:
        storage.database.require_writable()
        storage.vectors.discard()
        mended.append("Discarded the damaged vector cache.")
    libraries = _labelled(storage)
    # Every index first: keyword search then works even if the embedding model cannot be had.
    rebuilt = [label for label, row in libraries.items() if updater.rebuild(row)]
    finished = [label for label, row in libraries.items() if updater.finish(row)]
    mended += [f"Rebuilt the index of {label}." for label in rebuilt]
    mended += [f"Finished embedding {label}." for label in finished if label not in rebuilt]
    if storage.database.writable:
        tidy(storage)
    return mended


def _labelled(storage: Storage) -> dict[str, LibraryRow]:
    with storage.reading() as store:
        catalog = Catalog(store, storage.generations)
    return {catalog.label(row): row for row in catalog.libraries}


def _each(jobs: Iterable[tuple[str, Callable[[], Update]]]) -> tuple[tuple[Update, ...], tuple[Problem, ...]]:
    updates, failures = [], []
    for name, job in jobs:
        try:
            updates.append(job())
        except StoreError:
            raise
        except DocshelfError as error:
            failures.append(Problem("failed", name, str(error)))
    return tuple(updates), tuple(failures)
