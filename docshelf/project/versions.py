"""Which version of a package the project has: the one installed, else locked, else pinned."""

import re
from pathlib import Path

from docshelf.project.dependencies import python_pins
from docshelf.project.environment import find_environment, node_package, project_folders, python_package
from docshelf.project.lock_files import locked_node_version, locked_python_version
from docshelf.project.tool_files import read_json
from docshelf.specs import python_name

_EXACT_NODE_VERSION = re.compile(r"\d+\.\d+\.\d+[\w.+-]*")


def python_version(name: str, start: Path | None = None) -> str | None:
    if installed := python_package(name, find_environment(start)):
        return installed[1]
    name = python_name(name)
    found = (
        locked_python_version(name, folder, start) or python_pins(folder).get(name)
        for folder in project_folders(start)
    )
    return next(filter(None, found), None)


def node_version(name: str, start: Path | None = None) -> str | None:
    if installed := node_package(name, start):
        return installed.version
    for folder in project_folders(start):
        if locked := locked_node_version(name, folder, start):
            return locked
        groups = (group for group in read_json(folder / "package.json").values() if isinstance(group, dict))
        if pins := [group[name] for group in groups if _EXACT_NODE_VERSION.fullmatch(str(group.get(name)))]:
            return str(pins[0])
    return None
