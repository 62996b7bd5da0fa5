"""The folder that holds the project's code, and the registries that its files speak of."""

from pathlib import Path

from docshelf.project.environment import project_folders, project_root
from docshelf.project.tool_files import read_json, read_toml, table
from docshelf.project.working_folder import serves_many_projects

_MARKS = {"pypi": ("pyproject.toml", "requirements.txt", "setup.py", "Pipfile"), "npm": ("package.json",)}


def code_root() -> Path:
    """In a repository of several projects, one may have no more than a requirements.txt."""
    root = project_root().resolve()
    return root if registries_of(root) else next(filter(registries_of, project_folders()), root)


def project_registries() -> list[str]:
    return [] if serves_many_projects() else registries_of(code_root())


def registries_of(folder: Path) -> list[str]:
    return [kind for kind, marks in _MARKS.items() if any((folder / mark).exists() for mark in marks)]


def own_names(folder: Path) -> set[str]:
    """What the project calls itself."""
    python = read_toml(folder / "pyproject.toml")
    tables = (table(python, "project"), table(python, "tool", "poetry"), read_json(folder / "package.json"))
    return {str(each["name"]) for each in tables if "name" in each}
