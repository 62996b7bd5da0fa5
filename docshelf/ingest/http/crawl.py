"""Walking a docs site: its llms.txt, then its sitemaps and links, then any stored page that was cut off."""

from collections import Counter, deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from docshelf.errors import LimitError, SourceError
from docshelf.ingest import stamps
from docshelf.ingest.files.selection import FileSelection
from docshelf.ingest.http.fetching import FetchError, Response
from docshelf.ingest.http.frontier import Frontier, Ledger
from docshelf.ingest.http.site_map import Site, llms_txt_links
from docshelf.ingest.http.web_pages import Visit, Visitor, stored_links
from docshelf.ingest.source import Item, Kept
from docshelf.settings import CRAWL_PAGES
from docshelf.types import Page, Problem, Progress, Step

_CONNECTIONS = 6  # what a browser opens to one host
_AHEAD = 4 * _CONNECTIONS  # Replies are handled in the order asked, so that every run stores the same pages.
_MAX_SILENT = 2 * _CONNECTIONS  # failures in a row after which the site counts as down
_TWIN_SAMPLES = 3
_OUTCOMES = ("fetched", "kept", "duplicate", "skipped", "failed")


@dataclass
class _Tally:
    """How the crawl has gone."""

    ways: list[str] = field(default_factory=list)  # in which pages were found
    outcomes: Counter[str] = field(default_factory=Counter)
    silent: int = 0  # failures in a row
    has_gaps: bool = False  # a page failed, so what it links to may not have been reached
    is_full: bool = False

    @property
    def is_down(self) -> bool:
        return self.silent >= _MAX_SILENT


