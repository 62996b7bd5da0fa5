"""The imported names that a JavaScript or TypeScript file uses, through aliases and assignments."""

import re
from collections.abc import Iterator

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from docshelf.changes.uses.names import LONGEST_CHAIN, UNKNOWN, NameInCode, Origin

_OWN: Origin = ("node:", ())  # a literal, which is no library's
_LITERALS = ("object", "array", "string", "template_string", "number", "regex")
_MEMBERS = ("member_expression", "nested_type_identifier", "nested_identifier")
_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier")
_WRAPPERS = ("await_expression", "parenthesized_expression", "non_null_expression", "as_expression")
_WRAPPERS_OF_TYPES = ("type_annotation", "generic_type", "union_type", "satisfies_expression")
_SCRIPT = re.compile(rb"(?:\A|</script>).*?(?:<script\b[^>]*>|\Z)", re.S)


def javascript_names(source: bytes, suffix: str) -> list[NameInCode]:
    if suffix in (".vue", ".svelte"):
        source = _SCRIPT.sub(lambda markup: b"\n" * markup[0].count(b"\n"), source)
    # <T>value is a cast in TypeScript, and an element everywhere else.
    has_casts = suffix in (".ts", ".mts", ".cts")
    grammar = tree_sitter_typescript.language_typescript if has_casts else tree_sitter_typescript.language_tsx
    nodes = list(_walk(Parser(Language(grammar())).parse(source).root_node))
    reader = _ScriptUses()
    for node in nodes:
        reader.bind(node)
    for node in nodes:
        reader.use(node)
    return reader.found


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


class _ScriptUses:
    """One scope serves the whole file: a name that was once the library's is taken to stay so."""

    def __init__(self) -> None:
        self.found: list[NameInCode] = []
        self._bound: dict[str, Origin] = {}

    def bind(self, node: Node) -> None:
        field = node.child_by_field_name
        match node.type:
            case "import_statement" | "export_statement" | "import_require_clause" if source := field(
                "source"
            ):
                self._import(node, _text(source)[1:-1])
            case (
                "variable_declarator"
                | "required_parameter"
                | "optional_parameter"
                | "public_field_definition"
            ):
                declared = self._origin(field("type"))
                origin = declared if declared[0] else self._origin(field("value"))
                self._assign(target := field("name") or field("pattern"), origin)
                if node.type == "public_field_definition" and origin[0]:
                    self._bound[f"this.{_text(target)}"] = origin
            case "assignment_expression":
                self._assign(field("left"), self._origin(field("right")))
            case "extends_clause" if (base := self._origin(field("value")))[0]:
                self._bound["this"] = base
                if node.parent and node.parent.parent:
                    self._bound[_text(node.parent.parent.child_by_field_name("name"))] = base

    def use(self, node: Node) -> None:
        parent = node.parent
        if not parent or node.type not in (*_MEMBERS, *_NAMES):
            return
        is_owner = parent.type in _MEMBERS and (node.type in _NAMES)
        if not is_owner and parent.type != "jsx_closing_element" and not parent.type.startswith("import"):
            self._note(self._origin(node), node, tuple(_keywords(node, parent)))

    def _import(self, statement: Node, module: str) -> None:
        self._note((module, ()), statement)
        for node in _walk(statement):
            if node.type in ("import_specifier", "export_specifier"):
                name = node.child_by_field_name("name")
                origin = (module, (_text(name),))
                self._note(origin, node)
                self._bound[_text(node.child_by_field_name("alias") or name)] = origin
            elif node.type == "identifier" and node.parent and not node.parent.type.endswith("specifier"):
                self._bound[_text(node)] = (module, () if "namespace" in node.parent.type else ("default",))

    def _assign(self, target: Node | None, origin: Origin) -> None:
        if target and target.type == "object_pattern":
            for each in target.named_children:
                each = each.child_by_field_name("left") or each  # with a default
                key = _text(each.child_by_field_name("key") or each)
                self._note(member := _extended(origin, key), each)
                self._assign(each.child_by_field_name("value") or each, member)
        elif target and origin[0] and (origin != _OWN or _text(target) not in self._bound):
            self._bound[_text(target)] = origin

    def _note(self, origin: Origin, node: Node, keywords: tuple[str, ...] = ()) -> None:
        if origin != UNKNOWN:
            row = node.end_point[0] if node.type in _MEMBERS else node.start_point[0]
            self.found.append(NameInCode(*origin, row + 1, keywords))

    def _origin(self, node: Node | None, depth: int = 0) -> Origin:
        """A call leaves it as it is: an instance has the members of its class."""
        if not node or not (depth < 3 * LONGEST_CHAIN):
            return UNKNOWN
        parts = node.named_children
        if node.type in (*_NAMES, "this"):
            return self._bound.get(_text(node), UNKNOWN)
        if node.type in _MEMBERS and parts:
            field = self._bound.get(_text(node)) if parts[0].type in ("this", "identifier") else None
            return field or _extended(self._origin(parts[0], depth + 1), _text(parts[-1]))
        if node.type == "call_expression" and parts[0].text in (b"require", b"import"):
            given = parts[-1].named_children
            return (_text(given[0])[1:-1], ()) if given and given[0].type == "string" else UNKNOWN
        if node.type in ("call_expression", "new_expression", *_WRAPPERS, *_WRAPPERS_OF_TYPES) and parts:
            module, attributes = self._origin(parts[0], depth + 1)
            is_called = module and not attributes and node.type in ("call_expression", "new_expression")
            return (module, ("default",)) if is_called else (module, attributes)
        return _OWN if node.type in _LITERALS else UNKNOWN


def _extended(origin: Origin, name: str) -> Origin:
    module, attributes = origin
    return (module, (*attributes, name)) if module and len(attributes) < LONGEST_CHAIN else ("", (name,))


def _keywords(node: Node, parent: Node) -> Iterator[str]:
    """The keys of the objects that it is called with, or an element's attributes."""
    if parent.type.startswith("jsx_"):
        attributes = (each for each in parent.named_children if each.type == "jsx_attribute")
        yield from (_text(each.named_children[0]) for each in attributes)
    elif parent.named_children[0] == node and (arguments := parent.child_by_field_name("arguments")):
        for each in (each for each in arguments.named_children if each.type == "object"):
            for pair in each.named_children:
                key = pair.child_by_field_name("key") or pair.child_by_field_name("name") or pair
                yield _text(key).strip("'\"")
