"""Getting the libraries that a call needs: once, however many calls ask and however they spell them."""

import re
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from docshelf.errors import NotFoundError, StoreError
from docshelf.mcp.calls import Calls, Need
from docshelf.project.in_use import current_project
from docshelf.serving import Access
from docshelf.shelf import Shelf
from docshelf.specs import is_registry_package, package_name, parse_spec, python_name
from docshelf.types import WHOLE_SHELF, Library

_VERSION = re.compile(r"(?<=.)(@|==).*", re.DOTALL)


class Getter:
    def __init__(self, shelf: Shelf, calls: Calls, access: Access) -> None:
        self._access = access
        self._shelf = shelf
        self._calls = calls
        self._busy: set[str] = set()
        self._freed = threading.Condition()
        self._embedding: set[tuple[str, float]] = set()

    def with_sources(self, libraries: Sequence[str]) -> list[str]:
        """The bare name of a dependency that the shelf lacks stands for its package."""
        bare = [each for each in libraries if each != WHOLE_SHELF and ":" not in each]
        held = {_name(each.name) for each in self._shelf.libraries()} if bare else set()
        families = current_project().dependency_families if not held.issuperset(map(_name, bare)) else ()

        def source(library: str) -> str:
            found = [each for each in families if python_name(each.partition(":")[2]) == python_name(library)]
            return found[0] if len(found) == 1 and _name(library) not in held else library

        return list(map(source, libraries))

    def needs(self, libraries: Sequence[str]) -> list[Need]:
        """What a read of these would add first: packages, or the project's versions of them."""
        spelled = {
            str(parse_spec(each)) if is_registry_package(each) else each[:300]: each
            for each in libraries
            if each != WHOLE_SHELF
        }
        return [Need(f"Getting {title}", partial(self._get, each)) for title, each in spelled.items()]

    def comparing(self, library: str) -> AbstractContextManager[None]:
        """Comparisons of one library take turns, so that each version is fetched once. No search waits."""
        return self._alone_with(f"changes/{_name(library)}")

    def finish_embedding(self, labels: Collection[str]) -> None:
        """For the libraries that a read has chosen, and perhaps fetched, by itself."""
        for each in self._shelf.libraries():
            if each.version and each.label in labels:
                self._embed_later(each)

    def _get(self, library: str) -> None:
        if self._access.is_remote:  # its adds take turns anyway, and no other version's search may wait
            self._embed_later(self._shelf.library(library))
            return
        with self._alone_with(_name(library)):
            found = self._shelf.library(library)
            if found.version:
                self._shelf.context(None, library)
                found = self._shelf.library(library)
            self._embed_later(found)

    @contextmanager
    def _alone_with(self, name: str) -> Iterator[None]:
        """The shelf's own lock would let a second add wait its turn, and then fetch everything again."""
        with self._freed:
            self._freed.wait_for(lambda: name not in self._busy)
            self._busy.add(name)
        try:
            yield
        finally:
            with self._freed:
                self._busy.remove(name)
                self._freed.notify_all()

    def _embed_later(self, library: Library) -> None:
        label = f"{library.name}@{library.version}".removesuffix("@")
        key = (label, library.refreshed)
        if not library.embedded and key not in self._embedding and not self._access.is_read_only:
            self._embedding.add(key)
            self._calls.in_background(f"Embedding {label}", partial(self._embed, *key))

    def _embed(self, label: str, refreshed: float) -> None:
        try:
            self._shelf.embed(label, only_if_wanted=True)
        except StoreError:  # the database may be back by the next call
            self._embedding.discard((label, refreshed))
            raise


def already_here(shelf: Shelf, libraries: Sequence[str]) -> list[str]:
    """Those that a shelf which adds nothing holds, by their names there. They may be half embedded."""
    packages = (each for each in shelf.libraries() if is_registry_package(each.source))
    names = {parse_spec(each.source).family: each.name for each in packages}
    here = []
    for library in libraries:
        if not is_registry_package(library):
            here.append(library)
        elif (wanted := parse_spec(library)).family in names:
            here.append(f"{names[wanted.family]}@{wanted.version}".removesuffix("@"))
    if libraries and not here:
        raise NotFoundError(f"{libraries[0]} is not on the shelf yet.")
    return here


def _name(library: str) -> str:
    """The same for a package, its library's name, and any version of either."""
    name = parse_spec(library).target if is_registry_package(library) else _VERSION.sub("", library)
    return python_name(package_name(name))
