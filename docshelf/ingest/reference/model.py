"""What a package offers, in any language. A reader makes these values, and the writer makes pages of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

from docshelf.ingest.formats.conversion import Titles

# An "attribute" is a plain field or constant of a class. The others each get a section in any case.
ObjectKind = Literal[
    "class",
    "interface",
    "enum",
    "namespace",
    "type",
    "function",
    "method",
    "property",
    "attribute",
    "variable",
]


@dataclass(frozen=True, slots=True)
class Deprecation:
    reason: str = ""  # Markdown
    is_legacy: bool = False  # kept for programs written for an older version, with no plan to remove it


@dataclass(frozen=True, slots=True)
class ApiObject:
    name: str  # in full, as users import it, with no spaces: httpx.Client.timeout
    kind: ObjectKind
    signatures: tuple[str, ...]  # code, one for each overload
    docs: str = ""  # Markdown with no headings and no open fence, as a Conversion `in_docstring` makes it
    deprecation: Deprecation | None = None  # its own: that of its class or module need not be repeated
    file: str = ""  # that defines it, as a path in the package, or as a URL if it is in another
    line: int = 0  # from 1; 0 if unknown
    members: tuple["ApiObject", ...] = ()
    aliases: tuple[str, ...] = ()  # the other full names under which it is offered
    inherits_docs: bool = False  # they were written for another object, which is the better place for them


@dataclass(frozen=True, slots=True)
class ApiModule:
    """A module or an entry point."""

    name: str  # as users import it: httpx, os.path, hono/jsx
    language: str  # of its signatures, as a code fence names it
    file: str
    objects: tuple[ApiObject, ...]
    docs: str = ""
    deprecation: Deprecation | None = None


class Reference(Protocol):
    """A reader of one language, over one package's files."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever the modules would. It is asked at every refresh, so it should parse nothing."""

    def modules(self, titles: Titles) -> Iterable[ApiModule]:
        """The public modules, the most used first. `titles` serves docs that refer to the guide's labels."""
