"""From the address of a docs site to its pages: finding its root, then crawling it."""

from collections.abc import Iterator, Mapping
from urllib.parse import unquote, urlsplit

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.http.crawl import Crawl
from docshelf.ingest.http.fetching import AGENT, MAX_REDIRECTS, Fetcher, Response
from docshelf.ingest.http.site_map import Site, folder_of, is_html, read_robots, root_after_redirect
from docshelf.ingest.http.web_pages import refresh_target, response_format
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.source import Item


def site_pages(fetcher: Fetcher, url: str, ingestion: Ingestion, known: Mapping[str, str]) -> Iterator[Item]:
    robots = read_robots(fetcher, url)
    start = _landing(fetcher, url)
    if response_format(start) is None or (url.endswith("/llms.txt") and is_html(start)):
        kind = start.media_type or "of no stated type"
        raise SourceError(f"{url} is {kind}, not the document expected. Give the address of the docs site.")
    root = root_after_redirect(url, start.url)
    if not _is_under(root, folder_of(url)):
        _refuse_detour(url, root, known)
        ingestion.notes.append(f"{url} redirects to {root}, which was read in its place.")
    if urlsplit(root).netloc != urlsplit(url).netloc or not robots.can_fetch(start.url, AGENT):
        robots = read_robots(fetcher, start.url)
    site = Site(fetcher, root, robots, keep_queries=bool(urlsplit(url).query))
    crawl = Crawl(site, ingestion.selection, known, ingestion.progress)
    yield from crawl.pages(start)
    ingestion.notes += crawl.notes()


def _is_under(url: str, folder: str) -> bool:
    return unquote(url.partition("://")[2]).startswith(unquote(folder.partition("://")[2]))


def _refuse_detour(url: str, root: str, known: Mapping[str, str]) -> None:
    """A sign-in or maintenance page must not take the place of the stored docs."""
    fetched = (stamps.decode(stamp).get("fetched") for stamp in known.values())
    stored = [record["url"] for record in fetched if record]
    if stored and not any(_is_under(page, root) for page in stored):
        raise SourceError(f"{url} now redirects to {root}. If the docs have moved, add that address.")


def _landing(fetcher: Fetcher, url: str) -> Response:
    response = fetcher.get(url)
    for _ in range(MAX_REDIRECTS):
        if not (target := refresh_target(response)):
            break
        response = fetcher.get(target, base=response.url)
    return response
