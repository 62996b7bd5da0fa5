"""The notices of a command, on stderr."""

import logging
from collections.abc import Callable

from docshelf.cli.output import warn

notify = logging.getLogger("docshelf").warning


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def tell_once(gist: Callable[[str], str] = str) -> None:
    """From now on, a notice is printed only if none with the same gist has been.

    A command that searches several times would give each search's notices again.
    """
    told: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        said = gist(record.getMessage())
        repeated = said in told
        told.add(said)
        return not repeated or record.name == "docshelf.health"  # each outage is news

    for handler in logging.getLogger("docshelf").handlers:
        if isinstance(handler, Notices):
            handler.addFilter(is_new)
