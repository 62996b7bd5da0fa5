"""How a Python object is called or declared."""

import ast
import inspect
from collections.abc import Iterator
from typing import Any

from docshelf.ingest.reference.python.symbols import Symbols

_LONGEST_VALUE = 200
_STARS = {"variadic positional": "*", "variadic keyword": "**"}


def signature(obj: Any, name: str, symbols: Symbols) -> str:
    """The declaration of a griffe object, under its public name."""
    if obj.is_class:
        bases = [str(base) for base in obj.bases if str(base) != "object"]
        call = constructor(obj, symbols)
        parameters = _parameters(call) if call is not None else ", ".join(_fields(obj, symbols))
        text = f"class {name}({parameters})" if parameters else f"class {name}"
        return text + (f"\n# bases: {', '.join(bases)}" if bases else "")
    if obj.is_function:
        marks = [f"@{mark}\n" for mark in ("classmethod", "staticmethod") if mark in obj.labels]
        keyword = "async def" if "async" in obj.labels else "def"
        returns = f" -> {_type(obj.returns)}" if obj.returns is not None else ""
        return f"{''.join(marks)}{keyword} {name}({_parameters(obj)}){returns}"
    if obj.is_attribute:
        # What a constructor assigns is its business; a value on the class or module is a default.
        is_assigned = obj.labels == {"instance-attribute"} or "property" in obj.labels
        return _declaration(name, obj.annotation, None if is_assigned else obj.value)
    return f"type {name} = {obj.value}" if obj.is_type_alias else name


def constructor(cls: Any, symbols: Symbols) -> Any:
    for owner in symbols.lineage(cls):
        for name in ("__init__", "__new__"):
            if (found := owner.members.get(name)) is not None and not found.is_alias and found.is_function:
                return found
        if _is_record(owner):
            break
    return None


def parameter_notes(function: Any) -> Iterator[tuple[str, str]]:
    """The descriptions that parameters carry as `Annotated[..., Doc("...")]`."""
    for parameter in function.parameters:
        for extra in _annotated(parameter.annotation)[1:]:
            if str(getattr(extra, "function", "")).rpartition(".")[2] == "Doc" and extra.arguments:
                try:
                    yield parameter.name, inspect.cleandoc(str(ast.literal_eval(str(extra.arguments[0]))))
                except (ValueError, SyntaxError):
                    continue


def _is_record(cls: Any) -> bool:
    marks = [str(mark) for mark in (*cls.bases, *(decorator.value for decorator in cls.decorators))]
    return any(kind in mark for mark in marks for kind in ("dataclass", "NamedTuple", "define", "attr.s"))


def _fields(cls: Any, symbols: Symbols) -> list[str]:
    """The parameters of a constructor that is made from annotated fields."""
    fields = {
        name: _declaration(name, member.annotation, member.value)
        for owner in reversed(list(symbols.lineage(cls)))
        if _is_record(owner)
        for name, member in dict[str, Any](owner.members).items()
        if not member.is_alias and member.is_attribute and member.annotation is not None
        if "property" not in member.labels and "instance-attribute" in member.labels and name[0] != "_"
    }
    return list(fields.values())


def _parameters(function: Any) -> str:
    parameters = list(function.parameters)
    if function.parent.is_class and "staticmethod" not in function.labels and parameters:
        parameters = parameters if parameters[0].kind.value in _STARS else parameters[1:]
    written, previous = [], ""
    for parameter in parameters:
        kind = parameter.kind.value
        if previous == "positional-only" != kind:
            written.append("/")
        if kind == "keyword-only" and previous not in (kind, "variadic positional"):
            written.append("*")
        default = None if kind in _STARS else parameter.default
        written.append(_declaration(_STARS.get(kind, "") + parameter.name, parameter.annotation, default))
        previous = kind
    return ", ".join([*written, "/"] if previous == "positional-only" else written)


def _declaration(name: str, annotation: Any, value: Any) -> str:
    text = name if annotation is None else f"{name}: {_type(annotation)}"
    if value is None:
        return text
    return f"{text} = {value if len(str(value)) <= _LONGEST_VALUE else '...'}"


def _type(annotation: Any) -> str:
    return str((_annotated(annotation) or [annotation])[0])


def _annotated(annotation: Any) -> list[Any]:
    """The arguments of `Annotated[...]`, or none for any other type."""
    is_annotated = str(getattr(annotation, "left", "")).rpartition(".")[2] == "Annotated"
    return list(getattr(getattr(annotation, "slice", None), "elements", ())) if is_annotated else []
