"""A crawl of a real docs site on loopback, beside fetching its pages in turn, and a refresh of it."""

import os
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx2
from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from docshelf import Shelf

EDITED_PAGE = "data/transforming-data.html"


def unpack(shared: Path, scratch: Path) -> Path:
    with tarfile.open(next((shared / "eval/large").glob("ray-html.tar*"))) as archive:
        archive.extractall(scratch, filter="data")
    return next(scratch.rglob(EDITED_PAGE)).parents[1]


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


def docshelf(home: Path, *arguments: str) -> float:
    command = [
        sys.executable,
        "-c",
        "import sys; from docshelf.cli import main; sys.exit(main())",
        *arguments,
    ]
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | {"DOCSHELF_HOME": str(home)}, check=True, capture_output=True)
    return time.perf_counter() - start


def fetch_in_turn(url: str, pages: list[str]) -> float:
    """The baseline is handed the list of pages, and stores and indexes nothing."""
    start = time.perf_counter()
    with httpx2.Client() as client:
        for page in pages:
            soup = BeautifulSoup(client.get(url + quote(page)).raise_for_status().text, "html.parser")
            MarkdownConverter().convert_soup(soup.find("main") or soup)
    return time.perf_counter() - start


def measure(shared: Path, scratch: Path) -> list[tuple[str, str]]:
    site, home = unpack(shared, scratch / "crawl-site"), scratch / "crawl-shelf"
    pages = [page.relative_to(site).as_posix() for page in site.rglob("*.html")]
    with serve(site) as url:
        baseline = fetch_in_turn(url, pages)
        add = docshelf(home, "add", url, "--name", "ray", "--no-embed")
        page = site / EDITED_PAGE
        page.write_bytes(page.read_bytes().replace(b"</h1>", b"</h1><p>A sentence that is new.</p>"))
        refresh = docshelf(home, "refresh", "ray")
    shelf = Shelf(home)
    if "A sentence that is new." not in shelf.read(f"ray/{EDITED_PAGE}"):
        raise RuntimeError("The refresh missed the edit.")
    stored = shelf.libraries()[0].pages
    return [
        (f"Fetching {len(pages):,} pages in turn, with beautifulsoup4 and markdownify", f"{baseline:.1f} s"),
        (
            f"`add --no-embed` of that site ({stored:,} distinct pages)",
            f"{add:.1f} s, {baseline / add:.1f}x as fast",
        ),
        ("`refresh` with one changed page", f"{refresh:.1f} s, {refresh / add:.0%} of that add"),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for row in measure(Path(sys.argv[1]), Path(folder)):
            print(*row, sep=": ")
