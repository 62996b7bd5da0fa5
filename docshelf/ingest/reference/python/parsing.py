"""One file as a griffe module. Idioms that griffe would miss are first rewritten as ones that it follows."""

import ast
import copy
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import griffe

from docshelf.ingest.reference.python import deprecations
from docshelf.ingest.reference.python.marks import Definition, Marks, is_property, read_marks, set_marks
from docshelf.ingest.reference.python.newer_syntax import for_this_python

_WORD_CHARACTER = re.compile(r"\w")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(slots=True)
class Exports:
    """What a module's text shows of the names that it offers, besides a plain `__all__`."""

    restated: set[str] = field(default_factory=set)  # import x as x
    unused: set[str] = field(default_factory=set)  # imported, and never mentioned again
    incidental: set[str] = field(default_factory=set)  # only its stub has them, or a star swept them in
    is_open: bool = False  # `__all__` is partly computed


def parse_module(
    name: str, path: str, code: str, parent: griffe.Module | None
) -> tuple[griffe.Module, Exports]:
    def visit(text: str) -> tuple[griffe.Module, Exports]:
        idioms = _Idioms(text)
        module = griffe.visit(name, Path(path), text, parent=parent, extensions=griffe.Extensions(idioms))
        return module, idioms.exports

    with warnings.catch_warnings(action="ignore"):  # about the code's own escapes and the like
        try:
            return visit(code)
        except SyntaxError:
            return visit(for_this_python(code))


class _Idioms(griffe.Extension):
    def __init__(self, code: str) -> None:
        self.exports = Exports()
        self._code = code
        self._lines = re.split(r"\r\n?|\n", code) if "#:" in code else []
        self._imports: dict[str, str] = {}
        self._marks: dict[ast.AST, Marks] = {}
        self._deleted: dict[str, int] = {}  # the line of each `del`

    def on_module_node(self, *, node: Any, **kwargs: Any) -> None:
        self._marks[node] = Marks(deprecation=deprecations.of_statements(node.body))
        node.body = self._rewritten(node.body)

    def on_instance(self, *, node: Any, obj: griffe.Object, **kwargs: Any) -> None:
        if node in self._marks:
            set_marks(obj, self._marks[node])

    def on_members(self, *, obj: Any, **kwargs: Any) -> None:
        for name, overloads in obj.overloads.items():  # those that no implementation followed
            if overloads:
                if (known := obj.members.get(name)) is None or known.is_alias or not known.is_function:
                    known = obj.members[name] = overloads[0]
                known.overloads = overloads

    def on_module_members(self, *, mod: griffe.Module, **kwargs: Any) -> None:
        for name, member in mod.members.items():
            if isinstance(member, griffe.Object) and (member.lineno or 0) < self._deleted.get(name, 0):
                set_marks(member, Marks(exists=False))
        self.exports.unused = {name for name in mod.imports if _occurs_once(name, self._code)}

    def _rewritten(self, body: list[ast.stmt], in_class: bool = False) -> list[ast.stmt]:
        defined: dict[str, Definition] = {}
        result: list[ast.stmt] = []
        for statement in body:
            if isinstance(statement, ast.Assign | ast.AnnAssign):
                result += self._assignments(statement, defined)
                continue
            if isinstance(statement, Definition):
                defined[statement.name] = statement
                self._rewrite_body(statement, in_class)
            elif isinstance(statement, ast.ImportFrom):
                self._imports |= {each.asname: each.name for each in statement.names if each.asname}
                self.exports.restated |= {each.name for each in statement.names if each.asname == each.name}
            elif isinstance(statement, ast.Delete):
                self._deleted |= {getattr(each, "id", ""): statement.lineno for each in statement.targets}
            elif isinstance(statement, ast.Expr | ast.AugAssign):
                statement = self._addition_to_all(statement)
            elif isinstance(statement, ast.If) and _is_main_block(statement):
                continue
            else:
                self._rewrite_branches(statement, in_class)
                _keep_definitions(statement, defined)
            result.append(statement)
        for statement in result:
            if isinstance(statement, Definition):
                self._mark(statement, in_class)
        return result

    def _rewrite_body(self, node: Definition, in_class: bool) -> None:
        if isinstance(node, ast.ClassDef):
            first, *rest = self._rewritten(node.body, in_class=True) or node.body
            # What the class declares then replaces what its constructor assigns, and not the reverse.
            head, rest = ([first], rest) if isinstance(first, ast.Expr) else ([], [first, *rest])
            node.body = head + sorted(rest, key=lambda each: getattr(each, "name", "") != "__init__")
        elif in_class and node.name == "__init__" and self._lines:
            node.body = [each for statement in node.body for each in (statement, *self._comment(statement))]

    def _rewrite_branches(self, statement: ast.stmt, in_class: bool) -> None:
        for block in (statement, *getattr(statement, "handlers", ())):
            for part in ("body", "orelse", "finalbody"):
                if body := getattr(block, part, None):
                    setattr(block, part, self._rewritten(body, in_class))

    def _mark(self, node: Definition, in_class: bool) -> None:
        self._marks[node] = read_marks(node, self._imports)
        if in_class and isinstance(node, _Function) and is_property(node, self._imports):
            node.decorator_list = [ast.copy_location(ast.Name("property"), node)]

    def _assignments(
        self, statement: ast.Assign | ast.AnnAssign, defined: dict[str, Definition]
    ) -> Iterator[ast.stmt]:
        target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
        name, value = getattr(target, "id", ""), statement.value
        if name == "__all__" and value is not None:
            self.exports.is_open |= not _is_listed(value)
        if isinstance(target, ast.Tuple):
            is_paired = isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts)
            for number, each in enumerate(target.elts):
                own = value.elts[number] if is_paired else ast.Constant(...)  # type: ignore[union-attr]
                yield ast.copy_location(ast.Assign([each], own), statement)
            return
        if name and isinstance(value, ast.Call) and value.args:
            first = defined.get(getattr(value.args[0], "id", ""))
            if first is not None and first.name == name:  # a decorator, in the old way
                first.decorator_list.insert(0, value.func)
                return
            if isinstance(first, _Function) and getattr(value.func, "id", "") == "property":
                yield from _property(name, first, value, defined)
                return
        yield statement
        yield from self._comment(statement)

    def _comment(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        """Sphinx's `#:` comments above or beside an assignment, as the docstring that follows it."""
        if not self._lines or not isinstance(statement, ast.Assign | ast.AnnAssign):
            return
        start = end = statement.lineno - 1
        while start and self._lines[start - 1].lstrip().startswith("#:"):
            start -= 1
        above = [line.lstrip()[2:] for line in self._lines[start:end]]
        if text := "\n".join(above) or self._lines[end].partition(" #: ")[2]:
            yield ast.fix_missing_locations(ast.copy_location(ast.Expr(ast.Constant(f"\n{text}")), statement))

    def _addition_to_all(self, statement: ast.Expr | ast.AugAssign) -> ast.stmt:
        match statement:
            case ast.AugAssign(ast.Name("__all__"), _, added):
                pass
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), "extend"), [added])):
                pass
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), "append"), [one])):
                added = ast.List([one])
            case _:
                return statement
        if not _is_listed(added):
            self.exports.is_open = True
            return ast.Pass()
        return ast.copy_location(ast.AugAssign(ast.Name("__all__"), ast.Add(), added), statement)


