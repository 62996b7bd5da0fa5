"""The lock files of uv, Poetry, PDM and Pipenv, and pylock.toml."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docshelf.project.environment import project_folders
from docshelf.project.locked import LockedPackage, newest
from docshelf.project.markers import ProjectPython
from docshelf.project.tool_files import listed, parse_toml, read_json, read_text, table
from docshelf.specs import python_name

_TOML_LOCKS = {
    "uv.lock": "package",
    "poetry.lock": "package",
    "pdm.lock": "package",
    "pylock.toml": "packages",
}
PYTHON_LOCKS = (*_TOML_LOCKS, "Pipfile.lock")
_DOWNLOADS = re.compile(r"\n(?:wheels|files) = \[\n(?: .*\n)*+\]")  # most of a table, and of no use here
_NOT_FROM_REGISTRY = {
    "path",
    "directory",
    "editable",
    "virtual",
    "git",
    "hg",
    "vcs",
    "url",
    "file",
    "archive",
}


def locked_python_package(name: str, folder: Path, start: Path | None) -> LockedPackage | None:
    """`name` is normalised. Of several entries, it gives the one that would be installed from `start`."""
    spelled = "[-_.]+".join(map(re.escape, name.split("-")))
    for file, key in _TOML_LOCKS.items():
        lock = _TomlLock(folder / file, key)
        entries = list(lock.packages_with(rf"""\nname *= *["'](?i:{spelled})["']"""))
        if len(entries) > 1:
            entries = _in_use(entries, lock, start)
        if entries:
            return newest(map(_package, entries))
    pipenv = read_json(folder / "Pipfile.lock")
    for group in ("default", "develop"):
        for package, entry in table(pipenv, group).items():
            if python_name(package) == name:
                return _package(table(entry))
    return None


class _TomlLock:
    """Parses only the tables that are asked for: all of a large file would take longer than a search."""

    def __init__(self, file: Path, key: str) -> None:
        self.file, self._key = file, key
        self._text = read_text(file)

    def packages_with(self, line: str) -> Iterator[dict[str, Any]]:
        header, end = f"[[{self._key}]]", 0
        for found in re.finditer(line, self._text):
            if found.start() >= end and (start := self._text.rfind(header, end, found.start())) >= 0:
                end = self._text.find(f"\n{header}", found.end()) % (len(self._text) + 1)
                parsed = parse_toml(_DOWNLOADS.sub("", self._text[start:end]), self.file)
                yield from map(table, listed(parsed.get(self._key)))


def _in_use(entries: list[dict[str, Any]], lock: _TomlLock, start: Path | None) -> list[dict[str, Any]]:
    python = ProjectPython(start)

    def applies(entry: dict[str, Any]) -> bool:
        # uv has a list of markers, and Poetry may have one for each group.
        markers = entry.get("resolution-markers") or entry.get("markers") or entry.get("marker") or ""
        return any(map(python.satisfies, table(markers).values() or listed(markers)))

    entries = list(filter(applies, entries)) or entries
    if len(entries) > 1:  # uv locks groups and extras that conflict side by side
        for dependency in _direct_dependencies(lock, start):
            chosen = [each for each in entries if _identity(each) == _identity(dependency)]
            if chosen and python.satisfies(dependency.get("marker")):
                return chosen
    return entries


def _identity(entry: dict[str, Any]) -> tuple[object, object]:
    return entry.get("name"), entry.get("version")


def _direct_dependencies(lock: _TomlLock, start: Path | None) -> Iterator[dict[str, Any]]:
    """What `uv sync` installs with no option, for the member that `start` is in and then for the root."""
    for folder in project_folders(start):
        if folder.is_relative_to(lock.file.parent):
            path = re.escape(folder.relative_to(lock.file.parent).as_posix())
            for member in lock.packages_with(rf'\nsource = \{{ (?:virtual|editable) = "{path}" \}}'):
                yield from map(table, listed(member.get("dependencies")))
                yield from map(table, listed(table(member, "dev-dependencies").get("dev")))


def _package(entry: dict[str, Any]) -> LockedPackage:
    version, source = str(entry.get("version", "")).lstrip("="), table(entry, "source")
    if source.get("type") == "legacy":  # Poetry's word for an index
        return LockedPackage(version, str(source.get("url", "")))
    index = str(source.get("registry") or entry.get("index") or "")
    from_registry = _NOT_FROM_REGISTRY.isdisjoint([*entry, *source])
    return LockedPackage(version, index if "://" in index else "", from_registry)
