"""What one file declares, imports and exports."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tree_sitter import Node

from docshelf.ingest.reference.model import ObjectKind
from docshelf.ingest.reference.typescript.resolution import TypedPackage, is_declaration_file
from docshelf.ingest.reference.typescript.syntax import Syntax

_KINDS: dict[str, ObjectKind] = {
    "class": "class",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "type_alias_declaration": "type",
    "function_signature": "function",
    "function_declaration": "function",
    "function_expression": "function",
    "generator_function_declaration": "function",
    "arrow_function": "function",
}
_REFERENCED = re.compile(r"""^///\s*<reference\s+path\s*=\s*["']([^"']+)""", re.M)
_NAME = re.compile(r"""(?:import\s*\(\s*["']([^"']*)["'][^()]*\)|([\w$]+))((?:\s*\.\s*[\w$]+)*)""")
_MAX_NESTING = 20  # of namespaces


class Pointer(NamedTuple):
    """A name that is yet to be looked up: in a module if it has one, else in the scope."""

    scope: "Scope"
    module: str
    path: tuple[str, ...] = ()
    start: int = -1  # of the statement that exports it, which may have docs


@dataclass(eq=False, slots=True)
class NameTable:
    """Those of a module or namespace. All the blocks of one namespace share them."""

    declared: dict[str, "Symbol"] = field(default_factory=dict)
    exported: dict[str, "Symbol | Pointer"] = field(default_factory=dict)
    stars: list[Pointer] = field(default_factory=list)
    assigned: Pointer | None = None  # export =


@dataclass(eq=False, slots=True)
class Scope:
    file: "SourceFile"
    names: NameTable
    parent: "Scope | None" = None
    imports: dict[str, Pointer] = field(default_factory=dict)
    augments: "Symbol | None" = None  # the module, if this is a `declare module` block that adds to one

    def pointer(self, text: str) -> Pointer | None:
        """For a name such as A.B or import("m").A."""
        if not (match := _NAME.fullmatch(text)):
            return None
        path = tuple(filter(None, (match[2], *re.findall(r"[\w$]+", match[3]))))
        return Pointer(self, match[1] or "", path)


@dataclass(frozen=True, eq=False, slots=True)
class TypeDeclaration:
    kind: ObjectKind | Literal["module"]
    node: Node
    scope: Scope
    start: int  # of its statement, with all that stands before its keyword

    @property
    def syntax(self) -> Syntax:
        return self.scope.file.syntax

    @property
    def comment(self) -> str:
        comments = self.syntax.docs_at(self.node.start_byte) or self.syntax.docs_at(self.start)
        return comments[-1] if comments and self.kind != "module" else ""


@dataclass(eq=False, slots=True)
class Symbol:
    """All the declarations of one name: overloads, or an interface and the namespace that goes with it."""

    name: str
    declarations: list[TypeDeclaration] = field(default_factory=list)
    names: NameTable | None = None

    def has(self, *kinds: str) -> bool:
        return any(each.kind in kinds for each in self.declarations)

    @property
    def file(self) -> "SourceFile":
        return self.declarations[0].scope.file


class SourceFile:
    def __init__(self, package: TypedPackage, path: str, text: str) -> None:
        self.package, self.path = package, path
        self.url = package.link(path)
        self.syntax = Syntax(text, has_jsx=path.endswith(".tsx"))
        self.references: list[str] = _REFERENCED.findall(text)
        self.specifiers: list[str] = []  # of all that it imports
        self.blocks: list[
            tuple[str, TypeDeclaration, Scope]
        ] = []  # `declare module`, and with no name `declare global`
        self.global_name = ""  # export as namespace
        self.scope = Scope(self, NameTable())
        root = self.syntax.root
        self.is_module = any(
            child.type in ("import_statement", "export_statement") for child in root.children
        )
        self.symbol = Symbol("", [TypeDeclaration("module", root, self.scope, 0)], self.scope.names)
        _Binder(self.scope, is_declaration_file(path)).read(root)


