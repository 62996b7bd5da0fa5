"""Names across files and packages: where each import leads, and what each module exports."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum

from docshelf.decoding import decode
from docshelf.errors import FormatError, LimitError
from docshelf.ingest.reference.typescript.declarations import NameTable, Pointer, Scope, SourceFile, Symbol
from docshelf.ingest.reference.typescript.resolution import TypedPackage, split_specifier, types_name
from docshelf.project.tool_files import table
from docshelf.settings import MB, Limit

TYPES_SIZE = Limit("DOCSHELF_MAX_TYPES_MB", 64, "MB", MB)
_MAX_STEPS = 60  # from a name to its declaration

Dependencies = Callable[[str, TypedPackage], TypedPackage | None]  # the types that a package gets for a name


class Reach(IntEnum):
    """Which packages a look-up may open. Each costs a download, and few are part of this one's API."""

    OPEN = 0  # none but those that are open already
    OWN = 1  # its dependencies, but not its peers, which users know by their own names
    ANY = 2


class Program:
    def __init__(self, package: TypedPackage, dependencies: Dependencies) -> None:
        self.package = package
        self.ambient: dict[str, Symbol] = {}  # the modules that only `declare module` makes
        self.unread: dict[str, str] = {}  # why, by file
        self.is_past_limit = False
        self.packages = {package.imported_as: package}
        self._dependencies = dependencies
        self._globals = NameTable()
        self._files: dict[tuple[TypedPackage, str], SourceFile | None] = {}
        self._found: dict[tuple[TypedPackage, str], TypedPackage | None] = {}
        self._waiting: dict[str, list[Scope]] = defaultdict(list)  # additions to modules not yet opened
        self._unmerged: list[SourceFile] = []
        self._exports: dict[Symbol, dict[str, Symbol]] = {}
        self._active: set[object] = set()
        self._size, self._reach = 0, Reach.ANY

    def load(self, path: str) -> list[SourceFile]:
        """A file of the package and all that it leads to there, since any of them may add to another."""
        pending, loaded = [path], []
        while pending:
            is_new = (self.package, path := pending.pop()) not in self._files
            if is_new and (file := self._file(self.package, path)):
                loaded.append(file)
                near = [each for each in file.specifiers if each.startswith(".")]
                pending += [_beside(file, each) for each in reversed([*file.references, *near])]
        return loaded

    def file(self, path: str) -> SourceFile | None:
        file = self._file(self.package, path)
        self._merge_files()
        return file

    @contextmanager
    def reaching(self, reach: Reach) -> Iterator[None]:
        outer, self._reach = self._reach, reach
        try:
            yield
        finally:
            self._reach = outer

    def resolve(self, pointer: Pointer | Symbol | None) -> Symbol | None:
        if not isinstance(pointer, Pointer):
            return pointer
        if pointer in self._active or len(self._active) > _MAX_STEPS:
            return None
        self._active.add(pointer)
        try:
            scope, module, path, _ = pointer
            symbol = (
                self._module(module, scope.file)
                if module
                else self._look_up(scope, path[0])
                if path
                else None
            )
            if symbol and module and path[:1] == ("default",) and not self.member(symbol, "default"):
                return self.assigned(symbol)  # as with esModuleInterop
            for name in path[0 if module else 1 :]:
                symbol = symbol and self.member(symbol, name)
            return symbol and (symbol if path else self.assigned(symbol))
        finally:
            self._active.discard(pointer)

    def assigned(self, module: Symbol) -> Symbol:
        """What `require` gives."""
        return self.resolve(module.names.assigned if module.names else None) or module

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        """An export of a module or namespace."""
        names, step = owner.names, (owner, name)
        if names is None or step in self._active or len(self._active) > _MAX_STEPS:
            return None
        if name in names.exported:
            return self.resolve(names.exported[name])
        if name in self._exports.get(owner, ()):
            return self._exports[owner][name]
        self._active.add(step)
        try:
            for star in filter(None, [names.assigned, *(names.stars if name != "default" else ())]):
                if (source := self.resolve(star)) and (found := self.member(source, name)):
                    return found
            return None
        finally:
            self._active.discard(step)

    def exports(self, owner: Symbol) -> dict[str, Symbol]:
        if owner not in self._exports:
            with self.reaching(Reach.ANY):
                resolved = ((name, self.resolve(each)) for name, each in self.offers(owner).items())
                self._exports[owner] = {name: symbol for name, symbol in resolved if symbol}
        return self._exports[owner]

    def offers(self, owner: Symbol) -> dict[str, Symbol | Pointer]:
        """Its exports as they are written, with those that `export *` and `export =` bring."""
        found: dict[str, Symbol | Pointer] = {}
        pending = [owner]
        seen: set[NameTable] = set()
        while pending:
            if (names := pending.pop().names) and names not in seen:
                found |= {
                    name: each
                    for name, each in names.exported.items()
                    if name not in found and not (seen and name == "default")
                }
                seen.add(names)
                pending += filter(None, map(self.resolve, reversed([names.assigned, *names.stars])))
        return found

    def _look_up(self, innermost: Scope, name: str) -> Symbol | None:
        scope: Scope | None = innermost
        while scope:
            if name in scope.names.declared:
                return scope.names.declared[name]
            if name in scope.imports:
                return self.resolve(scope.imports[name])
            if scope.augments and (found := self.member(scope.augments, name)):
                return found
            scope = scope.parent
        return self._globals.declared.get(name)

    def _module(self, specifier: str, importer: SourceFile) -> Symbol | None:
        package: TypedPackage | None = importer.package
        if specifier.startswith("."):
            path = _beside(importer, specifier)
        elif specifier.startswith("#"):
            path = importer.package.types_of(specifier)
        elif specifier in self.ambient:
            return self.ambient[specifier]
        else:
            name, subpath = split_specifier(specifier)
            package = self._package(name, importer.package)
            path = package.types_of(subpath) if package else ""
        if not (file := package and self._file(package, path)):
            return None
        for reference in file.references:
            self._file(file.package, _beside(file, reference))
        self._merge_files()
        module = file.symbol if file.is_module else self.ambient.get(specifier)
        for scope in self._waiting.pop(specifier, ()) if module else ():
            self._augment(module, scope)
        return module

    def _package(self, name: str, importer: TypedPackage) -> TypedPackage | None:
        if name in (importer.imported_as, self.package.imported_as):
            return self.packages[name] if name != importer.imported_as else importer
        if (importer, name) not in self._found:
            is_peer = not {name, types_name(name)}.isdisjoint(table(importer.manifest, "peerDependencies"))
            if self._reach < (Reach.ANY if is_peer else Reach.OWN) and name not in self.packages:
                return None
            if found := self._dependencies(name, importer):
                self.packages.setdefault(name, found)
            self._found[importer, name] = found
        return self._found[importer, name]

    def _file(self, package: TypedPackage, path: str) -> SourceFile | None:
        if (package, path) not in self._files:
            self._files[package, path] = None
            try:
                if path and (data := package.files.read(path)) is not None:
                    TYPES_SIZE.check(self._size + len(data), "The size of its types")
                    self._size += len(data)
                    self._unmerged.append(file := SourceFile(package, path, decode(data)))
                    self._files[package, path] = file
            except (FormatError, LimitError) as error:
                self.unread[f"{package.name}/{path}"] = str(error)
                self.is_past_limit |= isinstance(error, LimitError)
        return self._files[package, path]

    def _merge_files(self) -> None:
        """Let the files that were read add to the modules that they name, and to the globals."""
        while self._unmerged:
            files, self._unmerged = self._unmerged, []
            blocks = [(file, *block) for file in files for block in file.blocks]
            for file in files:
                if not file.is_module:
                    _merge(self._globals, file.scope.names)
            for file, specifier, declaration, scope in blocks:
                if not specifier:
                    _merge(self._globals, scope.names)
                elif not file.is_module and specifier not in self.ambient:
                    self.ambient[specifier] = Symbol("", [declaration], scope.names)
                else:
                    self._waiting[specifier].append(scope)
            for specifier in list(self._waiting):
                for scope in self._waiting.pop(specifier, ()):
                    with self.reaching(Reach.OPEN):
                        module = self._module(specifier, scope.file)
                    if module:
                        self._augment(module, scope)
                    elif not specifier.startswith("."):
                        self._waiting[specifier].append(scope)

    def _augment(self, module: Symbol | None, scope: Scope) -> None:
        if module is None or not (names := (target := self.assigned(module)).names):
            return
        scope.augments = target
        for name, addition in list(scope.names.declared.items()):
            if (existing := self.member(target, name)) and existing is not addition:
                scope.names.declared[name] = _joined(existing, addition)
        for name, each in scope.names.exported.items():
            names.exported.setdefault(name, scope.names.declared.get(name, each))


def _beside(file: SourceFile, specifier: str) -> str:
    return file.package.file_for(posixpath.join(posixpath.dirname(file.path), specifier))


def _merge(names: NameTable, additions: NameTable) -> None:
    for name, addition in additions.declared.items():
        existing = names.declared.setdefault(name, addition)
        additions.declared[name] = existing if existing is addition else _joined(existing, addition)
    for name, each in additions.exported.items():
        additions.exported[name] = additions.declared.get(name, each)
        names.exported.setdefault(name, additions.exported[name])


def _joined(existing: Symbol, addition: Symbol) -> Symbol:
    existing.declarations += addition.declarations
    if existing.names and addition.names and existing.names is not addition.names:
        _merge(existing.names, addition.names)
    existing.names = existing.names or addition.names
    return existing
