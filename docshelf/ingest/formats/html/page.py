"""What an HTML page holds besides its text: its links and its title."""

import re
from collections import Counter
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docshelf.errors import FormatError
from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import TOO_DEEP

_REFRESH = re.compile(r"""url\s*=\s*['"]?([^'"]+)""", re.I)
_TAG = re.compile(r"<(/?)([a-z][\w:-]*)")
# Void elements, and those that the next of their kind ends.
_NOT_NESTING = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"}
_NOT_NESTING |= {"track", "wbr", "p", "li", "dt", "dd", "tr", "td", "th", "option", "a", "param"}
_NOT_NESTING |= {"path", "rect", "circle", "line", "use", "polygon"}  # SVG shapes close themselves
_MAX_OPEN_ELEMENTS = 10_000


def parse(text: str) -> LexborHTMLParser:
    if text.count("<") > _MAX_OPEN_ELEMENTS:
        _check_depth(text)
    return LexborHTMLParser(text)


def _check_depth(text: str) -> None:
    """The HTML parsing algorithm takes time in proportion to the depth for each tag."""
    open_elements: Counter[str] = Counter()
    depth = 0
    for closing, name in _TAG.findall(text.lower()):
        if name not in _NOT_NESTING and (not closing or open_elements[name]):
            step = -1 if closing else 1
            open_elements[name] += step
            depth += step
            if depth > _MAX_OPEN_ELEMENTS:
                raise FormatError(TOO_DEEP)


def attribute(node: LexborNode | None, name: str) -> str:
    return (node.attributes.get(name) or "").strip() if node is not None else ""


def links(page: LexborHTMLParser) -> tuple[tuple[str, ...], str, str]:
    """All links, the canonical address and the Markdown twin."""
    found = [attribute(node, "href") for node in page.css("a[href], area[href]")]
    found += [attribute(node, "src") for node in page.css("frame[src]")]
    if refresh := _REFRESH.search(attribute(page.css_first("meta[http-equiv=refresh i]"), "content")):
        found.append(refresh[1].strip())
    canonical = attribute(page.css_first("link[rel~=canonical i]"), "href")
    twin = page.css_first("link[rel~=alternate i][type^='text/markdown' i], link[type^='text/x-markdown' i]")
    base = attribute(page.css_first("base[href]"), "href")
    resolved = filter(None, (_under(base, link) for link in dict.fromkeys(found)))
    return tuple(resolved), _under(base, canonical), _under(base, attribute(twin, "href"))


def _under(base: str, link: str) -> str:
    if not base or not link:
        return link
    try:
        if base.startswith("/") or "://" in base:
            return urljoin(base, link)
        # A relative base keeps its "../", which urljoin would drop.
        return (
            link
            if link.startswith("/") or urljoin("/x/", link) == link
            else base[: base.rfind("/") + 1] + link
        )
    except ValueError:
        return ""


def title(page: LexborHTMLParser) -> str:
    node = page.css_first("head > title")
    return writing.one_line(node.text()) if node is not None else ""
