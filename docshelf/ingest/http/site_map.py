"""The part of a website that is to be read, and what robots.txt, llms.txt and sitemaps say about it."""

import gzip
import re
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from urllib.parse import quote, unquote, urljoin, urlsplit
from xml.etree import ElementTree

from protego import Protego

from docshelf.decoding import decode
from docshelf.errors import FormatError, LimitError, SourceError
from docshelf.ingest.formats.markdown.links import markdown_links
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.http.docsify import Docsify
from docshelf.ingest.http.fetching import AGENT, Fetcher, FetchError, Response
from docshelf.ingest.http.repeats import GENERATED
from docshelf.settings import DOCUMENT_SIZE
from docshelf.types import Problem

_MAX_SITEMAPS = 100
_MAX_URL_LENGTH = 2000
_ASSET = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|ico|css|m?js|json|xml|rss|atom|ya?ml|toml|csv|zip|t?gz|bz2|xz|"
    r"tar|whl|exe|dmg|msi|mp[34]|webm|mov|woff2?|ttf|py|sh|inv|webmanifest)$",
    re.I,
)
_DOWNLOAD = re.compile(r"\.(pdf|epub)$", re.I)  # as often as not, the whole site again
_EDITION = re.compile(r"((en|latest|stable|current|v?\d[\w.]*)/)*")
_DOXYGEN_MENU = re.compile(rb'src="([./]*+menudata\.js)"')
_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype\s+html|html)", re.I)


def is_html(response: Response) -> bool:
    """Whether the body is a web page, as the fallback of a single-page site is under any name."""
    if _HTML_START.match(response.body):
        return True
    # Some servers call everything HTML.
    return "html" in response.media_type and (format_of(urlsplit(response.url).path) or "html") == "html"


def is_download(url: str) -> bool:
    return bool(_DOWNLOAD.search(url.partition("?")[0]))


def folder_of(url: str) -> str:
    """The folder that a URL stands for: its own if it names a document, else itself."""
    url = url.partition("?")[0]
    name = urlsplit(url).path.rpartition("/")[2]
    return url.removesuffix(name) if format_of(name) or name.endswith(".php") else url.rstrip("/") + "/"


def root_after_redirect(asked: str, reached: str) -> str:
    """/docs/ stays the root when it leads to /docs/intro/, but / narrows to /en/stable/."""
    wanted, root = urlsplit(folder_of(asked)).path, folder_of(reached)
    path = urlsplit(root).path
    if not path.startswith(wanted) or not (edition := _EDITION.match(path, len(wanted))):
        return root
    return root.removesuffix(path[edition.end() :])


def read_robots(fetcher: Fetcher, url: str) -> Protego:
    """The rules of the URL's host, which must allow the URL itself."""
    text = ""
    try:
        text = decode(fetcher.get("/robots.txt", base=url).body)
    except FetchError as error:
        # RFC 9309: a missing file allows everything, and one that cannot be reached allows nothing.
        if error.status not in range(400, 429):
            raise
    except (FormatError, LimitError):
        pass
    robots = Protego.parse(text)
    if not robots.can_fetch(url, AGENT):
        raise SourceError(
            f"The site's robots.txt forbids fetching {url}. Add its repository or package instead."
        )
    return robots


