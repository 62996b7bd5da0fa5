"""What each entry point exports, under the names that its users write."""

import posixpath
import re
from dataclasses import dataclass, field

from docshelf.ingest.reference.typescript import jsdoc
from docshelf.ingest.reference.typescript.declarations import Pointer, SourceFile, Symbol
from docshelf.ingest.reference.typescript.entry_points import entry_points, is_specifier
from docshelf.ingest.reference.typescript.resolution import without_suffix
from docshelf.ingest.reference.typescript.shapes import TypedProgram
from docshelf.ingest.reference.typescript.signatures import plain_name

_VALUES = ("function", "class", "variable", "enum", "method", "property", "namespace", "module")
_NAME = re.compile(r"[^\s{}`\\<>|]{1,200}")
_BUILD = re.compile(r"(\w+[-_.])?_?(esm?\d*|[cm]js|commonjs|umd|modern|legacy|node|browser|dist|lib)")
_WRAPPER = re.compile(r"(?:type )?[\w$]+_([\w$]+)(?:<.*>)?(?:: typeof| =) \1(?:<.*>)?;?", re.S)


@dataclass(eq=False)
class Entry:
    specifier: str
    module: Symbol
    is_declared: bool = True
    is_legacy: bool = False
    exports: dict[str, Symbol] = field(default_factory=dict)  # by the names that users write
    default: str = ""  # the one among them that is imported without braces
    prefix: str = ""  # the namespace that holds all the others, as z does


def is_public(symbol: Symbol) -> bool:
    return bool(_NAME.fullmatch(symbol.name or "_")) and not all(
        jsdoc.is_internal(each.comment) for each in symbol.declarations
    )


def is_namespace(symbol: Symbol) -> bool:
    return all(each.kind in ("namespace", "module") for each in symbol.declarations)


