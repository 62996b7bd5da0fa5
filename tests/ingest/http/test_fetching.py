import gzip

import pytest

from docshelf.errors import DocshelfError, LimitError, SourceError
from docshelf.ingest.http import addresses
from tests.support.sites import Response, Server, html, redirect
from tests.support.sources import read

OK = b"HTTP/1.1 200 OK\r\n"


def stream(opening, piece, pause):
    def route(handler):
        handler.wfile.write(opening)
        while not handler.server.stopping.wait(pause):
            handler.wfile.write(piece)

    return route


@pytest.mark.parametrize(
    "route",
    [stream(b"", b"", 0.1), stream(OK + b"X: ", b"x", 0.1), stream(OK + b"\r\n", b"x", 0.1)],
    ids=["silence", "trickling headers", "trickling body"],
)
def test_a_stalling_response_ends_at_the_time_limit(server, monkeypatch, route):
    monkeypatch.setenv("DOCSHELF_MAX_FETCH_SECONDS", "1")
    server.routes["/a.md"] = route
    with pytest.raises(SourceError, match="DOCSHELF_MAX_FETCH_SECONDS"):
        read(f"{server.url}/a.md")


@pytest.mark.parametrize(
    "route",
    [
        stream(OK + b"\r\n", b"x" * 2**16, 0),
        Response(gzip.compress(bytes(2**25)), headers={"Content-Encoding": "gzip"}),
        Response(headers={"Content-Length": 10**12}),
    ],
    ids=["endless", "gzip bomb", "declared"],
)
@pytest.mark.parametrize("name", ["a.md", "a.zip"])
def test_a_huge_response_ends_at_the_size_limit(server, monkeypatch, route, name):
    monkeypatch.setenv("DOCSHELF_MAX_DOCUMENT_MB", "1")
    monkeypatch.setenv("DOCSHELF_MAX_UNPACKED_MB", "2")
    server.routes[f"/{name}"] = route
    with pytest.raises(LimitError, match=r"DOCSHELF_MAX_\w+_MB"):
        read(f"{server.url}/{name}")


def test_a_cut_off_response_is_not_a_page(server):
    server.routes["/a.md"] = lambda handler: (
        handler.wfile.write(OK + b"Content-Length: 99\r\n\r\n# A") and None
    )
    with pytest.raises(SourceError, match="Cannot fetch"):
        read(f"{server.url}/a.md")


def test_a_server_that_is_down():
    with Server() as stopped:
        pass
    with pytest.raises(SourceError, match="Check the address and your connection"):
        read(stopped.url)


@pytest.mark.parametrize("spec", ["{url}/a.md", "pypi:kiln", "npm:kiln", "github:acme/kiln"])
def test_offline_forbids_every_fetch(server, monkeypatch, spec):
    monkeypatch.setenv("DOCSHELF_OFFLINE", "1")
    with pytest.raises(DocshelfError, match="DOCSHELF_OFFLINE"):
        read(spec.format(url=server.url))
    assert not server.requests


def test_a_login_goes_to_its_own_host_only_and_is_not_kept(server, other, caplog):
    caplog.set_level("INFO")
    server.routes["/a.md"] = redirect(f"{other.url}/a.md?signature=hunter2")
    other.routes["/a.md?signature=hunter2"] = "# A"
    result = read(server.url.replace("//", "//ann:hunter2@") + "/a.md")
    assert server.requests[0].headers["authorization"] == "Basic YW5uOmh1bnRlcjI="
    assert "authorization" not in other.requests[0].headers
    assert "hunter2" not in repr(result) + caplog.text


def test_the_proxy_setting_is_honoured(server, other, monkeypatch):
    monkeypatch.setenv("http_proxy", other.url)
    other.routes[f"{server.url}/a.md"] = "# Through the proxy"
    assert "Through the proxy" in read(f"{server.url}/a.md").text


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ],
)
def test_private_addresses(address):
    assert addresses.is_private(address)


class TestAPublicSite:
    """Only loopback is ever connected to: the first server's is taken for a public address."""

    @pytest.fixture(autouse=True)
    def public(self, server, other, monkeypatch):
        really_private = addresses.is_private
        monkeypatch.setattr(addresses, "is_private", lambda a: a != "public" and really_private(a))
        self.names = {"127.0.0.1": ["public"], "localhost": ["127.0.0.1"]}
        monkeypatch.setattr(addresses, "resolve", self.names.get)
        check = addresses.AddressGuard.check_address
        monkeypatch.setattr(
            addresses.AddressGuard,
            "check_address",
            lambda guard, host, address: check(guard, host, "public" if host == "127.0.0.1" else address),
        )
        self.private = f"http://localhost:{other.server_port}"
        other.fallback = "# Secret"

    @pytest.mark.parametrize("looked_up", ["127.0.0.1", "public"], ids=["by name", "by rebinding"])
    @pytest.mark.parametrize(
        "answer", [redirect, lambda url: f'<html><meta http-equiv="refresh" content="0;{url}">']
    )
    def test_cannot_redirect_to_a_private_address(self, server, other, looked_up, answer):
        self.names["localhost"] = [looked_up]
        server.routes["/"] = answer(f"{self.private}/a.md")
        with pytest.raises(SourceError, match="private address"):
            read(server.url)
        assert not other.requests

    def test_cannot_link_to_one(self, server, other):
        alternate = f'<link rel="alternate" type="text/markdown" href="{self.private}/a.md">'
        server.routes |= {
            "/": html("Home", f"{self.private}/", head=alternate),
            "/llms.txt": f"# A\n- [a]({self.private}/a.md)",
            "/robots.txt": f"Sitemap: {self.private}/map.xml",
            "/sitemap.xml": redirect(f"{self.private}/map.xml"),
        }
        assert list(read(server.url).pages) == ["index.html"]
        assert not other.requests


def test_a_private_site_that_the_user_names_may_lead_to_another(server, other):
    server.routes["/a.md"] = redirect(f"http://localhost:{other.server_port}/a.md")
    other.routes["/a.md"] = "# Inside"
    assert "Inside" in read(f"{server.url}/a.md").text
