"""Which version of a library the project uses: the one it lists, else has installed, locked or pinned."""

import re
from pathlib import Path

from docshelf.errors import DocshelfError
from docshelf.project.dependencies import node_dependencies, python_dependencies, python_pins
from docshelf.project.environment import find_environment, node_package, project_folders, python_package
from docshelf.project.lock_files import locked_node_version, locked_python_version
from docshelf.project.manifest import find_manifest
from docshelf.project.manifest_entries import ProjectLibrary, listed_libraries
from docshelf.project.tool_files import read_json
from docshelf.specs import Spec, package_name, parse_spec, python_name

_EXACT_NODE_VERSION = re.compile(r"\d+\.\d+\.\d+[\w.+-]*")


def project_version(name: str) -> str | None:
    """The version of a library that the project in the working folder uses."""
    manifest = find_manifest()
    try:
        entries = listed_libraries(manifest) if manifest else []
    except DocshelfError:  # `sync` reports it; a search goes on
        entries = []
    for spec in (parse_spec(entry.source) for entry in entries if entry.name.lower() == name.lower()):
        if spec.version:
            return spec.version_label
        if spec.kind == "npm":
            return node_version(spec.target)
        if spec.kind in ("pypi", "installed"):
            name = spec.target
    return python_version(name) or _node_version_of_library(name)


def _node_version_of_library(name: str) -> str | None:
    """By the library's name, in which @scope/name has become scope-name."""
    listed = (package for folder in project_folders() for package in node_dependencies(folder))
    return node_version(next((package for package in listed if package_name(package) == name), name))


def direct_dependencies(root: Path) -> list[ProjectLibrary]:
    """The packages that the project depends on, at their installed or locked versions if it has those."""
    specs = [
        Spec("pypi", name, python_version(name, root) or pin)
        for name, pin in python_dependencies(root).items()
    ]
    specs += [Spec("npm", name, node_version(name, root) or "") for name in node_dependencies(root)]
    entries: dict[str, ProjectLibrary] = {}
    for spec in specs:
        name = package_name(spec.target)
        name = f"{name}-{spec.kind}" if name in entries else name
        entries[name] = ProjectLibrary(str(spec), name)
    return list(entries.values())


def python_version(name: str, start: Path | None = None) -> str | None:
    if installed := python_package(name, find_environment(start)):
        return installed[1]
    name = python_name(name)
    found = (
        locked_python_version(name, folder) or python_pins(folder).get(name)
        for folder in project_folders(start)
    )
    return next(filter(None, found), None)


def node_version(name: str, start: Path | None = None) -> str | None:
    if installed := node_package(name, start):
        return installed.version
    for folder in project_folders(start):
        if locked := locked_node_version(name, folder):
            return locked
        groups = (group for group in read_json(folder / "package.json").values() if isinstance(group, dict))
        if pins := [group[name] for group in groups if _EXACT_NODE_VERSION.fullmatch(str(group.get(name)))]:
            return str(pins[0])
    return None
