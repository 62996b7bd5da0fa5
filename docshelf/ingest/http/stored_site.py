"""The pages that an earlier crawl stored, and how they led to one another."""

from collections.abc import Callable, Mapping
from functools import cached_property

from docshelf.ingest import stamps
from docshelf.ingest.files.selection import FileSelection
from docshelf.ingest.http.site_map import Site
from docshelf.ingest.stamps import Stamp, stored_links


class StoredSite:
    def __init__(self, site: Site, selection: FileSelection, known: Mapping[str, str], start: str) -> None:
        self._site, self._selection, self._known, self._start = site, selection, known, start

    def reusable(self, url: str) -> Stamp:
        """The stamp by which the URL need not be converted again. Its links are those of one address."""
        stamp = stamps.decode(self._known.get(self._site.path(url)))
        before = stamp["fetched"]["url"] if "fetched" in stamp else ""
        return stamp if before == url or (before and self._site.resolve(before, "") == url) else {}

    def stamp(self, path: str) -> Stamp:
        return stamps.of_any_release(self._known.get(path))

    def url(self, path: str) -> str:
        """Empty if the page came from outside the site as it now is."""
        fetched = self.stamp(path).get("fetched")
        url = fetched and self._site.resolve(fetched["url"], "")
        return url if url and self._site.holds(url) else ""

    def was_linked(self, path: str) -> bool:
        """If not, it took a sitemap or an llms.txt to find it."""
        return path in self._linked

    def is_left_out(self, path: str) -> bool:
        """Whether the options or this release pass over the page, or all pages that led to it."""
        is_cut_off = path in self._linked and path not in self._linked_past_barred
        return not self._selection.wanted(path) or self._is_barred(path) or is_cut_off

    def _is_barred(self, path: str) -> bool:
        url = self.url(path)
        return self._selection.excluded(path) or bool(url and not self._site.documents(url, [url]))

    @cached_property
    def _linked(self) -> set[str]:
        return self._reach(lambda path: False)

    @cached_property
    def _linked_past_barred(self) -> set[str]:
        return self._reach(self._is_barred)

    def _reach(self, is_barred: Callable[[str], bool]) -> set[str]:
        found, pending, urls = {self._start}, [self._start], set[str]()
        while pending:
            links = set(stored_links(self.stamp(pending.pop()))) - urls
            urls |= links
            paths = {self._site.path(url) for url in links if self._site.holds(url)} - found
            found |= paths
            pending += (path for path in paths if not is_barred(path))
        return found
