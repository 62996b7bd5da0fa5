"""Which members of a class or module a directive asks to have described."""

import re
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Members:
    """Which members to describe."""

    listed: bool = True
    only: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    inherited: bool = False
    undocumented: bool = False
    # Classes that have a description of their own, whose members their subclasses need not repeat.
    described: frozenset[str] = frozenset()
    # If given, only these of them count: users look for DataFrame.head under the class that they import.
    exported: frozenset[str] | None = None

    @classmethod
    def from_sphinx(cls, options: Mapping[str, str]) -> "Members":
        only, excluded = (
            tuple(re.findall(r"\w+", options.get(key, ""))) for key in ("members", "exclude-members")
        )
        inherited = "inherited-members" in options
        return cls("members" in options or inherited, only, excluded, inherited, "undoc-members" in options)

    @classmethod
    def from_mkdocs(cls, options: str) -> "Members":
        """From the indented options of mkdocstrings, or of mkautodoc, which start with a colon."""
        listed = re.search(r"\bmembers:(.*(?:\n *+- .*)*)", options)
        names = tuple(re.findall(r"\w+", listed[1])) if listed else ()
        if options.lstrip().startswith(":"):
            return cls(bool(listed), names, inherited=True, undocumented=True)
        if listed and (names in (("false",), ("no",)) or listed[1].strip() == "[]"):
            return cls(listed=False)
        return cls(
            only=() if names in (("true",), ("yes",)) else names,
            inherited="inherited_members: true" in options,
        )
