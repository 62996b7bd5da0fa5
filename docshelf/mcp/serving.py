"""The two transports: stdio, and streamable HTTP on loopback."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path

from docshelf.mcp.tools import ShelfServer
from docshelf.serving import LOOPBACK, listen

_WARM_AFTER_SECONDS = 0.3  # by then a client has its list of tools, which loading the model would slow


def serve_stdio(path: Path) -> None:
    server = ShelfServer(path)
    asyncio.run(_serve(server, server.run_stdio_async()))


def serve_http(path: Path, port: int, on_ready: Callable[[str], object]) -> None:
    """`on_ready` gets the server's URL. Port 0 is any free one."""
    import uvicorn
    from mcp.server.transport_security import TransportSecuritySettings

    with listen(port) as listener:
        hosts = [f"{name}:{listener.getsockname()[1]}" for name in (LOOPBACK, "localhost")]
        security = TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
        )
        server = ShelfServer(path)
        app = server.streamable_http_app(transport_security=security)
        config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=1)
        on_ready(f"http://{hosts[0]}/mcp")
        asyncio.run(_serve(server, uvicorn.Server(config).serve([listener])))


async def _serve(server: ShelfServer, transport: Coroutine[object, object, None]) -> None:
    server.calls.in_background("Warming", lambda: server.shelf.context("start"), _WARM_AFTER_SECONDS)
    try:
        await transport
    finally:
        server.calls.stop()