class Crawl:
    def __init__(
        self, site: Site, selection: FileSelection, known: Mapping[str, str], progress: Progress
    ) -> None:
        self._site, self._selection, self._known, self._progress = site, selection, known, progress
        self._frontier, self._ledger, self._tally = Frontier(site), Ledger(), _Tally()
        self._aliases: list[tuple[str, Visit]] = []  # pages that name another as canonical wait for it

    def pages(self, start: Response) -> Iterator[Item]:
        for item in self._walk(start):
            outcome = (
                item.kind if isinstance(item, Problem) else "kept" if isinstance(item, Kept) else "fetched"
            )
            self._tally.outcomes[outcome] += 1
            yield item

    def notes(self) -> list[str]:
        tally = self._tally
        counts = ", ".join(f"{tally.outcomes[each]:,} {each}" for each in _OUTCOMES if tally.outcomes[each])
        notes = [f"Read {self._site.root} through {', '.join(tally.ways)}: {counts}."]
        if tally.is_down:
            notes.append("The site stopped answering, so the rest was not fetched. Refresh it later.")
        elif tally.is_full or self._frontier.overflowed:
            notes.append(f"{CRAWL_PAGES.exceeded('The site')} The rest was left out.")
        return notes

    def _walk(self, start: Response) -> Iterator[Item]:
        site, frontier, tally = self._site, self._frontier, self._tally
        url, visitor = site.resolve(start.url, "") or start.url, Visitor(site, start)
        frontier.seen.add(url)
        is_list = url.endswith("llms.txt")
        listed = [] if is_list else site.from_llms_txt()
        first = visitor.visit(url, self._old(url), start)
        if visitor.look_for_twins([url, *(listed or first.links)][:_TWIN_SAMPLES]):
            first = visitor.visit(url, self._old(url), start)

        if is_list:
            tally.ways.append("llms.txt")
            yield from self._outside(url, start)
            yield from self._handle(url, first, follow=True)
        else:
            # What llms.txt lists goes first, so a page that it gives as Markdown is not fetched as HTML too.
            frontier.add(listed)
            yield from self._visit_waiting(visitor, follow=False)
            yield from self._handle(url, first, follow=True)
            frontier.add(mapped := list(site.from_sitemaps()))
            tally.ways += [*["llms.txt"] * bool(listed), *["its sitemap"] * bool(mapped), "its links"]
        yield from self._visit_waiting(visitor, follow=not is_list)

        if has_gaps := tally.has_gaps or bool(site.problems):
            records = (stamps.decode(self._known[path]).get("fetched") for path in self._unreached())
            frontier.add(record["url"] for record in records if record)
            yield from self._visit_waiting(visitor, follow=not is_list)
        yield from site.problems
        for alias, visit in self._aliases:
            yield from self._store(alias, visit)
        if has_gaps or tally.is_full or frontier.overflowed:
            yield from (Kept(path, self._known[path]) for path in self._unreached())

    def _outside(self, url: str, llms_txt: Response) -> Iterator[Problem]:
        for link in dict.fromkeys(llms_txt_links(llms_txt.body.decode(errors="replace"), url)):
            if (target := self._site.resolve(url, link)) and not self._site.holds(target):
                yield Problem("skipped", target, "it is outside the starting path")

    def _visit_waiting(self, visitor: Visitor, follow: bool) -> Iterator[Item]:
        """Until none is waiting. With `follow`, each page's links wait their turn too."""
        waiting, seen = self._frontier.waiting, self._frontier.seen
        running: deque[tuple[str, Future[Visit]]] = deque()
        pool = ThreadPoolExecutor(_CONNECTIONS)
        try:
            while (waiting or running) and not self._tally.is_down:
                if waiting and len(running) < _AHEAD:
                    url = waiting.popleft()
                    if (yield from self._is_worth_visiting(url)):
                        running.append((url, pool.submit(visitor.visit, url, self._old(url))))
                else:
                    yield from self._collect(*running.popleft(), follow)
                    self._progress(Step("Reading", len(seen) - len(waiting) - len(running), len(seen)))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _is_worth_visiting(self, url: str) -> Generator[Problem, None, bool]:
        path, ledger = self._site.path(url), self._ledger
        if path in ledger.stored or ledger.has_twin_of(path) or self._selection.excluded(path):
            ledger.passed_over.add(path)
            return False
        if not self._site.allows(url):
            ledger.passed_over.add(path)
            yield Problem("skipped", path, "robots.txt forbids it")
            return False
        return self._has_room()

    def _collect(self, url: str, future: Future[Visit], follow: bool) -> Iterator[Item]:
        try:
            visit = future.result()
        except (SourceError, LimitError) as error:
            yield self._fail(url, error, follow)
        else:
            self._tally.silent = 0
            yield from self._handle(url, visit, follow)

    def _fail(self, url: str, error: Exception, follow: bool) -> Problem:
        path = self._site.path(url)
        is_gone = isinstance(error, FetchError) and error.gone
        self._tally.silent += isinstance(error, FetchError) and error.status not in range(400, 429)
        self._tally.has_gaps |= not is_gone or path in self._known
        if is_gone:
            self._ledger.passed_over.add(path)
        elif follow:
            self._frontier.add(stored_links(self._old(url)))
        return Problem("failed", path, str(error))

    def _handle(self, url: str, visit: Visit, follow: bool) -> Iterator[Item]:
        path = self._site.path(url)
        is_redirect = not visit.stamp and not visit.skipped
        if follow or is_redirect or url.endswith("llms.txt"):
            self._frontier.add(visit.links)
        if not visit.stamp or not self._selection.wanted(path):
            self._ledger.passed_over.add(path)
            if visit.skipped:
                yield Problem("skipped", path, visit.skipped)
        elif visit.stamp["canonical"][0] != path:
            self._aliases.append((url, visit))
        else:
            yield from self._store(url, visit)

    def _store(self, url: str, visit: Visit) -> Iterator[Item]:
        path, ledger = self._site.path(url), self._ledger
        if path in ledger.stored:
            return
        if ledger.has_copy_of(path, visit.stamp):
            ledger.passed_over.add(path)
            self._tally.outcomes["duplicate"] += 1
        elif self._has_room():
            ledger.store(path, visit.stamp)
            stamp, new = stamps.encode(visit.stamp), visit.converted
            yield Page(path, url, new.text, new.title, stamp) if new else Kept(path, stamp)

    def _has_room(self) -> bool:
        """Asked only on behalf of a page, so a no means that one was left out."""
        self._tally.is_full = len(self._ledger.stored) >= CRAWL_PAGES.value
        return not self._tally.is_full

    def _old(self, url: str) -> stamps.Stamp:
        return stamps.decode(self._known.get(self._site.path(url)))

    def _unreached(self) -> list[str]:
        return self._ledger.unreached(self._known)
