"""Work on many libraries at once: refresh all, sync with a project, check."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from docshelf.errors import DocshelfError, SourceError, StoreError
from docshelf.ingest.project import find_manifest, read_manifest
from docshelf.ingest.sources import canonical_spec
from docshelf.retrieval.catalog import Catalog
from docshelf.store.storage import Storage
from docshelf.types import Problem, Update, Updates
from docshelf.update.updater import Updater


def refresh_all(storage: Storage, updater: Updater) -> Updates:
    with storage.reading() as store:
        catalog = Catalog(store, storage.generations)
    return Updates(*_each((catalog.label(row), partial(updater.refresh, row)) for row in catalog.libraries))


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
    with storage.reading() as store:
        catalog = Catalog(store, storage.generations)
    wanted = {(each.name.casefold(), canonical_spec(each.source)) for each in entries}
    # Other projects share the shelf, so only an explicit and wholly successful prune removes anything.
    unlisted = [row for row in catalog.libraries if (row.name.casefold(), row.source) not in wanted]
    removed = unlisted if prune and not failures else []
    for row in removed:
        updater.remove(row)
    return Updates(updates, failures, tuple(map(catalog.label, removed)))


def check(storage: Storage, updater: Updater) -> list[str]:
    """Verify everything, mend what is derived, and say what was mended."""
    storage.database.verify()
    mended = []
    try:
        storage.vectors.database.verify()
    except StoreError:
        storage.database.require_writable()
        storage.vectors.discard()
        mended.append("Discarded the damaged vector cache.")
    with storage.reading() as store:
        catalog = Catalog(store, storage.generations)
    mended += [
        f"Rebuilt the index of {catalog.label(row)}." for row in catalog.libraries if updater.repair(row)
    ]
    if catalog.libraries and storage.database.writable:
        updater.tidy()
    return mended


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
