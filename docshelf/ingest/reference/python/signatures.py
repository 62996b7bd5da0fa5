"""How a Python object is called or declared."""

import ast
import inspect
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from docshelf.ingest.formats.members import Members
from docshelf.ingest.reference.python.marks import marks_of
from docshelf.ingest.reference.python.symbols import Symbols

_LONGEST_VALUE = 200
_LONGEST_REPEAT = 300
# More are a generated table, as in boto3's stubs with one for each service. No budget would hold its section.
_MOST_OVERLOADS = 200
_SAMPLE = 5
_STARS = {"variadic positional": "*", "variadic keyword": "**"}


def signatures(obj: Any, name: str, symbols: Symbols, members: Members) -> tuple[str, ...]:
    """The declarations of a griffe object, under its public name, above the given members."""
    if obj.is_class:
        return _class(obj, name, symbols, members)
    if obj.is_function:
        keyword = "async def" if "async" in obj.labels else "def"
        written = tuple(
            f"{decorators}{keyword} {name}({parameters}){_returns(form)}"
            for form, decorators, parameters in _calls(obj)
        )
        if len(written) > _MOST_OVERLOADS:
            return *written[:_SAMPLE], f"# and {len(written) - _SAMPLE} more overloads"
        return written
    if obj.is_attribute and "property" in obj.labels:
        getter = _decorators(obj) + _declaration(name, obj.annotation, None)
        if obj.setter is None:
            return (getter,)
        taken = next((parameter.annotation for parameter in list(obj.setter.parameters)[1:]), None)
        return getter, f"@{name}.setter\n{_declaration(name, taken, None)}"
    if obj.is_attribute:
        # What a constructor assigns is its business; a value on the class or module is a default.
        return (
            _declaration(name, obj.annotation, None if obj.labels == {"instance-attribute"} else obj.value),
        )
    return (f"type {name} = {obj.value}",) if obj.is_type_alias else ()


def _forms(function: Any) -> list[Any]:
    """The implementation, which has the real defaults, and then every overload."""
    overloads = function.overloads or []
    is_catch_all = all(each.kind.value in _STARS for each in _own_parameters(function))
    return overloads if overloads and (is_catch_all or is_overload(function)) else [function, *overloads]


def is_overload(function: Any) -> bool:
    return any(str(each.value).rpartition(".")[2] == "overload" for each in function.decorators)


def _class(cls: Any, name: str, symbols: Symbols, members: Members) -> tuple[str, ...]:
    call = constructor(cls, symbols)
    calls = list(_calls(call)) if call is not None else [(None, "", ", ".join(_fields(cls, symbols)))]
    first, *rest = (
        f"{decorators}class {name}{parameters and f'({parameters})'}" for _, decorators, parameters in calls
    )
    bases = ", ".join(dict.fromkeys(_bases(cls, symbols, members, {cls})))
    return (_decorators(cls) + first + (bases and f"\n# bases: {bases}"), *rest)


def _bases(cls: Any, symbols: Symbols, members: Members, seen: set[Any]) -> Iterator[str]:
    """A base that has no description gives its members to the class, and its place to its own bases."""
    for written, base in symbols.bases(cls):
        if base is None or not members.described or base.path in members.described:
            yield from [written] * (written != "object")
        elif base not in seen:
            seen.add(base)
            yield from _bases(base, symbols, members, seen)


def _calls(function: Any) -> Iterator[tuple[Any, str, str]]:
    """Each form of a function, with its decorators and its parameters."""
    before: list[str] = []
    seen = set()
    for form in _forms(function):
        parameters, decorators = _parameters(form), _decorators(form)
        if function.name in ("__init__", "__new__"):  # these belong to the method, and the class is shown
            decorators = decorators.replace("@classmethod\n", "").replace("@staticmethod\n", "")
        if (key := (*parameters, _returns(form))) not in seen:  # a stub may have one for each Python
            seen.add(key)
            yield form, "@overload\n" * is_overload(form) + decorators, _after(before, parameters)
            before = parameters


def _after(before: list[str], parameters: list[str]) -> str:
    """A long run of last parameters that the signature above has too is not spelt out again."""
    same = len(
        list(takewhile(lambda pair: pair[0] == pair[1], zip(before[::-1], parameters[::-1], strict=False)))
    )
    if same > 1 and sum(map(len, parameters[-same:])) > _LONGEST_REPEAT:
        parameters = [*parameters[:-same], "<the rest as above>"]
    return ", ".join(parameters)


def _decorators(obj: Any) -> str:
    marks = marks_of(obj)
    names = list(marks.decorators)
    # The object is not marked for the sake of one overload, so that one carries the reason.
    if "deprecated" in names and marks.deprecation and obj.is_function and is_overload(obj):
        names[-1] += f"({marks.deprecation.reason!r})"
    return "".join(f"@{name}\n" for name in names)


def _returns(function: Any) -> str:
    return f" -> {_type(function.returns)}" if function.returns is not None else ""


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


def _own_parameters(function: Any) -> list[Any]:
    """All but `self` or `cls`."""
    parameters = list(function.parameters)
    is_bound = function.parent.is_class and "staticmethod" not in function.labels
    return (
        parameters[1:] if is_bound and parameters and parameters[0].kind.value not in _STARS else parameters
    )


def _parameters(function: Any) -> list[str]:
    written, previous = [], ""
    for parameter in _own_parameters(function):
        kind = parameter.kind.value
        if previous == "positional-only" != kind:
            written.append("/")
        if kind == "keyword-only" and previous not in (kind, "variadic positional"):
            written.append("*")
        default = None if kind in _STARS else parameter.default
        written.append(_declaration(_STARS.get(kind, "") + parameter.name, parameter.annotation, default))
        previous = kind
    return [*written, "/"] if previous == "positional-only" else written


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
