"""The two transports: stdio, and streamable HTTP. The SDK is slow to import, so it is loaded late."""

import asyncio
import logging
from typing import TYPE_CHECKING

from starlette.types import ASGIApp, Receive, Scope, Send

from docshelf.serving import Access
from docshelf.settings import REQUEST_SIZE
from docshelf.store.locations import GivenLocation

if TYPE_CHECKING:
    from docshelf.mcp.tools import ShelfServer


def serve_stdio(location: GivenLocation, access: Access) -> None:
    server = _load(location, access)
    try:
        asyncio.run(server.run_stdio_async())
    finally:
        server.stop()


class McpEndpoint:
    """An ASGI app, which lives until its event loop ends."""

    def __init__(self, location: GivenLocation, access: Access) -> None:
        self._location = location
        self._access = access
        self._running: asyncio.Task[None] | None = None
        self._app: asyncio.Future[ASGIApp]

    def start(self) -> None:
        if not self._running:
            self._app = asyncio.get_running_loop().create_future()
            self._running = asyncio.create_task(self._run())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.start()
        app = await asyncio.shield(self._app)
        await app(scope, receive, send)

    async def _run(self) -> None:
        try:
            server = await asyncio.to_thread(_load, self._location, self._access)
        except Exception as error:
            logging.getLogger("docshelf").warning("MCP cannot be served: it failed with %r.", error)
            self._app.set_exception(error)
            return
        from mcp.server.transport_security import TransportSecuritySettings

        app = server.streamable_http_app(
            # Only roots need a session. With none, any server behind a load balancer can take any call.
            stateless_http=self._access.is_remote,
            # The guard in front has seen to these two.
            max_request_body_size=REQUEST_SIZE.value,
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        try:
            async with server.session_manager.run():
                self._app.set_result(app)
                await asyncio.Event().wait()
        finally:
            server.stop()


def _load(location: GivenLocation, access: Access) -> "ShelfServer":
    from docshelf.mcp.tools import ShelfServer

    server = ShelfServer(location, access)
    server.warm_up()
    return server
