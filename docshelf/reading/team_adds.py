"""Changing a shelf for one of many projects, so that the others lose nothing by it.

All of this holds only for a shelf that has no project of its own, as a team's server has.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from docshelf.project.working_folder import serves_many_projects
from docshelf.settings import ADDS_AT_ONCE, WAITING_ADDS
from docshelf.store.library_row import LibraryRow
from docshelf.store.storage import Storage


class _Turns:
    """A few adds run and a few more wait. Those of one package run one after another."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running: set[str] = set()
        self._waiting = 0

    @contextmanager
    def take(self, family: str) -> Iterator[None]:
        def is_free() -> bool:
            return family not in self._running and len(self._running) < ADDS_AT_ONCE.value

        with self._changed:
            if not is_free():
                if self._waiting >= WAITING_ADDS.value:
                    raise WAITING_ADDS.exceeded("This server is busy, so ask again later. Its queue")
                self._waiting += 1
                try:
                    self._changed.wait_for(is_free)
                finally:
                    self._waiting -= 1
            self._running.add(family)
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(family)
                self._changed.notify_all()


# For the whole process, since its page and its MCP server share the cores.
_TURNS = _Turns()
_EMBEDDING = threading.Lock()


@contextmanager
def adding(storage: Storage, source: str, name: str | None) -> Iterator[str | None]:
    """Waits for the turn of an add or a refresh, and gives the name to add the source under."""
    if not serves_many_projects():
        yield name
        return
    from docshelf.specs import is_registry_package, package_name, parse_spec

    spec = parse_spec(source)
    storage.database.require_writable()
    with _TURNS.take(spec.family):
        if is_registry_package(source):
            libraries = storage.libraries()
            if any(_may_move_on(row, spec.family) for row in libraries):
                _keep_versions(storage, spec.family)
            name = _other_name(libraries, spec.family, name or package_name(spec.target)) or name
        yield name


def embedding() -> AbstractContextManager[object]:
    """One library at a time, since each uses every core. It may take minutes, so no add waits for it."""
    return _EMBEDDING if serves_many_projects() else nullcontext()


def _may_move_on(row: LibraryRow, family: str) -> bool:
    return row.family == family and not row.other_source and row.source != row.source_of(row.version)


def _keep_versions(storage: Storage, family: str) -> None:
    """A source such as pypi:click takes its old version along, unless a second source asked for that too."""
    with storage.writing() as store:
        for row in store.all():
            if _may_move_on(row, family):
                store.save(row._replace(other_source=row.source_of(row.version)))


def _other_name(libraries: list[LibraryRow], family: str, name: str) -> str | None:
    """None unless the name is taken. npm's redis must not become what `redis` means to users of PyPI's."""
    own = [row.name for row in libraries if row.family == family]
    taken = {row.name.casefold() for row in libraries} - {each.casefold() for each in own}
    if name.casefold() not in taken:
        return None
    if own:  # a new name would forget its options, and which registry it comes from
        return own[0]
    while name.casefold() in taken:
        name = f"{family.partition(':')[0]}-{name}"
    return name
