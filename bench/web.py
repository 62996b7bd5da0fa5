"""A search through `docshelf serve` beside the Python call, and the page's tree in a browser."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from bench.common import Bench
from docshelf import Shelf
from tests.web.conftest import QUIET

LIBRARY = "ray-docs"
QUESTIONS = 60
# Timed in the page, so that the driver's own delays do not count.
OPENED = """() => new Promise((done) => {
    const look = () =>
        document.querySelector(".row.folder") ? done(performance.now()) : requestAnimationFrame(look);
    look();
})"""
EXPAND = """async ([id, children]) => {
    const before = document.querySelectorAll(".row").length;
    const start = performance.now();
    let last = start, pause = 0;
    document.querySelector(`.row[title="${CSS.escape(id)}"]`).click();
    do {
        await new Promise(requestAnimationFrame);
        pause = Math.max(pause, performance.now() - last);
        last = performance.now();
    } while (document.querySelectorAll(".row").length < before + children);
    return [last - start, pause];
}"""


@contextmanager
def serve(home: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "docshelf", "serve", "--port", "0"]
    environment = os.environ | {"DOCSHELF_HOME": str(home)}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def timed(search: Callable[[str], list[str]], question: str) -> tuple[float, list[str]]:
    start = time.perf_counter()
    refs = search(question)
    return 1000 * (time.perf_counter() - start), refs


def searches(shelf: Shelf, url: str, questions: list[str]) -> list[tuple[str, str]]:
    address = urlsplit(url)

    def in_python(question: str) -> list[str]:
        return [hit.ref for hit in shelf.search(question, LIBRARY)]

    def over_http(question: str) -> list[str]:
        body = json.dumps({"question": question, "library": LIBRARY})
        connection.request("POST", f"/api/search?{address.query}", body, {"Content-Type": "application/json"})
        return [hit["ref"] for hit in json.load(connection.getresponse())["result"]]

    with closing(HTTPConnection(address.netloc)) as connection:
        for question in questions:  # the two share a shelf, so neither may be the one that fills its caches
            in_python(question)
            over_http(question)
        pairs = [(timed(in_python, question), timed(over_http, question)) for question in questions]
    if any(direct[1] != served[1] for direct, served in pairs):
        raise RuntimeError("The server's hits are not those of the Python call.")
    python, web = (median(milliseconds for milliseconds, _ in side) for side in zip(*pairs, strict=True))
    return [
        (
            f"Search through `serve`, median of {len(questions)}",
            f"{web - python:.1f} ms more than from Python",
        )
    ]


def tree(shelf: Shelf, url: str) -> list[tuple[str, str]]:
    chromium = os.environ.get("DOCSHELF_TEST_BROWSER") or shutil.which("chromium")
    if not chromium:
        return [("The tree in a browser", "not measured: no chromium on PATH")]
    pages = shelf.pages(LIBRARY)
    ((folder, size),) = Counter(page.ref.rpartition("/")[0] for page in pages).most_common(1)
    names = folder.split("/")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser,
    ):
        tab = browser.new_page()
        tab.goto(url, wait_until="commit")
        tab.wait_for_selector(".row.library")
        tab.evaluate(
            "(id) => document.querySelector(`[title='${id}/'][aria-expanded=false]`)?.click()", LIBRARY
        )
        opened = tab.evaluate(OPENED)
        for depth in range(2, len(names)):
            tab.get_by_title("/".join(names[:depth]) + "/", exact=True).click()
        tab.get_by_title(f"{folder}/", exact=True).wait_for()
        expanded, pause = tab.evaluate(EXPAND, [f"{folder}/", size])
    return [
        (f"Opening the page in a new browser, to the tree of {len(pages):,} pages", f"{opened:.0f} ms"),
        (
            f"Expanding its largest folder ({size:,} pages)",
            f"{expanded:.0f} ms; longest frame {pause:.0f} ms",
        ),
    ]


def measure(bench: Bench) -> list[tuple[str, str]]:
    questions = bench.asked(LIBRARY)[:QUESTIONS]
    with bench.shelf(LIBRARY) as shelf, serve(shelf.path) as url:
        return [*searches(shelf, url, questions), *tree(shelf, url)]
