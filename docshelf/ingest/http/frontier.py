"""The URLs that a crawl has yet to visit, and what became of those that it has."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.http.site_map import Site
from docshelf.ingest.stamps import Stamp
from docshelf.settings import CRAWL_PAGES

_URLS_PER_PAGE = 3  # Redirects, aliases and dead links are visited too, and must also come to an end.


class Frontier:
    """Each URL of the site is queued once, first come first served."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._most = CRAWL_PAGES.value * _URLS_PER_PAGE
        self.waiting: deque[str] = deque()
        self.seen: set[str] = set()
        self.overflowed = False

    def add(self, urls: Iterable[str]) -> None:
        for url in urls:
            if url not in self.seen and self._site.holds(url):
                if len(self.seen) >= self._most:
                    self.overflowed = True
                    return
                self.seen.add(url)
                self.waiting.append(url)


@dataclass
class Ledger:
    """Which paths are stored and which are known not to be. A page with several URLs is stored once."""

    stored: set[str] = field(default_factory=set)
    passed_over: set[str] = field(default_factory=set)
    _identities: set[object] = field(default_factory=set)  # of stored pages, apart from their paths

    def store(self, path: str, stamp: Stamp) -> None:
        self.stored.add(path)
        self._identities |= {*_identities(stamp), (_stem(path), _is_html(path))}

    def has_twin_of(self, path: str) -> bool:
        """A web page and its Markdown are twins."""
        return (_stem(path), not _is_html(path)) in self._identities

    def has_copy_of(self, path: str, stamp: Stamp) -> bool:
        return self.has_twin_of(path) or not self._identities.isdisjoint(_identities(stamp))

    def unreached(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if path not in self.stored and path not in self.passed_over]


def _identities(stamp: Stamp) -> set[object]:
    # The canonical path comes with the title, because some sites name one canonical URL on all their pages.
    return {stamp["text"], tuple(stamp["canonical"])}


def _stem(path: str) -> str:
    return re.sub(r"(^|/)index$", "", path.removesuffix(".md").removesuffix(".html"))


def _is_html(path: str) -> bool:
    return format_of(path) == "html"
