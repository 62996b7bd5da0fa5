"""npm's versions and ranges."""

import re
from collections.abc import Iterable

_VERSION = re.compile(r"(\d{1,16})\.(\d{1,16})\.(\d{1,16})(-[\w.-]+)?(\+[\w.-]+)?", re.A)
_COMPARATOR = re.compile(
    r"([<>]=?|[=^]|~>?)?\s*v?((?:\d{1,16}|[xX*])(?:\.(?:\d{1,16}|[xX*])){0,2})(-[\w.-]+)?"
)
_RELEASE = ((2, 0, ""),)  # sorts after every prerelease

Version = tuple[int, int, int, tuple[tuple[int, int, str], ...]]


def parse_version(text: str) -> Version | None:
    """A value that sorts as npm does."""
    match = _VERSION.fullmatch(text)
    return match and _version([int(part) for part in match.groups()[:3]], match[4] or "")


def is_prerelease(version: Version) -> bool:
    return version[3] != _RELEASE


def satisfies(text: str, wanted: str) -> bool:
    version = parse_version(text)
    return version is not None and any(_is_within(version, each) for each in wanted.split("||"))


def newest_within(versions: Iterable[str], wanted: str) -> str:
    fitting = (each for each in versions if satisfies(each, wanted))
    return max(fitting, key=lambda each: parse_version(each) or (), default="")


def _version(numbers: list[int], prerelease: str = "") -> Version:
    major, minor, patch = [*numbers, 0, 0, 0][:3]
    parts = prerelease[1:].split(".")
    order = tuple((0, int(part[:16]), "") if part.isdecimal() else (1, 0, part) for part in parts)
    return major, minor, patch, order if prerelease else _RELEASE


def _is_within(version: Version, comparators: str) -> bool:
    comparators = re.sub(r"^\s*(\S+)\s+-\s+", r">=\1 <=", comparators)
    if _COMPARATOR.sub("", comparators).strip():
        return False
    may_be_taken = not is_prerelease(version)
    for sign, written, prerelease in _COMPARATOR.findall(comparators):
        numbers = [int(part) for part in re.split(r"\.?[xX*]", written)[0].split(".") if part]
        low = _version(numbers, prerelease)
        may_be_taken |= bool(prerelease) and low[:3] == version[:3]
        if numbers and not _compares(version, sign, numbers, low):
            return False
    return may_be_taken


def _compares(version: Version, sign: str, numbers: list[int], low: Version) -> bool:
    if sign in (">=", "<"):
        return (version >= low) == (sign == ">=")
    if sign == "^":  # as far as the first that is not zero
        fixed = next((count for count, number in enumerate(numbers, 1) if number), len(numbers))
    elif sign.startswith("~"):
        fixed = min(len(numbers), 2)
    else:
        fixed = len(numbers) + (len(numbers) == 3)
    is_match = version >= low and version[:fixed] == low[:fixed]
    if sign == ">":
        return version > low and not is_match
    return is_match or (sign == "<=" and version < low)
