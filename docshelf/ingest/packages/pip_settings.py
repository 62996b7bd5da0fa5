"""Which package indexes pip would use, read from its settings and requirements files without running it."""

import os
import sys
from collections.abc import Iterable, Iterator
from configparser import Error, RawConfigParser
from pathlib import Path

import platformdirs

from docshelf.ingest.packages.index_setting import IndexSetting
from docshelf.project.environment import find_environment
from docshelf.project.requirements_files import read_requirements, requirement_name, requirements_files
from docshelf.project.tool_files import settings_text, unreadable_settings
from docshelf.specs import python_name


def pip_settings(folders: list[Path]) -> dict[str, str]:
    """The settings that `pip install` sees in a project, by names such as index-url."""
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for file in _files(folders):
        parser = RawConfigParser(strict=False)
        try:
            parser.read_string(settings_text(file))
        except Error as error:  # its words quote the line, which may hold a login
            raise unreadable_settings(file, "not valid INI") from error
        for name in sections.keys() & parser.sections():
            sections[name] |= {_key(key): value for key, value in parser.items(name) if value}
    variables = {
        _key(key[4:]): value for key, value in os.environ.items() if key.startswith("PIP_") and value
    }
    return sections["global"] | sections["install"] | variables


def pip_indexes(settings: dict[str, str]) -> list[IndexSetting]:
    options = [
        (key, each) for key in ("extra-index-url", "find-links") for each in settings.get(key, "").split()
    ]
    if "index-url" in settings:
        options.append(("index-url", settings["index-url"]))
    if settings.get("no-index", "").lower() in ("1", "y", "yes", "t", "true", "on"):
        options.append(("no-index", ""))
    return _indexes((None, option, value) for option, value in options)


def requirements_indexes(name: str, folders: list[Path]) -> Iterator[IndexSetting]:
    for folder in folders:
        for file in requirements_files(folder):
            lines = read_requirements(file, folders[-1])
            names = {python_name(requirement_name(line.value)) for line in lines if not line.option}
            for index in _indexes(lines):
                # A file such as requirements-gpu.txt does not replace the public index for all the others.
                if index.role == "extra" or name in names or file.stem == "requirements":
                    yield index
                elif index.address:
                    yield IndexSetting(index.address, "extra", index.file)


def _indexes(options: Iterable[tuple[Path | None, str, str]]) -> list[IndexSetting]:
    links, extras, defaults = [], [], []
    for file, option, value in options:
        if option == "find-links":
            links.append(IndexSetting(value, "extra", file, is_flat=True))
        elif option == "extra-index-url":
            extras.append(IndexSetting(value, "extra", file))
        elif option in ("index-url", "no-index"):
            defaults.append(IndexSetting(value, "default", file))
    if closed := [index for index in defaults if not index.address]:
        return links + closed
    return links + extras + defaults[-1:]


def _key(name: str) -> str:
    return name.lower().replace("_", "-").removeprefix("--")


def _files(folders: list[Path]) -> list[Path]:
    """In pip's order: a later file overrides an earlier one."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    windows = sys.platform == "win32"
    system = platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)
    places = [*map(Path, system), *([] if windows else [Path("/etc")])]
    if not (chosen and Path(chosen).exists()):
        home = Path.home()
        places += [home / ("pip" if windows else ".pip"), home / ".config/pip"]
        places.append(platformdirs.user_config_path("pip", appauthor=False, roaming=True))
    places.append((find_environment(folders[0]) if folders else None) or Path(sys.prefix))
    files = [place / ("pip.ini" if windows else "pip.conf") for place in places]
    return [*files, Path(chosen)] if chosen else files