class _Binder:
    def __init__(self, scope: Scope, is_ambient: bool, depth: int = 0) -> None:
        self._scope, self._names, self._file = scope, scope.names, scope.file
        self._text = scope.file.syntax.text
        self._is_ambient, self._depth = is_ambient, depth
        self._exports_all = is_ambient  # until it says which

    def read(self, block: Node | None) -> None:
        declared: dict[str, Symbol] = {}
        for statement in block.named_children if block and self._depth < _MAX_NESTING else ():
            if statement.type == "import_statement":
                self._import(statement)
            elif statement.type == "export_statement":
                self._export(statement)
            else:
                declared |= {symbol.name: symbol for symbol in self._declare(statement, statement.start_byte)}
        if self._exports_all:
            self._names.exported |= declared

    def _string(self, node: Node | None) -> str:
        return self._text(node).strip("\"'")

    def _source(self, node: Node) -> str:
        if specifier := self._string(node.child_by_field_name("source")):
            self._file.specifiers.append(specifier)
        return specifier

    def _renamings(self, clause: Node) -> Iterator[tuple[str, str, Node]]:
        for each in clause.named_children:
            if name := self._string(each.child_by_field_name("name")):
                yield name, self._string(each.child_by_field_name("alias")) or name, each

    def _import(self, statement: Node) -> None:
        scope, module = self._scope, self._source(statement)
        for clause in statement.named_children:
            if clause.type == "import_require_clause":
                scope.imports[self._text(clause.named_child(0))] = Pointer(scope, self._source(clause))
            for part in clause.named_children if clause.type == "import_clause" else ():
                if part.type == "identifier":
                    scope.imports[self._text(part)] = Pointer(scope, module, ("default",))
                elif part.type == "namespace_import":
                    scope.imports[self._text(part.named_child(0))] = Pointer(scope, module)
                else:
                    for name, alias, _ in self._renamings(part):
                        scope.imports[alias] = Pointer(scope, module, (name,))

    def _export(self, statement: Node) -> None:
        scope, exported, start = self._scope, self._names.exported, statement.start_byte
        words = {child.type for child in statement.children}
        module, first = self._source(statement), statement.named_child(0)
        is_default = self._file.syntax.code(start, start + 40).split()[1:2] == ["default"]
        if first is None:
            return
        if (declaration := statement.child_by_field_name("declaration")) or first.type in _KINDS:
            for symbol in self._declare(declaration or first, start):
                exported["default" if is_default else symbol.name] = symbol
            if first.type == "import_alias":
                name = self._text(first.named_child(0))
                exported[name] = Pointer(scope, "", (name,), start)
            return
        if "namespace" in words:
            self._file.global_name = self._text(first)
            return
        self._exports_all = False
        if first.type == "export_clause":
            for name, alias, each in self._renamings(first):
                place = each.start_byte if self._file.syntax.docs_at(each.start_byte) else start
                exported[alias] = Pointer(scope, module, (name,), place)
        elif first.type == "namespace_export":
            exported[self._string(first.named_child(0))] = Pointer(scope, module, (), start)
        elif "*" in words:
            self._names.stars.append(Pointer(scope, module))
        elif "=" in words:
            self._names.assigned = scope.pointer(self._text(first))
        else:
            value = Symbol("default", [TypeDeclaration("variable", first, scope, start)])
            exported["default"] = scope.pointer(self._text(first)) or value

    def _declare(self, node: Node, start: int) -> Iterator[Symbol]:
        name = node.child_by_field_name("name")
        if kind := _KINDS.get(node.type):
            is_masked = name is not None and self._text(name) != (name.text or b"").decode(errors="replace")
            yield self._add(self._text(name) if name and not is_masked else "default", kind, node, start)
        elif node.type in ("ambient_declaration", "expression_statement"):
            for child in node.named_children:
                yield from self._declare(child, start)
        elif node.type in ("lexical_declaration", "variable_declaration"):
            for variable in node.named_children:
                if (name := variable.child_by_field_name("name")) and name.type == "identifier":
                    yield self._add(self._text(name), "variable", variable, start)
        elif node.type == "import_alias" and node.named_child_count == 2:
            alias, target = map(self._text, node.named_children)
            if pointer := self._scope.pointer(target):
                self._scope.imports[alias] = pointer
        elif node.type == "statement_block" and self._is_global(node):
            self._add_block("", node, node, start)
        elif node.type == "module" and name and name.type == "string":
            self._add_block(self._string(name), node, node.child_by_field_name("body"), start)
        elif node.type in ("module", "internal_module"):
            yield self._add_namespace(self._text(name).split("."), node, start)

    def _is_global(self, block: Node) -> bool:
        return (
            self._file.syntax.code(max(0, block.start_byte - 40), block.start_byte)
            .rstrip()
            .endswith("global")
        )

    def _add(self, name: str, kind: ObjectKind, node: Node, start: int) -> Symbol:
        symbol = self._names.declared.setdefault(name, Symbol(name))
        symbol.declarations.append(TypeDeclaration(kind, node, self._scope, start))
        return symbol

    def _inner(self, names: NameTable, is_ambient: bool) -> "_Binder":
        return _Binder(Scope(self._file, names, self._scope), is_ambient, self._depth + 1)

    def _add_block(self, specifier: str, node: Node, body: Node | None, start: int) -> None:
        inner = self._inner(NameTable(), is_ambient=True)
        inner.read(body)
        self._file.blocks.append(
            (specifier, TypeDeclaration("namespace", node, self._scope, start), inner._scope)
        )

    def _add_namespace(self, path: list[str], node: Node, start: int) -> Symbol:
        symbol = self._add(path[0].strip(), "namespace", node, start)
        symbol.names = symbol.names or NameTable()
        is_declared = node.parent is not None and node.parent.type == "ambient_declaration"
        inner = self._inner(symbol.names, self._is_ambient or is_declared)
        if path[1:]:
            nested = inner._add_namespace(path[1:_MAX_NESTING], node, start)
            symbol.names.exported[nested.name] = nested
        else:
            inner.read(node.child_by_field_name("body"))
        return symbol
