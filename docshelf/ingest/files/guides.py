"""Telling guides from the other documents that a project has: its README, changelog and paperwork."""

import re
from collections.abc import Iterable

_README = re.compile(r"readme([._-].*)?", re.I)
PAPERWORK_NAMES = (
    "licen[cs]e|copying|notice|authors|contributors|contributing|code[-_]of[-_]conduct|security|"
    "maintainers|governance|agents|claude"
)
_NO_GUIDE = re.compile(
    rf"({PAPERWORK_NAMES}|readme|change[-_]?logs?|changes|history|news|release[-_]?(notes|process)?|releases|"
    r"releasing|what.?s.?new|development|developing|hacking|credits|thanks|todo|roadmap|citation|funding|"
    r"copyright|licen[cs]es|third.?party.*|patents|spelling.*|pull.request.template|sources|top.level)"
    r"([-_][\d.]+|[-_]v\d.*|\.[\w.-]+|-(mit|apache|bsd).*)?",
    re.I,
)
_NO_GUIDES_WITHIN = re.compile(
    r"change[-_]?logs?(\.d)?|changes|news(fragments)?|releases?(.?notes)?|licen[cs]es?", re.I
)


def is_guide(path: str) -> bool:
    """By its name. Within the docs, a README is a folder's front page and `security.md` is about using it."""
    *folders, name = path.split("/")
    if any(map(_NO_GUIDES_WITHIN.fullmatch, folders)):
        return False
    if folders and _README.fullmatch(name):
        return not {"doc", "docs"}.isdisjoint(folders[:-1])
    return not _NO_GUIDE.fullmatch(name) or (
        bool(folders) and name.lower().startswith(("security", "agents"))
    )


def has_readme(paths: Iterable[str]) -> bool:
    return any(_README.fullmatch(path.rpartition("/")[2]) for path in paths)
