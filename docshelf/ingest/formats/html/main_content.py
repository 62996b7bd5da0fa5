"""The part of an HTML page that is its own text, without the site around it."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docshelf.ingest.formats.html import unfolding

# The most particular first. One counts only if the page has exactly one such element.
_DECLARED = (
    """[itemprop=articleBody], article:is(.md-content__inner, .bd-article),
        div:is(.theme-doc-markdown, main .vp-doc, .md-content__inner, .container-main > .col-content)""",
    "main [role=main]",
    "main:not([hidden])",
    "[role=main]",
    "#yui-main, #main-content, #docs-content",
)
_GUESSED = ("article", "#content", "#main")
_PROSE = "p, pre, table"
_MENU_LINKS = 3
_SITE_TEXT = 200  # characters: a banner or a copyright line may be longer than a short page
_LONG_TEXT = 600
# Every selector is tried on every element, so the many small ones are spared the long lists.
_LARGER = ":not(span, a, p, li, code, em, td, dd, dt)"
_NO_TEXT = """script:not([type^='math/tex']), style, template, svg, iframe, object, canvas, dialog,
    [role=dialog]"""
_CONTROLS = """select, textarea, input, button:not([role=tab], [aria-expanded], [data-toggle-tab]),
    button[aria-haspopup], .copybutton, .edit-link, .md-source-file, .md-feedback, summary.hideme,
    #MSearchResultsWindow"""
_ADVERTS = """#carbonads, .carbon-ads, .adsbygoogle, [data-ea-publisher], #cookie-banner, .cookie-banner,
    .cookie-consent"""
_BESIDE_CODE = ".linenos, .linenodiv, .line-numbers-wrapper"
_SMALL = """.sr-only, .visually-hidden, [role=tooltip],
    a:is(.theme-edit-this-page, .edit-link, .viewcode-link, .md-content__button, .copybutton, .rustdoc .src),
    span:is(.viewcode-link, .copybutton, .md-source-file, div[class*=language-] > .lang),
    td:is(.linenos, .lineno, .gutter, .rouge-gutter, .hljs-ln-numbers)"""
_NEVER_CONTENT = f"{_LARGER}:is({_NO_TEXT}, {_CONTROLS}, {_ADVERTS}, {_BESIDE_CODE}), {_SMALL}"
# These are content after all if they wrap it: a tag was left open, or a class means something else.
_HIDDEN = "[hidden]:not([role=tabpanel], [hidden=until-found]), [aria-hidden=true]:not([role=tabpanel])"
_FOOTER = "footer:not(blockquote > footer), [role=contentinfo]"
_NAVIGATION = """nav, noscript, [role=navigation], [role=search], [role=banner], .skip-link, .breadcrumb,
    .breadcrumbs, .wy-breadcrumbs, .sphinxsidebar, div.toc, .prev-next-area, .prev-next-bottom,
    .related-pages, .contents.local, .table-of-contents, aside[class*=toc], aside[class*=Sidebar],
    [aria-label^=breadcrumb i], .rustdoc-breadcrumbs, #top:has(> #titlearea), #nav-path, .header > .summary,
    #nd-page > [class^='@container'], :is(div, details, ul)#toc:not(.section)"""
_SELDOM_CONTENT = f"{_HIDDEN}, {_LARGER}:is({_FOOTER}, {_NAVIGATION}), a.skip-link, p.breadcrumbs"
_AROUND_CONTENT = """aside:not(.footnote, .footnote-list), #sidebar, .sidebar, #footer, .footer, .navbar,
    #nav, div.menu, ul.menu, :is(body > header, #header):not(:has(h1))"""
_SMALL_PRINT = f"{_HIDDEN}, {_FOOTER}, #footer, .footer"


def main_content(page: LexborHTMLParser) -> LexborNode | None:
    """The element that holds the page's own text, with navigation, advertising and line numbers removed."""
    if (body := page.body) is None:
        return None
    # Most pages leave no doubt, and then the site around them need not be searched.
    evident = _evident(page, body)
    scope = evident or body
    never, seldom = scope.css(_NEVER_CONTENT), scope.css(_SELDOM_CONTENT)
    around = [] if evident else body.css(_AROUND_CONTENT)
    if wrappers := _wrappers(scope, _ids(seldom + around), _ids(never)):
        seldom, around = (
            [node for node in nodes if node.mem_id not in wrappers] for nodes in (seldom, around)
        )
    main = evident or _choose(page, body, _ids(never + seldom), _ids(around))
    unwanted = never + seldom + (around if main.mem_id == body.mem_id else [])
    if not evident and main.tag in ("body", "div") and "role" not in main.attributes:
        unwanted += _menus(main)
    unwanted += unfolding.name_tabs(main)
    unfolding.name_icon_cells(main)
    kept = _ids([main, *_ancestors(main)]) | unfolding.shown_after_all(main, seldom)
    for node in {node.mem_id: node for node in unwanted if node.mem_id not in kept}.values():
        node.decompose(recursive=False)
    return main


def _candidates(page: LexborHTMLParser, selectors: tuple[str, ...]) -> Iterator[tuple[str, LexborNode]]:
    for selector in selectors:
        if len(_ids(found := page.css(selector))) == 1:
            yield selector, found[0]


def _evident(page: LexborHTMLParser, body: LexborNode) -> LexborNode | None:
    """The declared main content, if it has the page's title and leaves few paragraphs outside."""
    _, main = next(_candidates(page, _DECLARED), ("", None))
    if main is None or main.tag in ("html", "body"):
        return None
    if main.css_first("h1") is None:
        return None
    own = _ids(inside := main.css(_PROSE))
    outside = [node for node in body.css(_PROSE) if node.mem_id not in own]
    size = sum(len(node.text().strip()) for node in outside)
    is_most = size <= _SITE_TEXT or any(each >= size for each in accumulate(len(n.text()) for n in inside))
    return main if is_most else None


def _choose(page: LexborHTMLParser, body: LexborNode, unwanted: set[int], around: set[int]) -> LexborNode:
    for selector, found in _candidates(page, (*_DECLARED, *_GUESSED)):
        lineage = _ids([found, *_ancestors(found)])
        if _is_the_page(found, selector, body, unwanted - lineage, around - lineage):
            return found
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


def _menus(root: LexborNode) -> list[LexborNode]:
    """On a page that marks nothing, the lists of mere links in its header or ahead of its title."""
    found = root.css("h1, ul:not(ul ul)")
    title = next((place for place, node in enumerate(found) if node.tag == "h1"), 0)
    lists = found[:title] + root.css("header ul:not(ul ul)")
    return [
        node
        for node in lists
        if len(node.css("a[href]")) >= _MENU_LINKS
        and node.css_first("h1, pre") is None
        and not _size(node, set(), links=False, enough=0)
    ]


def _size(root: LexborNode, skipped: set[int], links: bool, enough: int | None = None) -> int:
    """The characters of text below a node."""
    size, pending = 0, [root]
    while pending and (enough is None or size <= enough):
        for node in pending.pop().iter(include_text=True):
            if node.is_text_node:
                if not node.is_empty_text_node:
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
