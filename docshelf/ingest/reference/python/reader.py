"""The API reference of Python packages: signatures and docstrings, under the names that users import."""

import logging
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from docshelf.errors import FormatError
from docshelf.ingest.file_tree import Files
from docshelf.ingest.formats import load_format
from docshelf.ingest.formats.conversion import Conversion, Titles, no_titles
from docshelf.ingest.formats.members import Members
from docshelf.ingest.reference.model import ApiModule
from docshelf.ingest.reference.python.descriptions import Descriptions
from docshelf.ingest.reference.python.symbols import NOT_THE_LIBRARY, Symbols, is_public

if TYPE_CHECKING:
    from griffe import Object

_TYPE_VARIABLE = re.compile(r"(\w+\.)?(TypeVar|ParamSpec|TypeVarTuple)\(")


class PythonReference(Descriptions):
    def __init__(self, sources: Files) -> None:
        super().__init__(Symbols(sources))

    @property
    def fingerprint(self) -> str:
        return self.symbols.fingerprint

    def modules(self, titles: Titles = no_titles) -> Iterator[ApiModule]:
        homes = self._homes()
        described = frozenset(obj.path for objects in homes.values() for obj in objects.values())
        members = Members(inherited=True, undocumented=True, described=described)
        for name, objects in homes.items():
            conversion = Conversion(f"api/{name}.md", load_format, api=self, titles=titles, level=1)
            module = self.symbols.module(name)
            try:
                docs = self.docstring(module, conversion) if module is not None else ""
                read = [self.read(f"{name}.{key}", obj, members, conversion) for key, obj in objects.items()]
            except (FormatError, RecursionError):
                logging.getLogger("docshelf").warning(
                    "The API reference leaves out %s: it is too large.", name
                )
                continue
            yield ApiModule(name, "python", self.symbols.source_path(name), tuple(read), docs)

    def _homes(self) -> "dict[str, dict[str, Object]]":
        """The objects of each public module. One that several modules offer belongs to the shallowest."""
        modules = {
            name
            for package in self.symbols.top_level()
            for name in self.symbols.modules_under(package)
            if all(
                is_public(part) and not NOT_THE_LIBRARY.fullmatch(part)
                for part in name[len(package) :].split(".")
            )
        }
        homes: dict[str, dict[str, Object]] = {}
        seen: set[str] = set()
        for name in sorted(modules, key=lambda name: (name.count("."), name)):
            module, homes[name] = self.symbols.module(name), {}
            if module is None:
                continue
            declared = set(self.symbols.declared(module))
            for key, obj in self.symbols.members(module).items():
                is_offered = is_public(key) and (key in declared or obj.parent is not module)
                if obj.path not in seen and (is_offered or _is_worth_listing(key, obj)):
                    seen.add(obj.path)
                    homes[name][key] = obj
        return homes


def _is_worth_listing(name: str, obj: "Object") -> bool:
    """Constants and documented variables are API. Loggers and type variables are not."""
    if not obj.is_attribute or obj.docstring:
        return True
    return name[0].isupper() and not _TYPE_VARIABLE.match(str(getattr(obj, "value", "")))
