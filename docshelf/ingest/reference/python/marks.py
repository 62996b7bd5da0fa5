"""What a definition's decorators and first statements say about its use, which griffe does not keep."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from docshelf.ingest.reference.model import Deprecation
from docshelf.ingest.reference.python import deprecations

if TYPE_CHECKING:
    from griffe import Object

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

# Libraries have their own kinds of each, and name them after the standard ones.
_PROPERTY = re.compile(r"(?i)\w*property|\w*(memoized|cached|lazy)_?attr(ibute)?|cache_readonly|reify")
_CHANGES_THE_CALL = re.compile(r"(?i)\w*(context_?manager|(class|static|abstract|hybrid)_?method)")


@dataclass(frozen=True, slots=True)
class Marks:
    decorators: tuple[str, ...] = ()  # those that a caller must know of
    deprecation: Deprecation | None = None  # its reason is in the markup of the docstrings
    exists: bool = True  # once its module is imported: it is neither deleted nor only for type checkers


_NO_MARKS = Marks()


def marks_of(obj: "Object") -> Marks:
    found: Marks = obj.extra.get("docshelf", {}).get("marks", _NO_MARKS)
    return found


def set_marks(obj: "Object", marks: Marks) -> None:
    obj.extra = {"docshelf": {"marks": marks}}


def read_marks(node: Definition, imports: Mapping[str, str]) -> Marks:
    """`imports` are the module's, by the names that it gives them."""
    names = [_name(decorator, imports) for decorator in node.decorator_list]
    shown = [name for name in names if _PROPERTY.fullmatch(name) or _CHANGES_THE_CALL.fullmatch(name)]
    by_decorator = next(filter(None, map(deprecations.of_decorator, names, node.decorator_list)), None)
    if by_decorator and not by_decorator.is_legacy:
        shown.append("deprecated")
    deprecation = by_decorator or deprecations.of_statements(node.body)
    return Marks(tuple(shown), deprecation, "type_check_only" not in names)


def is_property(node: ast.FunctionDef | ast.AsyncFunctionDef, imports: Mapping[str, str]) -> bool:
    takes_only_self = len(node.args.posonlyargs + node.args.args) == 1 and not node.args.kwonlyargs
    return takes_only_self and any(_PROPERTY.fullmatch(_name(each, imports)) for each in node.decorator_list)


def _name(decorator: ast.expr, imports: Mapping[str, str]) -> str:
    """The last part of the name that it was defined under."""
    called = decorator.func if isinstance(decorator, ast.Call) else decorator
    if isinstance(called, ast.Name):
        return imports.get(called.id, called.id).rpartition(".")[2].lstrip("_")
    return called.attr.lstrip("_") if isinstance(called, ast.Attribute) else ""
