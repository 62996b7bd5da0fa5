"""A crawl of a real docs site on loopback, beside fetching its pages in turn, and a refresh of it."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx2
from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from bench.common import DOCSHELF, Bench, run
from docshelf import Shelf

EDITED_PAGE = "data/transforming-data.html"


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-u", "-m", "http.server", str(port), "-b", "127.0.0.1", "-d", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            server.stdout.readline()  # its greeting: it is listening
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def fetch_in_turn(url: str, pages: list[str]) -> float:
    """The baseline is handed the list of pages, and stores and indexes nothing."""
    start = time.perf_counter()
    with httpx2.Client() as client:
        for page in pages:
            soup = BeautifulSoup(client.get(url + quote(page)).raise_for_status().text, "html.parser")
            MarkdownConverter().convert_soup(soup.find("main") or soup)
    return time.perf_counter() - start


def measure(bench: Bench) -> Iterator[tuple[str, str]]:
    site = shutil.copytree(
        bench.folder("ray-html") / "docs", bench.empty("site"), copy_function=shutil.copyfile
    )
    pages = [page.relative_to(site).as_posix() for page in site.rglob("*.html")]
    with serve(site) as url:
        baseline = fetch_in_turn(url, pages)
        yield (
            f"Fetching {len(pages):,} pages in turn, with beautifulsoup4 and markdownify",
            f"{baseline:.1f} s",
        )
        for options in (["--no-embed"], []):
            home = bench.empty("crawl-shelf")
            add = run([DOCSHELF, "add", url, "--name", "ray", *options], home).seconds
            ratio = f", {baseline / add:.1f} times as fast" if options else ""
            yield f"`{' '.join(['add', *options])}` of that site", f"{add:.1f} s{ratio}"
            page, sentence = site / EDITED_PAGE, f"A new sentence, number {len(options)}."
            page.write_bytes(page.read_bytes().replace(b"</h1>", f"</h1><p>{sentence}</p>".encode()))
            refresh = run([DOCSHELF, "refresh", "ray"], home).seconds
            if sentence not in Shelf(home).read(f"ray/{EDITED_PAGE}"):
                raise RuntimeError("The refresh missed the edit.")
            yield "`refresh` with one changed page", f"{refresh:.1f} s, {refresh / add:.1%} of that add"
    folder = shutil.copytree(
        bench.folder("ray-docs") / "docs", bench.empty("folder"), copy_function=shutil.copyfile
    )
    home = bench.empty("folder-shelf")
    add = run([DOCSHELF, "add", folder], home).seconds
    yield "`add` of the same pages as a folder of Markdown", f"{add:.1f} s"
    with (folder / EDITED_PAGE).with_suffix(".md").open("a") as file:
        file.write("\nA new sentence.\n")
    refresh = run([DOCSHELF, "refresh"], home).seconds
    yield "`refresh` with one changed page", f"{refresh:.1f} s, {refresh / add:.1%} of that add"
