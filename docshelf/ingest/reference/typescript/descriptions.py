"""Symbols as API objects: their signatures, docs and members, and the unexported types that those name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tree_sitter import Node

from docshelf.ingest.formats import writing
from docshelf.ingest.reference.model import ApiObject, Deprecation, ObjectKind
from docshelf.ingest.reference.typescript import jsdoc, signatures
from docshelf.ingest.reference.typescript.declarations import Scope, Symbol, TypeDeclaration
from docshelf.ingest.reference.typescript.homes import Home, Homes
from docshelf.ingest.reference.typescript.inheritance import TYPES, Gathered, Inheritance
from docshelf.ingest.reference.typescript.offerings import Entry, is_public
from docshelf.ingest.reference.typescript.program import Reach
from docshelf.ingest.reference.typescript.shapes import TypedProgram
from docshelf.ingest.reference.writer import section_address

_TYPE_NAME = re.compile(r"""(?<![\w$.'"])(?:import\(["'][^()]*\)\.|(?:[\w$]++\.)*+)[A-Z$_][\w$]++""")
_KEY = re.compile(r"(?:readonly\s+)?([\w$]+|\"[^\"]*\"|'[^']*')\??\s*[:(<]")
_MAX_ATTRIBUTES = 200  # of which nothing is said, in one type
_MAX_NESTING = 3  # of members in members
_MAX_NAMES = 400  # in one list
_MAX_UNEXPORTED = 200  # types on one page, unless it has more exports than that


class Describer:
    def __init__(self, program: TypedProgram, homes: Homes) -> None:
        self._program, self._homes = program, homes
        self._inheritance = Inheritance(program, homes)
        self._mentioned: dict[Symbol, Entry] = {}
        self._explained: set[str] = set()
        self._unexported: Counter[Entry] = Counter()

    def at_home(self, exports: dict[str, Symbol], entry: Entry) -> list[ApiObject]:
        """Those of a module's or namespace's exports that are described there."""
        homes = ((symbol, Home(entry, name)) for name, symbol in exports.items())
        return [self._describe(symbol, home) for symbol, home in homes if self._homes.of.get(symbol) == home]

    def also_exported(self, exports: dict[str, Symbol], entry: Entry) -> str:
        """And the names of the others."""
        by_page: dict[Entry, list[str]] = defaultdict(list)
        for name, symbol in exports.items():
            home = self._homes.of.get(symbol)
            if home and (home.entry is not entry or name not in (home.name, *self._homes.aliases[symbol])):
                by_page[home.entry].append(name.rpartition(".")[2])
        return writing.join(
            f"Also exports, from {_link(Home(other, other.specifier), entry)}: "
            + ", ".join(map(writing.code_span, names[:_MAX_NAMES]))
            + (f" and {len(names) - _MAX_NAMES:,} more" if names[_MAX_NAMES:] else "")
            for other, names in by_page.items()
        )

    def unexported_types(self) -> Iterator[tuple[Entry, ApiObject]]:
        """Those that the signatures so far have named: a function's options are often not exported."""
        mentioned, self._mentioned = self._mentioned, {}
        taken = set(self._homes.of.values())
        for symbol, entry in mentioned.items():
            homes = (Home(entry, name) for name in (signatures.plain_name(symbol.name), symbol.name))
            home = next((each for each in homes if each not in taken), None)
            is_described = symbol in self._homes.of or symbol in self._inheritance.hosts
            has_room = self._unexported[entry] < max(_MAX_UNEXPORTED, len(entry.exports))
            if home and has_room and not is_described and not self._inheritance.is_catalogue(symbol):
                self._homes.of[symbol] = home
                self._unexported[entry] += 1
                taken.add(home)
                obj = self._describe(symbol, home)
                yield entry, replace(obj, docs=writing.join(["Not exported.", obj.docs]))

    def _describe(self, symbol: Symbol, home: Home, owners: tuple[Symbol, ...] = ()) -> ApiObject:
        meant = self._inheritance.take_meaning(symbol, home)
        shown = [each for each in meant.declarations if not jsdoc.is_internal(each.comment)]
        shown = shown or meant.declarations
        first, entry = shown[0], home.entry
        link_to = partial(self._address, first.scope, entry)
        gathered, folded = self._gather(meant, home, len(owners))
        coded = [*_with_code(shown), *gathered.calls]

        outer = [
            self._homes.comments.get(symbol, ""),
            *(each.comment for each in symbol.declarations if meant is not symbol),
        ]
        reasons = [jsdoc.deprecation_of(each.comment, link_to) for each in shown if each.kind == first.kind]
        reasons = [
            *(jsdoc.deprecation_of(each, link_to) for each in outer),
            None if None in reasons else reasons[0],
        ]
        reason = next((each for each in reasons if each is not None), None)

        remarked = [(each, "" if reason is not None else _remark(each)) for each in coded]
        code = signatures.write(remarked, home.short_name, folded, is_value=not meant.has(*TYPES))
        self._note_mentions(coded, "\n".join(code), entry)

        is_documented = any(outer) or any(each.comment for each in shown)
        comments = [("", each) for each in (outer if is_documented else gathered.comments[:1])]
        comments += _labelled(shown) + _labelled(gathered.calls)
        members, left_out = self._members(gathered.members, home, (*owners, meant))
        plugin = self._homes.plugin_of(meant)
        is_added = plugin not in (None, entry, *map(self._homes.plugin_of, owners))
        docs = [
            f"Comes with {writing.code_span(plugin.specifier)}." if plugin and is_added else "",
            jsdoc.render_all(comments, link_to, self._explained),
            writing.bullets(dict.fromkeys(self._inner_docs(coded, folded, entry))),
            *self._pointers(meant, gathered, home, "\n".join(code)),
            f"{left_out:,} more attributes are left out." if left_out else "",
        ]
        return ApiObject(
            name=home.name,
            kind=_kind(first, bool(gathered.calls)),
            signatures=tuple(code),
            docs=writing.join(docs),
            deprecation=None if reason is None else Deprecation(reason),
            file=first.scope.file.url,
            line=1 if first.kind == "module" else first.syntax.line(first.node.start_byte),
            members=(*members, *self.at_home(self._homes.nested.get(symbol, {}), entry)),
            aliases=tuple(self._homes.aliases.get(symbol, ())),
            inherits_docs=not is_documented or meant is not symbol,
        )

    def _gather(self, symbol: Symbol, home: Home, depth: int) -> tuple[Gathered, list[Node]]:
        """What is described in its section, and the bodies that its signature therefore need not show."""
        is_member = symbol.has("method", "property")
        shape = self._program.shape(symbol, Reach.OPEN if is_member else Reach.OWN)
        if self._inheritance.hosts.get(symbol, home) != home:
            return Gathered(), shape.bodies
        if depth >= _MAX_NESTING:
            return Gathered(), []
        with_own = not is_member or any(map(_documented_places, symbol.declarations))
        gathered = self._inheritance.gather(symbol, home, with_own=with_own)
        return gathered, shape.bodies if with_own and (gathered.members or gathered.calls) else []

    def _members(
        self, members: dict[str, Symbol], home: Home, owners: tuple[Symbol, ...]
    ) -> tuple[list[ApiObject], int]:
        described, bare = [], 0
        for key, member in members.items():
            if _is_meant_for_users(member):
                name = f"{home.name}{'' if key.startswith('[') else '.'}{key}"
                obj = self._describe(member, Home(home.entry, name), owners)
                is_bare = obj.kind == "attribute" and not (obj.docs or obj.deprecation or obj.members)
                bare += is_bare
                if not is_bare or bare <= _MAX_ATTRIBUTES:
                    described.append(obj)
        return described, max(0, bare - _MAX_ATTRIBUTES)

    def _pointers(self, symbol: Symbol, gathered: Gathered, home: Home, code: str) -> Iterator[str]:
        """Where the rest of it is described, if its signature does not tell."""
        entry, hosts, homes = home.entry, self._inheritance.hosts, self._homes
        meant, words = homes.original(self._program.meaning(symbol)), re.findall(r"[\w$]+", code)
        if (
            meant is not symbol
            and not symbol.has("property")
            and (same := homes.of.get(meant) or hosts.get(meant))
        ):
            yield f"The same as {_link(same, entry)}."
        if hosts.get(symbol, home) != home:
            yield f"Its members are described under {_link(hosts[symbol], entry)}."
        others = []
        for base in gathered.elsewhere:
            if symbol.has("property") and (caller := hosts.get(base) or self._inheritance.callers.get(base)):
                yield f"Takes the same arguments as {_link(caller, entry)}."
            elif base in hosts:
                name = writing.code_span(signatures.plain_name(base.name))
                yield f"What it has from {name} is described under {_link(hosts[base], entry)}."
            elif base not in homes.of:
                self._mentioned.setdefault(base, entry)
            elif symbol.has("variable") != symbol.has(*TYPES) and homes.of[base].short_name not in words:
                others.append(_link(homes.of[base], entry))
        if others:
            yield f"Also has the members of {', '.join(others)}."
        if symbol in homes.foreign:
            yield f"All of the package {writing.code_span(homes.foreign[symbol])}. See its own docs."
        elif symbol in homes.modules and home.name != entry.prefix:
            yield f"The exports of {writing.code_span(homes.modules[symbol].specifier)}."
        else:
            yield self.also_exported(homes.nested.get(symbol, {}), entry)

    def _inner_docs(self, coded: list[TypeDeclaration], folded: list[Node], entry: Entry) -> Iterator[str]:
        """What is said within a signature: of parameters, of the fields of their types, and of a union's."""
        for declaration in coded:
            link_to = partial(self._address, declaration.scope, entry)
            for place in _documented_places(declaration):
                comment = declaration.syntax.docs_at(place)[-1]
                key = _KEY.match(declaration.syntax.code(place, place + 100))
                if not key or any(body.start_byte <= place < body.end_byte for body in folded):
                    continue
                reason = jsdoc.deprecation_of(comment, link_to)
                text = writing.join(
                    [jsdoc.render(comment, link_to), "" if reason is None else f"Deprecated. {reason}"]
                )
                if text and not jsdoc.is_internal(comment):
                    yield jsdoc.described(writing.code_span(key[1]), text)

    def _note_mentions(self, coded: list[TypeDeclaration], shown: str, entry: Entry) -> None:
        for declaration in coded:
            code = declaration.syntax.code(*signatures.span(declaration))
            for name in dict.fromkeys(_TYPE_NAME.findall(code)):
                if signatures.plain_name(name.rpartition(".")[2]) in shown:
                    symbol = self._find(declaration.scope, name)
                    if symbol and symbol.has(*TYPES) and is_public(symbol):
                        self._mentioned.setdefault(symbol, entry)

    def _find(self, scope: Scope, name: str) -> Symbol | None:
        with self._program.reaching(Reach.OPEN):
            symbol = self._program.resolve(scope.pointer(name))
            return symbol and self._homes.original(symbol)

    def _address(self, scope: Scope, entry: Entry, name: str) -> str:
        """For a {@link}, which often names an export that its own file does not import."""
        symbol = self._find(scope, name) or entry.exports.get(name)
        home = self._homes.of.get(symbol) if symbol else None
        return section_address(entry.specifier, home.entry.specifier, home.name) if home else ""


