"""The imported names that a Python file uses, through aliases, assignments, annotations and subclasses."""

import ast
import warnings
from contextlib import suppress

from docshelf.changes.uses.names import LONGEST_CHAIN, UNKNOWN, NameInCode, Origin

_OWN: Origin = ("builtins", ())  # a literal, which is no library's
_LITERALS = (ast.Constant, ast.Dict, ast.List, ast.Set, ast.Tuple, ast.JoinedStr, ast.DictComp, ast.ListComp)
_WRAPPERS = ("Optional", "Annotated", "Final", "ClassVar", "Union", "type", "Type")


def python_names(source: bytes) -> list[NameInCode]:
    """Raises SyntaxError, ValueError or RecursionError if it cannot be read."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
    reader = _PythonUses()
    # Twice, since a function may use what is only bound further down.
    reader.visit(tree)
    reader.found.clear()
    reader.visit(tree)
    return reader.found


class _PythonUses(ast.NodeVisitor):
    def __init__(self) -> None:
        self.found: list[NameInCode] = []
        self._bound: dict[str, Origin] = {}
        self._fields: dict[str, Origin] = {}  # what was assigned to attributes, as in self.client
        self._variables: set[str] = set()  # passing one on is no new use of what made it
        self._starred: dict[str, None] = {}

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            top, *rest = alias.name.split(".")
            self._note((top, tuple(rest)), alias)
            self._bound[alias.asname or top] = (top, tuple(rest) if alias.asname else ())

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        top, *rest = (node.module or "").split(".")
        for alias in node.names:
            if node.level:
                self._bound.pop(alias.asname or alias.name, None)
            elif alias.name == "*":
                self._starred[node.module or ""] = None
                self._note((top, tuple(rest)), alias)
            else:
                origin = self._bound[alias.asname or alias.name] = (top, (*rest, alias.name))
                self._note(origin, alias)

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load) and node.id not in self._variables:
            self._note_use(node, ())

    def visit_Attribute(self, node: ast.Attribute) -> None:
        if not (isinstance(node.value, ast.Name) and f"{node.value.id}.{node.attr}" in self._fields):
            self._note_use(node, ())

    def visit_Call(self, node: ast.Call) -> None:
        self._note_use(node.func, tuple(each.arg for each in node.keywords if each.arg))
        for argument in (*node.args, *node.keywords):
            self.visit(argument)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.generic_visit(node)
        for target in node.targets:
            self._bind(target, self._origin(node.value))

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self.generic_visit(node)
        self._bind(node.target, self._origin(node.value))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self.generic_visit(node)
        declared = self._declared(node.annotation)
        self._bind(node.target, declared if declared[0] or not node.value else self._origin(node.value))

    def visit_withitem(self, node: ast.withitem) -> None:
        self.generic_visit(node)
        if node.optional_vars:
            self._bind(node.optional_vars, self._origin(node.context_expr))

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> None:
        if node.name and node.type:
            self._bound[node.name] = self._origin(node.type)
        self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        for each in filter(None, (*node.decorator_list, node.args, node.returns)):
            self.visit(each)
        outer, arguments = self._bound, (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
        self._bound = outer | {
            each.arg: self._declared(each.annotation) for each in arguments if each.arg not in ("self", "cls")
        }
        for statement in node.body:
            self.visit(statement)
        self._bound = outer
        outer[node.name] = self._declared(node.returns)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        """A subclass stands for its base, and uses each member that it overrides."""
        for each in (*node.decorator_list, *node.bases, *node.keywords):
            self.visit(each)
        base = next((origin for origin in map(self._declared, node.bases) if origin[0]), UNKNOWN)
        outer = self._bound
        self._bound = outer | dict.fromkeys(("self", "cls", "super"), base)
        for statement in node.body:
            self.visit(statement)
            if base[0] and isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                self._note((base[0], (*base[1], statement.name)), statement)
        self._bound = outer
        outer[node.name] = base

    def _note_use(self, node: ast.expr, keywords: tuple[str, ...]) -> None:
        if isinstance(node, ast.Attribute):
            # A variable is used where it is made, and not again at each of its attributes.
            if not isinstance(node.value, ast.Name):
                self.visit(node.value)
            self._note(self._origin(node), node, keywords)
        elif not isinstance(node, ast.Name):
            self.visit(node)
        elif node.id in self._bound:
            if node.id not in ("self", "cls", "super"):
                self._note(self._bound[node.id], node, keywords)
        else:
            for module in self._starred:
                top, *rest = module.split(".")
                self._note((top, (*rest, node.id)), node, keywords)

    def _note(
        self, origin: Origin, node: ast.expr | ast.stmt | ast.alias, keywords: tuple[str, ...] = ()
    ) -> None:
        if origin != UNKNOWN:
            line = node.end_lineno if isinstance(node, ast.Attribute) else None
            self.found.append(NameInCode(*origin, line or node.lineno, keywords))

    def _bind(self, target: ast.expr, origin: Origin) -> None:
        if isinstance(target, ast.Name):
            self._bound[target.id] = origin if origin[0] else UNKNOWN
            self._variables.add(target.id)
        elif isinstance(target, ast.Attribute) and origin[0]:
            self._fields[ast.unparse(target)] = origin

    def _origin(self, node: ast.expr) -> Origin:
        """A call leaves it as it is: an instance has the members of its class."""
        match node:
            case ast.Name(name) if name not in self._bound and len(self._starred) == 1:
                top, *rest = next(iter(self._starred)).split(".")
                return top, (*rest, name)
            case ast.Name(name):
                return self._bound.get(name, UNKNOWN)
            case ast.Attribute(ast.Name(owner), name) if f"{owner}.{name}" in self._fields:
                return self._fields[f"{owner}.{name}"]
            case ast.Attribute(value, name):
                module, attributes = self._origin(value)
                return (
                    (module, (*attributes, name))
                    if module and len(attributes) < LONGEST_CHAIN
                    else ("", (name,))
                )
            case ast.Call(inner) | ast.Await(inner):
                return self._origin(inner)
            case ast.BoolOp(_, values):
                return self._first_known(list(map(self._origin, values)))
            case ast.IfExp(_, one, other):
                return self._first_known([self._origin(one), self._origin(other)])
            case ast.Constant(None):
                return UNKNOWN
        return _OWN if isinstance(node, _LITERALS) else UNKNOWN

    def _declared(self, annotation: ast.expr | None) -> Origin:
        match annotation:
            case ast.Constant(str(text)):
                with suppress(SyntaxError, ValueError):
                    return self._declared(ast.parse(text, mode="eval").body)
            case ast.BinOp(left, _, right):
                return self._first_known([self._declared(left), self._declared(right)])
            case ast.Subscript(value, inner) if ast.unparse(value).rpartition(".")[2] in _WRAPPERS:
                return self._declared(inner.elts[0] if isinstance(inner, ast.Tuple) and inner.elts else inner)
            case ast.Subscript(value):
                return self._declared(value)
            case ast.Name("dict" | "list" | "set" | "str" | "tuple" | "bytes"):
                return _OWN
            case ast.Name() | ast.Attribute():
                origin = self._origin(annotation)
                return origin if origin[0] not in ("", "typing") else UNKNOWN
        return UNKNOWN

    @staticmethod
    def _first_known(origins: list[Origin]) -> Origin:
        return next((origin for origin in origins if origin[0] and origin != _OWN), UNKNOWN)
