"""Two servers behind a real nginx that ends TLS, with the settings that the manual gives."""

import asyncio
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import sync_playwright

from tests.conftest import ROOT
from tests.hosting.conftest import publish
from tests.support.agents import text_of
from tests.support.projects import needs
from tests.support.teams import TOKEN, serving
from tests.web.conftest import QUIET

pytestmark = [needs("nginx"), needs("openssl")]
MANUAL = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/server.md").read_text("utf-8"), re.DOTALL)[1]
BROWSER = os.environ.get("DOCSHELF_TEST_BROWSER") or "chromium"
AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}


@contextmanager
def nginx(folder, settings, origins):
    """The proxy's address, and what a client needs to trust it."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout docs.key -out docs.crt -subj /CN=docs"
    subprocess.run(
        [*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    servers = "".join(f"server {origin.removeprefix('http://')};" for origin in origins)
    settings = settings.replace("server 127.0.0.1:4417;", servers).replace("/etc/ssl/docshelf", str(folder))
    settings = settings.replace("listen 443", f"listen 127.0.0.1:{port}")
    temporary = "".join(
        f"{kind}_temp_path t;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    top = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{top} http {{ access_log access.log; {temporary} {settings} }}")
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (folder / "nginx.pid").exists():  # which it writes once it listens
                assert process.poll() is None
                time.sleep(0.01)
            yield f"https://127.0.0.1:{port}", ssl.create_default_context(cafile=folder / "docs.crt")
        finally:
            process.terminate()


def test_agents_and_streams_get_through_to_any_server(tidewater, server, tmp_path):
    publish(server, "1.0", 10)
    path, release = "/files/glaze-1.0.tar.gz", threading.Event()
    archive = server.routes[path]

    def with_a_pause(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + archive.body[:10])
        release.wait(60)
        handler.wfile.write(archive.body[10:])

    server.routes[path] = with_a_pause

    async def session(url, trust, mode):
        async with (
            httpx2.AsyncClient(headers=AUTHORIZED, verify=trust, trust_env=False, timeout=60) as http,
            mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
        ):
            for _ in range(3):
                assert "10 hours" in await text_of(
                    client, "search_docs", question="cool", library="glaze@1.0"
                )

    with (
        serving(host="127.0.0.1") as one,
        serving(host="127.0.0.1") as two,
        nginx(tmp_path, MANUAL, [one.origin, two.origin]) as (url, trust),
        httpx2.Client(base_url=url, headers=AUTHORIZED, verify=trust, trust_env=False, timeout=30) as http,
    ):
        assert http.get("/health").json() == {"status": "ok"}
        assert http.post("/api/add", json={"source": str(tmp_path)}).status_code == 403
        with http.stream("POST", "/api/add", json={"source": "pypi:glaze"}) as reply:
            lines = map(json.loads, filter(None, reply.iter_lines()))
            try:
                assert "progress" in next(lines)  # while the add cannot end
            finally:
                release.set()
            assert list(lines)[-1]["result"]
        for mode in ("legacy", "auto"):
            asyncio.run(session(url, trust, mode))


def test_a_bare_proxy_does_not_share_one_users_server(tmp_path):
    bare = re.sub(r".*(proxy_http_version|proxy_set_header).*\n", "", MANUAL)
    bare = bare.replace("proxy_pass", "proxy_set_header Host 127.0.0.1; proxy_http_version 1.0; proxy_pass")
    for settings in (MANUAL, bare):
        with serving(host=None) as own, nginx(tmp_path, settings, [own.origin]) as (url, trust):
            reply = httpx2.post(
                f"{url}/api/overview", json={}, headers=AUTHORIZED, verify=trust, trust_env=False
            )
        assert (reply.status_code, "--host 127.0.0.1" in reply.text) == (403, True)


@needs(BROWSER)
def test_the_page_works_under_a_prefix_and_its_token_is_in_no_log(tidewater, tmp_path):
    failures = []
    with (
        serving(host="127.0.0.1") as served,
        nginx(tmp_path, MANUAL.replace("location /", "location /docs/"), [served.origin]) as (url, _),
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which(BROWSER), args=QUIET) as browser,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        page = context.new_page()
        page.on("pageerror", failures.append)
        page.on("response", lambda reply: reply.status in (200, 401) or failures.append(reply.url))
        page.goto(f"{url}/docs/")
        page.locator("#key").fill(TOKEN)
        page.keyboard.press("Enter")
        page.locator("#key").wait_for(state="hidden")
        page.locator("#question").press_sequentially("dead letters")
        page.get_by_text("kept as a dead letter").first.wait_for()
    log = (tmp_path / "access.log").read_text()
    assert failures == [] and "/docs/api/search" in log and TOKEN not in log
