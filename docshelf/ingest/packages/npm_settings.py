"""The registry settings of npm, pnpm, Yarn and Bun, each in the words of an .npmrc."""

import os
import re
import sys
from base64 import b64encode
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from docshelf.ingest.packages.logins import braced
from docshelf.project.tool_files import listed, parse_json, read_json, read_settings, settings_text, table
from docshelf.project.workspaces import node_members

BASIC = "_login"  # USER:PASSWORD, which npm wants encoded; but its variables are filled in first


class NpmSettings(NamedTuple):
    """A login's key starts with //HOST/PATH:, with @SCOPE: or, for the default registry, with nothing."""

    file: Path | None  # the project's; none if they are the user's own
    values: dict[str, str]
    read_by_npm: bool = False  # wherever it is run


def npm_settings(folders: list[Path]) -> list[NpmSettings]:
    """The first that has a key decides. `folders` are the project's, the nearest first."""
    home = Path.home()
    # Yarn looks above the repository too, and a folder for one employer's work is a likely place.
    above = [each for each in [*folders[:1], *(folders[0].parents if folders else [])] if each != home]
    manager = " ".join(str(read_json(folder / "package.json").get("packageManager")) for folder in folders)

    def uses(tool: str, *files: str) -> bool:
        return f"{tool}@" in manager or any((folder / file).exists() for folder in folders for file in files)

    def of_project(
        name: str, read: Callable[[Path], dict[str, str]], places: list[Path] = above
    ) -> list[NpmSettings]:
        return [NpmSettings(place / name, read(place / name)) for place in places]

    # A member's .npmrc yields to that of its workspace, except under Yarn and older pnpm.
    roots = [folder for folder in folders if set(node_members(folder)) & set(folders)]
    nearest_wins = uses("yarn", "yarn.lock") or re.search(r"pnpm@(\d|10)\.", manager)
    npmrc = of_project(".npmrc", _npmrc, above if nearest_wins else [*roots[:1], *above])
    npm_variables = NpmSettings(None, _variables("npm_config_"), read_by_npm=True)
    user_npmrc = NpmSettings(None, _npmrc(user_npmrc_path()), read_by_npm=True)
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home)
    tools = [
        (
            uses("yarn", "yarn.lock", ".yarnrc.yml", ".yarnrc"),
            _yarn_variables(),
            of_project(".yarnrc.yml", _yarnrc_yml) + of_project(".yarnrc", _yarnrc),
            [_yarnrc_yml(home / ".yarnrc.yml"), _yarnrc(home / ".yarnrc")],
        ),
        (
            uses("bun", "bun.lock", "bun.lockb", "bunfig.toml"),
            _filled(
                {"registry": os.getenv("BUN_CONFIG_REGISTRY"), "_authToken": os.getenv("BUN_CONFIG_TOKEN")}
            ),
            of_project("bunfig.toml", _bunfig),
            [_bunfig(folder / ".bunfig.toml") for folder in (config, home)],
        ),
        (
            is_pnpm := uses("pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml"),
            _pnpm_variables(),
            of_project("pnpm-workspace.yaml", _pnpm_yaml) + (npmrc if is_pnpm else []),
            list(_pnpm_user()),
        ),
    ]
    first, middle, last = [], [], []
    for is_used, variables, project, user in tools:
        own = [NpmSettings(None, values) for values in user]
        if is_used:
            first += [NpmSettings(None, variables), *project]
            middle += own
        else:
            last += [NpmSettings(None, variables), *project, *own]
    return [each for each in (*first, npm_variables, *npmrc, *middle, user_npmrc, *last) if each.values]


def user_npmrc_path() -> Path:
    return Path(_variables("npm_config_").get("userconfig", "~/.npmrc")).expanduser().absolute()


def login_prefix(url: str) -> str:
    return "//" + re.sub(r"^(\w+:)?//([^/]*@)?", "", url).rstrip("/") + "/:"


def encoded(login: str) -> str:
    return b64encode(login.encode(errors="surrogateescape")).decode()


def _filled(values: dict[str, Any]) -> dict[str, str]:
    return {key: value for key, value in values.items() if value and isinstance(value, str)}


def _npmrc(file: Path) -> dict[str, str]:
    pairs = re.findall(r"(?m)^[ \t]*([^\s;#=][^=\n]*)=(.*)", settings_text(file))
    return _filled({_ini_value(key): _ini_value(value) for key, value in pairs})