class Site:
    def __init__(
        self,
        fetcher: Fetcher,
        root: str,
        robots: Protego,
        *,
        keep_queries: bool,
        docsify: Docsify | None = None,
    ) -> None:
        self.fetcher, self.docsify = fetcher, docsify
        self._menus: dict[str, list[str]] = {}
        self._keep_queries = keep_queries
        self._origin = urlsplit(root)
        self.root = self._normalise(root) or root
        self._resolve = lru_cache(100_000)(self._join)
        self.problems: list[Problem] = []  # A list of pages that failed leaves the crawl incomplete.
        self.has_broken_sitemap = False  # One that the site names lists nothing.
        self.answers_anything = False  # It sent a web page for a list of pages.
        self._robots = robots
        fetcher.delay = self._robots.crawl_delay(AGENT) or 0

    def allows(self, url: str) -> bool:
        return self._robots.can_fetch(url, AGENT)

    def holds(self, url: str) -> bool:
        return url.startswith(self.root) or url == self.root[:-1]

    def path(self, url: str) -> str:
        address, _, query = url[len(self.root) :].partition("?")
        path = unquote(address) + ("index.html" if not address or address.endswith("/") else "")
        path += f"-{quote(query, safe='=&')}" if query else ""
        return path if format_of(path) else f"{path}.html"

    def resolve(self, page: str, href: str) -> str | None:
        """A link's URL in the one spelling that the crawl uses, or None if it is not a web address."""
        href = href.strip().partition("#")[0]
        if not href or href.startswith("?"):
            return self._join(page, href)
        # Navigation repeats on every page of a folder, and resolving it is most of a crawl's own work.
        return self._resolve(page[: page.partition("?")[0].rfind("/") + 1], href)

    def documents(self, page: str, hrefs: Iterable[str]) -> list[str]:
        """The links that may be documents of this site."""
        urls = dict.fromkeys(self.resolve(page, href) for href in hrefs)
        return [url for url in urls if url and self.holds(url) and _may_be_document(url[len(self.root) :])]

    def _join(self, base: str, href: str) -> str | None:
        try:
            return self._normalise(urljoin(base, href))
        except ValueError:
            return None

    def _normalise(self, url: str) -> str | None:
        parts = urlsplit(url)
        path = unquote(parts.path or "/", errors="surrogateescape")
        if (
            parts.scheme not in ("http", "https")
            or len(url) > _MAX_URL_LENGTH
            or ".." in re.split(r"[/\\]", path)
        ):
            return None
        host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
        scheme = self._origin.scheme if host == self._origin.netloc else parts.scheme
        query = f"?{parts.query}" if parts.query and self._keep_queries else ""
        return f"{scheme}://{host}{quote(path, safe='/:@!$&()*+,;=', errors='surrogateescape')}{query}"

    def _list(self, url: str) -> Response | None:
        """A file that lists pages, if the site has it."""
        try:
            response = self.fetcher.get(url) if self.allows(url) else None
        except (SourceError, LimitError) as error:
            if not (isinstance(error, FetchError) and error.status in range(400, 429)):
                self.problems.append(Problem("failed", urlsplit(url).path, str(error)))
            return None
        if response and is_html(response):
            self.answers_anything = True
            return None
        return response

    def from_llms_txt(self) -> list[str]:
        """The pages listed by the nearest llms.txt up the path."""
        path = self._origin.path
        for slash in reversed(list(re.finditer("/", path))):
            if response := self._list(urljoin(self.root, f"{path[: slash.end()]}llms.txt")):
                with suppress(FormatError):
                    return self.documents(response.url, llms_txt_links(decode(response.body), response.url))
        return []

    def from_menus(self, urls: Iterable[str]) -> Iterator[str]:
        """The pages in the menus that docsify would show beside these."""
        if not (docsify := self.docsify):
            return
        for folder in dict.fromkeys(url[: url.rfind("/") + 1] for url in (self.root, *urls)):
            for menu in filter(self.holds, docsify.menus(folder)):
                if menu not in self._menus:
                    response = self._list(menu)
                    links = markdown_links(response.body.decode(errors="replace")) if response else []
                    self._menus[menu] = self.documents(menu, (docsify.file(menu, link) for link in links))
                yield from self._menus[menu]

    def from_scripts(self, start: Response) -> list[str]:
        """The pages in Doxygen's menu, to which no link may lead."""
        script = _DOXYGEN_MENU.search(start.body)
        url = script and self.resolve(start.url, script[1].decode())
        if not url or not self.holds(url) or not (response := self._list(url)):
            return []
        return self.documents(url, re.findall(r'url:"([^"]++)"', response.body.decode(errors="replace")))

    def from_sitemaps(self) -> Iterator[str]:
        guessed = [f"{self.root}sitemap.xml", "/sitemap.xml"]
        pending, seen = deque([*self._robots.sitemaps, *guessed]), set[str]()
        while pending:
            url = self.resolve(self.root, link := pending.popleft())
            if not url or url in seen or urlsplit(url).netloc != self._origin.netloc:
                continue
            if len(seen) == _MAX_SITEMAPS:
                self.problems.append(Problem("skipped", url, f"only {_MAX_SITEMAPS} sitemaps are read"))
                return
            seen.add(url)
            response = self._list(url)
            is_index, entries = read_sitemap(response.body) if response else (False, [])
            self.has_broken_sitemap |= not entries and link not in guessed
            if is_index:
                pending += entries
            else:
                yield from self.documents(url, entries)


def llms_txt_links(text: str, url: str) -> list[str]:
    stated = re.search(r"^Base URL:[ \t]*<?(https?://[^\s>]+)", text, re.M | re.I)
    base = stated[1].rstrip("/") + "/" if stated else url
    links = []
    for link in markdown_links(text):
        with suppress(ValueError):
            links.append(urljoin(base, link))
    return links


@lru_cache(100_000)
def _may_be_document(path: str) -> bool:
    return not _ASSET.search(path.partition("?")[0]) and not GENERATED.search(path)


def read_sitemap(data: bytes) -> tuple[bool, list[str]]:
    """Whether it lists other sitemaps, and what it lists. A broken one lists nothing."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(DOCUMENT_SIZE.value)
        root = ElementTree.fromstring(data.strip())
    except (ElementTree.ParseError, OSError, EOFError, zlib.error, LookupError, ValueError):
        return False, []
    return root.tag.endswith("sitemapindex"), [entry.text or "" for entry in root.iterfind("*/{*}loc")]
