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
    "[itemprop=articleBody], .theme-doc-markdown, main .vp-doc, .md-content__inner, .bd-article",
    "main [role=main]",
    "main:not([hidden])",
    "[role=main]",
    "#yui-main, #main-content, #docs-content",
    "article",
    "#content",
    "#main",
)
_UNSEEN = """script:not([type^='math/tex']), style, noscript, template, svg, iframe, object, canvas, dialog,
    [role=dialog], [hidden]:not([role=tabpanel], [hidden=until-found]), .sr-only, .visually-hidden,
    [aria-hidden=true]:not([role=tabpanel]), .katex-mathml mrow"""
_CONTROLS = """select, textarea, input, button:not([role=tab], [aria-expanded]), .copybutton, .viewcode-link,
    .theme-edit-this-page, .edit-link, .md-content__button, .md-source-file, .md-feedback"""
_NAVIGATION = """nav, footer:not(blockquote > footer), [role=navigation], [role=search], [role=banner],
    [role=contentinfo], .skip-link, .breadcrumb, .breadcrumbs, .wy-breadcrumbs, .sphinxsidebar, div.toc,
    .prev-next-area, .prev-next-bottom, .related-pages, .contents.local, .table-of-contents,
    aside[class*=toc], aside[class*=Sidebar]"""
_ADVERTS = """#carbonads, .carbon-ads, .adsbygoogle, [data-ea-publisher], #cookie-banner, .cookie-banner,
    .cookie-consent"""
_BESIDE_CODE = """.linenos, .lineno, .linenodiv, td.gutter, .rouge-gutter, .line-numbers-wrapper, .lnt,
    .line-numbers-rows, .hljs-ln-numbers, pre .ln, .react-syntax-highlighter-line-number,
    div[class*=language-] > span.lang"""
_NEVER_CONTENT = ", ".join((_UNSEEN, _CONTROLS, _NAVIGATION, _ADVERTS, _BESIDE_CODE))
_AROUND_CONTENT = """aside:not(.footnote, .footnote-list), #sidebar, .sidebar, #footer, .footer, .navbar,
    #nav, div.menu, ul.menu"""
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
