"""The members of types, as far as they can be told without working out a type."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from docshelf.ingest.reference.model import ObjectKind
from docshelf.ingest.reference.typescript.declarations import Scope, Symbol, TypeDeclaration
from docshelf.ingest.reference.typescript.program import Dependencies, Program, Reach
from docshelf.ingest.reference.typescript.resolution import TypedPackage

_BODIES = ("object_type", "interface_body", "class_body", "enum_body", "object")
_GROUPS = (
    "intersection_type",
    "parenthesized_type",
    "extends_type_clause",
    "type_annotation",
    "class_heritage",
)
_NAMES = ("type_identifier", "nested_type_identifier", "identifier", "member_expression")
_METHODS = ("method_signature", "abstract_method_signature", "method_definition")
_FUNCTIONS = ("function_type", "arrow_function", "function_expression")
_CALLS = ("call_signature", "construct_signature", "index_signature")
_TYPEOF = re.compile(r"""typeof\s+([^\[<]+?)(?:\[["']([\w$]+)["']\])?""")
_MAX_ALIASES = 10


@dataclass(slots=True)
class Shape:
    """What a symbol's declarations say themselves."""

    members: dict[str, Symbol] = field(default_factory=dict)
    calls: list[TypeDeclaration] = field(default_factory=list)  # with constructors and index signatures
    bases: list[Symbol] = field(default_factory=list)  # what it extends, or is declared to be
    bodies: list[Node] = field(default_factory=list)  # that hold the members
    passed_on: set[int] = field(
        default_factory=set
    )  # the type parameters that it has all of, as in T & { … }


def value_of(node: Node) -> Node | None:
    """The type of a variable or property, or what stands in for it."""
    if node.type == "object":  # export default { … }
        return node
    if annotation := node.child_by_field_name("type"):
        return annotation.named_child(0) if annotation.type == "type_annotation" else annotation
    value = node.child_by_field_name("value")
    while value and value.type in ("as_expression", "satisfies_expression"):
        value = value.named_child(0)
    return value


class TypedProgram(Program):
    """A program that can also look into values, as in `typeof parser.json`."""

    def __init__(self, package: TypedPackage, dependencies: Dependencies) -> None:
        super().__init__(package, dependencies)
        self._shapes: dict[tuple[Symbol, int], Shape] = {}  # a member that is found twice is one symbol

    def shape(self, symbol: Symbol, reach: Reach = Reach.OWN) -> Shape:
        key = symbol, len(symbol.declarations)  # a file that is read later may add to it
        if key not in self._shapes:
            shape = self._shapes[key] = Shape()
            self._active.add(key)
            with self.reaching(reach):
                for declaration in list(symbol.declarations):
                    self._add(declaration, shape)
            self._active.discard(key)
        return self._shapes[key]

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        if (found := super().member(owner, name)) or not owner.has("variable", "property", "class", "enum"):
            return found
        if (step := (owner, name, "shape")) in self._active:
            return None
        self._active.add(step)
        try:
            lineage = [self.meaning(owner)]
            for each in lineage:
                if found := (shape := self.shape(each)).members.get(name):
                    return found
                lineage += [base for base in shape.bases if base not in lineage]
            return super().member(lineage[0], name)
        finally:
            self._active.discard(step)

    def meaning(self, symbol: Symbol) -> Symbol:
        """What it is declared to be the same as, by `typeof`. Itself if there is nothing."""
        for _ in range(_MAX_ALIASES):
            declaration = symbol.declarations[0]
            if declaration.kind not in ("variable", "property") or not (value := value_of(declaration.node)):
                break
            match = value.type in ("type_query", "lookup_type") and _TYPEOF.fullmatch(
                declaration.syntax.text(value)
            )
            pointer = match and declaration.scope.pointer(".".join(filter(None, match.groups())))
            with self.reaching(Reach.OWN):
                if not (pointer and (target := self.resolve(pointer))):
                    break
            symbol = target
        return symbol

    def _add(self, declaration: TypeDeclaration, shape: Shape) -> None:
        scope, text = declaration.scope, declaration.syntax.text
        listed = declaration.node.child_by_field_name("type_parameters")
        parameters = [
            text(each.child_by_field_name("name")) for each in (listed.named_children if listed else ())
        ]
        pending = list(_parts(declaration))[::-1]
        while pending:
            node = pending.pop()
            if node.type in _GROUPS:
                pending += reversed(node.named_children)
            elif node.type in _NAMES and text(node) in parameters:
                shape.passed_on.add(parameters.index(text(node)))
            elif node.type in (*_NAMES, "generic_type", "extends_clause"):
                name = node if node.type in _NAMES else node.named_child(0)
                if (base := self.resolve(scope.pointer(text(name)))) and base not in shape.bases:
                    shape.bases.append(base)
                    if base.has("type") and (arguments := node.child_by_field_name("type_arguments")):
                        passed_on = self.shape(base, self._reach).passed_on
                        pending += [
                            each for at, each in enumerate(arguments.named_children) if at in passed_on
                        ]
            elif node.type in _BODIES and not _is_mapped(node):
                shape.bodies.append(node)
                _add_members(node, scope, shape)
            elif node.type == "function_type":
                shape.calls.append(TypeDeclaration("function", node, scope, node.start_byte))


def _parts(declaration: TypeDeclaration) -> Iterator[Node]:
    node = declaration.node
    if declaration.kind in ("class", "interface", "enum"):
        yield from (child for child in node.named_children if child.type in (*_BODIES, *_GROUPS))
    elif declaration.kind in ("type", "variable", "property") and (value := value_of(node)):
        yield value


def _is_mapped(body: Node) -> bool:
    first = body.named_child(0) if body.named_child_count else None
    return bool(first and any(child.type == "mapped_type_clause" for child in first.named_children))


def _add_members(body: Node, scope: Scope, shape: Shape) -> None:
    text = scope.file.syntax.text
    for node in body.named_children:
        key = node.child_by_field_name("name") or node.child_by_field_name("key")
        if node.type in ("property_identifier", "shorthand_property_identifier", "string"):
            key = node
        name = text(key).strip("\"'")
        words = {text(child) for child in node.children if key and child.end_byte <= key.start_byte}
        if "private" in words or (key and key.type == "private_property_identifier"):
            continue
        if node.type in _CALLS or (name == "constructor" and body.type == "class_body"):
            shape.calls.append(TypeDeclaration("function", node, scope, node.start_byte))
        elif name:
            value = value_of(node)
            is_method = node.type in _METHODS and words.isdisjoint(("get", "set"))
            kind: ObjectKind = "method" if is_method or (value and value.type in _FUNCTIONS) else "property"
            declaration = TypeDeclaration(kind, node, scope, node.start_byte)
            shape.members.setdefault(name, Symbol(name)).declarations.append(declaration)
