"""What a project's own files say it depends on."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from docshelf.project.environment import project_folders
from docshelf.project.markers import ProjectPython
from docshelf.project.requirements_files import read_requirements, requirement_name, requirements_files
from docshelf.project.tool_files import listed, read_json, read_toml, table
from docshelf.project.unpublished import poetry_dependency_tables
from docshelf.project.version_ranges import is_range
from docshelf.specs import python_name

_REQUIREMENT_FILES = ("requirements.in", "requirements.txt", "requirements/base.txt")


def python_dependencies(root: Path) -> dict[str, str]:
    """The names of the direct dependencies, each with the version that pins it, if one does."""
    project = read_toml(root / "pyproject.toml")
    lines = listed(table(project, "project").get("dependencies"))
    lines = lines or [name for name in table(project, "tool", "poetry", "dependencies") if name != "python"]
    for name in _REQUIREMENT_FILES:
        lines = lines or _requirements(root / name, "")
    return {name: "" if is_range(wanted) else wanted for name, wanted in _wanted(lines, root).items()}


def python_requirement(name: str, root: Path) -> str:
    """The version, or else the range, that the project's files ask for. `name` is normalised.

    The main requirements come first: another file may pin the oldest versions, only to test them.
    """
    file = read_toml(root / "pyproject.toml")
    project, pipfile = table(file, "project"), read_toml(root / "Pipfile")

    def among(lines: Iterable[object]) -> str | None:
        named = [line for line in map(str, lines) if python_name(requirement_name(line)) == name]
        return _wanted(named, root).get(name)

    main = _requirements(root / "requirements.txt", "", "constrained")
    if (wanted := among([*listed(project.get("dependencies")), *main])) is not None:
        return wanted
    tables = poetry_dependency_tables(table(file, "tool", "poetry"))
    for each in [*tables, table(pipfile, "packages"), table(pipfile, "dev-packages")]:
        for key, entry in each.items():
            if python_name(key) == name and isinstance(text := table(entry).get("version", entry), str):
                return text.strip().lstrip("= ")
    groups = [*table(project, "optional-dependencies").values(), *table(file, "dependency-groups").values()]
    groups += [_requirements(each, "", "constrained") for each in requirements_files(root)]
    return among(line for group in groups for line in listed(group)) or ""


def _requirements(file: Path, *kinds: str) -> list[str]:
    top = [file.parent, *(each for each in project_folders(file.parent) if (each / ".git").exists())][-1]
    return [line.value for line in read_requirements(file, top) if line.option in kinds]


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
    return list(table(read_json(root / "package.json"), "dependencies"))
