"""The two transports: stdio, and streamable HTTP on loopback."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING

from mcp.types import INVALID_REQUEST
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from docshelf.mcp.tools import ShelfServer
from docshelf.serving import LOOPBACK, listen

if TYPE_CHECKING:
    from docshelf.tokens import BearerToken

_NO_TOKEN = (
    "The token is missing or wrong. Send it as Authorization: Bearer TOKEN. "
    "The server said where it is when it started."
)


def serve_stdio(path: Path) -> None:
    server = ShelfServer(path)
    asyncio.run(_serve(server, server.run_stdio_async()))


def serve_http(path: Path, port: int, on_ready: "Callable[[str, BearerToken], object]") -> None:
    """`on_ready` gets the server's URL and token. Port 0 is any free one."""
    import uvicorn
    from mcp.server.transport_security import TransportSecuritySettings

    from docshelf.tokens import server_token

    with listen(port) as listener:
        token = server_token(path, "mcp")
        hosts = [f"{name}:{listener.getsockname()[1]}" for name in (LOOPBACK, "localhost")]
        security = TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
        )
        server = ShelfServer(path)
        app = _guarded(server.streamable_http_app(transport_security=security), token)
        config = uvicorn.Config(
            app, ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=1
        )
        on_ready(f"http://{hosts[0]}/mcp", token)
        asyncio.run(_serve(server, uvicorn.Server(config).serve([listener])))


def _guarded(app: ASGIApp, token: "BearerToken") -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or token.admits(Headers(scope=scope).get("authorization", "")):
            await app(scope, receive, send)
        else:
            error = {"jsonrpc": "2.0", "id": None, "error": {"code": INVALID_REQUEST, "message": _NO_TOKEN}}
            await JSONResponse(error, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    return guard


async def _serve(server: ShelfServer, transport: Coroutine[object, object, None]) -> None:
    server.warm_up()
    try:
        await transport
    finally:
        server.stop()
