"""The version of a package that the lock files in a folder give to the project at `start`."""

from pathlib import Path

from docshelf.project.node_locks import NODE_LOCKS, locked_node_package
from docshelf.project.python_locks import PYTHON_LOCKS, locked_python_package

# Every file of a folder that an answer may depend on.
LOCK_FILES = (
    *PYTHON_LOCKS,
    *("pyproject.toml", ".python-version", ".venv/pyvenv.cfg"),
    *NODE_LOCKS,
    *("package.json", "pnpm-workspace.yaml", ".yarnrc.yml"),
)


def locked_python_version(name: str, folder: Path, start: Path | None = None) -> str | None:
    """`name` is normalised."""
    package = locked_python_package(name, folder, start)
    return (package and package.version) or None


def locked_node_version(name: str, folder: Path, start: Path | None = None) -> str | None:
    package = locked_node_package(name, folder, start)
    return (package and package.version) or None
