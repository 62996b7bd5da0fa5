"""The libraries in one state of the shelf, arranged so that finding one does not depend on their number."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from docshelf.store.library_row import LibraryRow

_Groups = dict[str, list[LibraryRow]]


class Holdings:
    def __init__(self, rows: Iterable[LibraryRow]) -> None:
        self.rows = tuple(rows)
        self.by_id = {row.id: row for row in self.rows}
        self.by_name = self._grouped(lambda row: [row.name.casefold()])

    @cached_property
    def generations(self) -> frozenset[str]:
        return frozenset(row.generation for row in self.rows)

    def of_package(self, name: str) -> list[LibraryRow]:
        return self._by_package.get(_spelling(name), [])

    def of_source(self, spec: str) -> list[LibraryRow]:
        """Those that it gave, now or earlier, or whose very version it pins."""
        return self._by_source.get(spec, [])

    @cached_property
    def _by_package(self) -> _Groups:
        return self._grouped(lambda row: [_spelling(row.package)] if row.package else [])

    @cached_property
    def _by_source(self) -> _Groups:
        return self._grouped(lambda row: {row.source, row.source_of(row.version), row.other_source})

    def _grouped(self, keys: Callable[[LibraryRow], Iterable[str]]) -> _Groups:
        groups: _Groups = {}
        for row in self.rows:
            for key in keys(row):
                groups.setdefault(key, []).append(row)
        return groups


def _spelling(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()
