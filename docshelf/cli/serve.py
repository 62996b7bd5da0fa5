"""`docshelf serve`: the local page."""

import logging
import re
import sys
from argparse import Namespace
from contextlib import suppress

from docshelf.cli.output import emit, warn
from docshelf.shelf import Shelf
from docshelf.web.server import Server


def run(shelf: Shelf, args: Namespace) -> int:
    _tell_once()
    # In the page, a library is a name: only its Add button takes a source.
    with Shelf(shelf.path, add_sources=False) as served, suppress(KeyboardInterrupt):
        server = Server(served, args.port, args.model)
        warn("Open this address, and keep its key to yourself. Ctrl-C stops the server.")
        emit(server.url)
        sys.stdout.flush()
        server.run()
    return 0


def _tell_once() -> None:
    """A notice may come with every keystroke's search, and would scroll the address away."""
    told: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        gist = re.sub(r"[\d,]+", "", record.getMessage())  # a count may go down as the work goes on
        repeated = gist in told
        told.add(gist)
        return not repeated

    for handler in logging.getLogger("docshelf").handlers:
        handler.addFilter(is_new)
