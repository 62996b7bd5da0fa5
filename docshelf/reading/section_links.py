"""The links of sections that lie elsewhere than at their page's address and their own anchor."""

from dataclasses import replace
from typing import TypeVar

from docshelf.ingest import stamps
from docshelf.refs import Ref
from docshelf.store.catalog import Catalog
from docshelf.types import Passage, Section

T = TypeVar("T", bound=Passage | Section)


class SectionLinks:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._by_page: dict[tuple[str, str], dict[str, str]] = {}

    def applied(self, found: T) -> T:
        label, path, anchor = Ref.parse(found.ref)
        if (label, path) not in self._by_page:
            stamp = self._catalog.store.stamp_holding(self._catalog.library(label), path, stamps.PLACES)
            self._by_page[label, path] = stamps.places(stamp)
        url = self._by_page[label, path].get(anchor)
        return replace(found, url=url) if url else found
