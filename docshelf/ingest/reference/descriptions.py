"""Python objects as Markdown: a heading, the signature, the docstring, and then the members."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion
from docshelf.ingest.formats.members import Members
from docshelf.ingest.reference.python import docstrings, signatures
from docshelf.ingest.reference.python.symbols import Symbols
from docshelf.text import encodable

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
        return self.write(name, self._object(name), members, conversion, extra)

    def describe_module(self, name: str, members: Members, conversion: Conversion) -> str:
        module = self._object(name)
        return writing.join(
            [self.docstring(module, conversion), *self._members(name, module, members, conversion)]
        )

    def summary(self, name: str, conversion: Conversion) -> str:
        docstring = self._object(name).docstring
        first = docstring.value.partition("\n\n")[0] if docstring else ""
        return first and writing.one_line(docstrings.render(first, conversion))

    def write(
        self,
        name: str,
        obj: "Object",
        members: Members,
        conversion: Conversion,
        extra: Callable[[], str] = str,
    ) -> str:
        blocks = [conversion.subheading(name, name)]
        with conversion.describing(name if obj.is_class else ""):
            own_name = name.rpartition(".")[2]
            if (signature := signatures.signature(obj, own_name, self.symbols)) != own_name:
                blocks.append(writing.fence(encodable(signature), "python"))
            blocks += [self.docstring(obj, conversion), self._call_notes(obj, conversion)]
            conversion.grow(sum(map(len, blocks)))
            return writing.join([*blocks, extra(), *self._members(name, obj, members, conversion)])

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

    def _members(self, name: str, owner: "Object", wanted: Members, conversion: Conversion) -> list[str]:
        symbols = self.symbols
        if not wanted.listed or name.count(".") - owner.path.count(".") > _MAX_NESTING:
            return []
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
        # A heading each would be mostly noise for those fields and constants of a class that have no text.
        bare = {
            key: signatures.signature(member, key, symbols)
            for key, member in members.items()
            if owner.is_class and member.is_attribute and "property" not in member.labels
            if not self._docstring_text(member)
        }
        inner = replace(wanted, only=())
        described = [
            self.write(f"{name}.{key}", m, inner, conversion) for key, m in members.items() if key not in bare
        ]
        attributes = encodable(", ".join(map(writing.code_span, bare.values())))
        return [attributes and f"Attributes: {attributes}", *described]
