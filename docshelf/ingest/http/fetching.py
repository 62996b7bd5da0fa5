"""HTTP within limits of size, time and address. Every request of every source goes through here."""

import socket
import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache, cached_property
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Self
from urllib.request import getproxies, proxy_bypass
from weakref import WeakSet

import httpx2

from docshelf import __version__
from docshelf.errors import SourceError
from docshelf.ingest.http.addresses import AddressGuard
from docshelf.settings import DOCUMENT_SIZE, FETCH_TIME, MB, UNPACKED_SIZE, offline, while_offline
from docshelf.types import Progress, Step

AGENT = "docshelf"
MAX_REDIRECTS = 10
_ATTEMPTS = 3
_FIRST_BACKOFF = 0.2  # seconds
_WATCH_INTERVAL = 0.1  # seconds
_BUSY = (429, 502, 503, 504)
_HEADERS = {"User-Agent": f"{AGENT}/{__version__}", "Accept": "*/*", "Accept-Encoding": "gzip"}


class FetchError(SourceError):
    """No answer came, or the answer was an error status."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status

    @property
    def gone(self) -> bool:
        return self.status in (404, 410)


@dataclass(frozen=True)
class Response:
    url: str
    status: int  # under 400
    headers: httpx2.Headers
    file: IO[bytes]

    @cached_property
    def body(self) -> bytes:
        return self.file.read()

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def redirect(self) -> str:
        return self.headers.get("location", "") if self.status in (301, 302, 303, 307, 308) else ""

    @property
    def validators(self) -> dict[str, str]:
        """The request headers that ask whether the resource has changed since this response."""
        modified, now = _moment(self.headers.get("last-modified")), _moment(self.headers.get("date"))
        if modified and now and 0 <= now - modified < 2:
            return {}  # Servers make both from a time in whole seconds, so an edit right now would not show.
        names = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}
        values = {ask: self.headers.get(name, "") for ask, name in names.items()}
        return {ask: value for ask, value in values.items() if value and value.isascii()}


def basic(login: str) -> str:
    """The Authorization header for USER:PASSWORD, if there is one."""
    return login and "Basic " + b64encode((login if ":" in login else f"{login}:").encode()).decode()


class _Line(threading.local):
    """One thread's connections, so that they can be cut when its time is up."""

    def __init__(self) -> None:
        self.transports: dict[str | None, httpx2.HTTPTransport] = {}
        self.sockets: WeakSet[socket.socket] = WeakSet()