def _occurs_once(name: str, code: str) -> bool:
    count, start = 0, code.find(name)
    while start >= 0 and count < 2:
        end = start + len(name)
        count += not (_WORD_CHARACTER.match(code, end) or (start and _WORD_CHARACTER.match(code, start - 1)))
        start = code.find(name, end)
    return count == 1


def _keep_definitions(block: ast.stmt, defined: dict[str, Definition]) -> None:
    """A compiled twin that is imported over a definition, where there is one, has nothing to read."""
    for node in ast.walk(block) if defined else ():
        if isinstance(node, ast.ImportFrom):
            node.names = [each for each in node.names if (each.asname or each.name) not in defined]


def _property(
    name: str, getter: _Function, call: ast.Call, defined: dict[str, Definition]
) -> Iterator[ast.stmt]:
    """`name = property(getter, setter)` as the functions that decorators would have made it from."""
    setter = defined.get(getattr(call.args[1], "id", "")) if len(call.args) > 1 else None
    for function, decorator in ((getter, call.func), (setter, ast.Attribute(ast.Name(name), "setter"))):
        if function is not None:
            renamed = copy.copy(function)
            renamed.name = name
            renamed.decorator_list = [ast.copy_location(decorator, function)]
            yield renamed


def _is_listed(value: ast.expr) -> bool:
    """Whether a part of `__all__` can be read without running it."""
    if isinstance(value, ast.List | ast.Tuple | ast.Set):
        return all(isinstance(each, ast.Constant) or _is_listed(each) for each in value.elts)
    if isinstance(value, ast.BinOp):
        return _is_listed(value.left) and _is_listed(value.right)
    if isinstance(value, ast.Starred):
        return _is_listed(value.value)
    return isinstance(value, ast.Attribute) and value.attr == "__all__"


def _is_main_block(statement: ast.If) -> bool:
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), _, []):
            return True
    return False
