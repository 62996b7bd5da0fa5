"""A URL: one document, an archive, a place on GitHub, or a docs site."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote, urlsplit

from docshelf.errors import FormatError, SourceError
from docshelf.ingest import stamps
from docshelf.ingest.formats import format_of
from docshelf.ingest.source import Kept, Source
from docshelf.ingest.sources import github
from docshelf.ingest.sources.archive import Archive
from docshelf.ingest.sources.crawl import Crawl
from docshelf.ingest.sources.documents import Item
from docshelf.ingest.sources.fetching import AGENT, MAX_REDIRECTS, Fetcher, Reply, basic
from docshelf.ingest.sources.job import Job
from docshelf.ingest.sources.site_map import Site, folder_of, is_html, read_robots, root_after_redirect
from docshelf.ingest.sources.specs import Spec, is_archive, library_name, stem
from docshelf.ingest.sources.visit import confirm, convert_reply, record, refresh_target, reply_format
from docshelf.types import Page

_RAW_GITHUB = "raw.githubusercontent.com"
_SAYS_NOTHING = re.compile(
    r"www|en|latest|stable|main|master|head|raw|blob|api|developers?|guide|v?\d[\d.x]*", re.I
)


def open_source(spec: Spec, job: Job) -> Source:
    url = spec.target
    if place := github.place_of(url):
        return github.open_place(spec, place, job)
    path = unquote(urlsplit(url).path)

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        with Fetcher(url, github.raw_authorization(url) or basic(spec.login)) as fetcher:
            if is_archive(path):
                with Archive(fetcher.download(url, job.progress).file, path.rpartition("/")[2]) as archive:
                    yield from job.reader(archive, lambda page: url).pages(job.choose(archive), known)
            elif format_of(path) in (None, "html") or path.endswith("/llms.txt"):
                yield from site_pages(fetcher, url, job, known)
            else:
                yield _document(fetcher, url, path.rpartition("/")[2], known)

    return job.source(spec, _name(url), "", pages)


def site_pages(fetcher: Fetcher, url: str, job: Job, known: Mapping[str, str]) -> Iterator[Item]:
    robots = read_robots(fetcher, url)
    start = _landing(fetcher, url)
    if reply_format(start) is None or (url.endswith("/llms.txt") and is_html(start)):
        kind = start.media_type or "of no stated type"
        raise SourceError(f"{url} is {kind}, not the document expected. Give the address of the docs site.")
    root = root_after_redirect(url, start.url)
    if not _is_under(root, folder_of(url)):
        _refuse_detour(url, root, known)
        job.notes.append(f"{url} redirects to {root}, which was read in its place.")
    if urlsplit(root).netloc != urlsplit(url).netloc or not robots.can_fetch(start.url, AGENT):
        robots = read_robots(fetcher, start.url)
    site = Site(fetcher, root, robots, keep_queries=bool(urlsplit(url).query))
    crawl = Crawl(site, start, job.options, known, job.progress)
    yield from crawl.pages()
    job.notes += crawl.notes()


def _is_under(url: str, folder: str) -> bool:
    return unquote(url.partition("://")[2]).startswith(unquote(folder.partition("://")[2]))


def _refuse_detour(url: str, root: str, known: Mapping[str, str]) -> None:
    """A sign-in or maintenance page must not take the place of the stored docs."""
    fetched = (stamps.decode(stamp).get("fetched") for stamp in known.values())
    stored = [record["url"] for record in fetched if record]
    if stored and not any(_is_under(page, root) for page in stored):
        raise SourceError(f"{url} now redirects to {root}. If the docs have moved, add that address.")


def _landing(fetcher: Fetcher, url: str) -> Reply:
    reply = fetcher.get(url)
    for _ in range(MAX_REDIRECTS):
        if not (target := refresh_target(reply)):
            break
        reply = fetcher.get(target, base=reply.url)
    return reply


def _document(fetcher: Fetcher, url: str, path: str, known: Mapping[str, str]) -> Item:
    before = stamps.decode(known.get(path)).get("fetched")
    reply = fetcher.get(url, before["validators"] if before else {})
    # A redirect may have led to a signed link, which is not to be stored.
    stamp = stamps.encode({"fetched": {**((same := confirm(before, reply)) or record(reply)), "url": url}})
    if same:
        return Kept(path, stamp)
    if is_html(reply):
        raise SourceError(f"{url} sends a web page in place of the document. Give the raw file's address.")
    try:
        converted = convert_reply(reply, path)
    except FormatError as error:
        raise SourceError(f"{url} cannot be read. {error}") from error
    if not converted.text.strip():
        raise SourceError(f"{url} has no text. Check the address.")
    return Page(path, url, converted.text, converted.title, stamp)


def _name(url: str) -> str:
    parts = urlsplit(url)
    *folders, file = unquote(parts.path).split("/")
    if parts.hostname == _RAW_GITHUB:
        folders = folders[:3]
    host = parts.hostname or ""
    is_document = is_archive(file) or format_of(file) not in (None, "html")
    labels = host.split(".")[:-1]
    if is_document:
        candidates = [stem(file), *reversed(folders), *labels]
    elif (
        host.endswith((".github.io", ".gitlab.io"))
        or host.startswith("docs.")
        or not any(map(str.isalpha, host))
    ):
        # Hosts that serve the docs of many projects, each in a folder.
        candidates = [*[*folders, "" if format_of(file) else file][:2], *labels]
    else:
        candidates = labels
    return library_name(*(name for name in candidates if not _SAYS_NOTHING.fullmatch(name)), host)
