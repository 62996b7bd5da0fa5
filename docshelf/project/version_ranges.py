"""Ranges of versions, as pip, Poetry and npm write them."""

import re

_BOUND = re.compile(r"([<>=!~^]*)\s*v?(\d{1,18}(?:\.\d{1,18})*)(\.[xX*])?([\w.+*-]*)")


def is_range(text: str) -> bool:
    return bool(re.search(r"[<>=~^|*, ]|^[\d.]+\.[xX]\b", text))


def allows(wanted: str, version: str) -> bool:
    """A range or a version that cannot be read is no ground for saying that the two differ."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet
    from packaging.version import InvalidVersion, Version

    try:
        release = Version(version.partition("-")[0])  # npm's pre-releases are not Python's
        choices = map(SpecifierSet, map(_specifiers, wanted.split("||")))
        return any(each.contains(release, prereleases=True) for each in choices)
    except (InvalidSpecifier, InvalidVersion):
        return True


def _specifiers(wanted: str) -> str:
    """In the form that Python's packaging reads."""
    lowest, dash, highest = wanted.partition(" - ")
    bounds = _BOUND.findall(f">={lowest} <={highest}" if dash else wanted)
    return ",".join(_specifier(*bound) for bound in bounds)


def _specifier(operator: str, numbers: str, wildcard: str, suffix: str) -> str:
    parts = [int(part) for part in numbers.split(".")]
    version = numbers if wildcard or suffix.startswith("-") else numbers + suffix
    if operator in ("^", "~"):
        first_nonzero = next((at for at, part in enumerate(parts) if part), len(parts) - 1)
        fixed = parts[: first_nonzero + 1 if operator == "^" else 2]
        return f">={version},=={'.'.join(map(str, fixed))}.*"
    operator = "==" if operator in ("", "=") else operator
    if wildcard and operator in ("<=", ">"):  # of all that the wildcard stands for
        following = ".".join(map(str, [*parts[:-1], parts[-1] + 1]))
        return f"<{following}" if operator == "<=" else f">={following}"
    return operator + version + ".*" * bool(wildcard and operator in ("==", "!="))
