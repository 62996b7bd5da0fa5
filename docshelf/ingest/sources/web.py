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
from docshelf.ingest.sources.fetching import MAX_REDIRECTS, Fetcher, Reply, basic
from docshelf.ingest.sources.job import Job
from docshelf.ingest.sources.site_map import Site, is_html, root_after_redirect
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
    start = _landing(fetcher, url)
    if reply_format(start) is None or (url.endswith("/llms.txt") and is_html(start)):
        kind = start.media_type or "of no stated type"
        raise SourceError(f"{url} is {kind}, not the document expected. Give the address of the docs site.")
    site = Site(fetcher, root_after_redirect(url, start.url), keep_queries=bool(urlsplit(url).query))
    crawl = Crawl(site, job.options, known, job.progress)
    yield from crawl.pages(start)
    job.notes += crawl.notes()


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
    if is_html(reply) and path in known:
        raise SourceError(f"{url} now sends a web page in place of the document. Check the address.")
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
