"""The JSON that a function or class takes: its schema, and its validation."""

import dataclasses
import inspect
import json
import operator
import types
import typing
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import Annotated, Any

import docstring_parser
from fastcore.docments import docments  # type: ignore[import-untyped]
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model
from pydantic.errors import PydanticUserError
from pydantic.json_schema import GenerateJsonSchema

from docshelf.assistant.messages import Json
from docshelf.errors import DocshelfError


class JsonSchema:
    """Validates JSON into an instance of a class, or into a function's arguments by name."""

    def __init__(self, source: Callable[..., Any]) -> None:
        try:
            target = _annotation(source) if isinstance(source, type) else _arguments(source)
            self._adapter: TypeAdapter[Any] = TypeAdapter(target)
            self.schema: Json = self._adapter.json_schema(schema_generator=_DescribedSchema)
        except (PydanticUserError, NameError, TypeError, ValueError, RecursionError) as error:
            reason = str(error).split(". ")[0].splitlines()[0]
            raise DocshelfError(
                f"{name_of(source)} has a type that JSON cannot describe ({reason}). Use simpler type hints."
            ) from error
        if ref := self.schema.pop("$ref", None):  # a recursive type: APIs want the object itself at the root
            self.schema |= self.schema["$defs"][ref.rpartition("/")[2]]
        if self.schema.get("type") != "object":
            raise DocshelfError(
                f"{name_of(source)} has no named fields. Wrap it in a dataclass or a Pydantic model."
            )

    def validate(self, data: object) -> Any:
        """Raises ValueError, in words from which a model can correct itself."""
        try:
            return self._adapter.validate_json(json.dumps(data))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc'])) or 'input'}: {e['msg']}" for e in error.errors())
            raise ValueError("; ".join(faults)) from error


def name_of(source: Any) -> str:
    source = _unwrapped(source)
    return str(getattr(source, "__name__", type(source).__name__))


def description_of(source: Any) -> str:
    """The docstring, less the parameters, which the schema describes one by one."""
    parsed = docstring_parser.parse(_docstring(source))
    returns = parsed.returns.description if parsed.returns else None
    return "\n\n".join(filter(None, [(parsed.description or "").strip(), returns and f"Returns: {returns}"]))


def call_with(function: Callable[..., Any], arguments: Json) -> Any:
    positional = [p.name for p in _parameters(function) if p.kind is p.POSITIONAL_ONLY]
    named = {name: value for name, value in arguments.items() if name not in positional}
    return function(*(arguments[name] for name in positional), **named)


def _unwrapped(source: Any) -> Any:
    return source.func if isinstance(source, partial) else source


def _docstring(source: Any) -> str:
    source = _unwrapped(source)
    text = source.__doc__ or (source.__init__.__doc__ if _is_plain_class(source) else "") or ""
    generated = dataclasses.is_dataclass(source) and text.startswith(f"{name_of(source)}(")
    return "" if generated else inspect.cleandoc(text)


def _is_plain_class(hint: Any) -> bool:
    if (
        not isinstance(hint, type)
        or dataclasses.is_dataclass(hint)
        or hasattr(hint, "__get_pydantic_core_schema__")
    ):
        return False
    initializer = inspect.getattr_static(hint, "__init__")
    return inspect.isfunction(initializer) and any(name != "return" for name in initializer.__annotations__)


def _parameters(source: Any) -> list[inspect.Parameter]:
    """Those that a model may set: not *args or **kwargs, nor what `partial` has fixed."""
    fixed = source.keywords if isinstance(source, partial) else {}
    parameters = inspect.signature(source).parameters.values()
    return [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) and p.name not in fixed]


def _notes(source: Any) -> dict[str, str]:
    """What the docstring, comments and `Annotated` say of each parameter or field."""
    source = _unwrapped(source)
    texts = [_docstring(source), inspect.getdoc(source.__init__) if _is_plain_class(source) else ""]
    notes = {p.arg_name: p.description for text in texts for p in docstring_parser.parse(text or "").params}
    signature = None
    with suppress(OSError, TypeError):  # defined at a prompt: there is no source to hold comments
        if isinstance(source, type) and issubclass(source, BaseModel):
            for name, field in source.model_fields.items():
                notes[name] = next(
                    (note for note in field.metadata if isinstance(note, str)), notes.get(name)
                )
            # Given the class itself, docments would look in Pydantic's __init__.
            signature, source = inspect.signature(source), inspect.getsource(source)
        notes |= {name: note for name, note in docments(source, returns=False, sig=signature).items() if note}
    return {name: note for name, note in notes.items() if note}


def _arguments(source: Any) -> Any:
    """A type that validates into the keyword arguments of a function or a plain class."""
    target = _unwrapped(source)
    if not inspect.isroutine(target):
        target = getattr(target, "__init__" if isinstance(target, type) else "__call__")
    hints, notes = typing.get_type_hints(target, include_extras=True), _notes(source)
    names: dict[str, str] = {}
    fields: dict[str, Any] = {}
    for parameter in _parameters(source):
        required = parameter.default is parameter.empty
        implied = Any if required or parameter.default is None else type(parameter.default)
        labels: Json = {"description": notes[parameter.name]} if parameter.name in notes else {}
        # Under an alias, a parameter may be called `schema`, `copy` or `_id`, as no field may.
        field = f"field_{len(fields)}"
        names[field] = parameter.name
        hint: Any = Annotated[
            _annotation(hints.get(parameter.name, implied)), Field(alias=parameter.name, **labels)
        ]
        fields[field] = hint if required else (hint, parameter.default)
    doc = description_of(source) if isinstance(source, type) else None
    model = create_model(name_of(source), __doc__=doc, __config__=ConfigDict(extra="forbid"), **fields)
    return Annotated[model, AfterValidator(lambda valid: {names[field]: value for field, value in valid})]


def _annotation(hint: Any) -> Any:
    """The hint with each plain class in it, which Pydantic does not know, built from its `__init__`."""
    if _is_plain_class(hint):
        return Annotated[_arguments(hint), AfterValidator(partial(call_with, hint))]
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    adapted = tuple(map(_annotation, inner))
    if adapted == inner:
        return hint
    return reduce(operator.or_, adapted) if origin is types.UnionType else origin[adapted]


class _DescribedSchema(GenerateJsonSchema):
    """Adds the notes on each class's fields, at any depth, and leaves out titles, which only repeat names."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> Json:
        return self._described(super().model_schema(schema), schema["cls"])

    def dataclass_schema(self, schema: Any) -> Json:
        return self._described(super().dataclass_schema(schema), schema["cls"])

    def _described(self, schema: Json, cls: type) -> Json:
        schema.pop("title", None)
        schema.pop("description", None)
        for name, note in _notes(cls).items():
            schema.get("properties", {}).get(name, {}).setdefault("description", note)
        return schema | ({"description": text} if (text := description_of(cls)) else {})
