"""Python objects as the reference's values: signatures, docstrings and members."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion
from docshelf.ingest.formats.members import Members
from docshelf.ingest.reference.model import ApiObject, Deprecation, ObjectKind
from docshelf.ingest.reference.python import deprecations, docstrings, signatures
from docshelf.ingest.reference.python.marks import marks_of
from docshelf.ingest.reference.python.old_modules import module_deprecation
from docshelf.ingest.reference.python.symbols import Symbols
from docshelf.ingest.reference.python.visibility import calls_object_private
from docshelf.ingest.reference.writer import write_section

if TYPE_CHECKING:
    from griffe import Object

_OF_THE_CONSTRUCTOR = re.compile(r"__init__|construct|instantiat|directly", re.I)
_MAX_NESTING = 4  # of classes in classes, which can name each other


class Descriptions:
    def __init__(
        self, symbols: Symbols, render: Callable[[str, Conversion], str] = docstrings.render
    ) -> None:
        self.symbols = symbols
        self._render = render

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
        return first and writing.one_line(self._render(first, conversion))

    def read(self, name: str, obj: "Object", members: Members, conversion: Conversion) -> ApiObject:
        declarations = signatures.signatures(obj, name.rpartition(".")[2], self.symbols, members)
        with conversion.describing(name if obj.is_class else ""):
            docs = writing.join([self.docstring(obj, conversion), self._call_notes(obj, conversion)])
            conversion.grow(sum(map(len, (name, docs, *declarations))))
            return ApiObject(
                name,
                _kind(obj),
                declarations,
                docs,
                self.rendered(self._deprecation(obj), conversion),
                self.symbols.files.place(Path(str(obj.filepath)).as_posix()),
                obj.lineno or 0,
                self._members(name, obj, members, conversion),
                inherits_docs=not obj.docstring,
            )

    def docstring(self, obj: "Object", conversion: Conversion) -> str:
        """With what its overloads add."""
        overloads: list[Any] = (obj.overloads or []) if obj.is_function else []  # type: ignore[attr-defined]
        texts = [self._docstring_text(obj), *(each.docstring.value for each in overloads if each.docstring)]
        first, *others = list(dict.fromkeys(filter(None, texts))) or [""]
        summary = first.partition("\n\n")[0] + "\n\n"
        texts = [first, *(text.removeprefix(summary) for text in others)]
        return writing.join(self._render(text, conversion) for text in texts if text)

    def rendered(self, mark: Deprecation | None, conversion: Conversion) -> Deprecation | None:
        if not (mark and mark.reason):
            return mark
        return replace(mark, reason=self._render(writing.one_line(mark.reason), conversion))

    def _deprecation(self, obj: Any) -> Deprecation | None:
        call = signatures.constructor(obj, self.symbols) if obj.is_class else None
        found = _stated_deprecation(obj)
        if not found and call is not None and call.parent.path == obj.path:
            found = _stated_deprecation(call)
            found = None if found and _OF_THE_CONSTRUCTOR.search(found.reason) else found
        if not found and obj.parent is not None and obj.parent.is_module:
            around = module_deprecation(obj.parent, self.symbols)
            found = around and Deprecation(is_legacy=around.is_legacy)
        return found

    def _object(self, name: str) -> "Object":
        found = self.symbols.find(name)
        assert found is not None
        return found

    def _docstring_text(self, obj: "Object") -> str:
        """A member with no docstring has that of the one it overrides."""
        if obj.docstring:
            return obj.docstring.value
        if obj.parent is not None and obj.parent.is_class and obj.name != "__init__":
            for cls in self.symbols.lineage(obj.parent):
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
            f"`{name}`: {self._render(text, conversion)}" for name, text in signatures.parameter_notes(call)
        )
        is_own = obj.is_class and (call.path == f"{obj.path}.{call.name}" or not obj.docstring)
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
                and not self._is_left_to_a_base(owner, key, member, wanted)
                and not (member.docstring and calls_object_private(member.docstring.value))
            }
        inner = replace(wanted, only=())
        return tuple(self.read(f"{name}.{key}", member, inner, conversion) for key, member in members.items())

    def _is_left_to_a_base(self, owner: "Object", name: str, member: "Object", wanted: Members) -> bool:
        """Whether a base has a description with this member. A private class has none to refer to."""
        is_inherited = owner.is_class and name not in owner.members
        bases = self.symbols.lineage(owner)[1:] if is_inherited else []
        definer = next((base for base in bases if name in base.members), None)
        if definer is None or definer.path not in wanted.described:
            return False
        return wanted.exported is None or any(
            base.path in wanted.exported and definer in self.symbols.lineage(base) for base in bases
        )


def _stated_deprecation(obj: Any) -> Deprecation | None:
    """A function with overloads is deprecated if its implementation is, or every one of them."""
    marks = [marks_of(each).deprecation for each in (obj.is_function and obj.overloads) or [obj]]
    own = None if obj.is_function and signatures.is_overload(obj) else marks_of(obj).deprecation
    if found := own or (marks[0] if all(marks) else None):
        return found
    return deprecations.of_docstring(obj.docstring.value, obj.name) if obj.docstring else None


def _kind(obj: "Object") -> ObjectKind:
    is_member = obj.parent is not None and obj.parent.is_class
    if obj.is_function:
        return "method" if is_member else "function"
    if obj.is_attribute:
        return "property" if "property" in obj.labels else "attribute" if is_member else "variable"
    return "class" if obj.is_class else "namespace" if obj.is_module else "type"
