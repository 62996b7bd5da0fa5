"""The values that cross docshelf's layers. Their field names are also those of `--json`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Mode = Literal["hybrid", "keyword", "semantic"]
ContextFormat = Literal["markdown", "xml"]
Libraries = str | Sequence[str] | None  # names or sources; None leaves it to the question and the project
WEAK_NOTE = "The match is weak: the docs may not answer this question."
WHOLE_SHELF = "*"  # in place of a name: the current version of every library


@dataclass(frozen=True, slots=True)
class SourceOptions:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    follow: bool = True  # may a package without docs be followed to its repository or site?
    by_project: bool = False  # docshelf.toml named it, and that may be a stranger's


class PackageOrigin(NamedTuple):
    """Where a package came from, so that its name is never taken to another registry."""

    folder: str  # in which it was added
    host: str  # of its registry, unless that is the public one
    by_project: bool  # whether the project's files chose that, and not the user's own settings


@dataclass(frozen=True, slots=True)
class Page:
    path: str  # relative to the source's root, with forward slashes and its suffix
    url: str
    text: str  # Markdown with "\n" line ends and no front matter
    title: str = ""  # from front matter or <title>; not a heading
    stamp: str = ""  # lets the source tell later whether the page changed; opaque to all but ingest


class Node(NamedTuple):
    """A section's place in its page."""

    anchor: str  # empty for the page itself
    headings: tuple[str, ...]
    start: int  # lines, from 0, with an exclusive end; subsections included
    end: int
    tokens: int


@dataclass(frozen=True, slots=True)
class Problem:
    """A document that was left out on purpose (skipped) or could not be read (failed)."""

    kind: Literal["skipped", "failed"]
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Library:
    name: str
    version: str  # empty if the source has none
    label: str  # what its refs start with: the name, or name@version if the bare name means another
    source: str
    pages: int
    tokens: int
    refreshed: float  # seconds since the epoch
    embedded: bool
    generation: str = ""  # differs whenever its pages do


@dataclass(frozen=True, slots=True)
class LibraryDetails:
    """How a library was added, and what it lacks."""

    options: SourceOptions
    embedder: str  # empty for the default
    holds_only: str  # such as "a README", if it has no guides


@dataclass(frozen=True, slots=True)
class Update:
    """What an add or a refresh did."""

    library: Library
    added: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    unchanged: int = 0
    embedded: int = 0  # passages that had no vector yet
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Drift:
    """One way in which docshelf.toml differs from the project."""

    # It lists another version, lacks a dependency, or lists a package that is no dependency.
    kind: Literal["version", "unlisted", "unused"]
    library: str  # its name in the file
    listed: str  # the source that the file has, if any
    wanted: str  # the source that matches the project, if any


@dataclass(frozen=True, slots=True)
class Updates:
    """What a refresh or sync of several libraries did. One that fails does not stop the others."""

    updates: tuple[Update, ...] = ()
    failures: tuple[Problem, ...] = ()  # the path is the library's name
    removed: tuple[str, ...] = ()
    drift: tuple[Drift, ...] = ()  # that a sync found, and left
    relisted: tuple[Drift, ...] = ()  # that it mended in docshelf.toml


@dataclass(frozen=True, slots=True)
class Section:
    ref: str
    page: str
    headings: tuple[str, ...]  # empty for the text above a page's first heading, whose ref is the page's
    tokens: int  # subsections included: what picking it costs
    url: str


class OutlineEntry(NamedTuple):
    """A section, a page, or the pages whose refs start alike, as those of a folder do."""

    ref: str
    title: str
    level: int  # of a section's heading, from 1
    tokens: int
    pages: int = 0  # none for a section


class Outline(NamedTuple):
    """A table of contents for someone to read."""

    libraries: tuple[Library, ...]
    entries: tuple[OutlineEntry, ...]
    pages: int  # that it covers
    is_overview: bool  # detail was left out, to keep it short


@dataclass(frozen=True, slots=True)
class Passage:
    ref: str
    page: str
    headings: tuple[str, ...]
    text: str
    url: str
    lines: tuple[int, int]  # in the stored page; 1-based, inclusive
    picked: bool = False
    stale: bool = False  # its file has been edited, and the library could not be refreshed
    version: str = ""  # of its library; empty if that has none


@dataclass(frozen=True, slots=True)
class Hit(Passage):
    score: float = 0.0


@dataclass(frozen=True, slots=True)
class Context:
    text: str
    tokens: int
    passages: tuple[Passage, ...]  # picks first, one passage a pick
    weak: bool = False  # nothing matched well: the docs may not answer the question
    notes: tuple[str, ...] = ()
    needs: int = 0  # if it is empty because no passage fits, the budget that the best one takes


@dataclass(frozen=True, slots=True)
class Meter:
    """What some picks cost, even when some are gone or they do not fit the budget."""

    picks: tuple[Passage, ...]  # those that exist, less any that lie within another
    picked_tokens: int
    gone: dict[str, str]  # why each of the others was not found
    context: Context | None  # None if the picks do not fit
    notes: tuple[str, ...] = ()  # where the sections of saved sets have moved


class PickSet(NamedTuple):
    """A saved set of picks, as it is kept."""

    name: str
    question: str
    sections: dict[str, str]  # each ref's signature, which is empty if the ref was written by hand
    project: bool = False  # kept in docshelf.toml


@dataclass(frozen=True, slots=True)
class Step:
    """One tick of a long job."""

    stage: str  # "Downloading", "Reading", "Embedding"
    done: int
    total: int | None = None


Progress = Callable[[Step], None]


def no_progress(step: Step) -> None:
    """The default for callers who do not watch."""
