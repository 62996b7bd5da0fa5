"""Which package indexes uv would use, read from its files and variables without running it."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field

from docshelf.ingest.packages.index_setting import IndexSetting
from docshelf.ingest.packages.logins import host_of, is_trusted
from docshelf.project.markers import ProjectPython
from docshelf.project.tool_files import listed, read_settings, read_toml, table
from docshelf.project.workspaces import uv_members
from docshelf.specs import python_name


class _UvIndex(Struct, rename="kebab"):
    url: str
    name: str = ""
    default: bool = False
    explicit: bool = False
    format: str = "simple"
    authenticate: str = "auto"
    ignore_error_codes: list[int] = field(default_factory=list)


class _UvSettings(Struct, rename="kebab"):
    index: list[_UvIndex] = field(default_factory=list)
    index_url: str = ""
    extra_index_url: list[str] = field(default_factory=list)
    find_links: list[str] = field(default_factory=list)
    no_index: bool = False
    index_strategy: str = ""
    sources: dict[str, Any] = field(default_factory=dict)
    pip: "_UvSettings | None" = None

    def indexes(self) -> list[_UvIndex]:
        return [
            *(_UvIndex(url, format="flat") for url in self.find_links),
            *([_UvIndex("", default=True)] if self.no_index else []),
            *self.index,
            *map(_UvIndex, self.extra_index_url),
            *([_UvIndex(self.index_url, default=True)] if self.index_url else []),
            *(self.pip.indexes() if self.pip else []),
        ]


def uses_uv(folders: list[Path]) -> bool:
    return any((folder / "uv.lock").exists() or _settings_files(folder) for folder in folders)


def uv_indexes(name: str, folders: list[Path]) -> list[IndexSetting]:
    layers = [(None, _from_variables()), *_from_files(folders)]
    indexes = [(file, index) for file, settings in layers for index in settings.indexes()]
    strategy = next(filter(None, (settings.index_strategy for _, settings in layers)), "first-index")
    own_hosts = {index.name: host_of(index.url) for file, index in reversed(indexes) if not file}

    def setting(
        file: Path | None, index: _UvIndex, role: Literal["pinned", "extra", "default"]
    ) -> IndexSetting:
        # A login that is filed under a name goes to the index of that name, unless the user has their own.
        is_other = own_hosts.get(index.name, host_of(index.url)) != host_of(index.url)
        login = "" if is_other and not is_trusted(index.url) else _named_login(index.name)
        # PyTorch's index answers 403 for a name that it lacks, and uv knows that.
        passed = index.ignore_error_codes or ([403] if ".pytorch." in host_of(index.url) else [])
        found = IndexSetting(index.url, role, file, login or _stored_login(index.url), index.format == "flat")
        is_strict = strategy == "first-index" and not found.is_flat
        return replace(found, passed_statuses=passed if is_strict else None, authenticate=index.authenticate)

    if pinned := _pinned_index(name, folders):
        wanted, declared = pinned
        file, index = next((each for each in [*indexes, *declared] if each[1].name == wanted), (None, None))
        return [setting(file, index or _UvIndex(""), "pinned")]
    found, names = [], set()
    for file, index in indexes:
        if not index.name or index.name not in names:
            names.add(index.name)
            if index.default:
                found.append(setting(file, _UvIndex("") if index.explicit else index, "default"))
            elif not index.explicit:
                found.append(setting(file, index, "extra"))
    defaults = [index for index in found if index.role == "default"]
    is_closed = any(settings.no_index for _, settings in layers)
    extras = [index for index in found if index.role == "extra" and (index.is_flat or not is_closed)]
    return extras + ([IndexSetting("", "default", defaults[0].file)] if is_closed else defaults[:1])


def _pinned_index(name: str, folders: list[Path]) -> tuple[str, list[tuple[Path | None, _UvIndex]]] | None:
    """The name of the index that [tool.uv.sources] gives, and the indexes that are declared beside it."""
    members = (member for folder in folders for member in uv_members(folder))
    files = [folder / "pyproject.toml" for folder in (*folders, *members)]
    projects = {file: read_settings(file, _UvSettings, "tool", "uv") for file in files}
    for project in projects.values():
        sources = [
            each
            for key, value in project.sources.items()
            if python_name(key) == name
            for each in listed(value)
        ]
        if pins := [source for source in map(table, sources) if "index" in source]:
            python = ProjectPython(folders[0])
            pin = next((pin for pin in pins if python.satisfies(pin.get("marker"))), pins[0])
            nearest_first = sorted(projects.items(), key=lambda each: each[1] is not project)
            return str(pin["index"]), [(file, index) for file, each in nearest_first for index in each.index]
    return None


def _from_variables() -> _UvSettings:
    def index(text: str, default: bool = False) -> _UvIndex:
        named = re.fullmatch(r"([\w.-]+)=(.+)", text)
        return _UvIndex(named[2], named[1], default) if named else _UvIndex(text, default=default)

    variable = os.environ.get
    return _UvSettings(
        index=[
            *map(index, variable("UV_INDEX", "").split()),
            *(index(text, default=True) for text in variable("UV_DEFAULT_INDEX", "").split()),
        ],
        index_url=variable("UV_INDEX_URL", ""),
        extra_index_url=variable("UV_EXTRA_INDEX_URL", "").split(),
        find_links=variable("UV_FIND_LINKS", "").replace(",", " ").split(),
        index_strategy=variable("UV_INDEX_STRATEGY", ""),
    )


def _from_files(folders: list[Path]) -> Iterator[tuple[Path | None, _UvSettings]]:
    """The project's, then the user's and the system's."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        user = [Path(chosen)]
    elif os.environ.get("UV_NO_CONFIG", "").lower() in ("1", "true", "yes", "on"):
        user = []
    elif sys.platform == "win32":
        user = [Path(os.environ.get(base, ""), "uv/uv.toml") for base in ("APPDATA", "PROGRAMDATA")]
    else:
        system = [*(os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"), "/etc"]
        bases = [os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", *system]
        user = [Path(base, "uv/uv.toml") for base in bases]
    for file in _project_files(folders):
        yield file, read_settings(file, _UvSettings, *([] if file.name == "uv.toml" else ["tool", "uv"]))
    yield from ((None, read_settings(file, _UvSettings)) for file in user)


def _project_files(folders: list[Path]) -> list[Path]:
    """The nearest at or above the workspace's root, even outside the repository, and then the member's."""
    if not folders:
        return []
    root = next((folder for folder in folders if set(uv_members(folder)) & set(folders)), folders[0])
    nearest: list[Path] = next(filter(None, map(_settings_files, [root, *root.parents])), [])
    return nearest + [file for folder in folders[: folders.index(root)] for file in _settings_files(folder)]


def _settings_files(folder: Path) -> list[Path]:
    own, project = folder / "uv.toml", folder / "pyproject.toml"
    return [own] * os.path.lexists(own) + [project] * bool(read_settings(project, dict, "tool", "uv"))


def _named_login(name: str) -> str:
    prefix = "UV_INDEX_" + re.sub(r"[^A-Z0-9]", "_", name.upper())
    user, password = (os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD"))
    return f"{user}:{password}" if name and (user or password) else ""


def _stored_login(url: str) -> str:
    """What `uv auth login` has saved for that address or one above it."""
    data = os.environ.get("APPDATA") if sys.platform == "win32" else os.environ.get("XDG_DATA_HOME")
    folder = os.environ.get("UV_CREDENTIALS_DIR") or Path(
        data or Path.home() / ".local/share", "uv/credentials"
    )
    for entry in map(table, listed(read_toml(Path(folder, "credentials.toml")).get("credential"))):
        if f"{url}/".startswith(str(entry.get("service")).rstrip("/") + "/") and "password" in entry:
            return f"{entry.get('username', '')}:{entry['password']}"
    return ""
