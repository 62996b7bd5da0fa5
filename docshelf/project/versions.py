"""Which version of a package the project has: the one installed, else locked, else pinned, else a range."""

import re
from collections.abc import Iterable
from pathlib import Path

from docshelf.project.dependencies import python_requirement
from docshelf.project.environment import find_environment, node_package, project_folders, python_package
from docshelf.project.lock_files import locked_node_version, locked_python_version
from docshelf.project.tool_files import read_json
from docshelf.project.version_ranges import is_range
from docshelf.project.workspaces import declared_range, wanted_range
from docshelf.specs import python_name

_VERSION_OR_RANGE = re.compile(r"[<>=!~^ ]*v?\d[\w.+!*<>=~^|, -]{0,200}", re.A)
# To npm, 18 is any 18.
_PARTIAL = re.compile(r"(?:^|(?<=[ |>])|(?<=<=))(\d+(?:\.\d+)?)(?![^ |])")


def python_version(name: str, start: Path | None = None, *, or_range: bool = False) -> str | None:
    if installed := python_package(name, find_environment(start)):
        return installed[1]
    name = python_name(name)
    found = (
        locked_python_version(name, folder, start) or python_requirement(name, folder)
        for folder in project_folders(start)
    )
    return _most_exact(found, or_range)


def node_version(name: str, start: Path | None = None, *, or_range: bool = False) -> str | None:
    if installed := node_package(name, start):
        return installed.version
    found = (
        locked_node_version(name, folder, start) or _node_requirement(name, folder)
        for folder in project_folders(start)
    )
    return _most_exact(found, or_range)


def _node_requirement(name: str, folder: Path) -> str:
    declared = declared_range(name, read_json(folder / "package.json")) or ""
    return _PARTIAL.sub(r"\1.x", wanted_range(name, declared, folder).strip().lstrip("=v")[:200])


def _most_exact(found: Iterable[str], or_range: bool) -> str | None:
    """A lock file further up knows better than a range nearby."""
    ranges = []
    for wanted in filter(_VERSION_OR_RANGE.fullmatch, found):
        if not is_range(wanted):
            return wanted
        ranges.append(wanted)
    return ranges[0] if ranges and or_range else None