def _link(home: Home, entry: Entry) -> str:
    address = section_address(entry.specifier, home.entry.specifier, home.name)
    return writing.link(writing.code_span(home.name), address)


def _kind(declaration: TypeDeclaration, is_callable: bool) -> ObjectKind:
    if declaration.kind == "property":
        return "method" if is_callable else "attribute"
    return "namespace" if declaration.kind == "module" else declaration.kind


def _with_code(declarations: list[TypeDeclaration]) -> list[TypeDeclaration]:
    """A namespace adds nothing to the class that it goes with, nor an implementation to its overloads."""
    coded = [each for each in declarations if each.kind not in ("namespace", "module")] or declarations[:1]
    if any(each.node.type in ("function_signature", "method_signature") for each in coded):
        return [each for each in coded if each.node.type not in ("function_declaration", "method_definition")]
    return coded


def _labelled(declarations: list[TypeDeclaration]) -> list[tuple[str, str]]:
    """Their comments, each with the number of its overload if it is one."""
    overloads = [each for each in declarations if each.kind in ("function", "method")]
    labels = {each: f"Overload {number}" for number, each in enumerate(overloads, 1) if overloads[1:]}
    return [(labels.get(each, ""), each.comment) for each in declarations]


def _remark(overload: TypeDeclaration) -> str:
    reason = jsdoc.deprecation_of(overload.comment, lambda name: "")
    return "" if reason is None else writing.one_line(f"Deprecated: {reason}").rstrip(":")


def _documented_places(declaration: TypeDeclaration) -> list[int]:
    return declaration.syntax.documented_within(*signatures.span(declaration))


def _is_meant_for_users(member: Symbol) -> bool:
    """What is protected, or a method that starts with "_", is only if someone wrote docs for it."""
    first = member.declarations[0]
    is_protected = first.syntax.code(first.start, first.start + 10) == "protected "
    is_guarded = is_protected or (member.name.startswith(("_", "~")) and member.has("method"))
    return is_public(member) and (not is_guarded or any(each.comment for each in member.declarations))
