"""The package indexes that Poetry, PDM and Pipenv would use in a project."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import platformdirs
from msgspec import Struct, field
from pypi_simple import PYPI_SIMPLE_ENDPOINT

from docshelf.ingest.packages.index_setting import IndexSetting
from docshelf.ingest.packages.logins import braced, host_of, is_trusted
from docshelf.project.tool_files import listed, read_settings, table
from docshelf.project.unpublished import poetry_dependency_tables
from docshelf.specs import python_name


class _NamedIndex(Struct):
    name: str = ""
    url: str = ""
    priority: str = "primary"  # Poetry's
    username: str = ""  # PDM's, like the rest
    password: str = ""
    type: str = "index"
    include_packages: list[str] = field(default_factory=list)
    exclude_packages: list[str] = field(default_factory=list)


class _NamedIndexes(Struct):
    source: list[_NamedIndex] = field(default_factory=list)


def poetry_indexes(name: str, folder: Path) -> Iterator[IndexSetting]:
    file = folder / "pyproject.toml"
    sources = read_settings(file, _NamedIndexes, "tool", "poetry").source
    pins = _pins(name, poetry_dependency_tables(read_settings(file, dict, "tool", "poetry")), "source")
    keeps_public = any(not source.url and source.priority != "explicit" for source in sources)
    for source in sources:
        index = IndexSetting(source.url or PYPI_SIMPLE_ENDPOINT, "extra", file, _poetry_login(source, folder))
        index = replace(index, is_flat=source.url.endswith((".htm", ".html")))
        if source.name.lower() in pins:
            yield replace(index, role="pinned")
        elif source.priority in ("primary", "default") and not keeps_public:
            yield replace(index, role="default")
        elif source.priority != "explicit" and source.url:
            yield index


def _poetry_login(source: _NamedIndex, folder: Path) -> str:
    """A login that is filed under a name goes to the index of that name, unless the user has their own."""
    home = os.environ.get("POETRY_CONFIG_DIR") or platformdirs.user_config_path(
        "pypoetry", False, roaming=True
    )

    def setting(files: list[Path], *keys: str) -> str:
        variable = os.environ.get(re.sub(r"[-.]", "_", "_".join(["poetry", *keys]).upper()))
        values = (read_settings(file, dict, *keys[:-1]).get(keys[-1]) for file in files)
        return variable or str(next(filter(None, values), ""))

    files = [Path(home, "auth.toml"), Path(home, "config.toml")]
    own = setting(files, "repositories", source.name, "url")
    if own and host_of(own) != host_of(source.url) and not is_trusted(source.url):
        return ""
    files.insert(0, folder / "poetry.toml")
    return _login(*(setting(files, "http-basic", source.name, part) for part in ("username", "password")))


def pdm_indexes(name: str, folder: Path) -> Iterator[IndexSetting]:
    file = folder / "pyproject.toml"
    if not (read_settings(file, dict, "tool", "pdm") or any(folder.glob("pdm.[lt]*"))):
        return
    user_file = os.environ.get("PDM_CONFIG_FILE") or platformdirs.user_config_path("pdm") / "config.toml"
    variables = (os.environ.get(f"PDM_PYPI_{part}", "") for part in ("URL", "USERNAME", "PASSWORD"))
    url, username, password = variables
    layers: list[tuple[Path | None, _NamedIndex]] = [
        *((file, source) for source in read_settings(file, _NamedIndexes, "tool", "pdm").source),
        (None, _NamedIndex("pypi", url, username=username, password=password)),
        *((folder / "pdm.toml", source) for source in _pdm_config(folder / "pdm.toml")),
        *((None, source) for source in _pdm_config(Path(user_file))),
    ]
    chosen = {source.name: (where, source) for where, source in reversed(layers) if source.url}
    for where, source in reversed(chosen.values()):
        is_pinned = any(fnmatch(name, pattern) for pattern in source.include_packages)
        namesakes = [(other_file, other) for other_file, other in layers if other.name == source.name]
        own = next((other.url for other_file, other in namesakes if not other_file and other.url), source.url)
        # The name pypi is everyone's, so a login that is filed under it says nothing of a project's host.
        is_own = host_of(own) == host_of(source.url) and (source.name != "pypi" or _has_own_url(namesakes))
        logins = (
            _login(other.username, other.password)
            for other_file, other in namesakes
            if other_file or is_own or is_trusted(source.url)
        )
        address = re.sub(r"(file:///)?\$\{PROJECT_ROOT\}|\{root:uri\}", folder.as_uri(), source.url)
        index = IndexSetting(address, "extra", where, next(filter(None, logins), ""), source.type != "index")
        if is_pinned:
            yield replace(index, role="pinned")
        elif not any(fnmatch(name, pattern) for pattern in source.exclude_packages):
            yield replace(index, role="default" if source.name == "pypi" else "extra")
        elif source.name == "pypi":
            yield IndexSetting("", "default", where)


def _has_own_url(namesakes: list[tuple[Path | None, _NamedIndex]]) -> bool:
    return any(source.url for file, source in namesakes if not file)


def _pdm_config(file: Path) -> Iterator[_NamedIndex]:
    """[pypi] is the default index, and each table in it is another."""
    for name, value in read_settings(file, dict, "pypi").items():
        if isinstance(value, dict):
            yield _renamed(read_settings(file, _NamedIndex, "pypi", name), name)
    yield _renamed(read_settings(file, _NamedIndex, "pypi"), "pypi")


def _renamed(source: _NamedIndex, name: str) -> _NamedIndex:
    source.name = name
    return source


def pipenv_indexes(name: str, folder: Path) -> Iterator[IndexSetting]:
    """Pipenv asks its first source, unless a package names another."""
    file = folder / "Pipfile"
    pins = _pins(name, list(read_settings(file, dict).values()), "index")
    for number, source in enumerate(read_settings(file, _NamedIndexes).source):
        is_public = host_of(source.url) == host_of(PYPI_SIMPLE_ENDPOINT)
        if not is_public and (source.name.lower() in pins or number == 0):
            yield IndexSetting(
                braced(source.url), "pinned" if source.name.lower() in pins else "default", file
            )


def _pins(name: str, tables: list[Any], key: str) -> set[str]:
    entries = (value for each in tables for other, value in table(each).items() if python_name(other) == name)
    return {
        str(table(entry)[key]).lower() for value in entries for entry in listed(value) if key in table(entry)
    }


def _login(user: str, password: str) -> str:
    return f"{user}:{password}" if user or password else ""