class Fetcher:
    """Fetches from `home`, an address that the user gave, and wherever that leads. Safe across threads."""

    def __init__(
        self,
        home: str,
        authorization: str = "",
        *,
        from_link: bool = False,
        cert: str = "",
        authorization_for: Callable[[str], str] = lambda host: "",
    ) -> None:
        """With `from_link`, a stranger's link starts the fetch, and no private host but `home` is allowed.

        `authorization` goes to `home` alone. Any other host gets what `authorization_for` has for its name.
        """
        self._home = _parse(home) if home.startswith("http") or not from_link else httpx2.URL()
        self._authorization, self._authorization_for = authorization, authorization_for
        self._guard = AddressGuard(self._home.raw_host.decode(), home_leads_on=not from_link)
        self._cert = cert
        self._line = _Line()
        self._opened: list[httpx2.HTTPTransport] = []
        self._proxy = cache(proxy_for)
        self._turn = threading.Lock()
        self._not_before = 0.0
        self._closed = threading.Event()
        self._deadlines: dict[Callable[[], None], float] = {}  # by the function that cuts the exchange
        self.delay = 0.0  # seconds between requests

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        """Also ends the requests that other threads are waiting on."""
        self._closed.set()
        for cut in self._deadlines.copy():
            cut()
        for transport in self._opened:
            transport.close()

    def _watch(self) -> None:
        """One thread for all deadlines: a timer each would be much of the cost of an unchanged page."""
        while not self._closed.wait(_WATCH_INTERVAL):
            for cut, deadline in self._deadlines.copy().items():
                if deadline <= time.monotonic():
                    cut()

    def get(
        self, url: str, headers: Mapping[str, str] = {}, *, follow: bool = True, base: str = ""
    ) -> Response:
        url = str(_parse(url, base)) if base else url
        return self._follow(url, headers, None) if follow else self._retry(url, headers, None)

    def download(self, url: str, progress: Progress, headers: Mapping[str, str] = {}) -> Response:
        """Fetch an archive. It has the time limit anew for each megabyte, and the caller closes its file."""
        return self._follow(url, {"Accept-Encoding": "identity", **headers}, progress)

    def _follow(self, url: str, headers: Mapping[str, str], progress: Progress | None) -> Response:
        response = self._retry(url, headers, progress)
        for _ in range(MAX_REDIRECTS):
            if not response.redirect:
                return response
            response = self._retry(str(_parse(response.redirect, base=response.url)), headers, progress)
        raise FetchError(f"{_shown(url)} redirects endlessly. Check the address in a browser.")

    def _retry(self, url: str, headers: Mapping[str, str], progress: Progress | None) -> Response:
        if offline():
            raise FetchError(while_offline(_shown(url)))
        attempt = 0
        while True:
            attempt += 1
            self._wait_for_turn(url)
            try:
                response = self._request(url, headers, progress)
            except (httpx2.RequestError, OSError) as error:
                # A server may drop a kept-alive connection at any moment.
                if isinstance(error, httpx2.ReadError | httpx2.RemoteProtocolError) and attempt < _ATTEMPTS:
                    continue
                cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
                raise FetchError(
                    f"Cannot fetch {_shown(url)}: {cause}. Check the address and your connection."
                ) from error
            if response.status < 400:
                return response
            if response.status in _BUSY:
                pause = _retry_after(response) or _FIRST_BACKOFF * attempt
                self._not_before = max(self._not_before, time.monotonic() + pause)
            if response.status not in _BUSY or attempt == _ATTEMPTS:
                raise _status_error(response)

    def _wait_for_turn(self, url: str) -> None:
        with self._turn:
            while (pause := self._not_before - time.monotonic()) > 0 and not self._closed.is_set():
                if pause > FETCH_TIME.value:
                    limit = FETCH_TIME.exceeded(f"the wait of {pause:,.0f} seconds that it asks for")
                    raise FetchError(f"{_shown(url)} was not fetched: {limit}")
                self._closed.wait(pause)
            if self.delay:
                self._not_before = time.monotonic() + self.delay
        if self._closed.is_set():
            raise FetchError("The fetch was stopped. Try again.")

    def _request(self, url: str, headers: Mapping[str, str], progress: Progress | None) -> Response:
        target = _parse(url)
        host = target.raw_host.decode()
        self._guard.check_name(host)
        proxy = self._proxy(target.scheme, host)
        sent = {**_HEADERS, **headers}
        if authorization := self._authorization_of(target):
            sent["Authorization"] = authorization

        def trace(event: str, info: dict[str, Any]) -> None:
            if event.endswith(("connect_tcp.complete", "start_tls.complete")):
                stream = info["return_value"]
                self._line.sockets.add(stream.get_extra_info("socket"))
                try:
                    if not proxy:
                        self._guard.check_address(host, stream.get_extra_info("server_addr")[0])
                except SourceError:
                    stream.close()
                    raise

        extensions = {"trace": trace, "timeout": httpx2.Timeout(FETCH_TIME.value).as_dict()}
        request = httpx2.Request("GET", target, headers=sent, extensions=extensions)
        with (
            self._deadline(url) as extend,
            closing(self._transport(proxy).handle_request(request)) as incoming,
        ):
            incoming.request = request
            file = _receive(incoming, _shown(url), progress, extend)
        return Response(url, incoming.status_code, incoming.headers, file)

    def _authorization_of(self, target: httpx2.URL) -> str:
        if self._authorization and (target.scheme, target.netloc) == (self._home.scheme, self._home.netloc):
            return self._authorization
        is_downgrade = (self._home.scheme, target.scheme) == ("https", "http")
        return "" if is_downgrade else self._authorization_for(target.host)

    @contextmanager
    def _deadline(self, url: str) -> Iterator[Callable[[], None]]:
        """Limit the whole exchange. Socket timeouts restart with each byte, so a trickle outlasts them."""
        sockets, expired = self._line.sockets, threading.Event()

        def cut() -> None:
            expired.set()
            for connection in list(sockets):
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

        def extend() -> None:
            self._deadlines[cut] = time.monotonic() + FETCH_TIME.value

        try:
            extend()
            yield extend
        except httpx2.TimeoutException:
            expired.set()
        except (httpx2.RequestError, OSError):
            if not expired.is_set():
                raise
        finally:
            self._deadlines.pop(cut, None)
        if expired.is_set():
            raise FetchError(str(FETCH_TIME.exceeded(f"The answer from {_shown(url)}")))

    def _transport(self, proxy: str | None) -> httpx2.HTTPTransport:
        if proxy not in self._line.transports:
            try:
                transport = httpx2.HTTPTransport(verify=self._tls, proxy=proxy)
            except (ValueError, ImportError, httpx2.InvalidURL) as error:
                raise FetchError("The proxy cannot be used. Set HTTPS_PROXY to an http:// URL.") from error
            self._line.transports[proxy] = transport
            self._opened.append(transport)
        return self._line.transports[proxy]

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context(cafile=self._cert) if self._cert else httpx2.create_ssl_context()


