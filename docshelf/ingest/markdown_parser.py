"""A CommonMark parser for which no mistake or depth in one block hides the rest of the page."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block, paragraph, reference

_DEEPEST = 40  # each list counts twice. The parser skips the rest of a page that goes past its own limit.
# Blocks of HTML that no blank line ends.
_OPENING = re.compile(r"<(?:(!--)|(\?)|(!\[CDATA\[)|((?:script|pre|style|textarea)(?=[\s>]))|(![A-Z]))", re.I)
_CLOSING = ("-->", r"\?>", r"\]\]>", "(?i)</(?:script|pre|style|textarea)>", ">")


def markdown_parser(*, html: bool = True) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": html, "maxNesting": _DEEPEST + 4}).enable("table")
    rules = parser.block.ruler
    rules.before("blockquote", "too_deep", _too_deep)
    rules.at("html_block", _closed_html, {"alt": ["paragraph", "reference", "blockquote"]})
    rules.at("reference", _link_definition)
    return parser


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level >= _DEEPEST and paragraph(state, start, end, silent)


def _closed_html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`<script> tags load first` is a sentence, if nothing ever closes it."""
    position = state.bMarks[start] + state.tShift[start]
    if opening := _OPENING.match(state.src, position):
        closing = _CLOSING[(opening.lastindex or 1) - 1]
        last = vars(state).setdefault("last_closings", {})  # searched for once a page
        if closing not in last:
            last[closing] = max((each.start() for each in re.finditer(closing, state.src)), default=-1)
        if last[closing] < position:
            return False
    return html_block(state, start, end, silent)


def _link_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A short footnote has the shape of one, and would vanish."""
    is_footnote = state.src.startswith("[^", state.bMarks[start] + state.tShift[start])
    return not is_footnote and reference(state, start, end, silent)
