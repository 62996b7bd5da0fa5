import json
import os
import shutil
import threading

import httpx2
import pytest
from playwright.sync_api import sync_playwright

from docshelf import Shelf
from docshelf.web.server import Server
from tests.conftest import TIDEWATER
from tests.support.models.server import model_server

__all__ = ["model_server"]

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture
def stocked(shelf):
    shelf.add(TIDEWATER, name="tidewater", embed=False)
    return shelf


@pytest.fixture
def server(shelf):
    with Shelf(shelf.path, add_sources=False) as served:
        running = Server(served, port=0)
        thread = threading.Thread(target=running.run)
        thread.start()
        yield running
        running.stop()
        thread.join()


@pytest.fixture
def client(server):
    headers = {"Authorization": f"Bearer {server.key}"}
    with httpx2.Client(base_url=server.origin, headers=headers, trust_env=False, timeout=60) as keyed:
        yield keyed


@pytest.fixture
def call(client):
    def post(action, **fields):
        response = client.post(f"/api/{action}", json=fields)
        assert response.status_code == 200, response.text
        last = json.loads(response.text.splitlines()[-1])
        assert "result" in last, last
        return last["result"]

    return post


# Not for the session: while Playwright runs, it owns the thread's event loop, which other tests need.
@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("DOCSHELF_TEST_BROWSER") or shutil.which("chromium")
    if not path:
        pytest.skip("No chromium on PATH. Install it, or set DOCSHELF_TEST_BROWSER to one.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=QUIET) as one:
        yield one


@pytest.fixture
def page(browser, server):
    """A tab that fails its test if a script fails, breaks the page's policy or loads from elsewhere."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        tab.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield tab
    assert faults == []
