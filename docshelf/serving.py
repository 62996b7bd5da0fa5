"""What the MCP server and the page's server share: what clients may do, and each request's notices."""

import logging
from contextvars import ContextVar
from dataclasses import dataclass

from docshelf.errors import DocshelfError
from docshelf.shelf import Shelf
from docshelf.specs import is_registry_package, parse_spec
from docshelf.store.locations import GivenLocation
from docshelf.types import Library, Progress, no_progress

_notes: ContextVar[list[str]] = ContextVar("notes")


class Stopped(BaseException):
    """Ends a job that nobody waits for. Like Ctrl-C, it gets past `except Exception`."""


class NotAllowedError(DocshelfError):
    """The server was started in a way that rules this out."""


@dataclass(frozen=True, slots=True)
class Access:
    """What a server's clients may do. It goes by how the server was started: a proxy hides who is calling."""

    is_remote: bool = False
    is_read_only: bool = False

    @property
    def keeps_chats(self) -> bool:
        """A team's users share one token, so the server could not tell whose chat is whose."""
        return not (self.is_remote or self.is_read_only)

    def open(
        self, location: GivenLocation, progress: Progress = no_progress, *, adds_packages: bool = False
    ) -> Shelf:
        """The shelf as these clients see it. With `adds_packages`, a read adds a package that it names."""
        return Shelf(
            location,
            progress=progress,
            add_sources="registry" if adds_packages else False,
            project=False if self.is_remote else None,
            read_only=self.is_read_only,
        )

    def check_write(self) -> None:
        if self.is_read_only:
            raise NotAllowedError("This server is read-only. Ask whoever runs it to make the change.")

    def check_add(self, source: str, name: str | None = None, embed: bool = True, **options: object) -> None:
        """Takes the arguments of `Shelf.add`, less `progress`."""
        self.check_write()
        if not self.is_remote:
            return
        if not is_registry_package(source):
            raise NotAllowedError(
                "Only pypi: and npm: packages can be added on this server. "
                "Ask whoever runs it to add any other source."
            )
        parse_spec(source)  # which refuses a URL or a path in place of the package's name
        # Any of these would change a library that others use, or put one under a name that they trust.
        is_forced = options.pop("force", False)
        if is_forced or not embed or any(value is not None for value in (name, *options.values())):
            raise NotAllowedError(
                "A package is added to this server under its own name, with no options. Leave them out."
            )

    def check_refresh(self, library: Library, force: bool = False) -> None:
        """Embedding a library needs only `check_write`, since it fetches nothing."""
        self.check_write()
        if self.is_remote and (force or not is_registry_package(library.source)):
            raise NotAllowedError(
                "Only pypi: and npm: packages can be refreshed on this server, and not by force. "
                f"Ask whoever runs it to refresh {library.label}."
            )

    def check_remove(self) -> None:
        """Of a library. Saved picks need only `check_write`."""
        self.check_write()
        if self.is_remote:
            raise NotAllowedError("Libraries cannot be removed on this server. Ask whoever runs it.")

    def check_chats(self) -> None:
        """Listing, loading, saving or removing a chat that is kept on the server's machine."""
        if not self.keeps_chats:
            raise NotAllowedError("This server keeps no chats. Start a new one.")

    def check_project(self) -> None:
        """Anything that reads the project in the server's folder: its dependencies, manifest or code."""
        if self.is_remote:
            raise NotAllowedError(
                "This server cannot see your project. Name each version, as in pypi:httpx==0.27.2."
            )


def collect_notes() -> list[str]:
    """A list that gathers the notices of the current request, whose client does not see stderr."""
    logging.getLogger("docshelf").addHandler(_HANDLER)
    notes: list[str] = []
    _notes.set(notes)
    return notes


def note(text: str) -> None:
    _notes.get([]).append(text)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


_HANDLER = _Notes(logging.WARNING)