class Offerings:
    def __init__(self, program: TypedProgram) -> None:
        self._program = program
        self.comments: dict[Symbol, str] = {}  # on the statements that export them
        self._twins: dict[tuple[str, str, str], Symbol] = {}
        self._originals: dict[Symbol, Symbol] = {}
        self._globals: dict[Entry, dict[str, Symbol]] = {}
        self.entries = self._find_entries()
        for entry in self.entries:
            self._name_exports(entry)
            entry.is_legacy = self._is_legacy(entry)
        self.entries.sort(key=self._rank)

    def original(self, symbol: Symbol) -> Symbol:
        """One symbol for all of a build's copies of a declaration: for ESM and CJS, or for a namespace."""
        if symbol not in self._originals:
            self._originals[symbol] = self._first_copy(self._unwrapped(symbol))
        return self._originals[symbol]

    def _unwrapped(self, symbol: Symbol) -> Symbol:
        first = symbol.declarations[0]
        if "_" in symbol.name and first.kind in ("variable", "type"):  # const ns_a: typeof a; type ns_B = B
            wrapper = _WRAPPER.fullmatch(first.syntax.text(first.node)[:500])
            return (wrapper and self._program.resolve(first.scope.pointer(wrapper[1]))) or symbol
        return symbol

    def _first_copy(self, symbol: Symbol) -> Symbol:
        if symbol.names or symbol.has("method", "property"):
            return symbol
        code = "".join(each.comment + each.syntax.text(each.node) for each in symbol.declarations)
        stem = posixpath.basename(without_suffix(symbol.file.path))
        twin = self._twins.setdefault((stem, symbol.name, code), symbol)
        return symbol if twin.file is symbol.file or not _are_builds(twin.file, symbol.file) else twin

    def _find_entries(self) -> list[Entry]:
        program, entries, loaded = self._program, [], {}
        points = entry_points(program.package)
        inner: set[str] = set()  # the files that the declared entry points are made of
        for point in points:
            if point.is_declared or point.file not in inner or "/" not in point.file:
                loaded[point] = program.load(point.file)
                inner |= {file.path for file in loaded[point] if point.is_declared}
        for point, files in loaded.items():
            file = program.file(point.file)
            if not file or not (point.is_declared or file.is_module or file.path not in inner):
                continue
            module = file.symbol if file.is_module else program.ambient.get(point.specifier, file.symbol)
            entries.append(entry := Entry(point.specifier, module, point.is_declared))
            self._globals[entry] = _globals_in(files)
        named = {entry.specifier for entry in entries}
        return entries + [
            Entry(specifier, module)
            for specifier, module in program.ambient.items()
            if specifier not in named and is_specifier(specifier) and module.file.package is program.package
        ]

    def public_exports(self, owner: Symbol) -> dict[str, Symbol]:
        offers, found = self._program.offers(owner), {}
        for name, exported in self._program.exports(owner).items():
            offer = offers.get(name)
            comments = offer.scope.file.syntax.docs_at(offer.start) if isinstance(offer, Pointer) else []
            comment = comments[-1] if comments and not jsdoc.is_about_the_file(comments[-1]) else ""
            if _NAME.fullmatch(name) and is_public(exported) and not jsdoc.is_internal(comment):
                found[name] = symbol = self.original(exported)
                is_telling = "@deprecated" in comment or is_namespace(symbol)
                if symbol not in self.comments or not comment:  # a plain export outweighs a deprecated one
                    self.comments[symbol] = comment if is_telling else ""
        return found

    def _name_exports(self, entry: Entry) -> None:
        module = entry.module
        root = self._program.assigned(module)
        if is_namespace(root):
            is_script = module is module.file.symbol and not module.file.is_module
            exports = {} if is_script else self.public_exports(module)
        else:
            inner = self.public_exports(root) if entry.is_declared else {}
            exports = {"default": self.original(root)}
            # Users write express.json, but import Request.
            exports |= {name: each for name, each in inner.items() if not each.has("function", "variable")}
        if not entry.is_declared:  # the types that it needs are described all the same
            exports = {name: each for name, each in exports.items() if each.has(*_VALUES)} or exports
        entry.prefix = next((name for name in exports if self._holds_all(name, exports)), "")
        if default := exports.pop("default", None):
            names = (name for name, each in exports.items() if each is default)
            is_prefix = entry.prefix and self._holds_all("", {"": default, **exports})
            entry.default = (
                entry.prefix if is_prefix else next(names, "") or _default_name(entry, default, exports)
            )
            exports = {entry.default: default} | exports
        if entry.prefix:
            inner = self._program.exports(exports[entry.prefix])
            exports = {
                f"{entry.prefix}.{name}" if name in inner else name: each for name, each in exports.items()
            }
        entry.exports = exports | {
            name: each
            for name, each in self._globals.get(entry, {}).items()
            if name not in exports and is_public(each)
        }

    def _holds_all(self, name: str, exports: dict[str, Symbol]) -> bool:
        if name == "default" or not is_namespace(exports[name]):
            return False
        inner = self._program.exports(exports[name])
        shared = sum(key in inner and self.original(inner[key]) is each for key, each in exports.items())
        return shared > max(2, len(exports) * 0.6)

    def _is_legacy(self, entry: Entry) -> bool:
        """Whether it is an older major version of the package. uuid/v4 is not: it has other names."""
        package, main = self._program.package, self.entries[0]
        folders = entry.specifier.removeprefix(package.imported_as).split("/")
        if not {"legacy", "deprecated"}.isdisjoint(folders):
            return True
        major = package.version.partition(".")[0]
        if not (
            major.isdecimal()
            and any(re.fullmatch(r"v\d{1,9}", each) and int(each[1:]) < int(major) for each in folders)
        ):
            return False
        current = {name.rpartition(".")[2]: each for name, each in main.exports.items()}
        again = sum(
            current.get(name.rpartition(".")[2], each) is not each for name, each in entry.exports.items()
        )
        return again * 4 > len(entry.exports)

    def _rank(self, entry: Entry) -> tuple[bool, bool, bool, int, bool, int]:
        """The shallowest first, and of equals the one that gathers most."""
        specifier = entry.specifier
        is_versioned = bool(re.search(r"/v\d", specifier))
        is_main = specifier == self._program.package.imported_as
        return (
            not is_main,
            entry.is_legacy,
            not entry.is_declared,
            specifier.count("/"),
            is_versioned,
            -len(entry.exports),
        )


def _are_builds(one: SourceFile, other: SourceFile) -> bool:
    """Whether two files of one name differ in their suffix alone, or lie in the folders of two builds."""
    differing = set(one.path.split("/")[:-1]) ^ set(other.path.split("/")[:-1])
    return all(map(_BUILD.fullmatch, differing))


def _globals_in(files: list[SourceFile]) -> dict[str, Symbol]:
    tables = [file.scope.names for file in files if not file.is_module]
    tables += [scope.names for file in files for specifier, _, scope in file.blocks if not specifier]
    return {name: symbol for names in reversed(tables) for name, symbol in names.declared.items()}


def _default_name(entry: Entry, symbol: Symbol, taken: dict[str, Symbol]) -> str:
    """What users call a default export: as it calls itself, if that is a word, or else after its module."""
    last = entry.specifier.rpartition("/")[2]
    after_module = re.sub(r"[^\w$]+(\w?)", lambda match: match[1].upper(), without_suffix(last))
    own = plain_name(symbol.name)
    is_word = len(own) > 2 and not re.fullmatch(r"_*(default|exports?|main|index|plugin)\w*|_\w*", own)
    names = (own if is_word else "", entry.module.file.global_name, after_module)
    return next((name for name in names if name and name not in taken), "default")
