"""What a project's own files say it depends on, and at which versions."""

import logging
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docshelf.errors import FormatError
from docshelf.ingest.decoding import decode
from docshelf.ingest.environment import (
    find_environment,
    node_package,
    parse_json,
    project_folders,
    python_package,
)
from docshelf.ingest.sources.specs import python_name

_PYTHON_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_REQUIREMENT_FILES = ("requirements.in", "requirements.txt", "requirements/base.txt")
_NOT_FROM_REGISTRY = re.compile(r"[:/]")  # workspace:, file:, git URLs, OWNER/REPO and aliases


def python_dependencies(root: Path) -> dict[str, str]:
    """The names of the direct dependencies, each with the version that pins it, if one does."""
    from packaging.requirements import InvalidRequirement, Requirement

    project = _toml(root / "pyproject.toml")
    lines = project.get("project", {}).get("dependencies", [])
    poetry = project.get("tool", {}).get("poetry", {}).get("dependencies", {})
    lines = lines or [name for name in poetry if name != "python"]
    for name in _REQUIREMENT_FILES:
        lines = lines or list(_requirements(root / name, root, set()))
    sources = poetry | project.get("tool", {}).get("uv", {}).get("sources", {})
    elsewhere = {
        python_name(name)
        for name, source in sources.items()
        if isinstance(source, dict) and source.keys() & {"path", "git", "url", "workspace"}
    }
    found = {}
    for line in lines:
        try:
            requirement = Requirement(line)
        except InvalidRequirement:  # a path or URL, which names no package
            continue
        if requirement.url or python_name(requirement.name) in elsewhere:
            continue  # The registry's package of that name may be a stranger's.
        pins = [part.version for part in requirement.specifier if part.operator in ("==", "===")]
        found[python_name(requirement.name)] = next((pin for pin in pins if "*" not in pin), "")
    return found


def node_dependencies(root: Path) -> list[str]:
    listed = parse_json(_bytes(root / "package.json")).get("dependencies") or {}
    return [
        name
        for name, wanted in listed.items()
        if not _NOT_FROM_REGISTRY.search(str(wanted).replace("catalog:", ""))
    ]


def python_version(name: str, start: Path | None = None) -> str | None:
    if installed := python_package(name, find_environment(start)):
        return installed[1]
    name = python_name(name)
    spelling = re.escape(name).replace(r"\-", "[-_.]+")
    # A search asks for this, and parsing a whole lock file would take longer than the search.
    locked = re.compile(rf'^\[\[packages?\]\]\nname = "{spelling}"\nversion = "([^"\n]+)"', re.M | re.I)
    pinned = re.compile(rf"{spelling}\s*(?:\[[^\]]*\])?\s*===?\s*(\d[\w.!+-]*)(?:\s|;|$)", re.I)
    for folder in project_folders(start):
        for lock in _PYTHON_LOCKS:
            if found := locked.search(_text(folder / lock)):
                return found[1]
        for package, entry in parse_json(_bytes(folder / "Pipfile.lock")).get("default", {}).items():
            if python_name(package) == name and "version" in entry:
                return str(entry["version"]).lstrip("=")
        declared = _toml(folder / "pyproject.toml").get("project", {}).get("dependencies", [])
        for line in [*_requirements(folder / "requirements.txt", folder, set()), *declared]:
            if found := pinned.match(line):
                return found[1]
    return None


def node_version(name: str, start: Path | None = None) -> str | None:
    if installed := node_package(name, start):
        return installed.version
    quoted = re.escape(name)
    locks = {
        "package-lock.json": rf'"node_modules/{quoted}":\s*\{{\s*"version":\s*"(\d[^"]*)"',
        "pnpm-lock.yaml": rf"^ +'?{quoted}'?:\n +specifier: .*\n +version: (\d[\w.+-]*)",
        "yarn.lock": rf'^"?{quoted}@.*:\n +version:? "?(\d[\w.+-]*)',
        "package.json": rf'"{quoted}"\s*:\s*"(\d+\.\d+\.\d+[\w.+-]*)"',
    }
    for folder in project_folders(start):
        for file, pattern in locks.items():
            if (text := _text(folder / file)) and (found := re.search(pattern, text, re.M)):
                return found[1]
    return None


def _requirements(file: Path, root: Path, seen: set[Path]) -> Iterator[str]:
    file = file.resolve()
    if file in seen or not file.is_relative_to(root.resolve()):
        return
    seen.add(file)
    for line in _text(file).replace("\\\n", " ").splitlines():
        line = re.split(r"(?:^|\s)#|\s--", line)[0].strip()
        if included := re.match(r"(?:-r|--requirement)[\s=]*(.+)", line):
            yield from _requirements(file.parent / included[1], root, seen)
        elif line and not line.startswith("-"):
            yield line


def _bytes(file: Path) -> bytes:
    try:
        return file.read_bytes() if file.is_file() else b""
    except OSError:
        return b""


def _text(file: Path) -> str:
    try:
        return decode(data) if (data := _bytes(file)) else ""
    except FormatError:
        return ""


def _toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(_text(file))
    except tomllib.TOMLDecodeError as error:
        logging.getLogger("docshelf").warning(f"{file} is not valid TOML and was passed over: {error}")
        return {}
