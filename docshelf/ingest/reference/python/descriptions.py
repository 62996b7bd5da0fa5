"""Python objects as the reference's values: signatures, docstrings and members."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion
from docshelf.ingest.formats.members import Members
from docshelf.ingest.reference.model import ApiObject, ObjectKind
from docshelf.ingest.reference.python import docstrings, signatures
from docshelf.ingest.reference.python.symbols import Symbols
from docshelf.ingest.reference.writer import write_section

if TYPE_CHECKING:
    from griffe import Object

_MAX_NESTING = 4  # of classes in classes, which can name each other


class Descriptions:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols

    def has(self, name: str) -> bool:
        return self.symbols.find(name) is not None

    def is_module(self, name: str) -> bool:
        return self._object(name).is_module

    def describe(self, name: str, members: Members, conversion: Conversion, extra: Callable[[], str]) -> str:
        obj, level = self.read(name, self._object(name), members, conversion), conversion.subheading_level
        with conversion.describing(name if obj.kind == "class" else ""):
            return write_section(obj, "python", level, extra())

    def describe_module(self, name: str, members: Members, conversion: Conversion) -> str:
        module, level = self._object(name), conversion.subheading_level
        sections = (
            write_section(obj, "python", level) for obj in self._members(name, module, members, conversion)
        )
        return writing.join([self.docstring(module, conversion), *sections])

    def summary(self, name: str, conversion: Conversion) -> str:
        docstring = self._object(name).docstring
        first = docstring.value.partition("\n\n")[0] if docstring else ""
        return first and writing.one_line(docstrings.render(first, conversion))

    def read(self, name: str, obj: "Object", members: Members, conversion: Conversion) -> ApiObject:
        own_name = name.rpartition(".")[2]
        signature = signatures.signature(obj, own_name, self.symbols)
        with conversion.describing(name if obj.is_class else ""):
            docs = writing.join([self.docstring(obj, conversion), self._call_notes(obj, conversion)])
            conversion.grow(len(name) + len(signature) + len(docs))
            return ApiObject(
                name,
                _kind(obj),
                () if obj.is_module else (signature,),
                docs,
                file=Path(str(obj.filepath)).as_posix(),
                line=obj.lineno or 0,
                members=self._members(name, obj, members, conversion),
                inherits_docs=not obj.docstring,
            )

    def docstring(self, obj: "Object", conversion: Conversion) -> str:
        text = self._docstring_text(obj)
        return text and docstrings.render(text, conversion)

    def _object(self, name: str) -> "Object":
        found = self.symbols.find(name)
        assert found is not None
        return found

    def _docstring_text(self, obj: "Object") -> str:
        """A member with no docstring has that of the one it overrides."""
        if obj.docstring:
            return obj.docstring.value
        if obj.parent is not None and obj.parent.is_class and obj.name != "__init__":
            for cls in self.symbols.lineage(obj.parent):  # type: ignore[arg-type]
                if (
                    (other := cls.members.get(obj.name)) is not None
                    and not other.is_alias
                    and other.docstring
                ):
                    return other.docstring.value
        return ""

    def _call_notes(self, obj: "Object", conversion: Conversion) -> str:
        """The constructor's docstring, and what annotations say of the parameters."""
        call = signatures.constructor(obj, self.symbols) if obj.is_class else obj if obj.is_function else None
        if call is None:
            return ""
        notes = (
            f"`{name}`: {docstrings.render(text, conversion)}"
            for name, text in signatures.parameter_notes(call)
        )
        is_own = obj.is_class and (call.parent is obj or not obj.docstring)
        return writing.join([self.docstring(call, conversion) if is_own else "", writing.bullets(notes)])

    def _members(
        self, name: str, owner: "Object", wanted: Members, conversion: Conversion
    ) -> tuple[ApiObject, ...]:
        symbols = self.symbols
        if not wanted.listed or name.count(".") - owner.path.count(".") > _MAX_NESTING:
            return ()
        if wanted.only:
            members = {key: found for key in wanted.only if (found := symbols.member(owner, key)) is not None}
        else:
            members = {
                key: member
                for key, member in symbols.members(owner, wanted.inherited).items()
                if key not in wanted.excluded
                and (wanted.undocumented or self._docstring_text(member) or member.is_class)
                and (
                    member.parent is None
                    or member.parent is owner
                    or member.parent.path not in wanted.described
                )
            }
        inner = replace(wanted, only=())
        return tuple(self.read(f"{name}.{key}", member, inner, conversion) for key, member in members.items())


def _kind(obj: "Object") -> ObjectKind:
    is_member = obj.parent is not None and obj.parent.is_class
    if obj.is_function:
        return "method" if is_member else "function"
    if obj.is_attribute:
        return "property" if "property" in obj.labels else "attribute" if is_member else "variable"
    return "class" if obj.is_class else "namespace" if obj.is_module else "type"
