"""The project in the working folder, and the packages installed for it. Files are read; nothing is run."""

import os
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from docshelf.errors import DocshelfError
from docshelf.file_status import status
from docshelf.project.tool_files import read_json
from docshelf.project.working_folder import chosen_folder, serves_many_projects, working_folder
from docshelf.specs import python_name

_SITE_PACKAGES = ("lib/*/site-packages", "lib64/*/site-packages", "Lib/site-packages")
_MARKS = (
    *("docshelf.toml", ".git", ".venv", "package.json", "node_modules"),
    *("pyproject.toml", "requirements.txt", "requirements", "Pipfile", "setup.py"),
)
_INFO = re.compile(r"(.+?)-(\d[^-]*)(?:-py[\d.]+)?\.(?:dist|egg)-info")
_VERSION = re.compile(r"\d[\w.!+-]*", re.A)


class NodePackage(NamedTuple):
    project: Path
    location: Path
    version: str


def project_folders(start: Path | None = None) -> Iterator[Path]:
    """The working folder and those above it, as far as the top of its repository."""
    if not (given := start or working_folder()):
        return
    start = Path(os.path.realpath(given))
    for folder in (start, *start.parents):
        yield folder
        if os.path.lexists(folder / ".git"):
            return


def project_root() -> Path:
    """Where a new docshelf.toml belongs."""
    if serves_many_projects():
        raise DocshelfError("This shelf was opened with no project. Do that in the project's own folder.")
    folders = list(project_folders()) or [Path()]
    marks = ("pyproject.toml", "package.json", ".git")
    return next((folder for folder in folders if any((folder / mark).exists() for mark in marks)), folders[0])


def is_project(start: Path) -> bool:
    """Whether the folder is in one. The home folder is none, whatever a stray install has left in it."""
    folders = set(project_folders(start)) - set(project_folders(Path(os.path.expanduser("~"))))  # noqa: PTH111
    return any(os.path.lexists(folder / mark) for folder in folders for mark in _MARKS)


def find_environment(start: Path | None = None) -> Path | None:
    if not start and serves_many_projects():
        return None
    active = os.environ.get("VIRTUAL_ENV", "")
    is_own = active and Path(active).resolve() == Path(sys.prefix).resolve()
    names = [*filter(None, [os.environ.get("UV_PROJECT_ENVIRONMENT")]), ".venv", "venv", "env"]
    nearby = [folder / name for folder in project_folders(start) for name in names]
    # docshelf's own environment comes last, and only if activated: it may be installed in the project's.
    # So does the one that a server was started in, when it is asked about a project elsewhere.
    candidates: list[str | Path] = [
        "" if is_own or chosen_folder() else active,
        *(folder for folder in nearby if os.path.lexists(folder / "pyvenv.cfg")),
        os.environ.get("CONDA_PREFIX", "") if not active else "",
        active,
    ]
    return next((Path(found) for found in candidates if found and site_packages(Path(found))), None)


def site_packages(environment: Path) -> list[Path]:
    return [folder for pattern in _SITE_PACKAGES for folder in sorted(environment.glob(pattern))]


def python_package(name: str, environment: Path | None) -> tuple[Path, str] | None:
    """The metadata folder and version of a distribution in an environment."""
    wanted = python_name(name)
    for folder in site_packages(environment) if environment else []:
        if found := _distributions(folder, status(str(folder))).get(wanted):
            return folder.absolute() / found[0], found[2]
    return None


@lru_cache(4)
def _distributions(folder: Path, status: str) -> dict[str, re.Match[str]]:
    """The folder's status is given so that a change to it is not answered from the cache."""
    infos = filter(None, (_INFO.fullmatch(info.name) for info in folder.glob("*-info")))
    return {python_name(info[1]): info for info in infos}


def node_package(name: str, start: Path | None = None) -> NodePackage | None:
    """A package in the nearest node_modules that has it."""
    for folder in project_folders(start):
        location = folder / "node_modules" / name
        version = str(read_json(location / "package.json").get("version"))
        if _VERSION.fullmatch(version):
            return NodePackage(folder, location.resolve(), version)
    return None
