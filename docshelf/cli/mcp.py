"""`docshelf mcp`: serves the shelf until its client leaves or the user stops it."""

import shlex
import socket
from argparse import Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from docshelf.cli.output import warn
from docshelf.mcp.serving import McpEndpoint, serve_stdio
from docshelf.serving import Access
from docshelf.shelf import Shelf

if TYPE_CHECKING:
    from docshelf.hosting.server import HttpServer


def run(shelf: Shelf, args: Namespace) -> int:
    access = access_of(args)
    with suppress(KeyboardInterrupt):
        if args.port is None and not access.is_remote:
            serve_stdio(shelf.location, access)
            return 0
        from docshelf.hosting.server import HttpServer

        with access.open(shelf.location) as watched:
            server = HttpServer(watched, args.host, args.port, mcp=McpEndpoint(shelf.location, access))
            warn(f"Serving MCP at {server.origin}/mcp (Ctrl-C stops it).")
            explain_token(server)
            server.run()
    return 0


def access_of(args: Namespace) -> Access:
    return Access(is_remote=args.host is not None, is_read_only=args.read_only)


def explain_token(server: "HttpServer") -> None:
    """The token itself is not printed, since a server's output often goes to a log."""
    file = server.tokens.mcp[0].file
    secret = f"$(cat {shlex.quote(str(file))})" if file else "$DOCSHELF_TOKEN"
    url = f"{server.origin}/mcp"
    if server.is_everywhere:  # which is no address to call
        url = f"http://{socket.gethostname()}:{url.rpartition(':')[2]}"
    warn(f'A client must send "Authorization: Bearer TOKEN". The token is in {file or "DOCSHELF_TOKEN"}')
    warn("For Claude Code:")
    header = f'"Authorization: Bearer {secret}"'
    warn(f"  claude mcp add --transport http docshelf {shlex.quote(url)} --header {header}")
