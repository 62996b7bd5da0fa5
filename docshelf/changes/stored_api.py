"""The names that a version offers, read back from its API reference."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from docshelf.changes.reference_sections import ReferenceSection, last_part
from docshelf.ingest import stamps
from docshelf.store.libraries import LibraryTables
from docshelf.store.library_row import LibraryRow
from docshelf.types import Node

_DEPRECATED_OVERLOAD = re.compile(r"// Deprecated:? ?(.*)")
_BASES = re.compile(r"^# bases: (.*)|^(?:abstract )?(?:class|interface|type) [\w$]+(.*)", re.M)
_RESULT = re.compile(r"(?:->|=>|\w\??:|\):) ([^():\n]{1,200})$")
_STUBS = re.compile(r"-stubs[/-]|/types[-_]")
_OTHER_ENTRY = re.compile(r'import\("(.+)"\)\.(.+)')


@dataclass(eq=False, slots=True)
class ApiName:
    name: str
    module: str
    path: str
    anchor: str
    signatures: tuple[str, ...]
    mark: str = ""  # "Deprecated" or "Legacy"
    reason: str = ""
    is_exported: bool = True
    only_raises: bool = False
    is_stub: bool = False  # only a package of stubs has it, and those lag behind the code
    members: dict[str, "ApiName"] = field(default_factory=dict)
    pointers: tuple[tuple[str, str], ...] = ()  # the path and anchor of sections with more of its members

    @property
    def short_name(self) -> str:
        return last_part(self.name)


class StoredApi:
    def __init__(self, store: LibraryTables, library: LibraryRow) -> None:
        self.is_python = True
        self.exports: dict[str, dict[str, ApiName]] = defaultdict(dict)  # by module, as they are imported
        self.partly_listed: set[str] = set()  # modules that export more than their page names
        self._at: dict[tuple[str, str], ApiName] = {}
        self._borrowed: list[tuple[str, str, list[str]]] = []
        self._twins: dict[str, str] = {}
        self.namespaces = {"default"}  # the names under which all of a module's exports are found, as zod's z
        for path in sorted(set(store.paths(library)).difference(store.written_pages(library))):
            if page := store.page(library, path):
                self._read(path, page.text.split("\n"), [row.node for row in store.sections(library, path)])
                for anchor, url in stamps.places(page.stamp).items():
                    if _STUBS.search(url) and not _STUBS.search(page.url) and (path, anchor) in self._at:
                        self._at[path, anchor].is_stub = True
        self.named: dict[str, list[ApiName]] = defaultdict(list)
        for exports in self.exports.values():
            for short, each in exports.items():
                self.named[short] += [each] * (each not in self.named[short])
        for module, home, names in self._borrowed:
            for short in names:
                if found := self.exports.get(home, {}).get(short) or next(iter(self.named[short]), None):
                    self.exports[module].setdefault(short, found)
        self.exports = {**self.exports, **{twin: self.exports[own] for twin, own in self._twins.items()}}
        self._lineages: dict[ApiName, list[ApiName]] = {}

    def member(self, owner: ApiName, short: str) -> ApiName | None:
        """Its own, or one that it inherits."""
        return next((each.members[short] for each in self.lineage(owner) if short in each.members), None)

    def reachable(self, owner: ApiName, short: str) -> ApiName | None:
        return self.member(owner, short) or self._member_of_result(owner, short)

    def _member_of_result(self, function: ApiName, short: str) -> ApiName | None:
        """That of what a function gives, or of a variable's type."""
        results = (_RESULT.search(signature) for signature in function.signatures)
        names = (name for result in results if result for name in re.findall(r"[\w$]+", result[1]))
        members = (self.member(each, short) for name in names for each in self.named.get(name, ()))
        return next(filter(None, members), None)

    def types_in(self, function: ApiName) -> list[ApiName]:
        """Those that its signatures name."""
        names = dict.fromkeys(re.findall(r"\b[A-Z][\w$]*", " ".join(function.signatures)))
        return [each for name in names for each in self.named.get(name, ()) if each is not function]

    def lineage(self, owner: ApiName) -> list[ApiName]:
        if owner not in self._lineages:
            found = [owner]
            for each in found:
                found += [base for base in dict.fromkeys(self._bases(each)) if base not in found]
            self._lineages[owner] = found
        return self._lineages[owner]

    def _bases(self, owner: ApiName) -> Iterator[ApiName]:
        yield from (self._at[place] for place in owner.pointers if place in self._at)
        for short in _base_names(owner):
            nearby = self.exports.get(owner.module, {}).get(short)
            yield from [nearby] if nearby and nearby is not owner else self.named.get(short, [])

    def _read(self, path: str, lines: list[str], nodes: list[Node]) -> None:
        module = path.removeprefix("api/").removesuffix(".md")
        owners: dict[tuple[str, ...], ApiName] = {}
        for node, following in pairwise([*nodes, None]):
            assert node
            end = following.start if following else len(lines)
            section = ReferenceSection(path, lines[node.start + 1 : end], len(node.headings) < 2)
            if section.is_module:
                self._read_module(module, section)
                continue
            each = owners[node.headings] = self._at[path, node.anchor] = self._name(
                module, path, node, section
            )
            if section.holds_all_exports:
                self.namespaces.add(each.name)
            owner = owners.get(node.headings[:-1])
            if owner and owner.name not in self.namespaces:
                owner.members[each.short_name] = each
                if self.exports[module].get("default") is owner and not self.is_python:
                    self.exports[module].setdefault(each.short_name, each)
                continue
            if section.is_default_export:
                self.exports[module]["default"] = each
            self._export(each, each.name)
            for alias in section.aliases:
                self._export(each, alias, is_alias=True)

    def _read_module(self, module: str, section: ReferenceSection) -> None:
        self._twins |= dict.fromkeys(section.listed("Also imported as"), module)
        for home, names, is_whole in section.borrowed:
            self._borrowed.append((module, home, names))
            if not is_whole:
                self.partly_listed.add(module)

    def _name(self, module: str, path: str, node: Node, section: ReferenceSection) -> ApiName:
        code = section.signature
        self.is_python = section.language != "ts" if code else self.is_python
        signatures = tuple(re.sub(r"(?m)^//.*\n", "", code).split("\n\n")) if code else ()
        each = ApiName(node.headings[-1], module, path, node.anchor, signatures, *section.mark)
        if not each.mark and (overload := _DEPRECATED_OVERLOAD.match(code)):
            each.mark, each.reason = "Deprecated", overload[1]
        each.is_exported, each.only_raises = section.is_exported, section.only_raises
        for short, signature in section.attributes.items():
            each.members[short] = ApiName(f"{each.name}.{short}", module, path, node.anchor, (signature,))
        each.pointers = () if self.is_python else tuple(section.more_members_at)
        return each

    def _export(self, each: ApiName, name: str, is_alias: bool = False) -> None:
        module, _, short = name.rpartition(".")
        if not self.is_python:
            other = _OTHER_ENTRY.fullmatch(name)
            module = other[1] if other else each.module
            if is_alias and not other and "/" in name:  # an entry point that offers little else
                module, short = name, each.short_name
        if is_alias:
            self.exports[module].setdefault(short, each)
        else:
            self.exports[module][short] = each


def _base_names(owner: ApiName) -> Iterator[str]:
    for written in _BASES.findall("\n".join(owner.signatures)):
        text = "".join(written).partition("{")[0]
        # Type arguments are no bases, though the first of Omit<Base, "a"> is.
        text = re.sub(r"\b(?:Omit|Pick|Partial|Required|Readonly)<", "", text)
        while (bare := re.sub(r"<[^<>]*>|\[[^\[\]]*\]", "", text)) != text:
            text = bare
        yield from (name.rpartition(".")[2] for name in re.findall(r"[\w$.]+", text))
