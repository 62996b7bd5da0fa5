"""Who may call a server, and with how much: its own page, and programs that hold a token."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docshelf.hosting.pacing import Paced
from docshelf.settings import REQUEST_SIZE
from docshelf.tokens import BearerToken

MCP_PATH = "/mcp"
_INVALID_REQUEST = -32600  # in JSON-RPC
_PROXY_HEADERS = frozenset(
    {"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"}
)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Accel-Buffering": "no",  # nginx then passes on each piece of a stream as it comes
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "DENY",
}


class Tokens(NamedTuple):
    """Those that open each part of a server."""

    page: Sequence[BearerToken]
    mcp: Sequence[BearerToken]


class _RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    def response(self, path: str) -> Response:
        in_json_rpc = {
            "jsonrpc": "2.0",
            "id": None,
            "error": {"code": _INVALID_REQUEST, "message": str(self)},
        }
        headers = {"WWW-Authenticate": "Bearer"} if self.status == 401 else None
        return JSONResponse(in_json_rpc if path == MCP_PATH else {"error": str(self)}, self.status, headers)


class Guard:
    def __init__(self, app: ASGIApp, tokens: Tokens, *, is_remote: bool) -> None:
        self._app = app
        self._for_calls = Paced(app) if is_remote else app
        self._tokens = tokens
        self._is_remote = is_remote
        self._most_bytes = REQUEST_SIZE.value

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope, receive)
        try:
            if not self._is_remote:
                _require_direct(request)
            self._require_own_site(request)
            if _is_call(request):
                self._require_token(request)
                receive = _replaying(await self._body(request), receive)
        except _RefusedError as refused:
            await refused.response(scope["path"])(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        else:
            await (self._for_calls if _is_call(request) else self._app)(scope, receive, send_with_headers)

    def _require_own_site(self, request: Request) -> None:
        headers = request.headers
        site, origin = headers.get("sec-fetch-site"), headers.get("origin")
        followed_link = headers.get("sec-fetch-dest") == "document" and not _is_call(request)
        is_own = site in (None, "same-origin", "none") or followed_link
        if origin is not None and not self._is_remote:
            is_own &= origin == f"http://{headers['host'].lower()}"
        elif origin is not None and site is None:
            # A proxy changes the scheme and the port, and may move the name to another header.
            hosts = f"{headers.get('host', '')},{headers.get('x-forwarded-host', '')}".split(",")
            is_own = _host_name(origin) in {_host_name(f"//{each.strip()}") for each in hosts} - {None}
        if not is_own:
            advice = "Open the address that the server printed."
            if self._is_remote:
                advice = "Open the server's own address. A proxy must pass on the Host header."
            raise _RefusedError(403, f"Other sites cannot call docshelf. {advice}")

    def _require_token(self, request: Request) -> None:
        # Not a cookie: a browser would send that to every other port on this machine.
        given = request.headers.get("authorization", "")
        if request.scope["path"] == MCP_PATH:
            tokens = self._tokens.mcp
        else:
            tokens, given = self._tokens.page, given or f"Bearer {request.query_params.get('key', '')}"
        if any(token.admits(given) for token in tokens):
            return
        message = "The token is missing or wrong. Send it as Authorization: Bearer TOKEN. "
        if self._is_remote:
            message += "Whoever runs the server has it."
        elif request.scope["path"] == MCP_PATH:
            message += "The server said where it is when it started."
        else:
            message = "The key is missing or wrong. Use the address that the server printed, with its ?key=."
        raise _RefusedError(401, message)

    async def _body(self, request: Request) -> bytes:
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if request.method == "POST" and media_type != "application/json":
            raise _RefusedError(415, "The body must be JSON. Send it with Content-Type: application/json.")
        self._require_room(int(request.headers.get("content-length", 0)))
        body = bytearray()
        async for piece in request.stream():
            body += piece
            self._require_room(len(body))
        return bytes(body)

    def _require_room(self, size: int) -> None:
        if size > self._most_bytes:
            raise _RefusedError(413, str(REQUEST_SIZE.exceeded("The request")))


def _is_call(request: Request) -> bool:
    """The page's own files and the health check are open to all."""
    path: str = request.scope["path"]
    return path == MCP_PATH or path.startswith("/api/")


def _require_direct(request: Request) -> None:
    """One user's server can add any of their files, so it must not be passed on to others."""
    headers = request.headers
    # Any port will do, so that `ssh -L` works: it is the name that DNS rebinding cannot fake.
    if headers.get("host", "").lower().partition(":")[0] not in ("127.0.0.1", "localhost"):
        raise _RefusedError(
            403,
            "This server answers to 127.0.0.1 and localhost only. Use the address it printed. "
            "To put it behind a proxy, start it with --host 127.0.0.1.",
        )
    # With a bare proxy_pass, nginx adds no header. But it speaks HTTP/1.0, which no browser or agent does.
    if request.scope["http_version"] == "1.0" or not _PROXY_HEADERS.isdisjoint(headers):
        raise _RefusedError(
            403, "This server is for one user, and takes no proxy. Start it with --host 127.0.0.1 to use one."
        )


def _host_name(url: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(url).hostname
    return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    """The body again, and then the client's leaving."""
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