def _ini_value(text: str) -> str:
    quoted = re.fullmatch(r"""\s*(["'])(.*)\1\s*(?:[;#].*)?""", text)
    return quoted[2] if quoted else re.sub(r"\\([;#\\])", r"\1", re.split(r"(?<!\\)[;#]", text)[0].strip())


def _variables(prefix: str) -> dict[str, str]:
    pairs = (
        (key[len(prefix) :], value) for key, value in os.environ.items() if key.lower().startswith(prefix)
    )
    return _filled({key if key.startswith("//") else key.lower(): value for key, value in pairs})


def _yarnrc(file: Path) -> dict[str, str]:
    pairs = re.findall(
        r'(?m)^"?(?:--(?:\w+\.)?)?((?:@[^\s:]+:)?registry)"?:? +"?([^\s"]+)', settings_text(file)
    )
    return dict(pairs)


def _yarn_entry(prefix: str, entry: object) -> dict[str, str]:
    token, ident = table(entry).get("npmAuthToken"), table(entry).get("npmAuthIdent")
    registry = table(entry).get("npmRegistryServer")
    return _filled({f"{prefix}registry": registry, f"{prefix}_authToken": token, f"{prefix}{BASIC}": ident})


def _yarnrc_yml(file: Path) -> dict[str, str]:
    settings = read_settings(file, dict)
    values = _yarn_entry("", settings)
    for scope, entry in table(settings, "npmScopes").items():
        values |= _yarn_entry(f"@{scope.removeprefix('@')}:", entry)
    for url, entry in table(settings, "npmRegistries").items():
        values |= _yarn_entry(login_prefix(url), entry)
    return values


def _yarn_variables() -> dict[str, str]:
    names = {
        "npmRegistryServer": "REGISTRY_SERVER",
        "npmAuthToken": "AUTH_TOKEN",
        "npmAuthIdent": "AUTH_IDENT",
    }
    entry = {key: os.getenv(f"YARN_NPM_{name}") for key, name in names.items()}
    return _filled({"registry": os.getenv("YARN_REGISTRY")}) | _yarn_entry("", entry)


def _bunfig(file: Path) -> dict[str, str]:
    install = read_settings(file, dict, "install")
    scopes = {f"@{scope.removeprefix('@')}:": entry for scope, entry in table(install, "scopes").items()}
    values: dict[str, str] = {}
    for prefix, entry in {"": install.get("registry"), **scopes}.items():
        fields = _filled(table(entry) or {"url": entry})
        login = "password" in fields and f"{fields.get('username', '')}:{fields['password']}"
        found = {"registry": fields.get("url"), "_authToken": fields.get("token"), BASIC: login}
        values |= {prefix + key: braced(value) for key, value in _filled(found).items()}
    return values


def _pnpm_yaml(file: Path) -> dict[str, str]:
    return _pnpm(read_settings(file, dict))


def _pnpm(settings: dict[str, Any]) -> dict[str, str]:
    def key(scope: object) -> str:
        return "registry" if scope in ("default", "@") else f"{scope}:registry"

    values: dict[str, Any] = {}
    for url, scopes in table(settings, "_auth").items():
        for scope, entry in table(scopes).items():
            values[f"{login_prefix(url)}_authToken"] = table(entry).get("authToken")
            values |= {key(scope): url} if scope != "@" else {}
    # Either a URL for each scope, or the scopes of each URL.
    for name, entry in table(settings, "registries").items():
        values |= {key(scope): name for scope in listed(table(entry).get("scopes"))} or {key(name): entry}
    return _filled(values) | _filled({"registry": settings.get("registry")})


def _pnpm_variables() -> dict[str, str]:
    values = _variables("pnpm_config_")
    return _pnpm({"_auth": parse_json(values.pop("_auth", ""))}) | values


def _pnpm_user() -> Iterator[dict[str, str]]:
    usual = {"win32": "AppData/Local/pnpm/config", "darwin": "Library/Preferences/pnpm"}
    base = os.environ.get("XDG_CONFIG_HOME")
    folder = Path(base, "pnpm") if base else Path.home() / usual.get(sys.platform, ".config/pnpm")
    yield _pnpm_yaml(folder / "config.yaml")
    yield from (_npmrc(folder / name) for name in ("auth.ini", "rc"))
