"""Where each of a package's objects is listed, when several modules offer it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from docshelf.ingest.reference.python.old_modules import module_deprecation
from docshelf.ingest.reference.python.symbols import Symbols
from docshelf.ingest.reference.python.visibility import (
    calls_module_private,
    calls_object_private,
    has_public_name,
)

if TYPE_CHECKING:
    from griffe import Module, Object

_TYPE_VARIABLE = re.compile(r"(\w+\.)?(TypeVar|ParamSpec|TypeVarTuple)\(")
_MADE_BY = re.compile(r"(\w+)[.(]")


@dataclass(slots=True)
class Listing:
    """One name of one object, in the module that has its section."""

    name: str
    target: "Object | str"  # or the name that it is imported from, if the sources lack it
    is_exported: bool  # it is offered on purpose, and not only defined without an underscore
    is_assigned: bool = False  # by `name = other`
    aliases: list[str] = field(default_factory=list)  # the same name in other modules
    original: str = ""  # the name under which the same object is described, if that is another

    @property
    def path(self) -> str:
        return self.target if isinstance(self.target, str) else self.target.path


class Listings:
    """An object belongs to the shallowest module that offers it and is not out of date."""

    def __init__(self, symbols: Symbols, on_parsed: "Callable[[Module], None]") -> None:
        self._symbols = symbols
        self._public = public = dict(self._public_modules(on_parsed))
        self._offers: list[tuple[str, Module, Listing]] = []
        self.modules: dict[str, Module] = {}
        for name in sorted(public, key=lambda name: self._precedence(name, public[name])):
            self._add_module(name, public[name])
        self.described: dict[str, Listing] = {}  # by the path of the definition
        self.by_module = self._settle()

    def _precedence(self, name: str, module: "Module") -> tuple[bool, int, str]:
        return module_deprecation(module, self._symbols) is not None, name.count("."), name

    def _settle(self) -> dict[str, list[Listing]]:
        places = {name: self._precedence(name, module) for name, module in self.modules.items()}

        def precedence(offer: "tuple[str, Module, Listing]") -> tuple[bool | int | str, ...]:
            name, module, listing = offer
            is_outdated, depth, _ = places[name]
            passes_on = not (module.is_init_module or module.exports or listing.path.startswith(f"{name}."))
            is_renamed = listing.path.rpartition(".")[2] != listing.name.rpartition(".")[2]
            return listing.is_assigned, is_outdated, depth, passes_on, name, is_renamed

        kept: dict[tuple[str, str], Listing] = {}
        for name, _, listing in sorted(self._offers, key=precedence):
            first = kept.setdefault((listing.path, listing.name.removeprefix(name)), listing)
            if first is not listing:
                first.aliases.append(listing.name)
                first.is_exported |= listing.is_exported
            elif (original := self.described.setdefault(listing.path, listing)) is not listing:
                listing.original = original.name
        listings: dict[str, list[Listing]] = {name: [] for name in self.modules}
        for name, _, listing in self._offers:
            if kept[listing.path, listing.name.removeprefix(name)] is listing:
                listings[name].append(listing)
        return listings

    def _public_modules(self, on_parsed: "Callable[[Module], None]") -> "Iterator[tuple[str, Module]]":
        tops = set(self._symbols.files.top_level())
        for name in self._symbols.files.modules:
            is_wanted = name.partition(".")[0] in tops and has_public_name(name)
            if is_wanted and (module := self._symbols.module(name)) and not _is_private(module):
                on_parsed(module)
                yield name, module

    def _add_module(self, name: str, module: "Module") -> None:
        symbols = self._symbols
        self.modules[name] = module
        declared, namespace = set(symbols.declared(module)), symbols.namespace(module)
        for key in symbols.offered(module):
            obj, entry, full_name = symbols.member(module, key), namespace.get(key), f"{name}.{key}"
            is_exported = key in declared or isinstance(entry, str)
            if obj is None:
                if isinstance(entry, str) and (origin := symbols.outside_origin(entry)):
                    self._offers.append((name, module, Listing(full_name, origin, is_exported)))
            elif obj.is_module:
                self._add_renamed_module(full_name, obj)
            elif is_exported or self._is_worth_listing(key, obj):
                is_assigned = not isinstance(entry, str) and obj.name != key
                self._offers.append((name, module, Listing(full_name, obj, is_exported, is_assigned)))

    def _add_renamed_module(self, name: str, module: Any) -> None:
        """A private module can be offered under a public name."""
        is_hidden = "._" in f".{module.path}" and module.path in self._symbols.files.modules
        if (
            is_hidden
            and has_public_name(name)
            and name not in self._public
            and module not in self.modules.values()
        ):
            self._add_module(name, module)

    def _is_worth_listing(self, name: str, obj: Any) -> bool:
        """Constants, and variables that hold one of the package's own objects, are API. Loggers are not."""
        if obj.docstring:
            return not calls_object_private(obj.docstring.value)
        if not obj.is_attribute:
            return True
        if _TYPE_VARIABLE.match(value := str(obj.value)) or name in ("log", "logger"):
            return False
        maker = _MADE_BY.match(value)
        is_own = maker and self._symbols.find(f"{obj.module.path}.{maker[1]}") is not None
        return bool(name[0].isupper() or obj.annotation or is_own)


def _is_private(module: Any) -> bool:
    if module.parent is None:
        return False
    return bool(module.docstring and calls_module_private(module.docstring.value)) or _is_private(
        module.parent
    )
