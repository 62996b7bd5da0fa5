"""Which libraries the project in the working folder uses, and in which versions. Most reads ask."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from docshelf.errors import DocshelfError
from docshelf.file_status import status, unchanged
from docshelf.project.declared import declared_families, node_declared
from docshelf.project.environment import find_environment, project_folders, site_packages
from docshelf.project.lock_files import LOCK_FILES
from docshelf.project.manifest import MANIFEST, find_manifest
from docshelf.project.requirements_files import requirements_files
from docshelf.project.version_ranges import is_range
from docshelf.project.versions import node_version, python_version
from docshelf.project.working_folder import chosen_folder, working_folder
from docshelf.specs import Spec, package_name, parse_spec

_SETTINGS = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")
_MOST_PROJECTS = 16  # that are remembered: a server may have clients in several
_FILES = (
    MANIFEST,
    "pyproject.toml",
    "requirements.txt",
    "requirements-dev.txt",
    "Pipfile",
    "package.json",
    "node_modules",
    ".venv",
    "venv",
    "env",
)


class VersionInUse(NamedTuple):
    """Each is empty if the project does not say."""

    listed: str  # in docshelf.toml
    had: str  # installed, locked or pinned, or else the range that is asked for
    is_listed: bool = False  # with or without a version
    is_from_npm: bool = False

    @property
    def wanted(self) -> str:
        """The version to fetch. Only npm takes a range, and only a simple one."""
        is_simple = self.is_from_npm and re.fullmatch(r"[~^]?\d[\w.+-]*", self.had)
        return self.listed or (self.had if is_simple or not is_range(self.had) else "")


class Project:
    """Remembers its answers, which hold for as long as `statuses` do."""

    def __init__(self) -> None:
        self._folders = list(project_folders())
        self._versions: dict[tuple[str, str], VersionInUse] = {}
        self.statuses: dict[str, str] = {}
        for folder in self._folders:
            self._watch(folder / name for name in {*_FILES, *LOCK_FILES})
            self._watch(requirements_files(folder))
            if self.statuses[str(folder / "requirements.txt")]:  # it may include others
                self._watch([*folder.glob("*.txt"), *folder.glob("requirements/*")])
        self._watch(site_packages(environment) if (environment := find_environment()) else ())

    @property
    def listed_names(self) -> tuple[str, ...]:
        """The libraries of docshelf.toml, in lower case. They may not be on the shelf."""
        return tuple(self._listed)

    @cached_property
    def dependency_families(self) -> frozenset[str]:
        """Such as pypi:httpx and npm:hono, with those for development and the optional ones."""
        return frozenset().union(*map(declared_families, self._folders))

    def version_of(self, name: str, family: str) -> VersionInUse:
        """Of the library with that name and that family of sources."""
        if (name, family) not in self._versions:
            listed = self._listed.get(name.lower())
            version = listed.version_label if listed and listed.version_label[:1].isdecimal() else ""
            package = listed.family if listed and listed.kind in ("pypi", "npm", "installed") else family
            had = self._had(name, package) or ""
            self._versions[name, family] = VersionInUse(version, had, bool(listed), family.startswith("npm:"))
        return self._versions[name, family]

    def _had(self, name: str, family: str) -> str | None:
        """A repository's docs go by their name. A package's never take the version of another registry's."""
        kind, _, package = family.partition(":")
        if kind not in ("pypi", "npm", "installed"):
            listed = (each for folder in self._folders for names in node_declared(folder) for each in names)
            package = next((each for each in listed if package_name(each) == name), name)
        may_be_python = kind != "npm" and not package.startswith("@")
        if may_be_python and (found := python_version(package, or_range=True)):
            return found
        if kind == "pypi":
            return None
        modules = [
            each / "node_modules" for each in self._folders if self.statuses[str(each / "node_modules")]
        ]
        self._watch(folder / package / "package.json" for folder in modules)
        return node_version(package, or_range=True)

    def _watch(self, paths: Iterable[Path]) -> None:
        # Replaced, never changed in place: other threads may be reading it.
        self.statuses = {path: status(path) for path in map(str, paths)} | self.statuses

    @cached_property
    def _listed(self) -> dict[str, Spec]:
        if manifest := find_manifest():
            from docshelf.project.manifest_entries import listed_libraries

            with suppress(DocshelfError):  # `sync` reports it; a search goes on
                return {each.name.lower(): parse_spec(each.source) for each in listed_libraries(manifest)}
        return {}


_latest: dict[tuple[object, ...], Project] = {}


def current_project() -> Project:
    key = (working_folder(), chosen_folder(), *map(os.environ.get, _SETTINGS))
    if not (project := _latest.get(key)) or not unchanged(project.statuses):
        if len(_latest) >= _MOST_PROJECTS:
            _latest.clear()
        project = _latest[key] = Project()
    return project
