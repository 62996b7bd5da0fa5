"""Keeping the user's secrets from the hosts that a project's files name, for those may be a stranger's."""

import netrc
import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from docshelf.errors import SourceError

TRUSTED = "DOCSHELF_TRUSTED_HOSTS"
_VARIABLE = re.compile(r"\$\{(\w+)(?:(\?)|:?-([^}]*))?\}")  # ${NAME}, ${NAME?} and ${NAME:-default}


def host_of(url: str) -> str:
    """With its port, if it has one."""
    try:
        return urlsplit(url).netloc.rpartition("@")[2].lower()
    except ValueError:
        return ""


def is_trusted(url: str) -> bool:
    hosts = set(os.environ.get(TRUSTED, "").lower().replace(",", " ").split())
    return not hosts.isdisjoint([host_of(url), re.sub(r":\d+$", "", host_of(url))])


def trust_advice(url: str) -> str:
    host = host_of(url)
    return f"If you trust that host, set {TRUSTED}" + (" to its name." if "$" in host else f"={host}.")


def braced(text: str) -> str:
    """For the tools that also take $NAME."""
    return re.sub(r"\$(\w+)", lambda found: f"${{{found[1]}}}" if found[1] in os.environ else found[0], text)


def variables_in(text: str) -> list[str]:
    """Those that are set, or that must be."""
    return [
        found[1] for found in _VARIABLE.finditer(text) if _value(found) == found[0] or os.getenv(found[1])
    ]


def expand(text: str) -> str:
    """A variable that is not set and has no default stays as it is."""
    return _VARIABLE.sub(_value, text)


def _value(found: re.Match[str]) -> str:
    default = "" if found[2] else found[3]
    return os.environ.get(found[1]) or (found[0] if default is None else default)


def expand_for(url: str, text: str, file: Path | None) -> str:
    """The text with its variables filled in, to be sent to `url`. `file` is the project's that has it."""
    if not (names := variables_in(text)):
        return expand(text)
    if unset := [name for name in names if not os.environ.get(name)]:
        raise SourceError(f"{file or 'A setting for the registry'} needs the variable {unset[0]}. Set it.")
    # A variable that holds a whole address names its own host.
    is_address = re.fullmatch(r"\$\{[^}]*\}(/[^$]*)?", url) and re.match(r"https?://", os.environ[names[0]])
    if file and not (is_address and text == url) and not is_trusted(expand(url)):
        raise SourceError(f"{file} would send your {names[0]} to {host_of(url) or url}. {trust_advice(url)}")
    return expand(text)


def netrc_login(host: str, *, or_default: bool = False) -> str:
    """USER:PASSWORD for a host's name. The `default` entry is for any host, so it must be asked for."""
    files = [os.environ["NETRC"]] if os.environ.get("NETRC") else ["~/.netrc", "~/_netrc"]
    for file in map(os.path.expanduser, files):
        with suppress(OSError, ValueError, netrc.NetrcParseError):
            hosts = {name.lower(): entry for name, entry in netrc.netrc(file).hosts.items()}
            entry = hosts.get(host) or (hosts.get("default") if or_default else None)
            return f"{entry[0] or entry[1]}:{entry[2]}" if entry else ""
    return ""
