"""Telling a page's own description from what the site says of every page."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace

from docshelf.ingest.formats.html.description import described
from docshelf.ingest.http.web_pages import Visit
from docshelf.ingest.source import Kept
from docshelf.types import Page

_PATIENCE = 50  # pages: a description that none of so many later ones has is the page's own


class SloganFilter:
    """Pages pass through in order, and one with a description waits for others to be seen."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()
        self._waiting: deque[tuple[Page, str, str]] = deque()

    def passed(self, item: Page | Kept, visit: Visit) -> Iterator[Page | Kept]:
        self._uses[pattern := visit.stamp.get("description", "")] += 1
        if isinstance(item, Kept):
            yield item
        else:
            self._waiting.append((item, visit.description, pattern))
        yield from self.released(_PATIENCE)

    def released(self, patience: int = 0) -> Iterator[Page]:
        while self._waiting:
            page, description, pattern = self._waiting[0]
            is_own = description and self._uses[pattern] == 1
            if is_own and len(self._waiting) <= patience:
                return
            self._waiting.popleft()
            yield replace(page, text=described(page.text, description)) if is_own else page
