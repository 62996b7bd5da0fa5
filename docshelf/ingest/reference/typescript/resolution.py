"""Which file of a package has the types of a path or a subpath, by the TypeScript compiler's rules."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from docshelf.ingest.file_tree import Files
from docshelf.project.semver import satisfies
from docshelf.project.tool_files import listed, parse_json, table

_COMPILER = "5.9.0"  # for packages that give older compilers other files
_SUFFIX = re.compile(r"(?:\.d)?\.([cm]?)[jt]sx?$")
# As a bundler sees a package, and then as the others do.
_CONDITIONS = ({"types", "import", "default"}, {"types", "default", "import", "require", "node", "browser"})
_MAX_NESTING = 12  # of conditions


def without_suffix(path: str) -> str:
    return _SUFFIX.sub("", path)


def is_declaration_file(path: str) -> bool:
    return path.endswith((".d.ts", ".d.mts", ".d.cts"))


def types_name(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")


def split_specifier(specifier: str) -> tuple[str, str]:
    """The package's name, and the subpath as `exports` writes it."""
    parts = specifier.split("/")
    count = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:count]), "/".join([".", *parts[count:]])


@dataclass(eq=False)
class TypedPackage:
    name: str
    version: str
    files: Files
    link: Callable[[str], str]  # from a path to the URL that a person can open

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return parse_json(self.files.read("package.json") or b"")

    @property
    def imported_as(self) -> str:
        scope, _, name = self.name.partition("/")
        if scope != "@types":
            return self.name
        return "@" + name.replace("__", "/", 1) if "__" in name else name

    @cached_property
    def exports(self) -> dict[str, Any]:
        exports = self.manifest.get("exports")
        has_subpaths = any(key.startswith(".") for key in table(exports))
        return table(exports) if has_subpaths or not exports else {".": exports}

    @cached_property
    def types_versions(self) -> dict[str, Any]:
        versions = table(self.manifest, "typesVersions")
        return next((table(paths) for wanted, paths in versions.items() if satisfies(_COMPILER, wanted)), {})

    def types_of(self, subpath: str) -> str:
        """The file for ".", "./name" or "#name", or none."""
        mapping = table(self.manifest, "imports") if subpath.startswith("#") else self.exports
        if found := _match(mapping, subpath):
            if found[0] is None:
                return ""
            for conditions in _CONDITIONS:
                for target in _targets(found[0], conditions):
                    if file := self.file_for(target.replace("*", found[1])):
                        return file
        if mapping and not found and subpath != ".":
            return ""
        paths = [*_main_files(self.manifest), "index"] if subpath == "." else [subpath]
        return next(
            filter(None, (self.file_for(each) for path in paths for each in self._versioned(path))), ""
        )

    def file_for(self, path: str) -> str:
        """The file that an import of this path, from the package's top, would get its types from."""
        path = posixpath.normpath(path)
        if file := self._file(path):
            return file
        manifest = posixpath.normpath(f"{path}/package.json")
        mains = (
            _main_files(parse_json(self.files.read(manifest) or b"")) if manifest in self.files.paths else []
        )
        return next(
            filter(None, (self._file(posixpath.normpath(f"{path}/{main}")) for main in [*mains, "index"])), ""
        )

    def _file(self, path: str) -> str:
        if is_declaration_file(path) and path in self.files.paths:
            return path
        suffix = _SUFFIX.search(path)
        stem, flavor = (path[: suffix.start()], suffix[1]) if suffix else (path, "")
        endings = (f".d.{flavor}ts", f".{flavor}ts", ".tsx", ".d.ts", ".d.mts", ".d.cts")
        candidates = (*(stem + ending for ending in endings), f"{path}.d.ts")
        return next((each for each in candidates if each in self.files.paths), "")

    def _versioned(self, path: str) -> list[str]:
        path = posixpath.normpath(path)
        targets, star = _match(self.types_versions, path) or ([], "")
        return [*(str(target).replace("*", star) for target in listed(targets)), path]


def _main_files(manifest: dict[str, Any]) -> list[str]:
    return [
        path for key in ("typings", "types", "main") if isinstance(path := manifest.get(key), str) and path
    ]


def _match(mapping: dict[str, Any], subpath: str) -> tuple[Any, str] | None:
    """The value of the key that fits best, and what its star stands for."""
    if subpath in mapping:
        return mapping[subpath], ""
    patterns = [key.partition("*") for key in mapping if "*" in key]
    for start, _, end in sorted(patterns, key=lambda parts: (-len(parts[0]), -len(parts[2]))):
        if subpath.startswith(start) and subpath.endswith(end) and len(subpath) > len(start + end):
            return mapping[f"{start}*{end}"], subpath[len(start) : len(subpath) - len(end)]
    return None


def _targets(value: object, conditions: set[str], depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth < _MAX_NESTING:
        active = [
            inner
            for key, inner in table(value).items()
            if key in conditions or (key.startswith("types@") and satisfies(_COMPILER, key[6:]))
        ]
        for inner in value if isinstance(value, list) else active:
            yield from _targets(inner, conditions, depth + 1)


def all_targets(value: object) -> list[str]:
    return [target for conditions in _CONDITIONS for target in _targets(value, conditions)]
