"""Python objects by name, read statically with griffe. Nothing is imported."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docshelf.decoding import declared_charset, decode
from docshelf.ingest.reference.python.marks import marks_of
from docshelf.ingest.reference.python.merging import merged
from docshelf.ingest.reference.python.module_files import ModuleFiles
from docshelf.ingest.reference.python.visibility import is_public

if TYPE_CHECKING:
    from griffe import Module, Object

    from docshelf.ingest.reference.python.parsing import Exports

_MAX_HOPS = 50  # from a name through re-exports to its definition
_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(\.\w+)*")


class Symbols:
    """The Python sources in a tree of files."""

    def __init__(self, files: ModuleFiles) -> None:
        self.files = files
        self._modules: dict[str, Module | None] = {}
        self._exports: dict[str, Exports] = {}
        self._stubbed: dict[str, Object] = {}  # what a stub defines where the source imports it
        self._namespaces: dict[str, dict[str, Object | str]] = {}
        self._members: dict[str, Object | None] = {}
        self._lineages: dict[Object, list[Object]] = {}
        self._pending: set[str] = set()  # names and assignments may form a cycle

    def module(self, name: str) -> "Module | None":
        if name not in self._modules:
            is_known = name in self.files.modules or name in self.files.packages
            self._modules[name] = self._visit(name) if is_known else None
        return self._modules[name]

    def _visit(self, name: str) -> "Module":
        import griffe

        from docshelf.ingest.reference.python.parsing import Exports, parse_module

        package, _, own_name = name.rpartition(".")
        parent = self.module(package) if package else None
        module = None
        for path in self.files.modules.get(name, ()):
            try:
                data = self.files.read(path)
                visited, exports = parse_module(own_name, path, decode(data, declared_charset(data)), parent)
            except Exception as error:  # griffe has no one error for code that it cannot follow
                reason = "it is not valid Python" if isinstance(error, SyntaxError) else "it is unreadable"
                logging.getLogger("docshelf").warning("The API reference leaves out %s: %s.", path, reason)
                continue
            if module is None:
                module, self._exports[name] = visited, exports
            else:
                self._add_stub(module, visited, exports)
        self._exports.setdefault(name, Exports())
        empty = Path(own_name, "__init__.py")
        return module if module is not None else griffe.Module(own_name, filepath=empty, parent=parent)

    def _add_stub(self, module: "Module", stub: "Module", exports: "Exports") -> None:
        own = self._exports[module.path]
        own.restated |= exports.restated
        if stub.exports and (own.is_open or not module.exports):
            module.exports, own.is_open = [*(module.exports or ()), *stub.exports], exports.is_open
        for name, member in dict[str, Any](stub.members).items():
            if name not in module.members:
                module.members[name] = member
                own.incidental.add(name)
            elif not module.members[name].is_alias:
                module.members[name] = merged(module.members[name], member)
            elif not member.is_alias:
                self._stubbed[f"{module.path}.{name}"] = member

    def find(self, name: str) -> "Object | None":
        """The definition of a dotted name, through imports and inheritance."""
        first, *rest = name.split(".")
        found: Object | None = self.module(first)
        for part in rest:
            if found is None:
                break
            found = self.member(found, part)
        return found

    def member(self, owner: "Object", name: str) -> "Object | None":
        if not (owner.is_class or owner.is_module):
            return None
        path = f"{owner.path}.{name}"
        if owner.is_module and path in self._members:
            return self._members[path]
        if path in self._pending or len(self._pending) >= _MAX_HOPS:
            return self.module(path) or self._stubbed.get(path)
        self._pending.add(path)
        try:
            found = self._of_class(owner, name) if owner.is_class else self._of_module(owner, name)
        finally:
            self._pending.remove(path)
        if owner.is_module and found is not None:
            self._members[path] = found
        return found

    def _of_class(self, cls: "Object", name: str) -> "Object | None":
        entry: Any = next((each.members[name] for each in self.lineage(cls) if name in each.members), None)
        if entry is None:
            return None
        return self._imported(entry.target_path) if entry.is_alias else self._assigned(entry)

    def _of_module(self, module: Any, name: str) -> "Object | None":
        path, entry = f"{module.path}.{name}", self.namespace(module).get(name)
        if entry is None:
            return self.module(path)
        found = self._imported(entry) if isinstance(entry, str) else self._assigned(entry)
        if (stub := self._stubbed.get(path)) is None or found is stub:
            return found
        return stub if found is None else merged(found, stub)

    def _imported(self, target: str) -> "Object | None":
        # In `from .run import run`, "run" is first the module and then the function.
        home, _, name = target.rpartition(".")
        module = self.module(home)
        return self.member(module, name) if module is not None else self.find(target)

    def _assigned(self, obj: Any) -> "Object":
        """The function or class that `name = other` gives a second name to, or else the object itself."""
        found: Object | None = None
        is_plain = obj.is_attribute and not obj.docstring and obj.labels != {"instance-attribute"}
        if is_plain and _DOTTED_NAME.fullmatch(value := str(obj.value)):
            is_sibling = obj.parent.is_class and value in obj.parent.members and value != obj.name
            found = self.member(obj.parent, value) if is_sibling else self.find(f"{obj.module.path}.{value}")
        # A class that another class names in an attribute is a setting of it, and no member.
        is_callable = found is not None and (found.is_function or (found.is_class and obj.parent.is_module))
        return found if is_callable else obj  # type: ignore[return-value]

    def outside_origin(self, target: str) -> str:
        """The name that a chain of imports ends at, if that is in a module which the sources lack."""
        seen = set()
        while target not in seen:
            seen.add(target)
            home, _, name = target.rpartition(".")
            if (module := self.module(home)) and isinstance(entry := self.namespace(module).get(name), str):
                target = entry
        return "" if target.rpartition(".")[0] in self.files.modules else target

    def namespace(self, module: "Module") -> "dict[str, Object | str]":
        """Each name in a module: its definition, or the dotted name that it was imported from."""
        if module.path not in self._namespaces:
            names: dict[str, Object | str] = {}
            self._namespaces[module.path] = names  # star imports may form a cycle
            for name, entry in dict[str, Any](module.members).items():
                if not entry.is_alias:
                    names[name] = entry
                elif not name.endswith("*"):
                    names[name] = entry.target_path
                elif (source := self.module(entry.target_path)) is not None:
                    meant = self.offered(source)
                    swept = [] if self.declared(source) else filter(is_public, list(self.namespace(source)))
                    starred = [star for star in dict.fromkeys([*meant, *swept]) if star not in names]
                    names.update({star: f"{source.path}.{star}" for star in starred})
                    self._exports[module.path].incidental |= set(starred).difference(meant, module.members)
        return self._namespaces[module.path]

    def declared(self, module: "Module", hops: int = 0) -> list[str]:
        """The names in `__all__`."""
        names = []
        for export in module.exports or ():
            if isinstance(export, str):
                names.append(export)
            elif hops < 3:
                # A package has its submodules as names without importing them.
                home = export.canonical_path.removesuffix(".__all__")
                other = self.module(f"{module.path}.{home}") or self.module(home)
                names += self.declared(other, hops + 1) if other is not None else []
        return list(dict.fromkeys(names))

    def offered(self, module: "Module") -> list[str]:
        """The names in `__all__`, or else those that a module defines or means to pass on."""
        declared = self.declared(module)
        if declared and not self._exports[module.path].is_open:
            return declared
        apparent = [
            name
            for name, entry in self.namespace(module).items()
            if is_public(name)
            and (self._passes_on(module, name, entry) if isinstance(entry, str) else marks_of(entry).exists)
        ]
        return list(dict.fromkeys(declared + apparent))

    def _passes_on(self, module: "Module", name: str, target: str) -> bool:
        exports, package = self._exports[module.path], module.path.partition(".")[0]
        if name in exports.restated or f"{module.path}.{name}" in self._stubbed:
            return True
        if name in exports.incidental or not target.lstrip("_").startswith(package):
            return False
        if name not in module.members or name in exports.unused:
            return True
        # A package that uses a name from a sibling has imported it for itself.
        is_its_own = module.path == package or target.startswith(f"{module.path}.") or "._" in target
        return module.is_init_module and is_its_own

    def bases(self, cls: Any) -> "Iterator[tuple[str, Object | None]]":
        """Each as it is written, with its class if that is in the sources."""
        for written in map(str, cls.bases):
            found = self.find(f"{cls.module.path}.{written.partition('[')[0]}")
            yield written, found if found is not None and found.is_class else None

    def lineage(self, cls: "Object") -> "list[Object]":
        """A class and those of its bases that are in the sources, in the order in which Python asks them."""
        if cls not in self._lineages:
            self._lineages[cls] = [cls]  # bases may form a cycle
            above = [each for _, base in self.bases(cls) if base is not None for each in self.lineage(base)]
            last_places = list(dict.fromkeys(reversed(above)))[::-1]
            self._lineages[cls] = [cls, *(each for each in last_places if each is not cls)]
        return self._lineages[cls]

    def members(self, owner: Any, inherited: bool = False) -> "dict[str, Object]":
        """The public members of a class or module, under the names that they have there."""
        import griffe

        methods: dict[str, Object] = {}  # most members, and they need no looking up
        if owner.is_class:
            entries = {name: each for cls in self.lineage(owner)[::-1] for name, each in cls.members.items()}
            methods = {name: each for name, each in entries.items() if isinstance(each, griffe.Function)}
            classes = self.lineage(owner) if inherited else [owner]
            names = [
                name for cls in classes for name in cls.members if is_public(name) or _is_special(cls, name)
            ]
        else:
            names = self.offered(owner) if owner.is_module else []
        found = {
            name: methods[name] if name in methods else self.member(owner, name)
            for name in dict.fromkeys(names)
        }
        return {name: member for name, member in found.items() if member is not None and not member.is_module}


def _is_special(cls: "Object", name: str) -> bool:
    """Whether a member is a documented method such as `__call__`. The constructor goes with its class.

    `__getattr__` needs no words to tell that the class has more members than are listed.
    """
    member = cls.members[name]
    is_dunder = name.startswith("__") and name.endswith("__") and name not in ("__init__", "__new__")
    return is_dunder and not member.is_alias and (member.docstring is not None or name == "__getattr__")
