"""Python objects by name, read statically with griffe. Nothing is imported."""

import hashlib
import logging
import re
import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from docshelf.decoding import declared_charset, decode
from docshelf.errors import SourceError
from docshelf.ingest.file_tree import Files
from docshelf.ingest.reference.python.newer_syntax import for_this_python

if TYPE_CHECKING:
    from griffe import Class, Module, Object

_SOURCE_FOLDERS = {"src", "python", "lib", "source", "py"}
NOT_THE_LIBRARY = re.compile(
    r"_?(tests?|test_\w+|\w+_tests?|conftest|vendor(ed)?|third_party)|setup|noxfile|conf|__main__"
)
_BESIDE_THE_LIBRARY = re.compile(
    r"docs?(_\w+)?|examples?|samples?|demos?|bench(marks?)?|scripts|tools|ci|build|testing|tasks|versioneer|manage"
)
_MAX_HOPS = 30  # from a name through re-exports to its definition


class Symbols:
    """The Python sources in a tree of files."""

    def __init__(self, tree: Files) -> None:
        self._tree = tree
        self._modules: dict[str, Module | None] = {}
        self._namespaces: dict[str, dict[str, Object | str]] = {}

    @cached_property
    def fingerprint(self) -> str:
        """Changes when any Python source does."""
        digest = hashlib.sha256()
        for _, paths in sorted(self._sources.items()):
            for path in paths:
                digest.update(
                    path.encode(errors="replace") + hashlib.sha256(_read(self._tree, path)).digest()
                )
        return digest.hexdigest()[:32]

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        """The source and the stub of each module, by its dotted name."""
        sources: dict[str, list[str]] = {}
        paths = sorted(
            (path for path in self._tree.paths if path.endswith((".py", ".pyi"))), key=_nearest_first
        )
        packages = {path.rpartition("/")[0] for path in paths if "/__init__.py" in "/" + path}
        for path in paths:
            if name := _module_name(path, packages):
                known = sources.setdefault(name, [])
                if all(other.endswith("i") != path.endswith("i") for other in known):
                    known.append(path)
        return sources

    @cached_property
    def _packages(self) -> set[str]:
        """Every name that has modules under it, namespace packages included."""
        return {name[: dot.start()] for name in self._sources for dot in re.finditer(r"\.", name)}

    def top_level(self) -> list[str]:
        """The packages that the tree is there to provide, or failing that their single modules."""
        paths: dict[str, list[str]] = {}
        for module, sources in self._sources.items():
            paths.setdefault(module.partition(".")[0], []).append(sources[0])
        own = [
            name
            for name in sorted(paths)
            if is_public(name) and not NOT_THE_LIBRARY.fullmatch(name)
            if paths[name][0].startswith("src/") or not _BESIDE_THE_LIBRARY.fullmatch(name)
        ]
        return [name for name in own if any("__init__.py" in path for path in paths[name])] or own

    def modules_under(self, package: str) -> list[str]:
        return [name for name in self._sources if f"{name}.".startswith(f"{package}.")]

    def source_path(self, module: str) -> str:
        return self._sources[module][0]

    def module(self, name: str) -> "Module | None":
        if name not in self._modules:
            is_known = name in self._sources or name in self._packages
            self._modules[name] = self._visit(name) if is_known else None
        return self._modules[name]

    def _visit(self, name: str) -> "Module":
        import griffe

        package, _, own_name = name.rpartition(".")
        parent = self.module(package) if package else None
        module = None
        for path in sorted(self._sources.get(name, ()), key=lambda path: path.endswith("i")):
            try:
                data = _read(self._tree, path)
                code = decode(data, declared_charset(data))
                with warnings.catch_warnings(action="ignore"):  # about the code's own escapes and the like
                    try:
                        visited = griffe.visit(own_name, Path(path), code, parent=parent)
                    except SyntaxError:
                        visited = griffe.visit(own_name, Path(path), for_this_python(code), parent=parent)
            except Exception as error:  # griffe has no one error for code that it cannot follow
                reason = "it is not valid Python" if isinstance(error, SyntaxError) else "it is unreadable"
                logging.getLogger("docshelf").warning("The API reference leaves out %s: %s.", path, reason)
                continue
            for function, overloads in visited.overloads.items():  # a stub has no implementation
                if overloads and function not in visited.members:
                    visited.members[function] = overloads[-1]
            if module is None:
                module = visited
            else:
                module.members = visited.members | module.members
                module.exports = module.exports or visited.exports
        return (
            module
            if module is not None
            else griffe.Module(own_name, filepath=Path(own_name, "__init__.py"), parent=parent)
        )

    def find(self, name: str, hops: int = 0) -> "Object | None":
        """The definition of a dotted name, through imports and inheritance."""
        first, *rest = name.split(".")
        found: Object | None = self.module(first) if hops < _MAX_HOPS else None
        for part in rest:
            if found is None:
                break
            found = self.member(found, part, hops)
        return found

    def member(self, owner: "Object", name: str, hops: int = 0) -> "Object | None":
        if owner.is_class:
            entry = next((c.members[name] for c in self.lineage(owner, hops) if name in c.members), None)  # type: ignore[arg-type]
            return self.find(entry.target_path, hops + 1) if entry is not None and entry.is_alias else entry  # type: ignore[union-attr,return-value]
        if not owner.is_module:
            return None
        path = f"{owner.path}.{name}"
        target = self.namespace(owner).get(name)  # type: ignore[arg-type]
        if not isinstance(target, str):
            return target if target is not None else self.module(path)
        # In `from .run import run`, "run" is first the module and then the function.
        home, _, own_name = target.rpartition(".")
        if hops >= _MAX_HOPS or target == path:
            return self.module(target)
        module = self.module(home)
        return self.member(module, own_name, hops + 1) if module is not None else self.find(target, hops + 1)

    def namespace(self, module: "Module") -> "dict[str, Object | str]":
        """Each name in a module: its definition, or the dotted name that it was imported from."""
        if module.path not in self._namespaces:
            names: dict[str, Object | str] = {}
            self._namespaces[module.path] = names  # star imports may form a cycle
            for name, entry in module.members.items():
                if not entry.is_alias:
                    names[name] = entry  # type: ignore[assignment]
                elif not name.endswith("*"):
                    names[name] = entry.target_path  # type: ignore[union-attr]
                elif (source := self.module(entry.target_path)) is not None:  # type: ignore[union-attr]
                    starred = self.declared(source) or filter(is_public, list(self.namespace(source)))
                    names.update({star: f"{source.path}.{star}" for star in starred if star not in names})
        return self._namespaces[module.path]

    def declared(self, module: "Module", hops: int = 0) -> list[str]:
        """The names in `__all__`."""
        names = []
        for export in module.exports or ():
            if isinstance(export, str):
                names.append(export)
            elif (
                hops < 3
                and (other := self.module(export.canonical_path.removesuffix(".__all__"))) is not None
            ):
                names += self.declared(other, hops + 1)
        return list(dict.fromkeys(names))

    def lineage(self, cls: "Class", hops: int = 0) -> "Iterator[Class]":
        """A class and those of its bases that are in the sources, the nearest first."""
        classes = [cls]
        for current in classes:
            yield current
            for base in current.bases:
                name = re.sub(r"\[.*", "", str(base), flags=re.S)
                found = self.find(f"{current.module.path}.{name}", hops + _MAX_HOPS // 4)
                if found is not None and found.is_class and all(found is not known for known in classes):
                    classes.append(found)  # type: ignore[arg-type]

    def members(self, owner: "Object", inherited: bool = False) -> "dict[str, Object]":
        """The public members of a class or module, under the names that they have there."""
        if owner.is_class:
            classes = list(self.lineage(owner)) if inherited else [owner]  # type: ignore[arg-type]
            names = [
                name for cls in classes for name in cls.members if is_public(name) or _is_special(cls, name)
            ]
        elif owner.is_module:
            names = self.declared(owner) or self._offered(owner)  # type: ignore[arg-type]
        else:
            return {}
        found = {name: self.member(owner, name) for name in names}
        return {name: member for name, member in found.items() if member is not None and not member.is_module}

    def _offered(self, module: "Module") -> list[str]:
        """With no `__all__`: what a module defines, and what it re-exports from its own package."""
        package = module.path.partition(".")[0]
        return [
            name
            for name, entry in self.namespace(module).items()
            if is_public(name)
            and (
                not isinstance(entry, str)
                or (
                    entry.lstrip("_").startswith(package)
                    and (module.is_init_module or name not in module.members)
                )
            )
        ]


def is_public(name: str) -> bool:
    return not name.startswith("_")


def _is_special(cls: "Object", name: str) -> bool:
    """Whether a member is a documented method such as `__call__`. The constructor goes with its class."""
    member = cls.members[name]
    is_dunder = name.startswith("__") and name.endswith("__") and name not in ("__init__", "__new__")
    return is_dunder and not member.is_alias and member.docstring is not None


def _read(tree: Files, path: str) -> bytes:
    try:
        return tree.read(path) or b""
    except SourceError:
        return b""


def _nearest_first(path: str) -> tuple[int, str]:
    return path.count("/"), path


def _module_name(path: str, packages: set[str]) -> str:
    """The name under which a file is imported, or "" if it cannot be."""
    *folders, file = path.split("/")
    top = next((n for n in range(len(folders)) if "/".join(folders[: n + 1]) in packages), len(folders))
    # Folders above the outermost package are a namespace, from the last one that is plainly not.
    outside = [n for n in range(top) if folders[n] in _SOURCE_FOLDERS or not folders[n].isidentifier()]
    start = outside[-1] + 1 if outside else 0
    if top < len(folders) and top > start and folders[start] in ("packages", "libs"):
        start = top
    if any(
        NOT_THE_LIBRARY.fullmatch(f) or _BESIDE_THE_LIBRARY.fullmatch(f) or f.startswith(".")
        for f in folders[:start]
    ):
        return ""
    parts = [*(folder.removesuffix("-stubs") for folder in folders[start:]), file.rpartition(".")[0]]
    if parts[-1] == "__init__":
        parts.pop()
    return ".".join(parts) if all(part.isidentifier() for part in parts) else ""
