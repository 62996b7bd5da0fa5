"""What an HTML page holds besides its text: its links, and what it says of itself."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import urljoin

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from docshelf.errors import FormatError
from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import TOO_DEEP, Converted

_REFRESH = re.compile(r"""url\s*=\s*['"]?([^'"]+)""", re.I)
_TAG = re.compile(r"<(/?)([a-z][\w:-]*)")
# Void elements, and those that the next of their kind ends.
_NOT_NESTING = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"}
_NOT_NESTING |= {"track", "wbr", "p", "li", "dt", "dd", "tr", "td", "th", "option", "a", "param"}
_NOT_NESTING |= {"path", "rect", "circle", "line", "use", "polygon"}  # SVG shapes close themselves
_MAX_OPEN_ELEMENTS = 10_000
_DECLARATIONS = """title, base[href], frame[src], meta:is([name], [http-equiv=refresh i]),
    link:is([rel~=canonical i], [rel~=alternate i][type^='text/markdown' i], [type^='text/x-markdown' i])"""

# Once it has freed a block this large, glibc keeps the parser's memory from one page to the next.
# Until then it asks the system for it again each time, which doubles the time of parsing.
bytes(4 * 2**20)


@dataclass(frozen=True, slots=True)
class HtmlPage(Converted):
    description: str = ""  # not in the text, since only other pages can show that it is no slogan
    language: str = ""
    generator: str = ""
    is_unindexed: bool = False  # it asks search engines to pass over it
    articles: int = 0  # in its main content


def parse(text: str) -> LexborHTMLParser:
    if len(text) > 3 * _MAX_OPEN_ELEMENTS and text.count("<") > _MAX_OPEN_ELEMENTS:
        _check_depth(text)
    return LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS)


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


def read_page(page: LexborHTMLParser) -> HtmlPage:
    """All but its text. Each search of a page is slow, so there are only two."""
    found = [(node.attrs.get("href") or "").strip() for node in page.css("a[href], area[href]")]
    said: dict[str, str] = {}
    for node in page.css(_DECLARATIONS):
        if node.tag == "frame":
            found.append(attribute(node, "src"))
        else:
            said.setdefault(*_declaration(node))
    if refresh := _REFRESH.search(said.get("refresh", "")):
        found.append(refresh[1].strip())
    base, generator = said.get("base", ""), said.get("meta generator", "")
    links = (_under(base, link) for link in dict.fromkeys(found)) if base else dict.fromkeys(found)
    return HtmlPage(
        "",
        said.get("title", ""),
        tuple(filter(None, links)),
        _under(base, said.get("canonical", "")),
        _under(base, said.get("twin", "")),
        # javadoc's is for programs: "declaration: package: java.util"
        description="" if generator.startswith("javadoc") else said.get("meta description", ""),
        language=attribute(page.root, "lang"),
        generator=generator,
        is_unindexed="noindex" in said.get("meta robots", "").lower(),
    )


def _declaration(node: LexborNode) -> tuple[str, str]:
    if node.tag == "title":
        is_the_pages = node.parent is not None and node.parent.tag == "head"
        return "title" if is_the_pages else "", writing.one_line(node.text())
    if node.tag == "meta":
        name = attribute(node, "name").lower()
        return f"meta {name}" if name else "refresh", writing.one_line(attribute(node, "content"))
    is_canonical = "canonical" in attribute(node, "rel").lower()
    return "base" if node.tag == "base" else "canonical" if is_canonical else "twin", attribute(node, "href")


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
