"""The part of an HTML page that is its own text, without the site around it."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

# The most particular first. One counts only if the page has exactly one such element.
_DECLARED = (
    "[itemprop=articleBody], .theme-doc-markdown, main .vp-doc, .md-content__inner, .bd-article",
    "main [role=main]",
    "main:not([hidden])",
    "[role=main]",
    "#yui-main, #main-content, #docs-content",
)
_GUESSED = ("article", "#content", "#main")
_SITE_TEXT = 200  # characters: a banner or a copyright line may be longer than a short page
_LONG_TEXT = 600
_NO_TEXT = """script:not([type^='math/tex']), style, template, svg, iframe, object, canvas, dialog,
    [role=dialog], .sr-only, .visually-hidden, .katex-mathml mrow"""
_CONTROLS = """select, textarea, input, button:not([role=tab], [aria-expanded]), .copybutton, .viewcode-link,
    .theme-edit-this-page, .edit-link, .md-content__button, .md-source-file, .md-feedback"""
_ADVERTS = """#carbonads, .carbon-ads, .adsbygoogle, [data-ea-publisher], #cookie-banner, .cookie-banner,
    .cookie-consent"""
_BESIDE_CODE = """.linenos, .lineno, .linenodiv, td.gutter, .rouge-gutter, .line-numbers-wrapper, .lnt,
    .line-numbers-rows, .hljs-ln-numbers, pre .ln, .react-syntax-highlighter-line-number,
    div[class*=language-] > span.lang"""
_NEVER_CONTENT = ", ".join((_NO_TEXT, _CONTROLS, _ADVERTS, _BESIDE_CODE))
# These are content after all if they wrap it: a tag was left open, or a class means something else.
_HIDDEN = "[hidden]:not([role=tabpanel], [hidden=until-found]), [aria-hidden=true]:not([role=tabpanel])"
_FOOTER = "footer:not(blockquote > footer), [role=contentinfo]"
_NAVIGATION = """nav, noscript, [role=navigation], [role=search], [role=banner], .skip-link, .breadcrumb,
    .breadcrumbs, .wy-breadcrumbs, .sphinxsidebar, div.toc, .prev-next-area, .prev-next-bottom,
    .related-pages, .contents.local, .table-of-contents, aside[class*=toc], aside[class*=Sidebar]"""
_SELDOM_CONTENT = ", ".join((_HIDDEN, _FOOTER, _NAVIGATION))
_AROUND_CONTENT = """aside:not(.footnote, .footnote-list), #sidebar, .sidebar, #footer, .footer, .navbar,
    #nav, div.menu, ul.menu, :is(body > header, #header):not(:has(h1))"""
_SMALL_PRINT = f"{_HIDDEN}, {_FOOTER}, #footer, .footer"


def main_content(page: LexborHTMLParser) -> LexborNode | None:
    """The element that holds the page's own text, with navigation, advertising and line numbers removed."""
    if (body := page.body) is None:
        return None
    never, seldom, around = map(body.css, (_NEVER_CONTENT, _SELDOM_CONTENT, _AROUND_CONTENT))
    if wrappers := _wrappers(body, _ids(seldom + around), _ids(never)):
        seldom, around = (
            [node for node in nodes if node.mem_id not in wrappers] for nodes in (seldom, around)
        )
    main = _choose(page, body, _ids(never + seldom), _ids(around))
    unwanted = never + seldom + (around if main.mem_id == body.mem_id else [])
    unwanted += _name_tabs(main)
    kept = _ids([main, *_ancestors(main)])
    for node in {node.mem_id: node for node in unwanted if node.mem_id not in kept}.values():
        node.decompose(recursive=False)
    return main


def _choose(page: LexborHTMLParser, body: LexborNode, unwanted: set[int], around: set[int]) -> LexborNode:
    for selector in (*_DECLARED, *_GUESSED):
        if len(_ids(found := page.css(selector))) == 1:
            lineage = _ids([found[0], *_ancestors(found[0])])
            if _is_the_page(found[0], selector, body, unwanted - lineage, around - lineage):
                return found[0]
    return body


def _is_the_page(
    main: LexborNode, selector: str, body: LexborNode, unwanted: set[int], around: set[int]
) -> bool:
    """Whether it leaves little text outside. A mere guess must leave less."""
    if main.mem_id in _ids([body, *_ancestors(body)]):
        return True
    lacks_title = main.css_first("h1, h2, h3") is None and body.css_first("h1") is not None
    # Links outside are the site's, unless this is a mere teaser on a page that lists them.
    may_be_teaser = (selector == "article" and main.css_first("h1") is None) or (
        lacks_title and _size(main, unwanted, links=True, enough=_SITE_TEXT) < _SITE_TEXT
    )
    outside = _size(body, unwanted | around | {main.mem_id}, links=may_be_teaser)
    if selector in _GUESSED:
        needed = 4 * outside if outside > _SITE_TEXT else outside + 1
    else:
        needed = outside if outside > _SITE_TEXT or lacks_title else 0
    return _size(main, unwanted, links=True, enough=needed) >= needed


def _size(root: LexborNode, skipped: set[int], links: bool, enough: int | None = None) -> int:
    """The characters of text below a node."""
    size, pending = 0, [root]
    while pending and (enough is None or size <= enough):
        for node in pending.pop().iter(include_text=True):
            if node.tag == "-text":
                size += sum(map(len, (node.text_content or "").split()))
            elif node.mem_id not in skipped and (links or node.tag != "a" or "href" not in node.attributes):
                pending.append(node)
    return size


def _wrappers(body: LexborNode, suspects: set[int], never: set[int]) -> set[int]:
    """The suspects that hold the bulk of the paragraphs, and either the one title or much text."""
    paragraphs = body.css("p, pre") if suspects else []
    ends = list(accumulate(len(paragraph.text().strip()) for paragraph in paragraphs))
    if not ends or not ends[-1]:
        return set()
    early, late = (paragraphs[bisect_left(ends, ends[-1] * share)] for share in (0.25, 0.75))
    holders = _ids([*_ancestors(early)]) & _ids([*_ancestors(late)])
    if not (suspects := suspects & holders):
        return set()
    titles = body.css("h1")
    titled = suspects & _ids([*_ancestors(titles[0])]) if len(titles) == 1 else set()
    if holders & never or ends[-1] < _LONG_TEXT:
        return titled
    return titled | suspects - _ids(body.css(_SMALL_PRINT))


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) is not None:
        yield (node := parent)


def _ids(nodes: list[LexborNode]) -> set[int]:
    return {node.mem_id for node in nodes}


def _name_tabs(root: LexborNode) -> list[LexborNode]:
    """Copy each tab's name to its panel, and give the tabs that are then of no use."""
    names = root.css("[role=tab], .tabbed-labels > label")
    panels = root.css("[role=tabpanel], .tabbed-content > .tabbed-block")
    if len(names) != len(panels):
        return []
    for name, panel in zip(names, panels, strict=True):
        panel.attrs["data-tab-name"] = name.text()
    return names
