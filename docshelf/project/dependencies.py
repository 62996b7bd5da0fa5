"""What a project's own files say it depends on."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from docshelf.project.environment import project_folders
from docshelf.project.markers import ProjectPython
from docshelf.project.requirements_files import read_requirements
from docshelf.project.tool_files import listed, read_json, read_toml, table
from docshelf.specs import python_name

_REQUIREMENT_FILES = ("requirements.in", "requirements.txt", "requirements/base.txt")


def python_dependencies(root: Path) -> dict[str, str]:
    """The names of the direct dependencies, each with the version that pins it, if one does."""
    project = read_toml(root / "pyproject.toml")
    lines = listed(table(project, "project").get("dependencies"))
    lines = lines or [name for name in table(project, "tool", "poetry", "dependencies") if name != "python"]
    for name in _REQUIREMENT_FILES:
        lines = lines or _requirements(root / name, "")
    return _pins(lines, root)


def python_pins(root: Path) -> dict[str, str]:
    declared = listed(table(read_toml(root / "pyproject.toml"), "project").get("dependencies"))
    lines = [*declared, *_requirements(root / "requirements.txt", "", "constrained")]
    pins = _pins([line for line in map(str, lines) if "==" in line], root)
    return {name: pin for name, pin in pins.items() if pin}


def _requirements(file: Path, *kinds: str) -> list[str]:
    top = [file.parent, *(each for each in project_folders(file.parent) if (each / ".git").exists())][-1]
    return [line.value for line in read_requirements(file, top) if line.option in kinds]


def _pins(requirements: Iterable[object], root: Path) -> dict[str, str]:
    """Of a package's several pins, the one for the project's Python and platform counts."""
    python = ProjectPython(root)
    pins: dict[str, str] = {}
    for name, pin, marker in _named(requirements):
        if not pins.get(name) or (pin and python.satisfies(marker)):
            pins[name] = pin
    return pins


def _named(requirements: Iterable[object]) -> Iterator[tuple[str, str, object]]:
    """Each registry package's name, with its version if it is pinned, and its marker."""
    for line in requirements:
        from packaging.requirements import InvalidRequirement, Requirement

        with suppress(InvalidRequirement, RecursionError):  # a path or URL, which names no package
            if not (requirement := Requirement(str(line))).url:
                pins = [part.version for part in requirement.specifier if part.operator in ("==", "===")]
                pin = next((pin for pin in pins if "*" not in pin), "")
                yield python_name(requirement.name), pin, requirement.marker


def node_dependencies(root: Path) -> list[str]:
    return list(table(read_json(root / "package.json"), "dependencies"))