def _receive(
    incoming: httpx2.Response, name: str, progress: Progress | None, extend: Callable[[], None]
) -> IO[bytes]:
    if not incoming.is_success:
        if incoming.status_code == 304:
            incoming.read()  # It has no body, and reading that frees the connection for the next request.
        return BytesIO()
    limit = UNPACKED_SIZE if progress else DOCUMENT_SIZE
    length = incoming.headers.get("content-length", "")
    total = int(length) if length.isdecimal() else None
    limit.check(total or 0, name)
    file: IO[bytes] = SpooledTemporaryFile(DOCUMENT_SIZE.value) if progress else BytesIO()  # noqa: SIM115
    try:
        for chunk in incoming.iter_bytes():
            before = file.tell()
            limit.check(before + len(chunk), name)
            file.write(chunk)
            if progress:
                progress(Step("Downloading", file.tell(), total))
                if before // MB < file.tell() // MB:
                    extend()
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return file


def _parse(url: str, base: str = "") -> httpx2.URL:
    with suppress(httpx2.InvalidURL, ValueError):
        parsed = httpx2.URL(base).join(url) if base else httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and 0 < (parsed.port or 1) < 2**16:
            return parsed.copy_with(userinfo=b"") if parsed.userinfo else parsed
    raise FetchError(f"{_shown(url)[:200]!r} is not a valid http(s) address. Check the link.")


def _shown(url: str) -> str:
    """Queries are left out of messages, because signed links carry tokens in them."""
    return url.partition("?")[0]


def proxy_for(scheme: str, host: str) -> str | None:
    proxies = getproxies()
    proxy = None if proxy_bypass(host) else proxies.get(scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _moment(text: str | None) -> float | None:
    try:
        return parsedate_to_datetime(text or "").timestamp()
    except (ValueError, OverflowError):
        return None


def _retry_after(response: Response) -> float:
    value = response.headers.get("retry-after", "").strip()
    return float(value) if value.isdecimal() else max(0, (_moment(value) or 0) - time.time())


def _status_error(response: Response) -> FetchError:
    if response.status in (401, 403):
        advice = "Check that you have access to it."
    else:
        advice = "Try again later." if response.status >= 429 else "Check the address."
    status = f"{response.status} {httpx2.codes.get_reason_phrase(response.status)}".strip()
    return FetchError(f"{_shown(response.url)} answered {status}. {advice}", response.status)
