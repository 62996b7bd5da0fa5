"""The page's routes, and a server for them."""

import mimetypes
from pathlib import Path
from urllib.parse import quote

from pydantic_core import from_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from docshelf.hosting.server import HttpServer, LazyApp
from docshelf.serving import Access
from docshelf.shelf import Shelf
from docshelf.web.actions import Actions
from docshelf.web.markdown import code_styles
from docshelf.web.replies import outcome, refusal, reply, streamed


class Server(HttpServer):
    def __init__(
        self,
        shelf: Shelf,
        port: int | None = None,
        model: str | None = None,
        *,
        host: str | None = None,
        is_read_only: bool = False,
        mcp: LazyApp | None = None,
    ) -> None:
        access = Access(is_remote=host is not None, is_read_only=is_read_only)
        super().__init__(shelf, host, port, page=_routes(Actions(shelf, model, access), access), mcp=mcp)
        self.key = self.tokens.page[0].secret
        # A team's address goes to a log, and its page asks for the token.
        self.url = f"{self.origin}/" + ("" if access.is_remote else f"?key={quote(self.key, safe='')}")


def _routes(page: Actions, access: Access) -> ASGIApp:
    actions = page.by_name()

    async def call(request: Request) -> Response:
        if not (action := actions.get(request.path_params["action"])):
            return refusal(404, f"There is no such action. Use one of: {', '.join(actions)}.")
        try:
            arguments = from_json(await request.body())
        except ValueError:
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
    )
