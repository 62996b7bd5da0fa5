"""What an HTML page holds: its links, its title, and the main content without the site around it."""

import re
from collections import Counter
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docshelf.errors import FormatError
from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import TOO_DEEP

# The most particular first. One counts only if the page has exactly one such element.
_MAIN = (
    "[itemprop=articleBody], .theme-doc-markdown, main .vp-doc, article.md-content__inner, article.bd-article",
    "main [role=main]",
    "main:not([hidden])",
    "[role=main]",
    "#yui-main, #main-content, #docs-content",
    "article",
    "#content",
    "#main",
)
_NEVER_CONTENT = (
    "script:not([type^='math/tex']), style, noscript, template, svg, iframe, object, canvas, dialog, select, nav,"
    "textarea, input, button:not([role=tab], [aria-expanded]), [role=navigation], [role=search], [role=banner],"
    "[role=contentinfo], [role=dialog], [hidden]:not([role=tabpanel], [hidden=until-found]),"
    "[aria-hidden=true]:not([role=tabpanel]), .sr-only, .visually-hidden, .skip-link, .breadcrumb, .breadcrumbs,"
    ".wy-breadcrumbs, .sphinxsidebar, .prev-next-area, .prev-next-bottom, .pagination-nav, .related-pages,"
    ".contents.local, div.toc, .table-of-contents, .theme-edit-this-page, .edit-link, .md-content__button,"
    ".md-source-file, .md-feedback, .viewcode-link, .copybutton, #carbonads, .carbon-ads, .adsbygoogle,"
    "[data-ea-publisher], #cookie-banner, .cookie-banner, .cookie-consent, .linenos, .lineno, .linenodiv,"
    "td.gutter, .rouge-gutter, .line-numbers-wrapper, .line-numbers-rows, .hljs-ln-numbers, .lnt, pre .ln,"
    ".react-syntax-highlighter-line-number, div[class*=language-] > span.lang, footer:not(blockquote > footer),"
    "aside[class*=toc], aside[class*=Sidebar], mjx-container > mjx-math, .katex-mathml mrow"
)
_AROUND_CONTENT = (
    "aside:not(.footnote, .footnote-list), #sidebar, .sidebar, #footer, .footer, .navbar, #nav, .menu"
)
_REFRESH = re.compile(r"""url\s*=\s*['"]?([^'"]+)""", re.I)
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*+)(?:[^<>]*+(?<=(/))>)?")
# Void elements, and those that the next of their kind ends.
_NOT_NESTING = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track"}
_NOT_NESTING |= {"wbr", "p", "li", "dt", "dd", "tr", "td", "th", "option", "a", "path", "param"}
_MAX_OPEN_ELEMENTS = 10_000


def parse(text: str) -> LexborHTMLParser:
    if text.count("<") > _MAX_OPEN_ELEMENTS:
        _check_depth(text)
    return LexborHTMLParser(text)


def _check_depth(text: str) -> None:
    """The HTML parsing algorithm takes time in proportion to the depth for each tag."""
    open_elements: Counter[str] = Counter()
    depth = 0
    for closing, name, _ in _TAG.findall(text.lower()):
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


def main_content(page: LexborHTMLParser) -> LexborNode | None:
    """The element that holds the page's own text, with navigation, advertising and line numbers removed."""
    for selector in _MAIN:
        found = list({node.mem_id: node for node in page.css(selector)}.values())
        if len(found) == 1:
            main = found[0]
            break
    else:
        if (body := page.body) is None:
            return None
        main = body
        _remove(main, _AROUND_CONTENT)
        for header in reversed(main.css("body > header, #header")):
            if header.css_first("h1") is None:
                header.decompose(recursive=False)
    _name_tabs(main)
    _remove(main, _NEVER_CONTENT)
    return main


def _remove(root: LexborNode, selector: str) -> None:
    for node in {node.mem_id: node for node in reversed(root.css(selector))}.values():
        if node.mem_id != root.mem_id:
            node.decompose(recursive=False)


def _name_tabs(root: LexborNode) -> None:
    """Move each tab's name from the tab bar to just before its panel."""
    names = root.css("[role=tab], .tabbed-labels > label")
    panels = root.css("[role=tabpanel], .tabbed-content > .tabbed-block")
    if len(names) == len(panels):
        for name, panel in zip(names, panels, strict=True):
            panel.attrs["data-tab-name"] = name.text()
        _remove(root, "[role=tab], .tabbed-labels > label")
