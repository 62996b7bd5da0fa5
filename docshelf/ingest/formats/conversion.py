"""The state of one document's conversion, and its result."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Protocol

from docshelf.advice import Advice, Do, Notice
from docshelf.decoding import decode
from docshelf.errors import FormatError, SourceError
from docshelf.ingest.file_tree import Readable
from docshelf.ingest.formats import writing
from docshelf.ingest.formats.fields import Fields
from docshelf.ingest.formats.members import Members
from docshelf.settings import DOCUMENT_SIZE, Limit

INCLUDES = Limit("DOCSHELF_MAX_INCLUDES", 2000, "includes")
MAX_DEPTH = 40
_PREAMBLE = 200  # characters
TOO_DEEP = Notice(
    "The document is nested too deeply.", Advice(Do.EXCLUDE, "Flatten it, or leave it out with --exclude.")
)

Render = Callable[[str], str]  # from the markup of the surrounding document to Markdown
# From a label, or "#" and an id, to `Title <path#anchor>`; from "folder/" to its pages' names. Else empty.
Titles = Callable[[str], str]


def no_titles(label: str) -> str:
    return ""


@dataclass(frozen=True, slots=True)
class Converted:
    text: str
    title: str = ""
    links: tuple[str, ...] = ()  # HTML: every link of the whole page, unresolved but for <base>
    canonical: str = ""
    alternate: str = ""  # the page's Markdown twin
    uses_api: bool = False  # the text depends on Python sources
    included: frozenset[str] = frozenset()  # the files that it holds whole, or but for a title or marker


@dataclass(frozen=True, slots=True)
class Included:
    path: str
    text: str


class Format(Protocol):
    """A format's module. Only those that other formats can hold have `render`."""

    def convert(self, text: str, conversion: "Conversion") -> Converted: ...

    def render(self, text: str, conversion: "Conversion") -> str: ...


class ApiObjects(Protocol):
    """The source code that a page can quote, by dotted names. All but `has` take a name that it has."""

    def has(self, name: str) -> bool: ...

    def is_module(self, name: str) -> bool: ...

    def describe(
        self, name: str, members: Members, conversion: "Conversion", extra: Callable[[], str]
    ) -> str: ...

    def describe_module(self, name: str, members: Members, conversion: "Conversion") -> str: ...

    def summary(self, name: str, conversion: "Conversion") -> str: ...


@dataclass(slots=True)
class Conversion:
    path: str
    formats: Callable[[str], Format]  # by name: formats nest, and reach each other only through this
    files: Readable | None = None
    api: ApiObjects | None = None
    titles: Titles = no_titles
    uses_api: bool = False
    level: int = 0  # of the heading that the text being written is under
    module: str = ""  # Sphinx's current module
    owner: str = ""  # the qualified name of the class being described
    language: str = ""  # of literal blocks
    in_docstring: bool = False
    fields: Fields = field(default_factory=dict)  # of the page's front matter
    linked_pages: dict[str, tuple[str, str]] = field(default_factory=dict)  # by target: the title and path
    _open: list[str] = field(default_factory=list)
    _sizes: dict[str, int] = field(default_factory=dict)  # of the files found
    _whole: set[str] = field(default_factory=set)
    _depth: int = 0
    _includes: int = 0
    _room: int = field(default_factory=lambda: DOCUMENT_SIZE.value)

    def result(self, text: str, title: str = "") -> Converted:
        return Converted(text, title, uses_api=self.uses_api, included=frozenset(self._whole))

    def render(self, format: str, text: str) -> str:
        """A piece of another format within this document, as Markdown."""
        return self.formats(format).render(text, self)

    def find(self, target: str, *, anywhere_above: bool = False) -> Included | None:
        """The file that an include names.

        Site builders resolve some paths against a folder set in their configuration, which is not run. Such
        paths, and absolute ones, are tried against each folder above the page, the nearest first.
        """
        if self.files is None or "://" in target:
            return None
        target = target.replace("\\", "/")
        folders = [posixpath.dirname(path) for path in (*self._open[-1:], self.path)]
        if anywhere_above or target.startswith("/"):
            while folders[-1].strip("/"):
                folders.append(posixpath.dirname(folders[-1]))
        if target.startswith("/"):
            folders.sort(key=lambda folder: not self._is_site_root(folder))
        for folder in dict.fromkeys(folders):
            if file := self.read(posixpath.join(folder, target.lstrip("/"))):
                return file
        return None

    def read(self, path: str) -> Included | None:
        """The text file at a path from the top of the source, unless it is open already."""
        path = posixpath.normpath(path)
        if (
            self.files is None
            or path.partition("/")[0] in ("", ".", "..")
            or path in (self.path, *self._open)
        ):
            return None
        with suppress(SourceError):
            if (data := self.files.read(path)) is not None:
                self._sizes[path] = len((text := decode(data)).strip())
                return Included(path, text)
        return None

    def site_file(self, *names: str) -> Included | None:
        """The nearest of a site builder's settings files, which are read as data."""
        return next(filter(None, (self.find(name, anywhere_above=True) for name in names)), None)

    def _is_site_root(self, folder: str) -> bool:
        return self.files is not None and self.files.read(posixpath.join(folder, "conf.py")) is not None

    @contextmanager
    def including(self, file: Included) -> Iterator[None]:
        """While a file is open, paths are relative to it and it cannot be included again."""
        self._includes += 1
        if self._includes > INCLUDES.value:
            raise FormatError(str(INCLUDES.exceeded("The document")))
        self.grow(len(file.text))
        if self._sizes[file.path] - len(file.text) <= min(_PREAMBLE, len(file.text)):
            self._whole.add(file.path)
        self._open.append(file.path)
        with self.nested():
            yield
        self._open.pop()

    def grow(self, size: int) -> None:
        """Count text that the document pulls in or repeats."""
        self._room -= size
        if self._room < 0:
            raise FormatError(str(DOCUMENT_SIZE.exceeded("The document with all that it includes")))

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise FormatError(TOO_DEEP)
        yield
        self._depth -= 1

    @contextmanager
    def describing(self, owner: str) -> Iterator[None]:
        """Write under the heading of an API object."""
        outer = self.level, self.owner
        self.level, self.owner = self.subheading_level, owner
        yield
        self.level, self.owner = outer

    @property
    def subheading_level(self) -> int:
        return self.level + 1 if self.level else 2

    def subheading(self, text: str, anchor: str) -> str:
        return (
            writing.label(text) if self.in_docstring else writing.heading(self.subheading_level, text, anchor)
        )


def not_included(target: str) -> str:
    return f"(Not included: {writing.code_span(target)})"
