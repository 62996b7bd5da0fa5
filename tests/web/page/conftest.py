"""Chromium drives the page."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import TIDEWATER, write
from tests.web.conftest import QUIET
from tests.web.page.controls import TEAM_HOST

expect.set_options(timeout=30_000)


# Not for the session: while Playwright runs, it owns the thread's event loop, which other tests need.
@pytest.fixture(scope="package")
def browser():
    path = os.environ.get("DOCSHELF_TEST_BROWSER") or shutil.which("chromium")
    if not path:
        pytest.skip("No chromium on PATH. Install it, or set DOCSHELF_TEST_BROWSER to one.")
    arguments = [*QUIET, "--no-proxy-server", f"--host-resolver-rules=MAP {TEAM_HOST} 127.0.0.1"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=arguments) as one,
    ):
        yield one


@pytest.fixture
def page(browser):
    """A tab that fails its test if a script fails, breaks the page's policy or loads from elsewhere."""
    faults = []
    own = ("http://127.0.0.1:", f"http://{TEAM_HOST}:")
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        tab.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        yield tab
    assert faults == []


@pytest.fixture
def docs(shelf, tmp_path):
    """The folder of a library called tidewater, which a test may edit."""
    files = {str(file.relative_to(TIDEWATER)): file.read_bytes() for file in TIDEWATER.rglob("*.md")}
    shelf.add(folder := write(tmp_path / "tidewater", files), embed=False)
    return folder
