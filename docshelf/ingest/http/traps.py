"""Where a site has no end: one answer for any address, copies that lead to copies, and numbers that go on."""

import re
from collections import Counter
from collections.abc import Container
from contextlib import suppress

from docshelf.errors import LimitError, SourceError
from docshelf.ingest import error_pages
from docshelf.ingest.http.site_map import Site
from docshelf.ingest.http.web_pages import Visit, Visitor
from docshelf.ingest.stamps import Stamp

_NO_SUCH_PAGE = "no-such-page-7f3a9c1e"
_MOST_SAMPLES = 4  # requests for a page that cannot exist
_FREE_LEADS = 20  # links on copies that are followed, and one more for each page that is no copy
_MOST_REPEATS = 3  # of one folder's name in a path
_SUSPECT_RUN = 50  # pages that differ only in their numbers, before it is asked whether they ever end
_FAR_AHEAD = 7000  # still a year, to a calendar
_NUMBER = re.compile(r"\d{1,18}")


class Traps:
    """Each is proved by asking the site, or costs it no page that a page of its own links to."""

    def __init__(self, site: Site, visitor: Visitor) -> None:
        self._site, self._visitor = site, visitor
        self.start = Stamp()  # of the first page
        self._samples: dict[str, Stamp] = {}  # by folder, the answer for a page that cannot exist
        self._gists: set[str] = set()
        self._wordings: set[str] = set()
        self._leads: dict[str, None] = {}  # links that only copies have, in order
        self._leads_taken = 0
        self._runs: Counter[str] = Counter()  # by the URL without its numbers
        self._endless: set[str] = set()
        self._cut = ""

    @property
    def example(self) -> str:
        """A link that was not followed, if there is one."""
        return self._cut or next(iter(self._leads), "")

    def is_repeat(self, stamp: Stamp) -> bool:
        return _gist(stamp) in self._gists

    def is_catch_all(self, url: str, visit: Visit, old: Stamp) -> bool:
        """Whether the page is what the site answers for an address that it does not have."""
        folder = url.partition("?")[0].rstrip("/").rpartition("/")[0]
        if folder not in self._samples and len(self._samples) < _MOST_SAMPLES and self._is_odd(visit, old):
            ending = next((each for each in ("/", ".html", ".md") if url.endswith(each)), "")
            self._samples[folder] = self._ask(f"{folder}/{_NO_SUCH_PAGE}{ending}").stamp
        wording = _wording(visit.stamp)
        return any(
            sample["text"] == visit.stamp["text"] or _wording(sample) == wording != _wording(self.start)
            for sample in self._samples.values()
            if sample
        )

    def links_to_follow(self, url: str, visit: Visit) -> list[str]:
        """Those to follow now. The links of a copy are put by for `next_leads`."""
        if not visit.stamp:
            return visit.links
        shape, is_repeat = _shape(url), self.is_repeat(visit.stamp)
        if _wording(visit.stamp) in self._wordings:
            self._runs[shape] += 1
            if self._runs[shape] == _SUSPECT_RUN and self._goes_on(url):
                self._endless.add(shape)
                self._cut = url
        self._gists.add(_gist(visit.stamp))
        self._wordings.add(_wording(visit.stamp))
        links = (
            [link for link in visit.links if _shape(link) != shape] if shape in self._endless else visit.links
        )
        if is_repeat:
            self._leads |= dict.fromkeys(links)
        return [] if is_repeat else links

    def next_leads(self, seen: Container[str]) -> list[str]:
        """A copy may lead to pages of its own, so its links are followed for as long as that pays."""
        unseen = [url for url in self._leads if url not in seen]
        allowed = max(0, _FREE_LEADS + len(self._gists) - self._leads_taken)
        self._leads = dict.fromkeys(unseen[allowed:])
        self._leads_taken += len(unseen[:allowed])
        return unseen[:allowed]

    def is_spiral(self, url: str) -> bool:
        """Whether relative links have wound a path round and round."""
        folders = url[len(self._site.root) :].split("/")
        if len(folders) > _MOST_REPEATS and max(Counter(folders).values()) > _MOST_REPEATS:
            self._cut = url
            return True
        return False

    def _is_odd(self, visit: Visit, old: Stamp) -> bool:
        if not (new := visit.converted):
            return False
        return bool(
            self._site.answers_anything
            or _wording(visit.stamp) in self._wordings
            or ("canonical" in old and old["canonical"][1] != new.title)
            or error_pages.kind_by_heading(new.title, *error_pages.headings(new.text)[:1])
        )

    def _goes_on(self, url: str) -> bool:
        """Whether a page with a far higher number is there too, says the same, and links to a higher one."""
        for number in list(_NUMBER.finditer(url, len(self._site.root)))[:3]:
            far = f"{url[: number.start()]}{int(number[0]) + _FAR_AHEAD}{url[number.end() :]}"
            visit = self._ask(far)
            onward = (link for link in visit.links if _shape(link) == _shape(far))
            if _wording(visit.stamp) in self._wordings and any(
                _numbers(each) > _numbers(far) for each in onward
            ):
                return True
        return False

    def _ask(self, url: str) -> Visit:
        with suppress(SourceError, LimitError):
            if self._site.holds(url) and self._site.allows(url):
                return self._visitor.visit(url, Stamp())
        return Visit([])


def _gist(stamp: Stamp) -> str:
    return stamp.get("gist") or stamp.get("text", "")


def _wording(stamp: Stamp) -> str:
    return stamp.get("wording") or _gist(stamp)


def _shape(url: str) -> str:
    return _NUMBER.sub("0", url)


def _numbers(url: str) -> list[int]:
    return list(map(int, _NUMBER.findall(url)))
