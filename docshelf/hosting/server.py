"""One HTTP server, for the page, for MCP or for both."""

import asyncio
import socket
from collections.abc import Callable
from typing import Protocol

import uvicorn
from anyio.to_thread import current_default_thread_limiter
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from docshelf.errors import DocshelfError
from docshelf.hosting.guard import MCP_PATH, Guard, Tokens
from docshelf.hosting.health import HEALTH_PATH, Health
from docshelf.hosting.listening import LOOPBACK, Address, listen, listen_on_usual_port, resolve
from docshelf.settings import ADDS_AT_ONCE, WAITING_ADDS
from docshelf.shelf import Shelf
from docshelf.tokens import chosen_token, server_token

_SHORTEST_TEAM_TOKEN = 16
_MAKE_A_TOKEN = "Set DOCSHELF_TOKEN to a long secret, such as the output of `openssl rand -hex 32`."
_IDLE_SECONDS = 75  # longer than a proxy keeps a connection, or it may send on one that is just being closed
_NOT_FOUND = JSONResponse({"error": f"There is nothing here. MCP is at {MCP_PATH}."}, 404)


class LazyApp(Protocol):
    def start(self) -> object:
        """Begin to load. The first request does so too."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None: ...


class HttpServer:
    """Listens from the moment it is made, and answers once it runs. Given a `host`, it is a team's."""

    def __init__(
        self,
        shelf: Shelf,
        host: str | None,
        port: int | None,
        *,
        page: ASGIApp | None = None,
        mcp: LazyApp | None = None,
    ) -> None:
        is_remote = host is not None
        address = resolve(LOOPBACK if host is None else host)
        self.tokens = _team_tokens(shelf, address) if is_remote else _own_tokens(shelf, bool(page), bool(mcp))
        # One user's page seldom gets a call for MCP, and should not wait for it to load.
        self._early = mcp if is_remote or not page else None
        self._most_adds = ADDS_AT_ONCE.value + WAITING_ADDS.value
        guard = Guard(_by_path(shelf.ping, page, mcp), self.tokens, is_remote=is_remote)
        config = uvicorn.Config(
            guard,
            lifespan="off",
            ws="none",
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = uvicorn.Server(config)
        self._socket = (
            listen_on_usual_port(address, or_any=not is_remote) if port is None else listen(address, port)
        )
        self.origin = address.origin(self._socket.getsockname()[1])
        self.is_everywhere = address.is_everywhere

    def run(self) -> None:
        asyncio.run(self._serve(self._socket))

    def stop(self) -> None:
        self._uvicorn.should_exit = True

    async def _serve(self, listener: socket.socket) -> None:
        # Each add holds a thread while it waits, and must leave the usual number for searches.
        current_default_thread_limiter().total_tokens += self._most_adds
        if self._early:
            self._early.start()
        await self._uvicorn.serve([listener])


def _by_path(ping: Callable[[], object], page: ASGIApp | None, mcp: ASGIApp | None) -> ASGIApp:
    parts = {HEALTH_PATH: Health(ping), MCP_PATH: mcp}

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        await (parts.get(scope["path"]) or page or _NOT_FOUND)(scope, receive, send)

    return route


def _own_tokens(shelf: Shelf, has_page: bool, has_mcp: bool) -> Tokens:
    """The page can do all that an agent can, so its key opens both. The agents' token opens only MCP."""
    page = [server_token(shelf.path, "page")] if has_page else []
    return Tokens(page, [server_token(shelf.path, "mcp"), *page] if has_mcp else [])


def _team_tokens(shelf: Shelf, address: Address) -> Tokens:
    if not address.is_loopback and not chosen_token():
        raise DocshelfError(f"Other machines can reach {address.host}, so a token is needed. {_MAKE_A_TOKEN}")
    token = server_token(shelf.path, "team")
    if len(token.secret) < _SHORTEST_TEAM_TOKEN:
        raise DocshelfError(
            f"A token of under {_SHORTEST_TEAM_TOKEN} characters could be guessed. {_MAKE_A_TOKEN}"
        )
    return Tokens([token], [token])
