"""Getting the libraries that a call needs: once, however many calls ask and however they spell them."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from docshelf.errors import NotFoundError
from docshelf.mcp.calls import Calls, Need
from docshelf.shelf import Shelf
from docshelf.specs import is_registry_package, package_name, parse_spec, python_name
from docshelf.types import Library

_VERSION = re.compile(r"(?<=.)(@|==).*", re.DOTALL)


class Getter:
    def __init__(self, shelf: Shelf, calls: Calls) -> None:
        self._shelf = shelf
        self._calls = calls
        self._busy: set[str] = set()
        self._freed = threading.Condition()
        self._embedding: set[tuple[str, float]] = set()

    def need(self, library: str) -> Need:
        """What a read of this library, or of all, would add first: a package, or the project's version."""
        if not library:
            return Need("Getting the project's versions", self._get_all)
        spelled = str(parse_spec(library)) if is_registry_package(library) else library[:300]
        return Need(f"Getting {spelled}", partial(self._get, library))

    def _get(self, library: str) -> None:
        with self._alone_with({_name(library)}):
            found = self._shelf.library(library)
            if found.version:
                self._shelf.context(None, library)
                found = self._shelf.library(library)
            self._embed_later(found)

    def _get_all(self) -> None:
        if names := {each.name for each in self._shelf.libraries() if each.version}:
            with self._alone_with(set(map(_name, names))):
                self._shelf.context(None, sorted(names))
                for each in self._shelf.libraries():
                    if each.label in names:
                        self._embed_later(each)

    @contextmanager
    def _alone_with(self, names: set[str]) -> Iterator[None]:
        """The shelf's own lock would let a second add wait its turn, and then fetch everything again."""
        with self._freed:
            self._freed.wait_for(lambda: self._busy.isdisjoint(names))
            self._busy |= names
        try:
            yield
        finally:
            with self._freed:
                self._busy -= names
                self._freed.notify_all()

    def _embed_later(self, library: Library) -> None:
        label = f"{library.name}@{library.version}".removesuffix("@")
        if not library.embedded and (label, library.refreshed) not in self._embedding:
            self._embedding.add((label, library.refreshed))
            self._calls.in_background(
                f"Embedding {label}", partial(self._shelf.embed, label, only_if_wanted=True)
            )


def already_here(shelf: Shelf, library: str) -> str:
    """The name under which a shelf that adds nothing holds a package. It may be half embedded."""
    if not is_registry_package(library):
        return library
    wanted = parse_spec(library)
    for each in shelf.libraries():
        if is_registry_package(each.source) and parse_spec(each.source).family == wanted.family:
            return f"{each.name}@{wanted.version}".removesuffix("@")
    raise NotFoundError(f"{library} is not on the shelf yet.")


def _name(library: str) -> str:
    """The same for a package, its library's name, and any version of either."""
    name = parse_spec(library).target if is_registry_package(library) else _VERSION.sub("", library)
    return python_name(package_name(name))
