"""On which entry point's page, and under which of its names, each export is described. Each is, once."""

from collections import defaultdict
from typing import NamedTuple

from docshelf.ingest.reference.typescript.declarations import Scope, Symbol
from docshelf.ingest.reference.typescript.offerings import Entry, Offerings, is_namespace
from docshelf.ingest.reference.typescript.shapes import TypedProgram
from docshelf.ingest.reference.typescript.signatures import plain_name

_SMALL_LIBRARY = 30  # exports
_MAX_NESTING = 4  # of namespaces


class Home(NamedTuple):
    entry: Entry
    name: str

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class Homes(Offerings):
    def __init__(self, program: TypedProgram) -> None:
        super().__init__(program)
        self.of: dict[Symbol, Home] = {}
        self.aliases: dict[Symbol, list[str]] = defaultdict(list)
        self.nested: dict[Symbol, dict[str, Symbol]] = {}  # the exports of each namespace
        self.foreign: dict[Symbol, str] = {}  # the namespaces that are all of a package, with its name
        self._by_module = {each.module: each for each in reversed(self.entries)}
        # A namespace that is one of these too is described as the entry point.
        self.modules = {
            key: each for key, each in self._by_module.items() if each.is_declared and not each.is_legacy
        }
        for tier in ((False, True), (False, False), (True, True), (True, False)):
            self._settle([entry for entry in self.entries if (entry.is_legacy, entry.is_declared) == tier])

    def plugin_of(self, symbol: Symbol) -> Entry | None:
        """The entry point that adds it to another module, as dayjs/plugin/utc does."""
        scope: Scope | None = symbol.declarations[0].scope
        while scope and not scope.augments:
            scope = scope.parent
        return self._by_module.get(scope.file.symbol) if scope else None

    def _settle(self, entries: list[Entry]) -> None:
        """What an entry point exports itself comes before what is within a namespace."""
        level = [(entry, entry.exports) for entry in entries]
        for _ in range(_MAX_NESTING):
            settled = [(entry, symbol) for entry, exports in level for symbol in self._claim(entry, exports)]
            level = []
            for entry, symbol in settled:
                name = self.of[symbol].name
                if self._is_other_library(symbol):
                    self.foreign[symbol] = symbol.file.package.imported_as
                elif symbol in self.modules or name == entry.prefix:
                    continue
                elif symbol.names and (entry.is_declared or is_namespace(symbol)):
                    self.nested[symbol] = {
                        f"{name}.{key}": each
                        for key, each in self.public_exports(symbol).items()
                        if name != entry.default or entry.exports.get(key) is not each
                    }
                    level.append((entry, self.nested[symbol]))

    def _is_other_library(self, symbol: Symbol) -> bool:
        """As with `export * as Vite from "vite"`. The packages of one scope are one library."""
        owners = (
            package.imported_as.lstrip("@").partition("/")[0]
            for package in (self._program.package, symbol.file.package)
        )
        return (
            len(set(owners)) > 1
            and is_namespace(symbol)
            and len(self._program.offers(symbol)) > _SMALL_LIBRARY
        )

    def _claim(self, entry: Entry, exports: dict[str, Symbol]) -> list[Symbol]:
        claimed = []
        offers = [(Home(entry, name), symbol) for name, symbol in exports.items()]
        for offer, symbol in sorted(offers, key=lambda each: each[0].short_name != plain_name(each[1].name)):
            if home := self.of.get(symbol):
                is_near = entry is home.entry
                alias = offer.name if is_near else f'import("{entry.specifier}").{offer.name}'
                if offer.short_name != home.short_name and (is_near or offer.name != entry.default):
                    self.aliases[symbol].append(alias)
            elif entry.is_declared or not symbol.has("method", "property"):  # lodash/map is only _.map
                self.of[symbol] = offer
                claimed.append(symbol)
        return claimed
