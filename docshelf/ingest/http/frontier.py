"""The URLs that a crawl has yet to visit, and what became of those that it has."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.http.editions import stem
from docshelf.ingest.http.fetching import MAX_REDIRECTS
from docshelf.ingest.http.site_map import Site
from docshelf.ingest.http.web_pages import WebStamp
from docshelf.ingest.source import Absence
from docshelf.ingest.stamps import Stamp
from docshelf.settings import CRAWL_PAGES

_URLS_PER_PAGE = 3  # Redirects, aliases and dead links are visited too, and must also come to an end.


class Frontier:
    """Each URL of the site is queued once, first come first served."""

    def __init__(self, site: Site, holds_back: Callable[[str], bool]) -> None:
        self._site, self._holds_back = site, holds_back
        self._most = CRAWL_PAGES.value * _URLS_PER_PAGE
        self.waiting: deque[str] = deque()
        self.seen: set[str] = set()
        self.overflowed = False

    def add(self, urls: Iterable[str]) -> None:
        for url in urls:
            if url not in self.seen and self._site.holds(url) and not self._holds_back(url):
                if len(self.seen) >= self._most:
                    self.overflowed = True
                    return
                self.seen.add(url)
                self.waiting.append(url)


class Redirects:
    def __init__(self) -> None:
        self.targets: dict[str, str] = {}
        self._hops: dict[str, int] = {}  # that led to a URL

    def add(self, url: str, target: str) -> bool:
        """Says whether the target is still worth a visit."""
        self.targets[url] = target
        return self._hops.setdefault(target, self._hops.setdefault(url, 0) + 1) <= MAX_REDIRECTS

    def is_first(self, url: str) -> bool:
        return not self._hops[url]

    def end_of(self, url: str) -> str | None:
        """None if the redirects go round, or on and on."""
        for _ in range(MAX_REDIRECTS):
            if (url := self.targets[url]) not in self.targets:
                return url
        return None


@dataclass
class Ledger:
    """Which paths are stored and which are known not to be. A page with several URLs is stored once."""

    stored: dict[str, WebStamp] = field(default_factory=dict)
    passed_over: dict[str, Absence] = field(default_factory=dict)
    by_stem: dict[str, WebStamp] = field(default_factory=dict)  # also those that wait to be stored
    _identities: dict[object, str] = field(default_factory=dict)  # the stored path that has each

    def store(self, path: str, stamp: WebStamp) -> None:
        self.stored[path] = self.by_stem[stem(path)] = stamp
        for identity in (stamp["text"], _canonical(stamp), (_stem(path), _is_html(path))):
            self._identities.setdefault(identity, path)

    def twin_of(self, path: str) -> str:
        """A web page and its Markdown are twins."""
        return self._identities.get((_stem(path), not _is_html(path)), "")

    def as_duplicate(self, path: str, stamp: Stamp) -> Absence | None:
        if original := self.twin_of(path):
            return moved(original)
        if original := self._identities.get(stamp["text"], ""):
            return Absence("copied", f"it is now a copy of {original}", original)
        return moved(self._identities[_canonical(stamp)]) if _canonical(stamp) in self._identities else None

    def unreached(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if path not in self.stored and path not in self.passed_over]


def moved(successor: str) -> Absence:
    return Absence("moved", f"it now leads to {successor}", successor)


def _canonical(stamp: Stamp) -> object:
    # The path comes with the title, because some sites name one canonical URL on all their pages.
    return tuple(stamp["canonical"])


def _stem(path: str) -> str:
    return re.sub(r"(^|/)index$", "", path.removesuffix(".md").removesuffix(".html"))


def _is_html(path: str) -> bool:
    return format_of(path) == "html"
