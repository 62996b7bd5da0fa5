"""`docshelf mcp`: serves the shelf until its client leaves or the user stops it."""

from argparse import Namespace
from contextlib import suppress

from docshelf.cli.output import warn
from docshelf.mcp.serving import serve_http, serve_stdio
from docshelf.shelf import Shelf


def run(shelf: Shelf, args: Namespace) -> int:
    with suppress(KeyboardInterrupt):
        if args.port is None:
            serve_stdio(shelf.path)
        else:
            serve_http(shelf.path, args.port, lambda url: warn(f"Serving MCP at {url} (Ctrl-C stops it)."))
    return 0
