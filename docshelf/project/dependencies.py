"""The packages that a project depends on, and the versions that its own files ask for."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from docshelf.project.declared import node_declared, python_declared, requirements_in, typed_package
from docshelf.project.environment import node_package, project_folders
from docshelf.project.lock_files import locked_node_version
from docshelf.project.markers import ProjectPython
from docshelf.project.requirements_files import requirement_name, requirements_files
from docshelf.project.tool_files import listed, read_toml, table
from docshelf.project.unpublished import poetry_dependency_tables
from docshelf.project.version_ranges import is_range
from docshelf.specs import python_name

_STUBS = re.compile(r"types-.*|.*-stubs")  # they have no docs, and come with the package that they describe
# The packages of these names are not what their @types describe.
_PLATFORMS = ("node", "bun", "deno", "web", "chrome", "aws-lambda")


def python_dependencies(root: Path) -> dict[str, str]:
    """The direct dependencies, then those for development, each with the version that pins it, if any."""
    declared = python_declared(root)
    found = _wanted(declared.main, root)
    for name, wanted in _wanted(declared.development, root).items():
        if not _STUBS.fullmatch(name):
            found.setdefault(name, wanted)
    return {name: "" if is_range(wanted) else wanted for name, wanted in found.items()}


def python_requirement(name: str, root: Path) -> str:
    """The version, or else the range, that the project's files ask for. `name` is normalised.

    The main requirements come first: another file may pin the oldest versions, only to test them.
    """
    file = read_toml(root / "pyproject.toml")
    project, pipfile = table(file, "project"), read_toml(root / "Pipfile")

    def among(lines: Iterable[object]) -> str | None:
        named = [line for line in map(str, lines) if python_name(requirement_name(line)) == name]
        return _wanted(named, root).get(name)

    main = requirements_in(root / "requirements.txt", "", "constrained")
    if (wanted := among([*listed(project.get("dependencies")), *main])) is not None:
        return wanted
    tables = poetry_dependency_tables(table(file, "tool", "poetry"))
    for each in [*tables, table(pipfile, "packages"), table(pipfile, "dev-packages")]:
        for key, entry in each.items():
            if python_name(key) == name and isinstance(text := table(entry).get("version", entry), str):
                return text.strip().lstrip("= ")
    groups = [*table(project, "optional-dependencies").values(), *table(file, "dependency-groups").values()]
    groups += [requirements_in(each, "", "constrained") for each in requirements_files(root)]
    return among(line for group in groups for line in listed(group)) or ""


def _wanted(requirements: Iterable[object], root: Path) -> dict[str, str]:
    """A pin counts before a range. Of several, the one for the project's Python and platform counts."""
    python = ProjectPython(root)
    found: dict[str, str] = {}
    for name, wanted, marker in _named(requirements):
        earlier = found.get(name, "")
        is_looser = not wanted or (is_range(wanted) and not is_range(earlier))
        if not earlier or (not is_looser and python.satisfies(marker)):
            found[name] = wanted
    return found


def _named(requirements: Iterable[object]) -> Iterator[tuple[str, str, object]]:
    """Each registry package's name, with its pinned version or else its range, and its marker."""
    for line in requirements:
        from packaging.requirements import InvalidRequirement, Requirement

        with suppress(InvalidRequirement, RecursionError):  # a path or URL, which names no package
            if not (requirement := Requirement(str(line))).url:
                pins = [part.version for part in requirement.specifier if part.operator in ("==", "===")]
                pin = next((pin for pin in pins if "*" not in pin), "")
                bounds = ",".join(sorted(map(str, requirement.specifier), reverse=True))
                yield python_name(requirement.name), pin or bounds.removeprefix("=="), requirement.marker


def node_dependencies(root: Path) -> list[str]:
    """The direct dependencies, then those for development."""
    declared = node_declared(root)
    return list(dict.fromkeys(_documented(name, root) for name in (*declared.main, *declared.development)))


def _documented(name: str, root: Path) -> str:
    """@types/x stands for x, unless the project has the types alone: x may then be a stranger's package."""

    def is_had(package: str) -> bool:
        locked = (locked_node_version(package, folder, root) for folder in project_folders(root))
        return bool(node_package(package, root)) or any(locked)

    typed = typed_package(name)
    return name if typed == name or typed in _PLATFORMS or (is_had(name) and not is_had(typed)) else typed
