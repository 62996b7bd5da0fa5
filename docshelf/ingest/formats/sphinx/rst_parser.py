"""docutils' parser, with directives, roles and section levels left uninterpreted.

docutils therefore opens no file or URL, runs no directive, and keeps the text of what it does not know. Its
global registries are not touched.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from docutils import frontend, nodes, statemachine, utils
from docutils.parsers.rst import Parser, states

from docshelf.errors import FormatError
from docshelf.ingest.formats.sphinx.rst_shortcuts import Lines, QuickInliner, Shortcuts

_DIRECTIVE = re.compile(r"\.\. +(?:\|([^|]+)\| +)?(\w[\w.+-]*+(?::\w[\w.+-]*+)*+) ?::(?: +|$)")
_INLINE_MARKUP = re.compile(r"[*`|]|_(?![^\W_])")
# docutils takes quadratic time over one run of inline markup, so a long paragraph is parsed in pieces.
_LONGEST_PIECE = 2000
_PIECE = re.compile(rf".{{1,{_LONGEST_PIECE}}}(?:\n|\Z)|.{{1,{_LONGEST_PIECE}}}", re.S)
_MAX_MISTAKES = 1000  # each unclosed mark costs a search; after so many, the rest is not markup
# It also copies the remaining lines at each list or directive, so a long document is parsed in parts.
_PART_LINES = 1000
# No marker, underline, indentation or literal block.
_ONE_PARAGRAPH = re.compile(
    r"(?:[A-Za-z]++(?![.)])|(?:\*\*?|``?|:[\w:]++(?<=:)`)\w).*+(?:\n[*`:(]{0,2}\w.*+)*+(?<!::)"
)
_TABLE_BORDER = re.compile(r"=+ +=[= ]*$")


class DirectiveNode(nodes.General, nodes.Element):
    """Attributes: `name`, `lines`, and `defines` (the name of a substitution, or None)."""


class RoleNode(nodes.Inline, nodes.TextElement):
    """Attribute: `name`."""


class HeadingNode(nodes.General, nodes.TextElement):
    """Attribute: `style`, its underline and overline."""


class _NestedMachine(Shortcuts, states.NestedStateMachine):
    pass


class _Machine(Shortcuts, states.RSTStateMachine):
    pass


class _Overrides:
    """Mixed into each state of docutils' state machine."""

    nested_sm = _NestedMachine
    nested_sm_cache: list[Any] = []  # noqa: RUF012 - shared on purpose, as in docutils

    def __init__(self: Any, state_machine: Any, debug: bool = False) -> None:
        super().__init__(state_machine, debug)  # type: ignore[call-arg]
        self.nested_sm_kwargs = {"state_classes": _STATES, "initial_state": "Body"}

    def nested_parse(self: Any, block: Any, input_offset: int, node: Any, **options: Any) -> Any:
        # Most list items and table cells are one paragraph, which needs no state machine.
        text = "\n".join(block.data).rstrip()
        if not _ONE_PARAGRAPH.fullmatch(text):
            return states.RSTState.nested_parse(self, block, input_offset, node, **options)
        node += self.paragraph([text], input_offset + 1)[0]
        return input_offset + len(block)

    def paragraph(self: Any, lines: list[str], lineno: int) -> Any:
        if (text := "\n".join(lines).rstrip()).endswith("::"):
            return states.RSTState.paragraph(self, lines, lineno)
        paragraph = nodes.paragraph()
        paragraph.children = self.inline_text(text, lineno)[0]  # no span needs to know its parent
        return [paragraph], False

    def section(self: Any, title: str, source: str, style: Any, lineno: int, messages: Any) -> None:
        self.parent += HeadingNode(title, "", *self.inline_text(title, lineno)[0], style=style)

    def inline_text(self: Any, text: str, lineno: int) -> tuple[list[nodes.Node], list[nodes.Node]]:
        parsed: list[nodes.Node] = []
        for piece in _PIECE.findall(text) if len(text) > _LONGEST_PIECE else filter(None, [text]):
            if self.inliner.mistakes < _MAX_MISTAKES and _INLINE_MARKUP.search(piece):
                spans, mistakes = self.inliner.parse(piece, lineno, self.memo, self.parent)
                parsed += spans
                self.inliner.mistakes += len(mistakes)
            else:
                parsed.append(nodes.Text(utils.escape2null(piece)))
        return parsed, []

    def explicit_construct(self: Any, match: re.Match[str]) -> Any:
        if found := _DIRECTIVE.match(match.string):
            block, _, _, blank_finish = self.state_machine.get_first_known_indented(
                found.end(), strip_top=False
            )
            return [DirectiveNode(name=found[2], lines=list(block), defines=found[1])], blank_finish
        if match.string[match.end() :].startswith("|"):  # a malformed substitution
            return self.comment(match)
        return states.Body.explicit_construct(self, match)  # type: ignore[no-untyped-call]


_STATES: Any = tuple(
    type(state.__name__, (_Overrides, state), {})
    for state in states.state_classes
    if not state.__name__.startswith("RFC2822")
)
_idle_machines: list[Any] = []


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # above the worst: say nothing and go on
    settings.warning_stream = False
    return settings


def _role(rawsource: str, text: str, role: str, lineno: int) -> tuple[list[RoleNode], list[nodes.Node]]:
    return [RoleNode(rawsource, text, name=role)], []


def _parts(lines: list[str]) -> Iterator[list[str]]:
    """Cuts only before a paragraph or directive at the left margin, and outside tables."""
    start, in_table = 0, False
    for number, (line, following) in enumerate(pairwise(lines), 1):
        if _TABLE_BORDER.match(line):
            in_table = bool(following)
        is_gap = not line and not in_table and (following[:1].isalpha() or following.startswith(".. "))
        if is_gap and number - start >= _PART_LINES:
            yield lines[start:number]
            start = number
    yield lines[start:]


def parse(text: str) -> nodes.document:
    document = utils.new_document("", _settings())
    inliner: Any = QuickInliner()
    inliner.interpreted, inliner.mistakes = _role, 0
    inliner.implicit_inline = lambda text, lineno: [nodes.Text(text)] if text else []  # bare URLs stay text
    try:
        machine = _idle_machines.pop()
    except IndexError:
        machine = _Machine(_STATES, "Body")
    lines = statemachine.string2lines(text, convert_whitespace=True)
    try:
        for part in _parts(lines):
            machine.run(Lines(part, ""), document, inliner=inliner)
    except (AssertionError, AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise FormatError(
            "docutils cannot parse this reStructuredText. Check its tables and lists."
        ) from error
    _idle_machines.append(machine)
    return document
