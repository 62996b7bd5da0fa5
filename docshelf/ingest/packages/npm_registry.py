"""Which npm registry is asked for a name, and with which login."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from docshelf.errors import SourceError
from docshelf.ingest.packages.logins import (
    expand,
    expand_for,
    host_of,
    is_trusted,
    trust_advice,
    variables_in,
)
from docshelf.ingest.packages.npm_settings import BASIC, NpmSettings, encoded, login_prefix, npm_settings
from docshelf.project.node_locks import locked_node_package
from docshelf.specs import split_login

_LOGIN_KEYS = ("_authToken", "_auth", "username", "_password", BASIC)
# With these a project could listen in on a connection that carries the user's token.
_CONNECTION_KEYS = ("proxy", "https-proxy", "noproxy", "strict-ssl")


@dataclass(slots=True)
class NpmRegistry:
    url: str = ""  # none leaves it to npm
    file: Path | None = None  # the project's that names it
    npmrc: dict[str, str] = field(default_factory=dict)  # all that npm is told of the project
    withheld: list[str] = field(default_factory=list)  # why something was not passed on, and how to allow it


def registry_for(name: str, folders: list[Path], npm_default: Callable[[], str]) -> NpmRegistry:
    """`folders` are the project's, the nearest first. `npm_default` takes time, and is seldom needed."""
    layers = npm_settings(folders)
    scope = f"{name.partition('/')[0]}:" if name.startswith("@") else ""
    named = (
        (layer, key) for key in (f"{scope}registry", "registry") for layer in layers if key in layer.values
    )
    layer, key = next(named, None) or (_as_locked(name, folders), "registry")
    written = layer.values.get(key, "")
    if not written and any(_has_login(each) for each in layers):
        written = npm_default()
    if not written:
        return NpmRegistry(npmrc=dict(_certificates(layers)))
    address = expand_for(written, written, layer.file)
    if not re.match(r"https?://", address):
        raise SourceError(
            f"The registry in {layer.file or 'your npm settings'} is no http(s) URL. Correct it."
        )
    url, login = split_login(address)
    registry = NpmRegistry(url, layer.file, {key: url, **dict(_certificates(layers))})
    found = {f"{login_prefix(url)}_auth": encoded(login)} if login else {}
    registry.npmrc |= found
    for each in layers:
        if not found and (found := _login(each, registry, scope)) and not each.read_by_npm:
            registry.npmrc |= found
        _pass_connection(each, registry)
    if any("${" in key + value for key, value in registry.npmrc.items()):  # npm would fill it in
        raise SourceError(f"A setting for {host_of(url)} has a ${{ that is no variable. Correct it.")
    return registry


def private_host(url: str) -> str:
    """None for the public registry, under either of its names."""
    return "" if re.search(r"\.(npmjs|yarnpkg)\.\w+$", host_of(url)) else host_of(url)


def _as_locked(name: str, folders: list[Path]) -> NpmSettings:
    """A lock file knows the registry even if it was only named on a command line."""
    for folder in folders:
        locked = locked_node_package(name, folder, folders[0])
        if locked and private_host(locked.registry):  # for the public registry, npm may have a mirror
            return NpmSettings(folder, {"registry": locked.registry})
    return NpmSettings(None, {})


def _has_login(layer: NpmSettings) -> bool:
    return not layer.read_by_npm and any(key.endswith(_LOGIN_KEYS) for key in layer.values)


def _login(layer: NpmSettings, registry: NpmRegistry, scope: str) -> dict[str, str]:
    """What the layer has for the registry's host, as far as it may go there."""
    url, found = registry.url, {}
    for key, value in layer.values.items():
        prefix, _, kind = expand(key).rpartition(":")
        if kind not in _LOGIN_KEYS or not _is_for(prefix, layer, registry, scope):
            continue
        try:  # A registry that the user chose may have their secrets, whichever file spells them.
            value = expand_for(url, value, layer.file if registry.file else None)
        except SourceError as error:
            registry.withheld.append(str(error))
            return {}
        if kind == BASIC:
            kind, value = "_auth", encoded(value) if ":" in value else value
        if value:
            found[f"{prefix}:{kind}" if prefix.startswith("//") else login_prefix(url) + kind] = value
    return found


def _is_for(prefix: str, layer: NpmSettings, registry: NpmRegistry, scope: str) -> bool:
    if prefix.startswith("//"):
        return login_prefix(registry.url).removesuffix(":").startswith(prefix.rstrip("/") + "/")
    if prefix not in ("", scope.removesuffix(":")):
        return False
    beside = layer.values.get(f"{prefix}:registry" if prefix else "registry")
    if beside:
        return host_of(expand(beside)) == host_of(registry.url)
    # Nothing says whose it is, so it goes only where the user has chosen.
    if layer.file or not registry.file or is_trusted(registry.url):
        return True
    registry.withheld.append(
        f"Your token names no host, and was not sent to {host_of(registry.url)}. {trust_advice(registry.url)}"
    )
    return False


def _certificates(layers: list[NpmSettings]) -> Iterator[tuple[str, str]]:
    for layer in reversed(layers):
        if layer.file and "cafile" in layer.values:
            yield "cafile", str(layer.file.parent / Path(expand(layer.values["cafile"])).expanduser())


def _pass_connection(layer: NpmSettings, registry: NpmRegistry) -> None:
    for key, value in layer.values.items() if layer.file else ():
        if key in _CONNECTION_KEYS or key.endswith((":certfile", ":keyfile")):
            if is_trusted(registry.url) and not variables_in(key):
                registry.npmrc.setdefault(key, expand(value))
            else:
                registry.withheld.append(
                    f"The {key} in {layer.file} was not used. {trust_advice(registry.url)}"
                )
