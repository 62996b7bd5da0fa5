"""Walking a docs site: which URLs are visited, in what order, and which of them are stored."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

from docshelf.errors import LimitError, SourceError
from docshelf.ingest import stamps
from docshelf.ingest.formats import format_of
from docshelf.ingest.source import Kept
from docshelf.ingest.sources.documents import Item
from docshelf.ingest.sources.fetching import FetchError, Reply
from docshelf.ingest.sources.selection import matcher
from docshelf.ingest.sources.site_map import Site, llms_txt_links
from docshelf.ingest.sources.visit import Visit, Visitor, stored_links
from docshelf.settings import CRAWL_PAGES
from docshelf.types import Page, Problem, Progress, SourceOptions, Step

_CONNECTIONS = 6  # what a browser opens to one host
_AHEAD = 4 * _CONNECTIONS  # Replies are handled in the order asked, so that every run stores the same pages.
_URLS_PER_PAGE = 3  # Redirects, aliases and dead links are visited too, and must also come to an end.
_MAX_SILENT = 2 * _CONNECTIONS  # failures in a row after which the site counts as down
_TWIN_SAMPLES = 3


class Crawl:
    def __init__(
        self, site: Site, start: Reply, options: SourceOptions, known: Mapping[str, str], progress: Progress
    ) -> None:
        self._site, self._known, self._progress = site, known, progress
        self._visitor = Visitor(site, start)
        self._start = start
        self._included = matcher(options.include) if options.include else lambda path: True
        self._excluded = matcher(options.exclude)
        self._limit = CRAWL_PAGES.value
        self._queue: deque[str] = deque()
        self._seen: set[str] = set()
        self._follows_links = True
        self._stored: set[str] = set()
        self._settled: set[str] = set()  # paths that were reached, and are not to be stored
        self._claimed: set[object] = set()  # what stored pages are known by, apart from their paths
        self._aliases: list[tuple[str, Visit]] = []  # pages that name another as canonical wait for it
        self._incomplete = False
        self._silent = 0
        self._stopped = ""
        self._counts: Counter[str] = Counter()
        self._ways: list[str] = []

    def pages(self) -> Iterator[Item]:
        for item in self._walk(self._start):
            self._counts[item.kind if isinstance(item, Problem) else type(item).__name__] += 1
            yield item

    def notes(self) -> list[str]:
        kinds = {
            "Page": "fetched",
            "Kept": "kept",
            "copy": "duplicate",
            "skipped": "skipped",
            "failed": "failed",
        }
        counts = ", ".join(
            f"{self._counts[kind]:,} {word}" for kind, word in kinds.items() if self._counts[kind]
        )
        return [
            f"Read {self._site.root} through {', '.join(self._ways)}: {counts}.",
            *filter(None, [self._stopped]),
        ]

    def _walk(self, start: Reply) -> Iterator[Item]:
        url = self._site.resolve(start.url, "") or start.url
        self._seen.add(url)
        old = self._old(url)
        first = self._visitor.visit(url, old, start)
        listed = [] if url.endswith("llms.txt") else self._site.from_llms_txt()
        if self._visitor.look_for_twins([url, *(listed or first.links)][:_TWIN_SAMPLES]):
            first = self._visitor.visit(url, old, start)
        pool = ThreadPoolExecutor(_CONNECTIONS)
        try:
            if url.endswith("llms.txt"):
                yield from self._read_list(pool, url, first, start)
            else:
                yield from self._read_site(pool, url, first, listed)
            if self._incomplete or self._site.problems:
                # Stored pages may have been cut off by the failure, so each is asked after by name.
                self._enqueue(self._unreached_urls())
                yield from self._drain(pool)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        yield from self._site.problems
        for url, visit in self._aliases:
            yield from self._store(url, visit)
        if self._stopped or self._incomplete or self._site.problems:
            yield from (Kept(path, self._known[path]) for path in self._unreached())

    def _read_list(self, pool: ThreadPoolExecutor, url: str, first: Visit, start: Reply) -> Iterator[Item]:
        self._ways.append("llms.txt")
        self._follows_links = False
        for link in dict.fromkeys(llms_txt_links(start.body.decode(errors="replace"), url)):
            if (target := self._site.resolve(url, link)) and not self._site.holds(target):
                yield Problem("skipped", target, "it is outside the starting path")
        yield from self._handle(url, first)
        yield from self._drain(pool)

    def _read_site(
        self, pool: ThreadPoolExecutor, url: str, first: Visit, listed: list[str]
    ) -> Iterator[Item]:
        # What llms.txt lists goes first, so a page that it gives as Markdown is not fetched as HTML too.
        self._follows_links = False
        self._enqueue(listed)
        yield from self._drain(pool)
        self._follows_links = True
        yield from self._handle(url, first)
        mapped = self._enqueue(self._site.from_sitemaps())
        self._ways += [
            way for way, used in [("llms.txt", listed), ("its sitemap", mapped), ("its links", True)] if used
        ]
        yield from self._drain(pool)

    def _enqueue(self, urls: Iterable[str]) -> bool:
        """Queue the URLs that are new, and say whether there were any URLs at all."""
        url = None
        for url in urls:
            if url in self._seen or not self._site.holds(url):
                continue
            if len(self._seen) >= self._limit * _URLS_PER_PAGE:
                self._stop_at_limit()
                break
            self._seen.add(url)
            self._queue.append(url)
        return url is not None

    def _drain(self, pool: ThreadPoolExecutor) -> Iterator[Item]:
        running: deque[tuple[str, Future[Visit]]] = deque()
        while (self._queue or running) and self._silent < _MAX_SILENT:
            while self._queue and len(running) < _AHEAD:
                url = self._queue.popleft()
                path = self._site.path(url)
                if (
                    path in self._stored
                    or self._excluded(path)
                    or _twin_key(path, other=True) in self._claimed
                ):
                    self._settled.add(path)
                elif not self._site.allows(url):
                    self._settled.add(path)
                    yield Problem("skipped", path, "robots.txt forbids it")
                elif len(self._stored) >= self._limit:
                    self._stop_at_limit()
                else:
                    running.append((url, pool.submit(self._visitor.visit, url, self._old(url))))
            if running:
                yield from self._collect(*running.popleft())
                self._progress(
                    Step("Reading", len(self._seen) - len(self._queue) - len(running), len(self._seen))
                )

    def _collect(self, url: str, future: Future[Visit]) -> Iterator[Item]:
        try:
            visit = future.result()
        except (SourceError, LimitError) as error:
            yield from self._fail(url, error)
        else:
            self._silent = 0
            yield from self._handle(url, visit)

    def _fail(self, url: str, error: Exception) -> Iterator[Item]:
        path = self._site.path(url)
        gone = isinstance(error, FetchError) and error.gone
        if isinstance(error, FetchError) and error.status not in range(400, 429):
            self._silent += 1
            if self._silent == _MAX_SILENT:
                self._stopped = "The site stopped answering, so the rest was not fetched. Refresh it later."
        self._incomplete |= not gone or path in self._known
        if gone:
            self._settled.add(path)
        elif path in self._known and self._follows_links:
            self._enqueue(stored_links(self._old(url)))
        yield Problem("failed", path, str(error))

    def _handle(self, url: str, visit: Visit) -> Iterator[Item]:
        path = self._site.path(url)
        is_redirect = not visit.stamp and not visit.skipped
        if self._follows_links or is_redirect or url.endswith("llms.txt"):
            self._enqueue(visit.links)
        if not visit.stamp or self._excluded(path) or not self._included(path):
            self._settled.add(path)
            if visit.skipped:
                yield Problem("skipped", path, visit.skipped)
        elif visit.stamp["canonical"][0] != path:
            self._aliases.append((url, visit))
        else:
            yield from self._store(url, visit)

    def _store(self, url: str, visit: Visit) -> Iterator[Item]:
        path = self._site.path(url)
        # The title is part of the claim because some sites name one canonical URL on all their pages.
        claims = {visit.stamp["text"], tuple(visit.stamp["canonical"])}
        if path in self._stored:
            return
        if not self._claimed.isdisjoint({*claims, _twin_key(path, other=True)}):
            self._settled.add(path)
            self._counts["copy"] += 1
        elif len(self._stored) >= self._limit:
            self._stop_at_limit()
        else:
            self._stored.add(path)
            self._claimed |= {*claims, _twin_key(path)}
            stamp = stamps.encode(visit.stamp)
            new = visit.converted
            yield Page(path, url, new.text, new.title, stamp) if new else Kept(path, stamp)

    def _stop_at_limit(self) -> None:
        self._stopped = f"{CRAWL_PAGES.exceeded('The site')} The rest was left out."

    def _old(self, url: str) -> stamps.Stamp:
        return stamps.decode(self._known.get(self._site.path(url)))

    def _unreached(self) -> list[str]:
        return [path for path in self._known if path not in self._stored and path not in self._settled]

    def _unreached_urls(self) -> Iterator[str]:
        fetched = (stamps.decode(self._known[path]).get("fetched") for path in self._unreached())
        return (record["url"] for record in fetched if record)


def _twin_key(path: str, *, other: bool = False) -> tuple[str, bool]:
    """What a web page and its Markdown twin have in common, and which of the two this is (or is not)."""
    stem = re.sub(r"(^|/)index$", "", path.removesuffix(".md").removesuffix(".html"))
    return stem, (format_of(path) == "html") != other
