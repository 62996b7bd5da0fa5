"""Descriptions of Python objects, for autodoc, autosummary, mkdocstrings and the API reference."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from docshelf.ingest.formats import docstrings, signatures, writing
from docshelf.ingest.formats.conversion import Conversion
from docshelf.ingest.formats.symbols import Symbols

if TYPE_CHECKING:
    from griffe import Object

_MAX_NESTING = 4  # of classes in classes, which can name each other


@dataclass(frozen=True, slots=True)
class Selection:
    """Which members to describe."""

    members: bool = True
    only: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    inherited: bool = False
    undocumented: bool = False
    # Classes that have a description of their own, whose members their subclasses need not repeat.
    described: frozenset[str] = frozenset()

    @classmethod
    def from_sphinx(cls, options: Mapping[str, str]) -> "Selection":
        only, excluded = (
            tuple(re.findall(r"\w+", options.get(key, ""))) for key in ("members", "exclude-members")
        )
        inherited = "inherited-members" in options
        return cls("members" in options or inherited, only, excluded, inherited, "undoc-members" in options)

    @classmethod
    def from_mkdocs(cls, options: str) -> "Selection":
        """From the indented options of mkdocstrings, or of mkautodoc, which start with a colon."""
        listed = re.search(r"\bmembers:(.*(?:\n *+- .*)*)", options)
        names = tuple(re.findall(r"\w+", listed[1])) if listed else ()
        if options.lstrip().startswith(":"):
            return cls(bool(listed), names, inherited=True, undocumented=True)
        if listed and (names in (("false",), ("no",)) or listed[1].strip() == "[]"):
            return cls(members=False)
        return cls(
            only=() if names in (("true",), ("yes",)) else names,
            inherited="inherited_members: true" in options,
        )


def qualify(name: str, conversion: Conversion, module: str | None = None) -> str:
    """A name as written in a directive, within the current class or module."""
    module = conversion.module if module is None else module
    if owner := conversion.owner:
        return f"{owner}.{name.removeprefix(owner + '.').removeprefix(owner.rpartition('.')[2] + '.')}"
    return f"{module}.{name}" if module and not name.startswith(module + ".") else name


def _find(name: str, conversion: Conversion) -> "tuple[str, Object | None]":
    conversion.uses_api = True
    candidates = (qualify(name, conversion), f"{conversion.module}.{name}", name)
    for candidate in candidates if conversion.api else ():
        if conversion.api and (found := conversion.api.find(candidate)) is not None:
            return candidate, found
    return candidates[0], None


def describe(name: str, selection: Selection, conversion: Conversion, extra: Callable[[], str] = str) -> str:
    """An object under its heading. Without its source, the heading and the page's own words remain."""
    name, found = _find(name, conversion)
    return write(name, found, selection, conversion, extra)


def describe_module(name: str, selection: Selection, conversion: Conversion) -> str:
    """A module with no heading of its own, as `automodule` has it."""
    conversion.uses_api = True
    if conversion.api is None or (module := conversion.api.find(name)) is None:
        return writing.code_span(name)
    return writing.join([docstring(module, conversion), *_members(name, module, selection, conversion)])


def summarise(names: list[str], conversion: Conversion, in_full: bool) -> str:
    """A list of objects. `in_full` stands in for the page that Sphinx would make for each."""
    items, descriptions = [], []
    for written in names:
        name, found = _find(written, conversion)
        if found is not None and in_full:
            descriptions.append(write(name, found, Selection(members=found.is_module), conversion))
        else:
            first = (
                found.docstring.value.partition("\n\n")[0] if found is not None and found.docstring else ""
            )
            summary = writing.one_line(docstrings.render(first, conversion)) if first else ""
            items.append(writing.code_span(name) + (summary and f": {summary}"))
    return writing.join([writing.bullets(items), *descriptions])


def write(
    name: str,
    obj: "Object | None",
    selection: Selection,
    conversion: Conversion,
    extra: Callable[[], str] = str,
) -> str:
    blocks = [conversion.subheading(name, name)]
    with conversion.describing(name if obj is None or obj.is_class else ""):
        if obj is None or conversion.api is None:
            return writing.join([*blocks, extra()])
        own_name = name.rpartition(".")[2]
        if (signature := signatures.signature(obj, own_name, conversion.api)) != own_name:
            blocks.append(writing.fence(signature.encode(errors="replace").decode(), "python"))
        blocks += [docstring(obj, conversion), _call_notes(obj, conversion.api, conversion)]
        conversion.grow(sum(map(len, blocks)))
        return writing.join([*blocks, extra(), *_members(name, obj, selection, conversion)])


def docstring(obj: "Object", conversion: Conversion) -> str:
    text = _docstring_text(obj, conversion.api)
    return text and docstrings.render(text, conversion)


def _docstring_text(obj: "Object", symbols: Symbols | None) -> str:
    """A member with no docstring has that of the one it overrides."""
    if obj.docstring:
        return obj.docstring.value
    if symbols and obj.parent is not None and obj.parent.is_class and obj.name != "__init__":
        for cls in symbols.lineage(obj.parent):  # type: ignore[arg-type]
            if (other := cls.members.get(obj.name)) is not None and not other.is_alias and other.docstring:
                return other.docstring.value
    return ""


def _call_notes(obj: "Object", symbols: Symbols, conversion: Conversion) -> str:
    """The constructor's docstring, and what annotations say of the parameters."""
    call = signatures.constructor(obj, symbols) if obj.is_class else obj if obj.is_function else None
    if call is None:
        return ""
    notes = (
        f"`{name}`: {docstrings.render(text, conversion)}" for name, text in signatures.parameter_notes(call)
    )
    is_own = obj.is_class and (call.parent is obj or not obj.docstring)
    return writing.join([docstring(call, conversion) if is_own else "", writing.bullets(notes)])


def _members(name: str, owner: "Object", selection: Selection, conversion: Conversion) -> list[str]:
    symbols = conversion.api
    if symbols is None or not selection.members or name.count(".") - owner.path.count(".") > _MAX_NESTING:
        return []
    if selection.only:
        members = {key: found for key in selection.only if (found := symbols.member(owner, key)) is not None}
    else:
        members = {
            key: member
            for key, member in symbols.members(owner, selection.inherited).items()
            if key not in selection.excluded
            and (selection.undocumented or _docstring_text(member, symbols) or member.is_class)
            and (
                member.parent is None
                or member.parent is owner
                or member.parent.path not in selection.described
            )
        }
    # A heading each would be mostly noise for the fields and constants of a class that have no description.
    bare = {
        key: signatures.signature(member, key, symbols)
        for key, member in members.items()
        if owner.is_class and member.is_attribute and "property" not in member.labels
        if not _docstring_text(member, symbols)
    }
    inner = replace(selection, only=())
    described = [
        write(f"{name}.{key}", m, inner, conversion) for key, m in members.items() if key not in bare
    ]
    attributes = ", ".join(map(writing.code_span, bare.values())).encode(errors="replace").decode()
    return [attributes and f"Attributes: {attributes}", *described]
