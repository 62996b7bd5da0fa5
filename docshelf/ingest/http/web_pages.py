"""Reading one page of a website, or finding that it has not changed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import cast
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from docshelf.decoding import decode
from docshelf.errors import FormatError
from docshelf.ingest import error_pages, stamps
from docshelf.ingest.formats import convert
from docshelf.ingest.formats.conversion import Converted
from docshelf.ingest.formats.html import description
from docshelf.ingest.formats.html.page import HtmlPage
from docshelf.ingest.formats.markdown.links import markdown_links
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.http import repeats
from docshelf.ingest.http.docsify import as_shown
from docshelf.ingest.http.fetching import FetchError, Response
from docshelf.ingest.http.site_map import Site, is_html, llms_txt_links
from docshelf.ingest.stamps import Fetched, Stamp, packed_links, stored_links

# Servers state UTF-8 or Latin-1 of anything, so those two are no reason to pass over a page's own word.
_CHARSET = re.compile(r'charset="?(?!utf|iso-8859-1\b)([\w-]+)', re.I)
_STEERING_TAG = re.compile(rb"<base\s|http-equiv=.?refresh", re.I)
_MOST_ERROR_PAGE = 4000  # characters, with the frame of its site
_PASSWORD_FIELD = re.compile(rb"type=[\"']?password")
_DATA = re.compile(rb'\s*+(\[?\s*+\{\s*+["}]|(<\?xml[^>]*+>\s*+)?<Error\b)')


class WebStamp(Stamp, total=False):
    """What a page of a site is compared with the others by."""

    lines: str  # a fingerprint of each
    language: str
    description: str  # a digest, the same for pages that are described alike
    embeds: bool  # it holds other files, so its own bytes do not show that it is unchanged


@dataclass(frozen=True, slots=True)
class Visit:
    links: list[str]
    stamp: WebStamp = field(default_factory=WebStamp)  # empty if the URL is no page
    converted: Converted | None = None  # None if the page has not changed
    skipped: str = ""  # why it is no page, unless it is just a redirect
    body: str = ""  # the digest of a response that was skipped for having no text
    description: str = ""  # unless the text says the same
    is_listing: bool = False  # of source code, of names, or of the whole site
    may_repeat: bool = False  # other pages

    @property
    def is_redirect(self) -> bool:
        return not (self.stamp or self.skipped or self.is_listing)


def record(response: Response) -> Fetched:
    return Fetched(url=response.url, validators=response.validators, body=stamps.digest(response.body))


def confirm(old: Fetched | None, response: Response) -> Fetched | None:
    """The record to keep if the response shows that nothing has changed."""
    if old and response.status == 304:
        return old
    new = record(response)
    return new if old and old["body"] == new["body"] else None


def response_format(response: Response) -> str | None:
    if is_html(response):
        return "html"
    by_type = {"text/markdown": "markdown", "text/x-markdown": "markdown", "text/plain": "markdown"}
    by_type["application/pdf"] = "pdf"
    by_name = format_of(urlsplit(response.url).path)
    return "markdown" if response.url.endswith("llms.txt") else by_name or by_type.get(response.media_type)


def convert_response(response: Response, path: str, format: str | None = None) -> Converted:
    stated = _CHARSET.search(response.headers.get("content-type", ""))
    return convert(
        response.body, path, format=format or response_format(response), charset=stated[1] if stated else ""
    )


def signs(response: Response) -> list[str]:
    """What the response has in common with error pages, and its text will not show."""
    body = response.body
    ending = body[-2048:].lower()
    is_finished = b"</html" in ending or b"</body" in ending if is_html(response) else body.endswith(b"\n")
    found = {
        "password": _PASSWORD_FIELD.search(body),
        "data": _DATA.match(body) and response_format(response) != "notebook",
        "unfinished": not is_finished,
    }
    return [sign for sign, is_found in found.items() if is_found]


class Visitor:
    def __init__(self, site: Site, start: Response) -> None:
        self._site = site
        # A mirror's pages name the published site as canonical. The first page shows where its root is.
        path = site.path(start.url)
        first = convert_response(start, path) if is_html(start) else Converted("")
        canonical = first.canonical
        self._start, self._wants_source = start, repeats.is_source_listing(path, first.text)
        published = canonical.removesuffix("index.html").removesuffix(path.removesuffix("index.html"))
        self._published = published if "://" in published and published.endswith("/") else site.root
        self._guesses_twins = False

    def look_for_twins(self, samples: Iterable[str]) -> bool:
        """Find out whether the site keeps Markdown beside its pages, so that not every page is probed."""
        self._guesses_twins = any(self._twin(_twin_urls(url)) for url in samples)
        return self._guesses_twins

    def visit(self, url: str, stored: Stamp, response: Response | None = None) -> Visit:
        old = cast(WebStamp, stored)
        before = None if old.get("embeds") else old.get("fetched")
        if response is None:
            validators = before["validators"] if before else {}
            response = self._site.fetcher.get(url, validators, follow=False)
        if response.redirect:
            return self._redirect(url, response.redirect)
        if (same := confirm(before, response)) and self._twin_is_current(old):
            return Visit(stored_links(old), {**old, "fetched": same})
        if response.status == 304:
            response = self._site.fetcher.get(url, follow=False)
        return self._read(url, response)

    def _redirect(self, url: str, location: str) -> Visit:
        target = self._site.resolve(url, location)
        if not target or not self._site.holds(target):
            where = f", to {target.partition('?')[0]}" if target else ""
            return Visit([], skipped=f"it redirects out of the starting path{where}")
        documents = self._site.documents(url, [target])
        return Visit(documents, skipped="" if documents else "it redirects to a file that is no document")

    def _read(self, url: str, response: Response) -> Visit:
        path, format = self._site.path(url), response_format(response)
        if format is None or (format == "pdf" and response is not self._start):
            return Visit([], skipped=f"it is {response.media_type or 'of no stated type'}, not a document")
        if format == "html" and format_of(path) != "html":
            raise FormatError("The site sent a web page in its place. Check the link.")
        base, refresh = _steering(response.body) if format == "html" else ("", "")
        if refresh:
            return self._redirect(url, refresh)
        page = converted = convert_response(response, path)
        base = self._site.resolve(url, base) or url
        stamp = WebStamp(fetched=record(response), signs=signs(response))
        if format == "html":
            hrefs: Iterable[str] = converted.links
        elif docsify := self._site.docsify:
            converted = replace(page, text=as_shown(page.text, lambda link: self._embed(url, link, stamp)))
            hrefs = [docsify.file(url, link) for link in markdown_links(converted.text)]
            stamp["places"] = docsify.places(url, converted.text)
        elif url.endswith("llms.txt"):
            hrefs = llms_txt_links(converted.text, url)
        else:
            hrefs = markdown_links(converted.text) if format != "pdf" else ()
        named = [converted.canonical, converted.canonical.replace(self._published, self._site.root, 1)]
        original = self._site.documents(base, filter(None, named))
        links = self._site.documents(base, hrefs) + original
        stamp["links"] = packed_links(links)
        stamp["canonical"] = (self._site.path(original[0]) if original else path, converted.title)
        twins = [self._site.resolve(base, converted.alternate)] if converted.alternate else []
        if format == "html" and (
            twin := self._twin(twins or (_twin_urls(url) if self._guesses_twins else []))
        ):
            stamp["twin"], stamp["signs"] = record(twin), signs(twin)
            text = convert_response(twin, path, "markdown").text
            converted = Converted(text, converted.title) if text.strip() else converted
        if response is not self._start and self._is_listing(path, page):
            return Visit(links, is_listing=True)
        if not converted.text.strip():
            reason = "it has no text, or needs JavaScript to show it"
            return Visit(links, skipped=reason, body=stamp["fetched"]["body"])
        stamp["text"], stamp["lines"] = _digest(converted.text), repeats.packed_lines(converted.text)
        if len(converted.text) < _MOST_ERROR_PAGE:
            gist = error_pages.without_echoes(converted.text, url)
            stamp["gist"], stamp["wording"] = _digest(gist), _digest(error_pages.without_numbers(gist))
        if not isinstance(page, HtmlPage):
            return Visit(links, stamp, converted)
        stamp["language"] = page.language
        if page.description:
            stamp["description"] = _digest(description.pattern_of(page.description, page.title))
        news = page.description if description.is_news(page.description, converted.text) else ""
        may_repeat = response is not self._start and repeats.may_repeat(path, page)
        return Visit(links, stamp, converted, description=news, may_repeat=may_repeat)

    def _is_listing(self, path: str, page: Converted) -> bool:
        is_source = not self._wants_source and repeats.is_source_listing(path, page.text)
        return is_source or (isinstance(page, HtmlPage) and repeats.is_generated_index(path, page))

    def _embed(self, url: str, link: str, stamp: WebStamp) -> str | None:
        stamp["embeds"] = True
        target = self._site.resolve(url, link.lstrip("/") if "//" not in link else link)
        if not target or not self._site.holds(target) or not self._site.allows(target):
            return None
        try:
            response = self._site.fetcher.get(target, follow=False)
            is_fallback = is_html(response) and not target.endswith(".html")
            return decode(response.body) if response.status == 200 and not is_fallback else None
        except FormatError:
            return None
        except FetchError as error:
            if error.status in range(400, 429):
                return None
            raise

    def _twin(self, urls: Iterable[str | None]) -> Response | None:
        for url in urls:
            if (
                url
                and (self._site.holds(url) or url == f"{self._site.root[:-1]}.md")
                and self._site.allows(url)
            ):
                try:
                    response = self._site.fetcher.get(url, follow=False)
                except FetchError:
                    continue
                if response.status == 200 and response.body.strip() and not is_html(response):
                    return response
        return None

    def _twin_is_current(self, old: Stamp) -> bool:
        if not (twin := old.get("twin")):
            return True
        try:
            return bool(confirm(twin, self._site.fetcher.get(twin["url"], twin["validators"], follow=False)))
        except FetchError as error:
            if error.gone:
                return False
            raise


def _digest(text: str) -> str:
    return stamps.digest(text.encode(errors="replace"))


def _twin_urls(url: str) -> list[str]:
    if url.endswith("/"):
        return [f"{url}index.html.md", f"{url}index.md", f"{url[:-1]}.md"]
    if url.endswith(".html"):
        return [f"{url}.md", f"{url.removesuffix('.html')}.md"]
    return [] if format_of(url) or "?" in url else [f"{url}.md"]


def _steering(body: bytes) -> tuple[str, str]:
    """The page's <base> address, and where an immediate <meta> refresh sends the reader."""
    if not _STEERING_TAG.search(body, 0, 8192):
        return "", ""
    head = LexborHTMLParser(body[:8192].decode(errors="replace"))
    base, meta = head.css_first("base[href]"), head.css_first("meta[http-equiv=refresh i][content]")
    # Inside <noscript> it is a mere fallback, unless the page is too small to have any content.
    is_fallback = meta and meta.parent and meta.parent.tag == "noscript" and len(body) > 2048
    content = meta.attributes["content"] if meta and not is_fallback else ""
    target = re.match(r"\s*\d\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", content or "", re.I)
    return (base.attributes["href"] or "") if base else "", target[1] if target else ""


def refresh_target(response: Response) -> str:
    return _steering(response.body)[1] if is_html(response) else ""
