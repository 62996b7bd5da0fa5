"""reStructuredText, with Sphinx's directives and roles."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from textwrap import dedent
from typing import Any

from docutils import nodes

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.cross_links import cross_link
from docshelf.ingest.formats.front_matter import with_description
from docshelf.ingest.formats.sphinx import directives, listings, roles
from docshelf.ingest.formats.sphinx.rst_parser import DirectiveNode, HeadingNode, RoleNode, parse

_PAGE_FIELDS = re.compile(r"\A\s*+(?::[\w.-]+:(?: .*)?\n)+")  # such as :orphan:
_TAKES_PATH = {"image", "figure", "include", "literalinclude"}
_PARAMETER_FIELDS = {"param", "parameter", "arg", "argument", "key", "keyword", "var", "ivar", "cvar"}
_FIELD_NAMES = {"return": "Returns", "rtype": "Return type", "raise": "Raises", "yield": "Yields"}
_CHARACTER_CODE = re.compile(r"(?:0x|U\+|\\u|x)([0-9a-f]{1,5})\b", re.I)


def convert(text: str, conversion: Conversion) -> Converted:
    text = _PAGE_FIELDS.sub("", text)
    names, again = _Names(), replace(conversion)
    markdown = _RstWriter(conversion, names).render(text)
    if names.missed & {*names.targets, *names.substitutions}:  # defined by an include further down
        markdown = _RstWriter(again, names).render(text)
    return conversion.result(with_description(markdown and markdown + "\n", conversion.fields))


def render(text: str, conversion: Conversion) -> str:
    """A piece of reStructuredText within another document."""
    return _RstWriter(conversion, _Names()).render(text)


@dataclass(slots=True)
class _Names:
    targets: dict[str, str] = field(default_factory=dict)  # to URLs
    labels: dict[str, HeadingNode] = field(default_factory=dict)
    substitutions: dict[str, DirectiveNode] = field(default_factory=dict)
    missed: set[str] = field(default_factory=set)


class _RstWriter:
    def __init__(self, conversion: Conversion, names: _Names) -> None:
        self.conversion = conversion
        self.names = names
        self.top_level = conversion.level + 1
        self.styles: dict[object, int] = {}
        self.anchors: set[str] = set()
        self.anonymous: list[str] = []
        self.substituted: dict[str, str] = {}

    def render(self, text: str) -> str:
        if not text.strip():
            return ""
        document = parse(text)
        outer, self.anonymous = self.anonymous, []
        self.collect_names(document)
        with self.conversion.nested():
            markdown = self.blocks(document)
        self.anonymous = outer
        return markdown

    def collect_names(self, document: Any) -> None:
        labels: list[str] = []  # of the targets just before this node
        for node in document.findall(nodes.Element):
            if node.tagname == "target":
                if node.get("anonymous"):
                    self.anonymous.append(node.get("refuri", ""))
                else:
                    self.names.targets.update(dict.fromkeys(node["names"], node.get("refuri", "")))
                labels += [] if "refuri" in node else node["names"]
                continue
            if isinstance(node, HeadingNode):
                self.names.labels.update(dict.fromkeys([*labels, node.astext().lower()], node))
            elif isinstance(node, DirectiveNode) and node["defines"]:
                self.names.substitutions[node["defines"].lower()] = node
            labels = []
        self.anonymous.reverse()

    def blocks(self, parent: Iterable[Any]) -> str:
        return writing.join(
            _BLOCKS[node.tagname](self, node) if node.tagname in _BLOCKS else self.blocks(node)
            for node in _elements(parent)
        )

    def inline(self, parent: Any) -> str:
        return "".join(map(self.span, parent.children))

    def span(self, node: Any) -> str:
        if isinstance(node, nodes.Text):
            return writing.escape(node.astext())
        if isinstance(node, RoleNode):
            is_raw = node["name"] in ("math", "regexp")  # where a backslash is no escape
            return self.role(
                node["name"], nodes.unescape(str(node.children[0]), is_raw) if node.children else ""
            )
        match node.tagname:
            case "literal":
                return writing.code_span(node.astext())
            case "emphasis":
                return f"*{self.inline(node)}*"
            case "strong":
                return f"**{self.inline(node)}**"
            case "reference":
                return self.reference(node)
            case "substitution_reference":
                return self.substitution(node.astext())
            case "footnote_reference" | "citation_reference":
                return f"[{node.astext() or node.get('refname', '*')}]"
        return self.inline(node)

    def reference(self, node: nodes.reference) -> str:
        text, target = self.inline(node), self.target(node)
        if not target and (heading := self.names.labels.get(node.get("refname"))):
            return self.link_to(heading, text)
        return writing.link(text, target) + ("" if self.is_known(node) else "_")

    def link_to(self, heading: HeadingNode, text: str) -> str:
        self.conversion.grow(len(title := heading.astext()))
        page = "" if self.conversion.in_docstring else self.conversion.path
        return cross_link(text or writing.escape(title), page, page, roles.section_id(title))

    def is_known(self, reference: nodes.reference) -> bool:
        """A bare word that ends in an underscore and names no target is an identifier, such as `class_`."""
        is_word = not reference.rawsource.startswith(("`", "|")) and "refname" in reference
        return (
            not is_word
            or reference["refname"] in self.names.targets
            or reference["refname"] in self.names.labels
        )

    def role(self, name: str, text: str) -> str:
        if name == "ref":
            title, target = roles.split_title(writing.one_line(text))
            heading = self.names.labels.get(target.lower())
            if heading and not self.conversion.titles(target.lower()):
                return self.link_to(heading, writing.escape(title))
        return roles.role(name or "code", text, self.conversion)

    def target(self, reference: nodes.reference) -> str:
        if reference.get("anonymous") and "refuri" not in reference:
            return self.anonymous.pop() if self.anonymous else ""
        url: str = reference.get("refuri") or self.names.targets.get(reference.get("refname"), "")
        if "refname" in reference and reference["refname"] not in self.names.targets:
            self.names.missed.add(reference["refname"])
        self.conversion.grow(len(url))
        return url

    def substitution(self, name: str) -> str:
        key = name.lower()
        if key not in self.substituted:
            if (node := self.names.substitutions.get(key)) is None:
                self.names.missed.add(key)
                return f"|{name}|"
            self.substituted[key] = ""  # in case it refers to itself
            directive = self.parse_directive(node)
            if directive.name == "unicode":
                codes = _CHARACTER_CODE.findall(directive.argument.partition(" .. ")[0])
                text = "".join(chr(int(code, 16) or 32) for code in codes).encode(errors="replace").decode()
            elif directive.name == "replace":
                text = self.render(writing.join([directive.argument, directive.body]))
            else:
                text = directives.write(directive)
            self.substituted[key] = writing.one_line(text)
        self.conversion.grow(len(self.substituted[key]))
        return self.substituted[key]

    def parse_directive(self, node: DirectiveNode) -> directives.Directive:
        first, *rest = node["lines"] or [""]
        blank = rest.index("") if "" in rest else len(rest)
        head = dedent("\n".join(rest[:blank])).split("\n") if blank else []
        count = next((n for n, line in enumerate(head) if directives.is_option(line)), blank)
        if count and not first and node["name"] not in _TAKES_PATH:
            argument, options, body = "", dict[str, str](), dedent("\n".join(rest)).strip("\n")
        else:
            argument = "\n".join([first, *head[:count]]).strip()
            options, body = directives.split_options([*head[count:], *rest[blank:]])
            body = body if count else dedent(body)
        return directives.Directive(node["name"], argument, options, body, self.conversion, self.render)

    def directive(self, node: DirectiveNode) -> str:
        return "" if node["defines"] else directives.write(self.parse_directive(node))

    def heading(self, node: HeadingNode) -> str:
        text = self.inline(node)
        if self.conversion.in_docstring:
            return writing.label(text)
        self.conversion.level = self.top_level + self.styles.setdefault(node["style"], len(self.styles))
        anchor = roles.section_id(text)
        is_repeated = anchor in self.anchors
        self.anchors.add(anchor)
        return writing.heading(self.conversion.level, text, "" if is_repeated else anchor)

    def paragraph(self, node: nodes.Element) -> str:
        return writing.paragraph(self.inline(node).strip())

    def items(self, node: Any) -> str:
        start = node.get("start", 1) if node.tagname == "enumerated_list" else None
        return writing.bullets(map(self.blocks, _elements(node)), start)

    def definition(self, node: Any) -> str:
        *terms, description = _elements(node)
        return writing.definition(" : ".join(map(self.inline, terms)), self.blocks(description))

    def option(self, node: Any) -> str:
        names, description = node.children
        return writing.definition(writing.code_span(names.astext()), self.blocks(description))

    def fields(self, node: Any) -> str:
        """A field list. Those of docstrings name parameters, with their types in fields of their own."""
        fields = [(name.astext().split() or [""], self.blocks(body)) for name, body in _elements(node)]
        types = {words[-1]: body for words, body in fields if words[0] in ("type", "vartype") and words[1:]}
        described = {words[-1] for words, _ in fields if words[0] in _PARAMETER_FIELDS}
        parameters, others = [], []
        for (kind, *words), body in fields:
            if kind in _PARAMETER_FIELDS and words:
                annotation = " ".join(words[:-1]) or types.pop(words[-1], "")
                name = writing.code_span(words[-1]) + (annotation and f" ({annotation})")
                parameters.append(f"{name}: {body}" if body else name)
            elif kind != "meta" and not (kind in ("type", "vartype") and words and words[-1] in described):
                others.append(
                    writing.definition(
                        " ".join([_FIELD_NAMES.get(kind, kind[:1].upper() + kind[1:]), *words]), body
                    )
                )
        kinds = {words[0] for words, _ in fields}
        title = (
            "**Variables**" if kinds & {"var", "ivar", "cvar"} and "param" not in kinds else "**Parameters**"
        )
        return writing.join([title if parameters else "", writing.bullets(parameters), *others])

    def table(self, node: Any) -> str:
        parts = [part for part in node[-1].children if part.tagname in ("thead", "tbody")]
        rows = writing.table_rows(
            [(self.blocks(cell), cell.get("morecols", 0) + 1, cell.get("morerows", 0) + 1) for cell in row]
            for part in parts
            for row in part
        )
        return writing.table(rows, has_header=len(parts) > 1)

    def footnote(self, node: Any) -> str:
        return f"[{' '.join(node['names']) or '*'}] {self.blocks(node)}"

    def error(self, node: Any) -> str:
        """Markup that docutils rejects is kept as written. Mere warnings quote text that it has kept."""
        if node["level"] < 3:
            return ""
        return writing.join(
            writing.fence(child.astext()) for child in node if child.tagname == "literal_block"
        )


def _code(node: nodes.Element, language: str) -> str:
    return writing.fence(listings.without_doctest_marks(node.astext()), language)


def _elements(parent: Iterable[Any]) -> list[Any]:
    return [node for node in parent if isinstance(node, nodes.Element)]


_BLOCKS: dict[str, Callable[[_RstWriter, Any], str]] = {
    "DirectiveNode": _RstWriter.directive,
    "HeadingNode": _RstWriter.heading,
    "attribution": lambda writer, node: "— " + writer.inline(node),
    "bullet_list": _RstWriter.items,
    "citation": _RstWriter.footnote,
    "definition_list_item": _RstWriter.definition,
    "doctest_block": lambda writer, node: _code(node, "pycon"),
    "enumerated_list": _RstWriter.items,
    "field_list": _RstWriter.fields,
    "footnote": _RstWriter.footnote,
    "line": _RstWriter.paragraph,
    "literal_block": lambda writer, node: _code(node, writer.conversion.language),
    "option_list_item": _RstWriter.option,
    "paragraph": _RstWriter.paragraph,
    "system_message": _RstWriter.error,
    "table": _RstWriter.table,
}
