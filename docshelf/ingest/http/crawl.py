"""Walking a docs site: its llms.txt, then its sitemaps and links, then any stored page that was cut off."""

from collections import Counter, deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from docshelf.advice import Notice
from docshelf.errors import LimitError, SourceError
from docshelf.ingest import stamps
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.http import repeats
from docshelf.ingest.http.descriptions import SloganFilter
from docshelf.ingest.http.editions import Editions, stem
from docshelf.ingest.http.fetching import FetchError, Response
from docshelf.ingest.http.frontier import Frontier, Ledger, Redirects, moved
from docshelf.ingest.http.site_map import Site, is_download, llms_txt_links
from docshelf.ingest.http.stored_site import StoredSite
from docshelf.ingest.http.traps import Traps
from docshelf.ingest.http.web_pages import Visit, Visitor
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.source import LEFT_OUT, Absence, Item, Kept
from docshelf.settings import CRAWL_PAGES
from docshelf.types import Page, Problem, Step

_CONNECTIONS = 6  # what a browser opens to one host
_AHEAD = 4 * _CONNECTIONS  # Replies are handled in the order asked, so that every run stores the same pages.
_MAX_SILENT = 2 * _CONNECTIONS  # failures in a row after which the site counts as down
_TWIN_SAMPLES = 3
_PDF = "it is a PDF, which may repeat the site. To read it, add its address"
_OUTCOMES = ("fetched", "kept", "duplicate", "skipped", "failed")


@dataclass
class _Tally:
    """How the crawl has gone."""

    ways: list[str] = field(default_factory=list)  # in which pages were found
    outcomes: Counter[str] = field(default_factory=Counter)
    silent: int = 0  # failures in a row
    has_gaps: bool = False  # a page failed, so what it links to may not have been reached
    is_full: bool = False
    is_revisiting: bool = False  # stored pages that nothing has led to

    @property
    def is_down(self) -> bool:
        return self.silent >= _MAX_SILENT


