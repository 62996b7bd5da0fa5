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
        if _leaves_stored_pages(root, known):
            ingestion.evidence.detour = f"{url} now redirects to {root}"
        ingestion.notes.append(f"{url} redirects to {root}, which was read in its place.")
    if urlsplit(root).netloc != urlsplit(url).netloc or not robots.can_fetch(start.url, AGENT):
        robots = read_robots(fetcher, start.url)
    site = Site(fetcher, root, robots, keep_queries=bool(urlsplit(url).query))
    crawl = Crawl(site, start, ingestion, known)
    yield from crawl.pages(url)
    ingestion.notes += crawl.notes()


def _is_under(url: str, folder: str) -> bool:
    return unquote(url.partition("://")[2]).startswith(unquote(folder.partition("://")[2]))


def _leaves_stored_pages(root: str, known: Mapping[str, str]) -> bool:
    urls = stored_urls(known)
    return bool(urls) and not any(_is_under(url, root) for url in urls)


def stored_urls(known: Mapping[str, str]) -> list[str]:
    """Of the stored pages that came from a site."""
    stored = map(stamps.of_any_release, known.values())
    return [stamp["fetched"]["url"] for stamp in stored if "fetched" in stamp and "files" not in stamp]


def _landing(fetcher: Fetcher, url: str) -> Response:
    response = fetcher.get(url)
    for _ in range(MAX_REDIRECTS):
        if not (target := refresh_target(response)):
            break
        response = fetcher.get(target, base=response.url)
    return response
