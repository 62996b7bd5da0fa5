"""Whether an environment marker holds for the project's Python on this platform."""

import os
import re
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from docshelf.project.environment import find_environment, project_folders
from docshelf.project.tool_files import read_text, read_toml, table

_NEWEST_PATCH = 99  # a request for 3.12 gets the newest 3.12 there is


class ProjectPython:
    def __init__(self, start: Path | None) -> None:
        self._start = start

    def satisfies(self, marker: object) -> bool:
        """No marker always holds, and a malformed one never does."""
        if not marker:
            return True
        from packaging.markers import Marker

        full = self._version
        values = {"python_full_version": full, "implementation_version": full}
        try:
            return Marker(str(marker)).evaluate(values | {"python_version": full.rpartition(".")[0]})
        except (ValueError, KeyError, RecursionError):
            return False

    @cached_property
    def _version(self) -> str:
        """The one asked for, else the environment's, else the nearest to this one that will do."""
        folders = list(project_folders(self._start))
        requests = [os.environ.get("UV_PYTHON", ""), *(read_text(f / ".python-version") for f in folders)]
        if environment := find_environment(self._start):
            requests += re.findall(r"(?m)^version(?:_info)? *= *(.+)", read_text(environment / "pyvenv.cfg"))
            requests += [folder.name for folder in environment.glob("lib/python3.*")]
        for request in requests:
            if found := re.search(r"(?m)^[^#\n]*?(3\.\d{1,3})(\.\d{1,3})?", request):
                return found[1] + (found[2] or f".{_NEWEST_PATCH}")
        projects = (table(read_toml(folder / "pyproject.toml"), "project") for folder in folders)
        return _nearest_allowed(next(filter(None, (each.get("requires-python") for each in projects)), ""))


def _nearest_allowed(requirement: object) -> str:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    _, own, patch = sys.version_info[:3]
    minors = sorted(range(own + 10), key=lambda minor: abs(minor - own))
    versions = [f"3.{own}.{patch}", *(f"3.{minor}.{_NEWEST_PATCH}" for minor in minors)]
    with suppress(InvalidSpecifier):
        return next(iter(SpecifierSet(str(requirement)).filter(versions)), versions[0])
    return versions[0]
