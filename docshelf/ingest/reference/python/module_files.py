"""The Python files of a tree, by the names under which they are imported."""

import hashlib
import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from docshelf.errors import SourceError
from docshelf.ingest.file_tree import Files
from docshelf.ingest.reference.python.visibility import is_public

_SOURCE_FOLDERS = {"src", "python", "lib", "source", "py"}
_METADATA = re.compile(r"(?:src/)?(\w+)(?:-[^/]*)?\.(?:egg|dist)-info/")
_NOT_THE_LIBRARY = re.compile(
    r"_?(tests?|test_\w+|\w+_tests?|conftest|vendor|vendored([-_].+)?|third[-_]party)"
    r"|setup|noxfile|conf|__main__"
)
_BESIDE_THE_LIBRARY = re.compile(
    r"docs?(_\w+)?|examples?|samples?|demos?|bench(marks?)?|scripts|tools|ci|build|testing|tasks|versioneer|manage"
)


class StubFiles(NamedTuple):
    """Another distribution, which has the types of this one."""

    tree: Files
    link: Callable[[str], str]


class ModuleFiles:
    def __init__(self, tree: Files, stubs: StubFiles | None = None) -> None:
        self._tree, self._stubs = tree, stubs

    @cached_property
    def fingerprint(self) -> str:
        """Changes when any Python source does."""
        digest = hashlib.sha256()
        for _, paths in sorted(self.modules.items()):
            for path in paths:
                digest.update(path.encode(errors="replace") + hashlib.sha256(self.read(path)).digest())
        return digest.hexdigest()[:32]

    @cached_property
    def modules(self) -> dict[str, list[str]]:
        """The source and then the stub of each module, by its dotted name."""
        modules: dict[str, list[str]] = {}
        for name, path in _named(self._tree):
            _add(modules, name, path)
        own = {name.partition(".")[0] for name in modules}
        for name, path in _named(self._stubs.tree) if self._stubs else ():
            if path.endswith(".pyi") and (not own or name.partition(".")[0] in own):
                _add(modules, name, path)
        return modules

    @cached_property
    def packages(self) -> set[str]:
        """Every name that has modules under it, namespace packages included."""
        return {name[: dot.start()] for name in self.modules for dot in re.finditer(r"\.", name)}

    def top_level(self) -> list[str]:
        """The packages that the tree is there to provide, or failing that their single modules."""
        paths: dict[str, list[str]] = {}
        for module, sources in self.modules.items():
            paths.setdefault(module.partition(".")[0], []).append(sources[0])
        own = [
            name
            for name in sorted(paths)
            if is_public(name) and not _NOT_THE_LIBRARY.fullmatch(name)
            if paths[name][0].startswith("src/") or not _BESIDE_THE_LIBRARY.fullmatch(name)
        ]
        # Beside a package, a single module is a script unless it has the distribution's name.
        named = {found[1].lower() for path in self._tree.paths if (found := _METADATA.match(path))}
        packages = [name for name in own if any("__init__.py" in path for path in paths[name])]
        return [name for name in own if not packages or name in packages or name.lower() in named]

    def read(self, path: str) -> bytes:
        tree = self._stubs.tree if self._stubs and path not in self._tree.paths else self._tree
        try:
            return tree.read(path) or b""
        except SourceError:
            return b""

    def place(self, path: str) -> str:
        """A path in the package, or the URL of a file that only its stubs have."""
        return self._stubs.link(path) if self._stubs and path not in self._tree.paths else path


def _named(tree: Files) -> list[tuple[str, str]]:
    paths = sorted((path for path in tree.paths if path.endswith((".py", ".pyi"))), key=_nearest_first)
    packages = {path.rpartition("/")[0] for path in paths if "/__init__.py" in "/" + path}
    return [(name, path) for path in paths if (name := _module_name(path, packages))]


def _add(modules: dict[str, list[str]], name: str, path: str) -> None:
    known = modules.setdefault(name, [])
    if all(other.endswith("i") != path.endswith("i") for other in known):
        known.insert(len(known) if path.endswith("i") else 0, path)


def _nearest_first(path: str) -> tuple[int, str]:
    return path.count("/"), path


def _module_name(path: str, packages: set[str]) -> str:
    """The name under which a file is imported, or "" if it cannot be."""
    *folders, file = path.split("/")
    top = next((n for n in range(len(folders)) if "/".join(folders[: n + 1]) in packages), len(folders))
    # Folders above the outermost package are a namespace, from the last one that is plainly not.
    folders = [folder.removesuffix("-stubs") for folder in folders]
    outside = [n for n in range(top) if folders[n] in _SOURCE_FOLDERS or not folders[n].isidentifier()]
    start = outside[-1] + 1 if outside else 0
    if top < len(folders) and top > start and folders[start] in ("packages", "libs"):
        start = top
    if any(
        _NOT_THE_LIBRARY.fullmatch(f) or _BESIDE_THE_LIBRARY.fullmatch(f) or f.startswith(".")
        for f in folders[:start]
    ):
        return ""
    parts = [*folders[start:], file.rpartition(".")[0]]
    if parts[-1] == "__init__":
        parts.pop()
    return ".".join(parts) if all(part.isidentifier() for part in parts) else ""
