"""Workspaces: the packages that are developed together in one repository."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from docshelf.project.tool_files import listed, read_json, read_toml, read_yaml, table

_NODE_GROUPS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


def node_members(root: Path) -> list[Path]:
    """The packages of an npm, pnpm, Yarn or Bun workspace, if the folder is the root of one."""
    declared = read_json(root / "package.json").get("workspaces")
    globs = listed(table(declared).get("packages", declared))
    globs += listed(read_yaml(root / "pnpm-workspace.yaml").get("packages"))
    excluded = [glob[1:] for glob in map(str, globs) if glob.startswith("!")]
    return _members(root, globs, excluded, "package.json")


def uv_members(root: Path) -> list[Path]:
    workspace = table(read_toml(root / "pyproject.toml"), "tool", "uv", "workspace")
    return _members(
        root, listed(workspace.get("members")), listed(workspace.get("exclude")), "pyproject.toml"
    )


def declared_range(name: str, package: dict[str, Any]) -> str | None:
    """What a package.json asks of a dependency, as it is written there."""
    groups = (table(package, group) for group in _NODE_GROUPS)
    return next((str(group[name]) for group in groups if name in group), None)


def wanted_range(name: str, declared: str, root: Path) -> str:
    """What the package manager looks for, after the overrides and catalogs at the workspace's root."""
    package = read_json(root / "package.json")
    files = [read_yaml(root / "pnpm-workspace.yaml"), package, table(package, "pnpm")]
    overrides = (
        table(file, key).get(pattern)
        for file in files
        for key in ("overrides", "resolutions")
        for pattern in (name, f"**/{name}")
    )
    wanted = next((each for each in overrides if isinstance(each, str) and each[:1] != "$"), declared)
    if not wanted.startswith("catalog:"):
        return wanted
    catalog = wanted.removeprefix("catalog:") or "default"
    for file in (*files, table(package, "workspaces"), read_yaml(root / ".yarnrc.yml")):
        entries = (table(file, "catalog") if catalog == "default" else {}) | table(file, "catalogs", catalog)
        if name in entries:
            return str(entries[name])
    return "*"


def _members(root: Path, globs: list[Any], excluded: list[Any], mark: str) -> list[Path]:
    def matches(patterns: list[Any]) -> set[Path]:
        # Taking {a,b} for any name at worst keeps one more name from the public registry.
        parts = (re.sub(r"\{[^{}]*\}", "*", str(pattern)).split("/") for pattern in patterns)
        return {Path(os.path.normpath(folder)) for each in parts for folder in _folders(root, each)}

    return sorted(folder for folder in matches(globs) - matches(excluded) if os.path.lexists(folder / mark))


def _folders(root: Path, parts: list[str]) -> set[Path]:
    found = {root}
    for part in parts:
        if part == "**":
            unread = list(found)
            while unread:
                below = {each for each in _subfolders(unread.pop()) if not each.is_symlink()} - found
                found |= below
                unread += below
        elif re.search(r"[*?[]", part):
            found = {each for folder in found for each in _subfolders(folder) if fnmatch(each.name, part)}
        else:
            found = {folder / part for folder in found}
    return found


def _subfolders(folder: Path) -> Iterator[Path]:
    """Unlike pathlib's glob, this keeps out of node_modules, which holds most of a project's folders."""
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name != "node_modules" and not entry.name.startswith(".") and entry.is_dir():
                yield Path(entry.path)
