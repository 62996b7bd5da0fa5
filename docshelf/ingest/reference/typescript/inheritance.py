"""In whose section the members of a type are. Users look for Hono.get and vi.fn, whoever declares them."""

from collections import defaultdict
from dataclasses import dataclass, field

from docshelf.ingest.reference.typescript import jsdoc
from docshelf.ingest.reference.typescript.declarations import Symbol, TypeDeclaration
from docshelf.ingest.reference.typescript.homes import Home, Homes
from docshelf.ingest.reference.typescript.offerings import is_namespace
from docshelf.ingest.reference.typescript.shapes import Shape, TypedProgram

TYPES = ("interface", "type", "class", "enum")
_FEW = 2  # constants of one type, which are then the reason that it exists
_MAX_BASES = 50
_CATALOGUE = 200  # members. Another package's type with more is a list, such as that of all CSS properties.


@dataclass(slots=True)
class Gathered:
    """A symbol's own shape, with those of the bases that it hosts."""

    members: dict[str, Symbol] = field(default_factory=dict)
    calls: list[TypeDeclaration] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)  # of those bases
    elsewhere: list[Symbol] = field(default_factory=list)  # the other bases


class Inheritance:
    def __init__(self, program: TypedProgram, homes: Homes) -> None:
        self._program, self._homes = program, homes
        self.hosts: dict[Symbol, Home] = {}  # for a type, the section that has its members in its place
        self._ranks = {entry: rank for rank, entry in enumerate(homes.entries)}
        constants: dict[Symbol, list[Symbol]] = defaultdict(list)
        heirs: dict[Symbol, list[Symbol]] = defaultdict(list)
        for symbol in homes.of:
            for base in self.bases(symbol):
                if symbol.has("variable"):
                    constants[base].append(symbol)
                if symbol.has(*TYPES):
                    heirs[base].append(symbol)
        # The types of many constants belong to none of them.
        self._common = {base for base, users in constants.items() if len(users) > _FEW}
        for choose, users_of in ((self._chief_heir, heirs), (self._chief_constant, constants)):
            for base, users in users_of.items():
                if base in homes.of and (host := choose(base, users)):
                    self.hosts[base] = homes.of[host]
        # For a type that is described elsewhere, the function that shows its signatures too.
        self.callers: dict[Symbol, Home] = {}
        for symbol, home in homes.of.items():  # so that what is within a namespace gets only what is left
            if symbol not in self.hosts:
                self.gather(symbol, home, with_own=False)

    def _chief_heir(self, base: Symbol, heirs: list[Symbol]) -> Symbol | None:
        """An exported base that is only there to be extended: _ZodString, or HonoBase in hono/hono-base."""
        main = [each for each in heirs if each.has("class") and not self._rank(each)]
        if len(main) == 1 and self._rank(base):
            return main[0]
        return next((each for each in heirs if base.name == f"_{each.name}"), None)

    def _chief_constant(self, base: Symbol, constants: list[Symbol]) -> Symbol | None:
        """Of `vi` and `vitest`, which have one type, the one that the docs of its members use."""
        if base in self._common or base.has("class", "enum", "variable") or not self._is_behaviour(base):
            return None
        fitting = [
            each
            for each in constants
            if not each.has(*TYPES) and each.name.lower() != base.name.lower()
            if self._rank(each) <= self._rank(base)
        ]
        return max(fitting, key=lambda each: base.file.syntax.uses_of(each.name), default=None)

    def _rank(self, symbol: Symbol) -> int:
        return self._ranks[self._homes.of[symbol].entry]

    def bases(self, symbol: Symbol) -> list[Symbol]:
        bases = map(self._homes.original, self._program.shape(symbol).bases)
        return [base for base in bases if base.has(*TYPES) and base is not symbol]

    def take_meaning(self, symbol: Symbol, home: Home) -> Symbol:
        """For `a: typeof b`, b, unless it is described elsewhere. A method needs its signature anyway."""
        meant = self._homes.original(self._program.meaning(symbol))
        if meant is symbol or (symbol.has("property") and meant.has("function") and not meant.has(*TYPES)):
            return meant
        if meant in self._homes.of or is_namespace(meant):
            return symbol
        return meant if self.hosts.setdefault(meant, home) == home else symbol

    def gather(self, symbol: Symbol, home: Home, *, with_own: bool) -> Gathered:
        gathered, shape = Gathered(), self._program.shape(symbol)
        if with_own:
            gathered.members |= shape.members
            gathered.calls += [each for each in shape.calls if each.node.type != "function_type"]
        bases = [base for base in map(self._homes.original, shape.bases) if base.has(*TYPES)]
        if symbol.has("method", "property"):
            bases = list(filter(self.is_callable, bases))
        for base in bases:
            is_free = base not in self._homes.of and base not in self._common and not self.is_catalogue(base)
            if (self.hosts.setdefault(base, home) if is_free else self.hosts.get(base)) != home:
                if self._shows_calls(symbol, base, home):
                    gathered.calls += self._program.shape(base).calls
                else:
                    gathered.elsewhere.append(base)
                continue
            inherited = self._program.shape(base)
            for name, member in inherited.members.items():
                gathered.members.setdefault(name, member)
            is_built = any(map(_is_constructor, gathered.calls))
            gathered.calls += [each for each in inherited.calls if not (is_built and _is_constructor(each))]
            gathered.comments += filter(None, (each.comment for each in base.declarations))
            bases += [each for each in self.bases(base) if each not in bases]
        gathered.calls = [each for each in gathered.calls if not jsdoc.is_internal(each.comment)]
        return gathered

    def _shows_calls(self, symbol: Symbol, base: Symbol, home: Home) -> bool:
        """The first function of a type that is described elsewhere shows its arguments all the same."""
        if symbol.has(*TYPES) or base in self.hosts or base in self._common or base.has("class"):
            return False
        # Most properties of a type with one signature are callbacks, for which the type's name says more.
        least = 1 if symbol.has("variable") else 2
        return len(self._program.shape(base).calls) >= least and self.callers.setdefault(base, home) == home

    def is_callable(self, symbol: Symbol) -> bool:
        shapes = self._lineage(symbol) if symbol.has("interface", "type") else []
        return any(
            call.node.type in ("call_signature", "function_type") for each in shapes for call in each.calls
        )

    def is_catalogue(self, symbol: Symbol) -> bool:
        shapes = self._lineage(symbol) if symbol.file.package is not self._program.package else []
        return (
            sum(not member.has("method") for each in shapes for member in each.members.values()) > _CATALOGUE
        )

    def _lineage(self, symbol: Symbol) -> list[Shape]:
        lineage = [symbol]
        for each in lineage:
            lineage += [base for base in self.bases(each) if base not in lineage][: _MAX_BASES - len(lineage)]
        return list(map(self._program.shape, lineage))

    def _is_behaviour(self, symbol: Symbol) -> bool:
        """Whether a type is an API, and not a set of options that a constant has the defaults of."""
        members = self._program.shape(symbol).members.values()
        methods = sum(self._program.meaning(member).has("method", "function") for member in members)
        return methods * 2 > len(members) or self.is_callable(symbol)


def _is_constructor(call: TypeDeclaration) -> bool:
    return call.node.type in ("method_signature", "method_definition")
