"""`docshelf serve`: the local page."""

import re
import sys
from argparse import Namespace
from contextlib import suppress

from docshelf.cli.notices import tell_once
from docshelf.cli.output import emit, warn
from docshelf.shelf import Shelf
from docshelf.web.server import Server


def run(shelf: Shelf, args: Namespace) -> int:
    # A notice may come with every keystroke's search, with a count that goes down as embedding goes on.
    tell_once(lambda notice: re.sub(r"[\d,]+", "", notice))
    # In the page, a library is a name: only its Add button takes a source.
    with Shelf(shelf.path, add_sources=False) as served, suppress(KeyboardInterrupt):
        server = Server(served, args.port, args.model)
        warn("Open this address, and keep its key to yourself. Ctrl-C stops the server.")
        emit(server.url)
        sys.stdout.flush()
        server.run()
    return 0
