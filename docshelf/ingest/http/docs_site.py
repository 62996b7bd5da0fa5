"""From the address of a docs site to its pages: finding its root, then crawling it."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from urllib.parse import unquote, urlsplit

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.http.crawl import Crawl
from docshelf.ingest.http.docsify import Docsify, docsify_of
from docshelf.ingest.http.fetching import AGENT, MAX_REDIRECTS, Fetcher, FetchError, Response
from docshelf.ingest.http.site_map import Site, folder_of, is_html, read_robots, root_after_redirect
from docshelf.ingest.http.web_pages import refresh_target, response_format
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.source import Item

_FIRST_FILES = 3


def site_pages(fetcher: Fetcher, url: str, ingestion: Ingestion, known: Mapping[str, str]) -> Iterator[Item]:
    robots = read_robots(fetcher, url)
    start = _landing(fetcher, url)
    if response_format(start) is None or (url.endswith("/llms.txt") and is_html(start)):
        kind = start.media_type or "of no stated type"
        raise SourceError(f"{url} is {kind}, not the document expected. Give the address of the docs site.")
    docsify = docsify_of(start.url, start.body) if is_html(start) else None
    root = docsify.root if docsify else root_after_redirect(url, start.url)
    if not _is_under(root, folder_of(url)):
        if _leaves_stored_pages(root, known):
            ingestion.evidence.detour = f"{url} now redirects to {root}"
        ingestion.notes.append(
            f"{url} {'shows' if docsify else 'redirects to'} {root}, which was read in its place."
        )
    if urlsplit(root).netloc != urlsplit(url).netloc or not robots.can_fetch(start.url, AGENT):
        robots = read_robots(fetcher, root if docsify else start.url)
    site = Site(
        fetcher, root, robots, keep_queries=bool(urlsplit(url).query) and not docsify, docsify=docsify
    )
    if docsify:
        start = _first_file(site, docsify)
        url = start.url
    crawl = Crawl(site, start, ingestion, known)
    yield from crawl.pages(url)
    ingestion.notes += crawl.notes()


def _first_file(site: Site, docsify: Docsify) -> Response:
    """The home page may be missing, or kept on another host."""
    listed = site.documents(site.root, [docsify.home])
    for url in chain(listed, islice(site.from_menus([]), _FIRST_FILES)):
        try:
            response = site.fetcher.get(url, follow=False) if site.allows(url) else None
        except FetchError as error:
            if not error.gone:
                raise
        else:
            if response and response.status == 200 and not is_html(response):
                return response
    raise SourceError(
        f"{docsify.shell} is a docsify site, but {docsify.home} cannot be read. Add its repository instead."
    )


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
