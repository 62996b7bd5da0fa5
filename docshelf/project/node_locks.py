"""The lock files of npm, pnpm, Yarn and Bun. A search waits, so only one package's entries are parsed."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from docshelf.project.environment import project_folders
from docshelf.project.locked import LockedPackage, newest
from docshelf.project.tool_files import parse_json, read_json, read_text, table
from docshelf.project.workspaces import declared_range, node_members, wanted_range

_Entries = dict[str, LockedPackage]  # one package's, each under what tells it from the others
_TOP = "."  # the key of the entry that the workspace's root gets


class _Dependent(NamedTuple):
    """A package of the project that asks for the one in question."""

    root: Path
    path: str  # from the root
    name: str
    wants: str


def locked_node_package(name: str, folder: Path, start: Path | None) -> LockedPackage | None:
    """The entry that the package around `start` gets, else the one that others in its workspace get."""
    manager = str(read_json(folder / "package.json").get("packageManager"))
    for file in sorted(_LOCKS, key=lambda file: not manager.startswith(_LOCKS[file][0])):
        _, read, keys = _LOCKS[file]
        if not (entries := read(name, read_text(folder / file))):
            continue
        if len(set(entries.values())) > 1:
            around = (each for each in project_folders(start) if each.is_relative_to(folder))
            for entry in _entries_of(around, name, folder, entries, keys):
                return entry
            if entry_of_member := newest(_entries_of(node_members(folder), name, folder, entries, keys)):
                return entry_of_member
        return entries.get(_TOP) or newest(entries.values())
    return None


def _entries_of(
    folders: Iterable[Path], name: str, root: Path, entries: _Entries, keys: Callable[..., list[str]]
) -> Iterator[LockedPackage]:
    for folder in folders:
        package = read_json(folder / "package.json")
        if (wants := declared_range(name, package)) is not None:
            path = Path(os.path.relpath(folder, root)).as_posix()
            dependent = _Dependent(root, path, str(package.get("name")), wants)
            yield from [entries[key] for key in keys(name, dependent) if key in entries][:1]


def _package(name: str, version: object, address: object = "") -> LockedPackage:
    """In place of a version, a lock file may have a link, a repository or another package's name."""
    if not re.fullmatch(r"\d+\.\d+[\w.+-]*", str(version)):
        return LockedPackage("", from_registry=False)
    registry = re.match(rf"(https?://.+/){re.escape(name)}/-/", re.sub("(?i)%2f", "/", str(address)))
    is_elsewhere = re.match(r"git[+:]|file:|https://codeload\.", str(address))
    return LockedPackage(str(version), registry[1] if registry else "", not is_elsewhere)


def _json_members(text: str, ending: str) -> Iterator[tuple[str, int]]:
    """For each key with that ending, what comes before it in the key, and where its value starts."""
    for found in re.finditer(rf'{re.escape(ending)}"\s*:\s*', text):
        yield text[text.rfind('"', 0, found.start() + 1) + 1 : found.start()], found.end()


def _npm(name: str, text: str) -> _Entries:
    found: dict[str, Any] = {}
    if re.search(r'"lockfileVersion"\s*:\s*1\b', text[:1000]):
        found[_TOP] = table(parse_json(text), "dependencies", name)
    for owner, position in _json_members(text, f"node_modules/{name}"):
        with suppress(ValueError, RecursionError):
            found[owner.removesuffix("/") or _TOP] = table(json.JSONDecoder().raw_decode(text, position)[0])
    return {
        key: _package(name, entry.get("name", name) == name and entry.get("version"), entry.get("resolved"))
        for key, entry in found.items()
        if entry
    }


def _npm_keys(name: str, dependent: _Dependent) -> list[str]:
    return [dependent.path, *map(str, PurePosixPath(dependent.path).parents)]


def _bun(name: str, text: str) -> _Entries:
    entries = {}
    for owner, position in _json_members(text, name):
        found = re.compile(r'\[\s*"(@?[^@"]+)@([^"]*)"(?:,\s*"([^"]*)")?').match(text, position)
        # The key of @types/ms ends as that of a copy of ms does.
        if found and re.fullmatch(r"(?:(?:@[^/]+/)?[^@/]+/)*", owner):
            entries[owner.removesuffix("/") or _TOP] = _package(name, found[1] == name and found[2], found[3])
    return entries


def _bun_keys(name: str, dependent: _Dependent) -> list[str]:
    return [_TOP] if dependent.path == _TOP else [dependent.name, _TOP]


def _pnpm(name: str, text: str) -> _Entries:
    """Only the project's own dependencies, which come before all the packages."""
    document = "\n" + text.rpartition("\n---\n")[2]  # one before it locks pnpm itself
    _, has_importers, head = document.partition("\npackages:")[0].rpartition("\nimporters:")
    indent = " " * (6 if has_importers else 2)
    entry = rf"""\n{indent}['"]?{re.escape(name)}['"]?:(?:\n +specifier: .*\n +version:)? ['"]?(.+)"""
    entries, importer, seen = {}, _TOP, 0
    for found in re.finditer(entry, head):
        if has_importers:
            importers = re.findall(r"""\n  ['"]?(\S.*?)['"]?:(?=\n|\Z)""", head[seen : found.start()])
            importer, seen = importers[-1] if importers else importer, found.start()
        # Its peers' versions follow. Before pnpm 8 an entry was one line, and the last of two.
        entries[importer] = _package(name, re.split(r"""[(_'"]""", found[1])[0])
    return entries


def _pnpm_keys(name: str, dependent: _Dependent) -> list[str]:
    return [dependent.path]


def _yarn(name: str, text: str) -> _Entries:
    """Yarn 1's format is not YAML, but has the same lines as the later one."""
    entries = {}
    for found in re.finditer(rf'\n("?{re.escape(name)}@.*):\n((?: .*\n)*)', f"\n{text}\n"):
        fields = dict(re.findall(r'(?m)^  (\w+):? "?(.*?)"?$', found[2]))
        for descriptor in found[1].split(", "):
            wanted = descriptor.strip('"').removeprefix(f"{name}@")
            version = is_registry_range(name, wanted) and fields.get("version")
            entries[wanted.removeprefix("npm:")] = _package(name, version, fields.get("resolved"))
    return entries


def _yarn_keys(name: str, dependent: _Dependent) -> list[str]:
    return [wanted_range(name, dependent.wants, dependent.root).removeprefix("npm:")]


def is_registry_range(name: str, wanted: str) -> bool:
    """Whether it means a release of that name: no workspace, path, repository, URL or other package."""
    wanted = re.sub(rf"^patch:{re.escape(name)}@(?:npm(?::|%3A))?([^#]*).*", r"\1", wanted)
    wanted = re.sub(rf"^npm:(?:{re.escape(name)}(?:@|$))?", "", wanted)
    return not re.search(r"[:/@]|%3A|^\.|\.(?:tgz|tar|gz)$", wanted)


_LOCKS = {
    "npm-shrinkwrap.json": ("npm", _npm, _npm_keys),
    "package-lock.json": ("npm", _npm, _npm_keys),
    "pnpm-lock.yaml": ("pnpm", _pnpm, _pnpm_keys),
    "yarn.lock": ("yarn", _yarn, _yarn_keys),
    "bun.lock": ("bun", _bun, _bun_keys),
}
NODE_LOCKS = tuple(_LOCKS)
