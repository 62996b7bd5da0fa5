"""`docshelf mcp`: serves the shelf until its client leaves or the user stops it."""

import shlex
from argparse import Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from docshelf.cli.output import warn
from docshelf.mcp.serving import serve_http, serve_stdio
from docshelf.shelf import Shelf

if TYPE_CHECKING:
    from docshelf.tokens import BearerToken


def run(shelf: Shelf, args: Namespace) -> int:
    with suppress(KeyboardInterrupt):
        if args.port is None:
            serve_stdio(shelf.path)
        else:
            serve_http(shelf.path, args.port, _explain)
    return 0


def _explain(url: str, token: "BearerToken") -> None:
    """The token itself is not printed, since a server's output often goes to a log."""
    secret = f"$(cat {shlex.quote(str(token.file))})" if token.file else "$DOCSHELF_TOKEN"
    warn(f"Serving MCP at {url} (Ctrl-C stops it).")
    warn(
        f'A client must send "Authorization: Bearer TOKEN". The token is in {token.file or "DOCSHELF_TOKEN"}'
    )
    warn("For Claude Code:")
    warn(f'  claude mcp add --transport http docshelf {url} --header "Authorization: Bearer {secret}"')
