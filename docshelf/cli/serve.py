"""`docshelf serve`: the page and MCP, for one user or for a team."""

import re
import sys
from argparse import Namespace
from contextlib import suppress

from docshelf.cli.mcp import access_of, explain_token
from docshelf.cli.notices import tell_once
from docshelf.cli.output import emit, warn
from docshelf.mcp.serving import McpEndpoint
from docshelf.shelf import Shelf
from docshelf.web.server import Server


def run(shelf: Shelf, args: Namespace) -> int:
    # A notice may come with every keystroke's search, with a count that goes down as embedding goes on.
    tell_once(lambda notice: re.sub(r"[\d,]+ passages", "", notice))
    access = access_of(args)
    # In one user's page, a library is a name. A team's clients name the versions that they want.
    with access.open(shelf.location, adds_packages=access.is_remote) as served, suppress(KeyboardInterrupt):
        mcp = McpEndpoint(shelf.location, access)
        server = Server(served, args.port, args.model, host=args.host, is_read_only=args.read_only, mcp=mcp)
        if access.is_remote:
            manner = ", read-only" * access.is_read_only
            warn(f"Serving the page and MCP to a team{manner}. Ctrl-C stops the server.")
            explain_token(server)
        else:
            warn("Open this address, and keep its key to yourself. Ctrl-C stops the server.")
        emit(server.url)
        sys.stdout.flush()
        server.run()
    return 0
