"""Where a document's links lead: to a stored page if there is one, else to the web or nowhere."""

import posixpath
import re
from collections.abc import Sequence
from urllib.parse import quote, unquote, urljoin, urlsplit

from docshelf.types import Section
from docshelf.web.markdown import web_only

_SUFFIXES = re.compile(r"(?:\.(?:html?|mdx?|markdown|mdoc|rst|adoc|asciidoc|ipynb|txt)){1,2}$")
_INDEX = re.compile(r"(?:^|/)(?:_?index|readme)$")
# What orders or groups the files of a site, and is in no address: 01-intro.md, _docs/, (guides)/.
_UNPUBLISHED = re.compile(r"(?:^|(?<=/))(?:\d{1,3}[-_](?=[^\W\d])|_(?=[^/]*/)|\([^/]*\)/)")


class Links:
    def __init__(self, pages: Sequence[Section]) -> None:
        self._by_path = {page.page: page.ref for page in pages}
        self._by_stem = {_stem(page.page): page.ref for page in pages}
        self._by_url = {_stem(unquote(page.url)): page.ref for page in pages if web_only(page.url)}

    def follow(self, page: Section, target: str) -> str | None:
        try:
            parts, url = urlsplit(target), urljoin(page.url, target)
        except ValueError:
            return None
        ref = None if parts.scheme or parts.netloc else self._stored(page, unquote(parts.path))
        if ref := ref or self._by_url.get(_stem(unquote(url.partition("#")[0]))):
            anchor = f"#{unquote(parts.fragment)}" if parts.fragment else ""
            return f"#{quote(ref + anchor)}"
        return web_only(url)

    def _stored(self, page: Section, path: str) -> str | None:
        if not path:
            return page.ref
        # Many sites publish a page as a folder, or have their root below the source's: so does each link.
        bases = [posixpath.dirname(page.page), _stem(page.page)]
        if path.startswith("/"):
            folders = page.page.split("/")
            bases = ["/".join(folders[:depth]) for depth in range(len(folders))]
        ways = [path.lstrip("/")]
        if path.startswith("/") and (rest := ways[0].partition("/")[2]):  # the source may be just /docs/
            ways.append(rest)
        places = (posixpath.normpath(posixpath.join(base, way)) for way in ways for base in bases)
        refs = (self._by_path.get(place) or self._by_stem.get(_stem(place)) for place in places)
        return next(filter(None, refs), None)


def _stem(path: str) -> str:
    """What a source file and its published page have in common."""
    return _UNPUBLISHED.sub("", _INDEX.sub("", _SUFFIXES.sub("", path.lower().rstrip("/")))) or "."
