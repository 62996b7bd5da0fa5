"""What aws-docs takes to add, whole against a tenth of it, and the memory of servers that run long."""

import asyncio
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from runpy import run_path
from urllib.parse import urlsplit

import mcp

from bench.common import DOCSHELF, Bench, Run, megabytes_in, run
from bench.mcp import TOKEN, with_token
from docshelf import Shelf

NAME = "aws-docs"
SHELF = "aws-shelf"
REQUESTS = 10_000


def measure(bench: Bench) -> Iterator[tuple[str, str]]:
    docs = bench.folder(NAME) / "docs"
    files = sorted(docs.rglob("*.md"))
    questions, asked = bench.questions(NAME), bench.asked(NAME)
    part = copy(files[::10], docs, bench.empty("tenth"))
    tenth = run_with_workers([DOCSHELF, "add", part], bench.empty("tenth-shelf"))
    yield f"Add a tenth of {NAME}", str(tenth)
    first = run_with_workers([DOCSHELF, "search", "-l", docs, asked[0]], bench.empty("first-shelf"))
    yield f"A first question to all of it (`-l SOURCE`, {len(files):,} files)", str(first)
    home = bench.empty(SHELF)
    whole = run_with_workers([DOCSHELF, "add", docs, "--name", NAME], home)
    yield "Add all of it", f"{whole}; {whole.seconds / tenth.seconds:.1f} times as long as a tenth"
    yield "Its size on disk", f"{megabytes_in(home):,.0f} MB: {disk_shares(home)}"
    with Shelf(home) as shelf:
        rows = [
            {"id": each["id"], "pages": [hit.page for hit in shelf.search(each["question"], limit=5)]}
            for each in questions
        ]
    score = run_path(str(bench.shared / "eval/score.py"))["score"]
    yield "A right page among the top five hits", f"{score(questions, rows, 0)['page_hit']:.2f}"
    yield from long_runs(bench)


def run_with_workers(command: list[object], home: Path) -> Run:
    """The system keeps the peak of one process only, so their sum is sampled."""
    peak = 0.0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run, command, home)
        while wait([running], 0.2).not_done:
            table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="]).splitlines()
            rows = [tuple(map(int, line.split())) for line in table]
            parents, kilobytes = {pid for pid, parent, _ in rows if parent == os.getpid()}, 0  # the watcher
            while children := {pid: size for pid, parent, size in rows if parent in parents}:
                parents, kilobytes = set(children), kilobytes + sum(children.values())
            peak = max(peak, kilobytes / 1024)
    return running.result()._replace(megabytes=max(peak, running.result().megabytes))


def disk_shares(home: Path) -> str:
    parts = {
        "pages": "shelf.db*",
        "keyword index": "indexes/*.keywords",
        "vector index": "indexes/*.vectors",
        "vectors of passages and their words": "vectors.db*",
    }
    sizes = {name: sum(file.stat().st_size for file in home.glob(glob)) for name, glob in parts.items()}
    return ", ".join(f"{name} {size / 2**20:,.0f}" for name, size in sizes.items())


def copy(files: list[Path], source: Path, target: Path) -> Path:
    for file in files:
        destination = target / file.relative_to(source)
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, destination)
    return target


def long_runs(bench: Bench) -> Iterator[tuple[str, str]]:
    environment = os.environ | {"DOCSHELF_HOME": str(bench.shelf("uv").path), "DOCSHELF_TOKEN": TOKEN}
    questions = [f"{text} {n}" for n, text in enumerate(islice(cycle(bench.asked("uv")), REQUESTS))]
    for command, ask in (("serve", ask_page), ("mcp", ask_mcp)):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(
            [DOCSHELF, command, "--port", "0"], env=environment, text=True, **pipes
        ) as server:
            try:
                url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
                sizes = []
                for batch in (questions[:1000], questions[1000:5000], questions[5000:]):
                    ask(url, batch)
                    resident = subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.pid)])
                    sizes.append(f"{int(resident) / 1024:.0f}")
            finally:
                server.terminate()
        yield f"Memory of `{command}` after 1,000 / 5,000 / {REQUESTS:,} searches", f"{' / '.join(sizes)} MB"


def ask_page(url: str, questions: list[str]) -> None:
    address = urlsplit(url)
    with closing(HTTPConnection(address.netloc)) as connection:
        for question in questions:
            body = json.dumps({"question": question, "library": "uv"})
            connection.request(
                "POST", f"/api/search?{address.query}", body, {"Content-Type": "application/json"}
            )
            assert json.load(connection.getresponse())["result"]


def ask_mcp(url: str, questions: list[str]) -> None:
    async def ask() -> None:
        async with mcp.Client(with_token(url)) as client:
            for question in questions:
                assert not (
                    await client.call_tool("search_docs", {"question": question, "library": "uv"})
                ).is_error

    asyncio.run(ask())
