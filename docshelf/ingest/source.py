"""What a source gives to the rest of docshelf."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from docshelf.types import PackageOrigin, Page, Problem


@dataclass(frozen=True, slots=True)
class Kept:
    """A stored page that stays: it is unchanged, or could not be fetched this time."""

    path: str
    stamp: str


Item = Page | Kept | Problem


@dataclass(frozen=True, slots=True)
class Absence:
    """Why a source did not read a stored page."""

    cause: Literal[
        "left out",  # it is there, and the options or this release of docshelf pass over it
        "moved",  # it redirects to its successor
        "copied",  # it has the text of its successor
        "gone",
        "dead link",  # it is gone, though the site still leads to it
        "unlinked",  # nothing that was read leads to it
        "unusable",  # its address gives something that is no page
        "unanswered",  # the site stopped answering first, so it is kept
    ]
    reason: str = ""
    successor: str = ""  # a path


LEFT_OUT = Absence("left out")


@dataclass(slots=True)
class Evidence:
    """What a source saw besides its pages. It judges nothing: an update does."""

    absences: dict[str, Absence] = field(default_factory=dict)  # by path; may name pages that did come
    start: str = ""  # the path of a site's first page
    detour: str = ""  # says where its address now leads, if that is away from every stored page
    has_login: bool = False
    # Takes a stored page's stamp: whether it has text from a file that is now hidden, ignored or excluded.
    is_private: Callable[[str], bool] = lambda stamp: False


@dataclass(slots=True)
class Source:
    spec: str  # canonical, free of secrets, and independent of the working folder: refresh opens it again
    family: str  # the spec without its version, shared by all versions of one library
    name: str  # the library's default name
    version: str
    # Takes the stamps of the stored pages by path. A stored page that it does not yield is gone.
    pages: Callable[[Mapping[str, str]], Iterator[Item]]
    notes: list[str] = field(default_factory=list)  # for the user; complete once `pages` is exhausted
    # The status of each local file and folder that was read, the source's own first. Complete with `notes`.
    statuses: dict[str, str] = field(default_factory=dict)
    evidence: Evidence = field(default_factory=Evidence)
    origin: PackageOrigin | None = None  # of a registry's package
    download: Callable[[], None] = lambda: None  # fetches now, in any thread, what `pages` would begin with


def keep_all(known: Mapping[str, str]) -> Iterator[Kept]:
    return (Kept(path, stamp) for path, stamp in known.items())
