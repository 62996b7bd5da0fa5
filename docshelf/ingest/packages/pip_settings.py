"""Which package indexes pip would use, read from its settings files without running it."""

import os
import sys
from configparser import Error, RawConfigParser
from contextlib import suppress
from pathlib import Path

import platformdirs

from docshelf.decoding import decode
from docshelf.errors import FormatError
from docshelf.project.environment import find_environment


def pip_settings() -> dict[str, str]:
    """The settings that `pip install` sees, by names such as index-url."""
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for file in _files():
        parser = RawConfigParser(strict=False)
        with suppress(OSError, Error, FormatError):
            parser.read_string(decode(file.read_bytes()))
            for name in sections.keys() & parser.sections():
                sections[name] |= {_key(key): value for key, value in parser.items(name) if value}
    variables = {
        _key(key[4:]): value for key, value in os.environ.items() if key.startswith("PIP_") and value
    }
    return sections["global"] | sections["install"] | variables


def _key(name: str) -> str:
    return name.lower().replace("_", "-").removeprefix("--")


def _files() -> list[Path]:
    """In pip's order: a later file overrides an earlier one."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    windows = sys.platform == "win32"
    system = platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)
    folders = [*map(Path, system), *([] if windows else [Path("/etc")])]
    if not (chosen and Path(chosen).exists()):
        home = Path.home()
        folders += [home / ("pip" if windows else ".pip"), home / ".config/pip"]
        folders.append(platformdirs.user_config_path("pip", appauthor=False, roaming=True))
    folders.append(find_environment() or Path(sys.prefix))
    files = [folder / ("pip.ini" if windows else "pip.conf") for folder in folders]
    return [*files, Path(chosen)] if chosen else files
