"""Who may call the server: its own page, and programs that hold the key."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docshelf.tokens import BearerToken
from docshelf.web.replies import refusal

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, token: BearerToken) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = self._objection(Request(scope))
        await (refusal(*objection) if objection else self._app)(scope, receive, send_with_headers)

    def _objection(self, request: Request) -> tuple[int, str] | None:
        headers = request.headers
        host = headers.get("host", "").lower()
        # Any port will do, so that `ssh -L` works: it is the name that DNS rebinding cannot fake.
        if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            return 403, "This server answers to 127.0.0.1 and localhost only. Use the address it printed."
        is_api = request.scope["path"].startswith("/api/")
        foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        followed_link = headers.get("sec-fetch-dest") == "document" and not is_api
        if headers.get("origin", f"http://{host}") != f"http://{host}" or (foreign and not followed_link):
            return 403, "Other sites cannot call docshelf. Open the address that `docshelf serve` printed."
        if not is_api:
            return None
        # Not a cookie: a browser would send that to every other port on this machine.
        given = headers.get("authorization") or f"Bearer {request.query_params.get('key', '')}"
        if not self._token.admits(given):
            return (
                401,
                "The key is missing or wrong. Use the address that `docshelf serve` printed, with its ?key=.",
            )
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if request.method == "POST" and media_type != "application/json":
            return 415, "The body must be JSON. Send it with Content-Type: application/json."
        return None
