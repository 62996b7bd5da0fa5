"""A URL: one document, an archive, a place on GitHub, or a docs site."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from docshelf.errors import FormatError, SourceError
from docshelf.ingest import stamps
from docshelf.ingest.files.archive import Archive
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.http.docs_site import site_pages
from docshelf.ingest.http.fetching import Fetcher, basic
from docshelf.ingest.http.github import place_of, raw_authorization
from docshelf.ingest.http.site_map import is_html
from docshelf.ingest.http.web_pages import confirm, convert_response, record, signs
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.source import Item, Kept, Source
from docshelf.ingest.sources import github
from docshelf.specs import Spec, is_archive, library_name, stem
from docshelf.types import Page, Problem

_RAW_GITHUB = "raw.githubusercontent.com"
_SAYS_NOTHING = re.compile(
    r"www|en|latest|stable|main|master|head|raw|blob|api|developers?|guide|v?\d[\d.x]*", re.I
)


def open_source(spec: Spec, ingestion: Ingestion) -> Source:
    url = spec.target
    if place := place_of(url):
        return github.open_place(spec, place, ingestion)
    path = unquote(urlsplit(url).path)

    ingestion.evidence.has_login = bool(spec.login)

    def pages(known: Mapping[str, str]) -> Iterator[Item]:
        for item in read(known):
            if not isinstance(item, Problem) and stamps.needed_login(item.stamp) != bool(spec.login):
                item = replace(item, stamp=stamps.with_login(item.stamp, bool(spec.login)))
            yield item

    def read(known: Mapping[str, str]) -> Iterator[Item]:
        with Fetcher(url, raw_authorization(url) or basic(spec.login)) as fetcher:
            if is_archive(path):
                with Archive(
                    fetcher.download(url, ingestion.progress).file, path.rpartition("/")[2]
                ) as archive:
                    yield from ingestion.reader(archive, lambda page: url).pages(
                        ingestion.choose(archive), known
                    )
            elif format_of(path) in (None, "html") or path.endswith("/llms.txt"):
                yield from site_pages(fetcher, url, ingestion, known)
            else:
                yield _document(fetcher, url, path.rpartition("/")[2], known)

    return ingestion.source(spec, _name(url), "", pages)


def _document(fetcher: Fetcher, url: str, path: str, known: Mapping[str, str]) -> Item:
    old = stamps.decode(known.get(path))
    before = old.get("fetched")
    response = fetcher.get(url, before["validators"] if before else {})
    # A redirect may have led to a signed link, which is not to be stored.
    if same := confirm(before, response):
        return Kept(path, stamps.encode(old | {"fetched": same | {"url": url}}))
    stamp = stamps.encode({"fetched": record(response) | {"url": url}, "signs": signs(response)})
    if is_html(response):
        advice = "Try again later." if known else "Give the raw file's address."
        raise SourceError(f"{url} sends a web page in place of the document. {advice}")
    try:
        converted = convert_response(response, path)
    except FormatError as error:
        raise SourceError(f"{url} cannot be read.", error) from error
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
