"""Markdown as HTML that is safe to show: no script, no style, and nothing that loads."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_plugin, footnote_ref
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import STANDARD_TYPES
from pygments.util import ClassNotFound

from docshelf.ingest.markdown_parser import markdown_parser
from docshelf.ingest.placeholders import show_placeholders

Follow = Callable[[str], str | None]  # from a link's target to where it should lead, if anywhere

_LONGEST_HIGHLIGHTED = 20_000  # characters; some lexers are quadratic
_TAGS = nh3.ALLOWED_TAGS - {"img", "area", "map", "nav", "header", "footer", "aside", "article"}
_ATTRIBUTES = {
    "*": {"data-lines", "class"},
    "a": {"href"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_OWN_CLASS = re.compile(
    r"code-\w+|image|task-list-item|task-box|footnote(-ref|-label)?"
    r"|markdown-alert(-(title|note|tip|important|warning|caution))?"
)
_FOOTNOTE_REF = re.compile(r"\[\^[^\s\]]{1,100}\]")
_MARKED_BLOCKS = ("paragraph_open", "list_item_open", "fence", "code_block", "tr_open")


def document_html(text: str, first_line: int, references: dict[str, Any], follow: Follow) -> str:
    """Each block has its lines in `data-lines`, so that a passage can be marked."""
    parser = _parser(html=True)
    # The parser counts each footnote's uses in what it is given, and all of a page's sections share this.
    references = references | {"footnotes": {"refs": dict.fromkeys(references.get("footnotes", ()), -1)}}
    tokens = parser.parse(text, references)
    for token in tokens:
        show_placeholders(token)
        if token.map and token.type in _MARKED_BLOCKS:
            token.attrSet("data-lines", f"{first_line + token.map[0]}-{first_line + token.map[1] - 1}")
    return _clean(parser.renderer.render(tokens, parser.options, references), follow)


def answer_html(text: str) -> str:
    # With HTML on, the <name> in a model's prose would vanish.
    return _clean(_parser(html=False).render(text), web_only)


def link_references(text: str) -> dict[str, Any]:
    """A page's `[label]: target` lines and its footnotes' labels, which any of its sections may use."""
    found: dict[str, Any] = {}
    if "]:" in text:
        _with_footnotes(markdown_parser()).disable("inline").parse(text, found)
    return found | {"footnotes": tuple(found.get("footnotes", {}).get("refs", ()))}


def web_only(target: str) -> str | None:
    return target if target.lower().startswith(("http://", "https://")) else None


@cache
def code_styles() -> str:
    """Pygments' classes, coloured for both themes at once."""
    light, dark = (HtmlFormatter(style=name).style for name in ("xcode", "github-dark"))
    rules = []
    for kind, name in STANDARD_TYPES.items():
        by_day, by_night = (style.style_for_token(kind)["color"] for style in (light, dark))
        if name and by_day and by_night:
            rules.append(f".code-{name} {{ color: light-dark(#{by_day}, #{by_night}); }}")
    return "\n".join(rules)


def _clean(html: str, follow: Follow) -> str:
    def keep(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "href":
            return follow(value)
        if attribute == "class":
            return " ".join(filter(_OWN_CLASS.fullmatch, value.split())) or None
        return value

    return nh3.clean(
        html,
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=keep,
        url_schemes={"http", "https"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )


@cache
def _parser(html: bool) -> MarkdownIt:
    parser = _with_footnotes(markdown_parser(html=html)).enable("strikethrough")
    parser.options.update(highlight=_highlighted, alerts=True, tasklists=True)
    parser.add_render_rule("image", _image)
    parser.add_render_rule("list_item_open", _list_item)
    parser.add_render_rule("footnote_ref", _footnote_mark)
    parser.add_render_rule("footnote_reference_open", _footnote_start)
    parser.add_render_rule("footnote_reference_close", lambda *given: "</div>\n")
    return parser


def _with_footnotes(parser: MarkdownIt) -> MarkdownIt:
    """Each stays where it was written, under its own label, since a page is rendered section by section."""
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.inline.ruler.at("footnote_ref", _short_footnote_ref)
    return parser


def _short_footnote_ref(state: StateInline, silent: bool) -> bool:
    """The plug-in looks for the bracket's end without a bound, which is quadratic."""
    return bool(_FOOTNOTE_REF.match(state.src, state.pos)) and footnote_ref(state, silent)


def _footnote_mark(renderer: Any, tokens: Sequence[Token], position: int, *rest: object) -> str:
    return f'<sup class="footnote-ref">{escape(tokens[position].meta["label"])}</sup>'


def _footnote_start(renderer: Any, tokens: Sequence[Token], position: int, *rest: object) -> str:
    return (
        f'<div class="footnote"><span class="footnote-label">{escape(tokens[position].meta["label"])}</span>'
    )


def _list_item(renderer: Any, tokens: Sequence[Token], position: int, *rest: object) -> str:
    """A task's box is a character. A checkbox would pass for a way to pick."""
    start: str = renderer.renderToken(tokens, position, *rest)
    if (is_done := tokens[position].meta.get("checked")) is None:
        return start
    return f'{start}<span class="task-box">{"☑" if is_done else "☐"}</span> '


def _image(renderer: Any, tokens: Sequence[Token], position: int, *rest: object) -> str:
    return f'<span class="image">{escape(tokens[position].content or "image")}</span>'


def _highlighted(code: str, language: str, attributes: str) -> str:
    lexer = _lexer(language) if len(code) <= _LONGEST_HIGHLIGHTED else None
    return highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="code-")) if lexer else ""


@lru_cache(256)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
