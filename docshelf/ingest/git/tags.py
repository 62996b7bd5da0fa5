"""Telling which of a repository's tags marks one release of one package."""

import re
from collections.abc import Iterable

from packaging.version import InvalidVersion, Version

_SAYS_RELEASE = frozenset({"v", "r", "rel", "release", "releases", "ver", "version", "tag", "tags", "stable"})
_LANGUAGES = {
    "pypi": {"py", "python", "pypi"},
    "npm": {"js", "node", "npm", "ts", "javascript", "typescript"},
}
_NUMBER = re.compile(r"(?<!\d)\d")


def likely_tags(name: str, version: str) -> list[str]:
    """For when the tags cannot be listed: what it may be called, the likeliest first."""
    short = name.rpartition("/")[2]
    return [prefix + version for prefix in ("v", "", f"{name}@", f"{short}-", f"{short}-v", f"{name}==")]


def release_tag(tags: Iterable[str], version: str, names: list[str], registry: str) -> str:
    """`names` are what the package may be called in a tag, the most telling first.

    A tag with any other name in it is another package's. So is a plain one, in a repository that has been
    naming this package in its tags both before and after, within that major version.
    """
    wanted, spellings = _number(version), [_words(name, set()) for name in names]
    generic = _SAYS_RELEASE | _LANGUAGES.get(registry, set())
    ranked: list[tuple[int, bool, bool, int, str]] = []
    named_versions: list[Version] = []
    for tag in tags:
        for start in (digit.start() for digit in _NUMBER.finditer(tag[:200])):
            prefix = tag[:start]
            spelled = next((n for n, name in enumerate(spellings) if _is_called(prefix, name, generic)), None)
            if spelled is None and _words(prefix, generic):
                continue
            number = _number(tag[start:])
            if spelled == 0 and isinstance(number, Version) and number.major == getattr(wanted, "major", 0):
                named_versions.append(number)
            if number == wanted:
                rank = len(spellings) if spelled is None else spelled
                says_language = not set(_split(prefix)).isdisjoint(_LANGUAGES.get(registry, ()))
                ranked.append((rank, not says_language, tag[start:] != version, len(tag), tag))
    if not ranked:
        return ""
    best = min(ranked)
    is_amid = (
        isinstance(wanted, Version) and named_versions and min(named_versions) < wanted < max(named_versions)
    )
    return "" if best[0] == len(spellings) and is_amid else best[-1]


def _is_called(prefix: str, name: str, generic: frozenset[str]) -> bool:
    places = {"packages", "libs", "crates"}
    return bool(name) and name in (
        _words(prefix, {"v"}),
        _words(prefix, generic | places),
        _words(prefix, {"v"}).removesuffix("v"),
    )


def _split(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def _words(text: str, ignored: Iterable[str]) -> str:
    return "".join(word for word in _split(text) if word not in ignored)


def _number(text: str) -> Version | str:
    """1_2_0, 1.2 and 1.2.0.Final are one version, and so are 2.0rc1 and 2.0.0-rc.1."""
    dotted = re.sub(r"(?i)[._-](final|release)$", "", text).replace("_", ".")
    if "." not in dotted:
        dotted = re.sub(r"(?<=\d)-(?=\d)", ".", dotted)
    try:
        return Version(dotted)
    except InvalidVersion:
        return text.lower()
