"""Copying built libraries from one shelf to another, with nothing fetched or embedded."""

from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from docshelf.errors import DamagedIndexError, DocshelfError, NotFoundError
from docshelf.refs import Ref
from docshelf.store.catalog import Catalog
from docshelf.store.generations import Generations
from docshelf.store.libraries import PageWithSections
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage
from docshelf.text import counted, listing
from docshelf.types import WHOLE_SHELF, Progress, Step, Update, Updates
from docshelf.update.batch import each_in_turn
from docshelf.update.cleanup import sole_writer
from docshelf.update.placement import are_related, command_label
from docshelf.update.stand_in_index import build_stand_in

_BATCH = 4096  # vectors in memory at a time
_TRIES = 5


class _OvertakenError(DocshelfError):
    def __init__(self, library: LibraryRow) -> None:
        super().__init__(f"{library.name} changed each time that it was being copied. Copy it again later.")


def copy_libraries(source: Storage, target: Storage, labels: Sequence[str], progress: Progress) -> Updates:
    """With the sets of picks that lie within them."""
    with source.catalog() as catalog:
        if not catalog.libraries:
            raise NotFoundError(f"{source.location} has no libraries. Name the shelf to copy from.")
        given = (label for label in labels if label != WHOLE_SHELF)
        named = [
            catalog.find(each) or catalog.library(catalog.label_of_source(each) or each) for each in given
        ]
        rows = catalog.libraries if WHOLE_SHELF in labels else list(dict.fromkeys(named))
        labelled = {catalog.label(row): row for row in rows}
    target.database.require_writable()
    copier = _Copier(source, target, progress)
    jobs = ((label, partial(copier.copy, row)) for label, row in labelled.items())
    return each_in_turn(target, jobs)


class _Copier:
    def __init__(self, source: Storage, target: Storage, progress: Progress) -> None:
        self._source, self._target, self._progress = source, target, progress

    def copy(self, library: LibraryRow) -> Update:
        """The source is not locked, since it may be read-only. A library that changes is copied afresh."""
        with sole_writer(self._target, library.name):
            for _ in range(_TRIES):
                with self._source.catalog() as catalog:
                    library = _same_library(catalog, library) or catalog.library(library.name)
                try:
                    return self._copy(library)
                except _OvertakenError:
                    continue
        raise _OvertakenError(library)

    def _copy(self, library: LibraryRow) -> Update:
        with self._target.catalog() as catalog:
            old = _same_library(catalog, library)
            known = catalog.store.stamps(old) if old else {}
            namesakes = catalog.holdings.by_name.get(library.name.casefold(), [library])
        if old and (reason := _reason_to_keep(old, library)):
            return self._report(old, [reason], unchanged=old.pages)
        self._copy_index(library)
        copy = library._replace(id=old and old.id, name=namesakes[0].name)
        is_current = old is not None and (old.generation, old.refreshed) == (copy.generation, copy.refreshed)
        with self._target.writing() as store, closing(self._pages(library)) as pages:
            copy = store.save(copy)
            if not is_current:
                store.remove_pages(copy, known)
                store.add_pages(copy, pages)
            paths = store.paths(copy)
        notes = self._copy_picks(library)
        if is_current:
            return self._report(copy, notes, unchanged=copy.pages)
        if not old and (others := [row for row in namesakes if not are_related(row.family, library.family)]):
            notes.append(
                f"The other shelf now shares the name {copy.name} between {copy.source} and "
                f"{listing([row.source for row in others])}, and a search takes one library of each name."
            )
        return self._report(
            copy,
            notes,
            added=tuple(path for path in paths if path not in known),
            changed=tuple(path for path in paths if path in known),
            removed=tuple(sorted(known.keys() - paths)),
        )

    def _copy_index(self, library: LibraryRow) -> None:
        try:
            self._install(library, self._source.generations)
        except DamagedIndexError:
            if library not in self._source.libraries():
                raise _OvertakenError(library) from None
            self._install(library, build_stand_in(self._source, library))  # as for an older release's shelf
        statuses = self._source.generations.statuses(library.generation)
        if statuses is not None and not library.other_machine:
            self._target.generations.save_statuses(library.generation, statuses)

    def _install(self, library: LibraryRow, given: Generations) -> None:
        generation, files = library.generation, self._target.generations
        is_embedded = given.has_vectors(generation)
        # Keywords first: they tell the target's other writers which vectors are in use.
        files.install(generation, "keywords", given)
        keys = set().union(*files.vector_keys([generation]))
        lacking = sorted(keys - self._target.vectors.known(list(keys)))
        for start in range(0, len(lacking), _BATCH):
            self._progress(Step("Copying", start, len(lacking)))
            self._target.vectors.put(self._source.vectors.get(lacking[start : start + _BATCH]))
        if is_embedded:
            files.install(generation, "vectors", given)

    def _pages(self, library: LibraryRow) -> Generator[PageWithSections, None, None]:
        with self._source.reading() as store:
            if library not in store.all():
                raise _OvertakenError(library)
            yield from store.whole_pages(library)

    def _copy_picks(self, library: LibraryRow) -> list[str]:
        """A set goes with the last of its libraries to arrive. One of the target's own is never replaced."""
        with self._source.reading() as store:
            sets = store.picks.all()
        with self._target.catalog() as catalog:
            labels = {each.name: {Ref.parse(ref).label for ref in each.sections} for each in sets}
            wanted = [
                each
                for each in sets
                if all(found := list(map(catalog.find, labels[each.name])))
                and library.name.casefold() in {row.name.casefold() for row in found if row}
            ]
        if not wanted:
            return []
        with self._target.writing() as store:
            own = {each.name.casefold(): each for each in store.picks.all()}
            for each in (new := [each for each in wanted if each.name.casefold() not in own]):
                store.picks.save(each)
        differing = [f"@{each.name}" for each in wanted if own.get(each.name.casefold(), each) != each]
        notes = [f"Copied {counted(len(new), 'set')} of picks with {library.name}."] * bool(new)
        return notes + [f"Did not copy {listing(differing)}: the other shelf has its own."] * bool(differing)

    def _report(self, library: LibraryRow, notes: Sequence[str], **changes: Any) -> Update:
        with self._target.catalog() as catalog:
            return Update(catalog.describe(library), notes=tuple(notes), **changes)


def _same_library(catalog: Catalog, library: LibraryRow) -> LibraryRow | None:
    versions = catalog.holdings.by_name.get(library.name.casefold(), ())
    return next((row for row in versions if row.version == library.version), None)


def _reason_to_keep(old: LibraryRow, new: LibraryRow) -> str:
    """A copy replaces only an earlier state of the same docs."""
    advice = f"To replace it, run `docshelf remove {command_label(old)}` on that shelf first."
    is_from_elsewhere = old.is_from_one_machine and new.is_from_one_machine and _owner(old) != _owner(new)
    if is_from_elsewhere or not are_related(old.family, new.family):
        whose = f" on {old.other_machine}" if old.other_machine else ""
        raise DocshelfError(f"The other shelf has a library of this name from {old.source}{whose}. {advice}")
    if new.is_from_one_machine and not old.is_from_one_machine:
        return f"Kept {old.name} as the other shelf has it, since an installed copy has fewer docs. {advice}"
    if old.refreshed > new.refreshed:
        return f"Kept {old.name} as the other shelf has it, since that is newer. {advice}"
    return ""


def _owner(library: LibraryRow) -> str:
    return library.machine if library.other_machine else ""