class Crawl:
    def __init__(self, site: Site, start: Response, ingestion: Ingestion, known: Mapping[str, str]) -> None:
        self._site, self._start, self._known = site, start, known
        self._selection, self._progress, self._evidence = (
            ingestion.selection,
            ingestion.progress,
            ingestion.evidence,
        )
        self._url = site.resolve(start.url, "") or start.url
        self._ledger, self._tally, self._descriptions = Ledger(), _Tally(), SloganFilter()
        self._stored = StoredSite(site, self._selection, known, site.path(self._url))
        self._visitor, self._redirects = Visitor(site, start), Redirects()
        self._traps = Traps(site, self._visitor)
        self._editions = Editions(site, self._url, self._ledger.by_stem, self._sample)
        self._frontier = Frontier(site, self._editions.holds_back)
        self._failed: set[str] = set()  # the paths that got no answer, or a server's error
        self._aliases: list[tuple[str, Visit]] = []  # pages that name another as canonical wait for it
        self._suspects: list[tuple[str, Visit]] = []  # and those that may repeat others wait for all

    def pages(self, asked: str) -> Iterator[Item]:
        """`asked` is the address that led to the first page."""
        self._evidence.start = self._site.path(self._url)
        if (url := self._site.resolve(asked, "")) and url != self._url and self._site.holds(url):
            self._redirects.add(url, self._url)
        for item in self._walk():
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
            notes.append(Notice(CRAWL_PAGES.exceeded("The site"), "The rest was left out."))
        if example := self._traps.example:
            notes.append(
                f"Some links lead on without end to more of the same, as at {example}, and were left."
            )
        return notes + self._editions.notes()

    def _walk(self) -> Iterator[Item]:
        site, frontier, tally, url = self._site, self._frontier, self._tally, self._url
        frontier.seen.add(url)
        is_list = url.endswith("llms.txt")
        listed, mapped = [] if is_list else site.from_llms_txt(), []
        first = self._visitor.visit(url, self._stored.reusable(url), self._start)
        if self._visitor.look_for_twins([url, *(listed or first.links)][:_TWIN_SAMPLES]):
            first = self._visitor.visit(url, self._stored.reusable(url), self._start)
        self._traps.start = first.stamp

        if is_list:
            tally.ways.append("llms.txt")
            yield from self._outside(url, self._start)
            yield from self._handle(url, first, follow=True)
        else:
            # What llms.txt lists goes first, so a page that it gives as Markdown is not fetched as HTML too.
            frontier.add(listed)
            yield from self._visit_waiting(follow=False)
            yield from self._handle(url, first, follow=True)
            frontier.add(site.from_scripts(self._start))
            frontier.add(mapped := list(site.from_sitemaps()))
            tally.ways += [*["llms.txt"] * bool(listed), *["its sitemap"] * bool(mapped), "its links"]
        yield from self._visit_all(follow=not is_list)

        tally.is_revisiting = True
        frontier.add(self._cut_off(has_llms_txt=bool(listed), has_sitemap=bool(mapped)))
        yield from self._visit_all(follow=not is_list)
        yield from site.problems
        for alias, visit in self._aliases:
            yield from self._store_unless_suspect(alias, visit)
        yield from self._store_suspects()
        yield from self._descriptions.released()
        yield from self._settle_redirects()
        yield from self._account_for_the_rest()

    def _visit_all(self, follow: bool) -> Iterator[Item]:
        """What is waiting, then the menus of its folders, then the folders that are named like editions."""
        frontier = self._frontier
        while not self._tally.is_down:
            yield from self._visit_waiting(follow)
            frontier.add(self._site.from_menus(sorted(frontier.seen) if self._site.docsify else ()))
            while not frontier.waiting and (urls := self._editions.next_to_read()):
                frontier.add(urls)
            if not frontier.waiting:
                return

    def _sample(self, url: str, follow: bool = True) -> Visit:
        with suppress(SourceError, LimitError):
            if self._site.allows(url) and not self._selection.excluded(self._site.path(url)):
                visit = self._visitor.visit(url, self._stored.reusable(url))
                return self._sample(visit.links[0], follow=False) if follow and visit.is_redirect else visit
        return Visit([])

    def _store_suspects(self) -> Iterator[Item]:
        stored = self._ledger.stored.values() if self._suspects else ()
        lines = {line for stamp in stored for line in repeats.unpacked_lines(stamp.get("lines", ""))}
        titles = {stamp["canonical"][1] for stamp in stored}
        # The short ones first, since a long one may join them.
        for url, visit in sorted(self._suspects, key=lambda each: len(each[1].stamp["lines"])):
            path, text = self._site.path(url), visit.converted.text if visit.converted else ""
            is_repeat = repeats.only_repeats(path, text, lines) or repeats.only_previews(path, text, titles)
            if is_repeat and not self._ledger.as_duplicate(path, visit.stamp):
                self._leave_repeat(path)
            else:
                lines |= repeats.unpacked_lines(visit.stamp["lines"])
                yield from self._store(url, visit)

    def _leave_repeat(self, path: str) -> None:
        self._ledger.passed_over[path] = LEFT_OUT
        self._tally.outcomes["duplicate"] += 1

    def _cut_off(self, *, has_llms_txt: bool, has_sitemap: bool) -> Iterator[str]:
        """The stored pages that a failure, or a missing list of pages, may have kept from the crawl."""
        site, stored = self._site, self._stored
        has_gaps = self._tally.has_gaps or site.problems or self._traps.example
        for path in self._ledger.unreached(self._known):
            if not (url := stored.url(path)) or url in self._frontier.seen:
                continue
            has_list = (
                has_sitemap and not site.has_broken_sitemap and (has_llms_txt or path.endswith(".html"))
            )
            is_cut_off = has_gaps or not (has_list or stored.was_linked(path))
            if is_cut_off and not stored.is_left_out(path):
                yield url

    def _settle_redirects(self) -> Iterator[Problem]:
        ledger = self._ledger
        for url in self._redirects.targets:
            path = self._site.path(url)
            if (end := self._redirects.end_of(url)) is None:
                ledger.passed_over[path] = Absence("unusable", "it redirects endlessly")
                if self._redirects.is_first(url):
                    yield Problem("failed", path, "it redirects endlessly")
            elif (successor := self._site.path(end)) in ledger.stored:
                ledger.passed_over[path] = moved(successor)
            else:
                unread = Absence("unusable", f"it redirects to {successor}, which could not be read")
                is_edition = self._editions.is_left_out(successor)
                there = ledger.passed_over.get(successor, LEFT_OUT if is_edition else unread)
                ledger.passed_over[path] = moved(there.successor) if there.cause == "copied" else there

    def _account_for_the_rest(self) -> Iterator[Kept]:
        tally, absences = self._tally, self._evidence.absences
        absences |= self._ledger.passed_over
        for path in self._ledger.unreached(self._known):
            if self._stored.is_left_out(path) or self._editions.is_left_out(path):
                absences[path] = LEFT_OUT
            elif path in self._failed or tally.is_down or tally.is_full or self._frontier.overflowed:
                if tally.is_down and path not in self._failed:
                    absences[path] = Absence("unanswered", "the site stopped answering")
                yield Kept(path, self._known[path])
            elif "fetched" in self._stored.stamp(path):
                absences[path] = Absence("unlinked", "nothing leads to it any more")

    def _outside(self, url: str, llms_txt: Response) -> Iterator[Problem]:
        for link in dict.fromkeys(llms_txt_links(llms_txt.body.decode(errors="replace"), url)):
            if (target := self._site.resolve(url, link)) and not self._site.holds(target):
                yield Problem("skipped", target, "it is outside the starting path")

    def _visit_waiting(self, follow: bool) -> Iterator[Item]:
        """Until none is waiting. With `follow`, each page's links wait their turn too."""
        waiting, seen = self._frontier.waiting, self._frontier.seen
        running: deque[tuple[str, Future[Visit]]] = deque()
        pool = ThreadPoolExecutor(_CONNECTIONS)
        try:
            while (waiting or running) and not self._tally.is_down:
                if waiting and len(running) < _AHEAD:
                    url = waiting.popleft()
                    if (yield from self._is_worth_visiting(url)):
                        running.append(
                            (url, pool.submit(self._visitor.visit, url, self._stored.reusable(url)))
                        )
                else:
                    yield from self._collect(*running.popleft(), follow)
                    self._progress(Step("Reading", len(seen) - len(waiting) - len(running), len(seen)))
                if not waiting and not running:
                    self._frontier.add(self._traps.next_leads(seen))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _is_worth_visiting(self, url: str) -> Generator[Problem, None, bool]:
        path, ledger = self._site.path(url), self._ledger
        if path in ledger.stored:
            return False
        if self._selection.excluded(path) or self._traps.is_spiral(url):
            ledger.passed_over[path] = LEFT_OUT
        elif is_download(url):
            ledger.passed_over[path] = LEFT_OUT
            yield Problem("skipped", url, _PDF if format_of(path) == "pdf" else "it is an e-book")
        elif twin := ledger.twin_of(path):
            ledger.passed_over[path] = moved(twin)
        elif not self._site.allows(url):
            ledger.passed_over[path] = Absence("gone", "robots.txt forbids it")
            yield Problem("skipped", path, "robots.txt forbids it")
        else:
            return self._has_room()
        return False

    def _collect(self, url: str, future: Future[Visit], follow: bool) -> Iterator[Item]:
        try:
            visit = future.result()
        except (SourceError, LimitError) as error:
            yield self._fail(url, error, follow)
        else:
            self._tally.silent = 0
            yield from self._handle(url, visit, follow)

    def _fail(self, url: str, error: Exception, follow: bool) -> Problem:
        path, tally = self._site.path(url), self._tally
        is_gone = isinstance(error, FetchError) and error.gone
        is_silent = isinstance(error, FetchError) and error.status not in range(400, 429)
        tally.silent += is_silent
        tally.has_gaps |= not is_gone or path in self._known
        if is_gone:
            self._pass_over(path, Absence("gone" if tally.is_revisiting else "dead link", str(error)))
        elif is_silent:
            self._failed.add(path)
        else:
            self._pass_over(path, Absence("unusable", str(error)))
        if follow and not is_gone:
            self._frontier.add(stamps.stored_links(self._stored.stamp(path)))
        return Problem("failed", path, str(error))

    def _handle(self, url: str, visit: Visit, follow: bool) -> Iterator[Item]:
        path = self._site.path(url)
        if visit.is_listing:
            self._frontier.add(visit.links if follow else ())
            self._leave_repeat(path)
            return
        if visit.is_redirect:
            if self._redirects.add(url, visit.links[0]):
                self._frontier.add(visit.links)
            return
        if visit.stamp and self._is_catch_all(url, visit):
            yield self._skip(
                path, "it is what the site answers for any address", visit.stamp["fetched"]["body"]
            )
            return
        if follow or url.endswith("llms.txt"):
            self._frontier.add(self._traps.links_to_follow(url, visit))
        if visit.skipped:
            yield self._skip(path, visit.skipped, visit.body)
        elif not self._selection.wanted(path):
            self._ledger.passed_over[path] = LEFT_OUT
        elif visit.stamp["canonical"][0] != path:
            self._aliases.append((url, visit))
            if stem(visit.stamp["canonical"][0]) == stem(path):  # one of the two is sure to be stored
                self._ledger.by_stem.setdefault(stem(path), visit.stamp)
        else:
            yield from self._store_unless_suspect(url, visit)

    def _store_unless_suspect(self, url: str, visit: Visit) -> Iterator[Item]:
        if visit.may_repeat:
            self._suspects.append((url, visit))
        else:
            yield from self._store(url, visit)

    def _is_catch_all(self, url: str, visit: Visit) -> bool:
        """The page that a site falls back on may be a real one: its home, or one that was stored."""
        path = self._site.path(url)
        if url == self._url or path == "index.html":
            return False
        is_same = not visit.converted or self._is_as_stored(path, visit.stamp["fetched"]["body"])
        if is_same and not self._traps.is_repeat(visit.stamp):
            return False
        return self._traps.is_catch_all(url, visit, self._stored.stamp(path))

    def _skip(self, path: str, reason: str, body: str) -> Problem:
        self._pass_over(path, LEFT_OUT if self._is_as_stored(path, body) else Absence("unusable", reason))
        return Problem("skipped", path, reason)

    def _pass_over(self, path: str, absence: Absence) -> None:
        self._ledger.passed_over[path] = absence if self._selection.wanted(path) else LEFT_OUT

    def _is_as_stored(self, path: str, body: str) -> bool:
        return stamps.content(self._known.get(path, ""), path) == (body,)

    def _store(self, url: str, visit: Visit) -> Iterator[Item]:
        path, ledger = self._site.path(url), self._ledger
        if path in ledger.stored:
            return
        if duplicate := ledger.as_duplicate(path, visit.stamp):
            ledger.passed_over[path] = duplicate
            self._tally.outcomes["duplicate"] += 1
        elif self._has_room():
            ledger.store(path, visit.stamp)
            stamp, new = stamps.encode(visit.stamp), visit.converted
            item = Page(path, url, new.text, new.title, stamp) if new else Kept(path, stamp)
            yield from self._descriptions.passed(item, visit)

    def _has_room(self) -> bool:
        """Asked only on behalf of a page, so a no means that one was left out."""
        self._tally.is_full = len(self._ledger.stored) >= CRAWL_PAGES.value
        return not self._tally.is_full
