"""What a source gives to the rest of docshelf."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from docshelf.types import Page, Problem


@dataclass(frozen=True, slots=True)
class Kept:
    """A stored page that stays: it is unchanged, or could not be fetched this time."""

    path: str
    stamp: str


Item = Page | Kept | Problem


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


def keep_all(known: Mapping[str, str]) -> Iterator[Kept]:
    return (Kept(path, stamp) for path, stamp in known.items())
