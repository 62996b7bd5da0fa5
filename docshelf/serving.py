"""What the MCP server and the page's server share: a socket on loopback, and each request's notices."""

import logging
import os
import socket
from contextvars import ContextVar

from docshelf.errors import DocshelfError

LOOPBACK = "127.0.0.1"
_notes: ContextVar[list[str]] = ContextVar("notes")


class Stopped(BaseException):
    """Ends a job that nobody waits for. Like Ctrl-C, it gets past `except Exception`."""


def listen(port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno or 0) if isinstance(error, OSError) else "It is not from 0 to 65535"
        raise DocshelfError(f"Cannot listen on port {port}: {cause}. Choose another --port.") from error
    # Without this, the body of each reply waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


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
