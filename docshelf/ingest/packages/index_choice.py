"""Which Python indexes are asked for a name. Those that may hold private packages come first."""

from dataclasses import replace
from pathlib import Path

from pypi_simple import PYPI_SIMPLE_ENDPOINT

from docshelf.ingest.packages.index_setting import IndexSetting
from docshelf.ingest.packages.logins import expand, host_of
from docshelf.ingest.packages.pip_settings import pip_indexes, pip_settings, requirements_indexes
from docshelf.ingest.packages.project_indexes import pdm_indexes, pipenv_indexes, poetry_indexes
from docshelf.ingest.packages.python_index import PythonIndex
from docshelf.ingest.packages.uv_settings import uses_uv, uv_indexes
from docshelf.project.python_locks import locked_python_package


def indexes_for(name: str, folders: list[Path]) -> list[PythonIndex]:
    """`folders` are the project's, the nearest first."""
    pip = pip_settings(folders)
    own = pip_indexes(pip)
    settings = _as_locked(name, folders, _configured(name, folders, own))
    indexes = [PythonIndex(setting, pip.get("cert", ""), own) for setting in settings if setting.address]
    return sorted(indexes, key=_rank) if len(indexes) > 1 else indexes


def _configured(name: str, folders: list[Path], pip: list[IndexSetting]) -> list[IndexSetting]:
    readers = (poetry_indexes, pdm_indexes, pipenv_indexes)
    settings = [setting for folder in folders for read in readers for setting in read(name, folder)]
    settings += requirements_indexes(name, folders)
    uv = uv_indexes(name, folders)
    if pinned := [setting for setting in settings + uv if setting.role == "pinned"]:
        return pinned
    if not uses_uv(folders):  # then uv's default is only one of the user's, and pip's is another
        uv = [each for each in uv if each.role == "extra" or (each.address and not _has_default(settings))]
        is_closed = _has_default(settings)
    else:
        is_closed = _has_default(settings + uv)
    settings += uv if is_closed else uv + pip
    if not _has_default(settings):
        settings.append(IndexSetting(PYPI_SIMPLE_ENDPOINT, "default"))
    return list({setting.address.rstrip("/"): setting for setting in reversed(settings)}.values())[::-1]


def _has_default(settings: list[IndexSetting]) -> bool:
    return any(setting.role == "default" for setting in settings)


def _as_locked(name: str, folders: list[Path], settings: list[IndexSetting]) -> list[IndexSetting]:
    """A lock file knows which index has the package, even one that was only named on a command line."""
    found = ((folder, locked_python_package(name, folder, folders[0])) for folder in folders)
    folder, registry = next(((folder, each.registry) for folder, each in found if each), (None, ""))
    if not registry or any(setting.role == "pinned" for setting in settings):
        return settings
    if host_of(registry) == host_of(PYPI_SIMPLE_ENDPOINT):  # no secret, so no failing index need stop it
        return [replace(setting, passed_statuses=None) for setting in settings]
    if same := [each for each in settings if _place(expand(each.address)) == _place(registry)]:
        return [replace(same[0], role="pinned")]
    others = [setting for setting in settings if host_of(setting.address) != host_of(PYPI_SIMPLE_ENDPOINT)]
    return [IndexSetting(registry.replace("$", "%24"), "extra", folder), *others]


def _place(url: str) -> tuple[str, list[str]]:
    return host_of(url), url.rstrip("/").split("/")[3:]


def _rank(index: PythonIndex) -> tuple[bool, ...]:
    setting = index.setting
    goes_first = (setting.is_strict and setting.role == "extra") or index.has_login
    return index.is_pypi, not goes_first, not (goes_first or index.is_private), setting.role == "default"
