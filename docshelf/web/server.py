"""The routes, and a server for them on loopback."""

import mimetypes
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import uvicorn
from pydantic_core import from_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from docshelf import settings
from docshelf.errors import DocshelfError
from docshelf.serving import LOOPBACK, Access, listen
from docshelf.shelf import Shelf
from docshelf.tokens import server_token
from docshelf.web.actions import Actions
from docshelf.web.guard import Guard
from docshelf.web.markdown import code_styles
from docshelf.web.replies import outcome, refusal, reply, streamed

USUAL_PORT = 4417
_BYTES_PER_CHARACTER = 12  # at most, as JSON escapes


class Server:
    """Listens from the moment it is made, and answers once it runs."""

    def __init__(self, shelf: Shelf, port: int | None = None, model: str | None = None) -> None:
        token = server_token(shelf.path, "page")
        self.key = token.secret
        config = uvicorn.Config(
            Guard(_routes(Actions(shelf, model), Access()), token),
            lifespan="off",
            ws="none",
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = uvicorn.Server(config)
        self._socket = _listen(port)
        self.origin = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}"
        self.url = f"{self.origin}/?key={quote(self.key, safe='')}"

    def run(self) -> None:
        self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(DocshelfError):
            return listen(USUAL_PORT)
    return listen(port or 0)


def _routes(page: Actions, access: Access) -> ASGIApp:
    actions = page.by_name()

    async def call(request: Request) -> Response:
        if not (action := actions.get(request.path_params["action"])):
            return refusal(404, f"There is no such action. Use one of: {', '.join(actions)}.")
        try:
            arguments = from_json(await request.body())
        except (ValueError, ClientDisconnect):
            arguments = None
        if not isinstance(arguments, dict):
            return refusal(400, 'The body is not a JSON object. Send one such as {"question": "..."}.')
        status, body = await run_in_threadpool(outcome, lambda: action(**arguments), access)
        return streamed(body["result"], access) if callable(body.get("result")) else reply(status, body)

    # Windows takes this from its registry, where it is often wrong, and a browser then refuses the module.
    mimetypes.add_type("text/javascript", ".js")
    return Starlette(
        routes=[
            Mount("/api", routes=[Route("/{action}", call, methods=["POST"])]),
            Route("/css/code.css", lambda request: Response(code_styles(), media_type="text/css")),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ],
        max_body_size=settings.MB + settings.QUESTION_LENGTH.value * _BYTES_PER_CHARACTER,
    )
