"""Two servers, 32 clients and two writers on one database, which crashes twice in five minutes."""

import itertools
import json
import os
import random
import re
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import urlsplit

from bench.common import DOCSHELF, Bench
from bench.team import as_machine, own_folders
from docshelf import Shelf
from docshelf.errors import StoreError
from tests.support.postgres import running_postgres, sql
from tests.support.sites import Response, Server, zipped

SECONDS = int(os.environ.get("LOAD_SECONDS", 300))
CLIENTS, PAGES, OUTAGE_SECONDS = 32, 4, 3
STEADY = ("uv", "ray-docs")
TOKEN = secrets.token_urlsafe()
HEADERS = {
    "Authorization": f"Bearer {TOKEN}",
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
    "MCP-Protocol-Version": "2025-11-25",
}


class Request(NamedTuple):
    started: float
    ended: float
    outcome: str  # right, wrong, refused (because of the database) or failed
    way: str


def write(name: str) -> None:
    """Each round replaces every page of the library that both writers share, and saves a set of picks."""
    shelf, site = Shelf(), os.environ["SITE"]
    for line in sys.stdin:
        try:
            shelf.add(f"{site}/kiln.zip", name="kiln", force=True)
            shelf.add(f"{site}/{name}.zip", name=f"{name}-{line.strip()}")
            shelf.picks.save(f"{name}-{line.strip()}", [f"{name}-{line.strip()}/0.md"])
            print("saved", flush=True)
        except StoreError:
            print("refused", flush=True)


class Load:
    def __init__(self, bench: Bench, local: Shelf) -> None:
        self.expected = {
            (name, question): local.context(question, name).text
            for name in STEADY
            for question in bench.asked(name)
        }
        self.is_over = threading.Event()
        self.saved: list[str] = []

    def client(self, number: int, origins: list[str]) -> list[Request]:
        """A quarter of them are agents. None pauses, but after a refusal."""
        chance, cases, requests = random.Random(number), list(self.expected), []
        connections = [HTTPConnection(origin, timeout=60) for origin in origins]
        way = "MCP" if number % 4 == 0 else "page"
        while not self.is_over.is_set():
            case = chance.choice(cases) if chance.random() < 0.75 else ("kiln", "How do I fire the kiln?")
            started = time.monotonic()
            outcome = self._ask(connections[len(requests) % 2], way, case)
            requests.append(Request(started, time.monotonic(), outcome, way))
            self.is_over.wait(0 if outcome == "right" else 0.25)
        return requests

    def _ask(self, connection: HTTPConnection, way: str, case: tuple[str, str]) -> str:
        action, tool, body = "context", "search_docs", {"library": case[0], "question": case[1]}
        if case[0] == "kiln":  # all its pages, which a context might not hold
            action, tool = "search", "read_sections"
            body = {"refs": [f"kiln/{n}.md" for n in range(PAGES)]} if way == "MCP" else body
        path = f"/api/{action}"
        if way == "MCP":
            call = {"name": tool, "arguments": body}
            path, body = "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        connection.close()  # a new one each time, as many load balancers make
        connection.request("POST", path, json.dumps(body), HEADERS)
        reply = json.loads(re.findall(r"\{.*\}", connection.getresponse().read().decode())[-1])
        result = reply.get("result")
        if not result or (way == "MCP" and result.get("isError")):
            return "refused" if "Cannot use the database" in json.dumps(reply) else f"failed: {reply}"
        if case[0] == "kiln":
            editions = re.findall(r"edition (\d+)", json.dumps(result))
            is_right = len(editions) == PAGES and len(set(editions)) == 1
        elif way == "MCP":
            is_right = self.expected[case].strip() in result["content"][0]["text"]
        else:
            is_right = result["text"] == self.expected[case]
        return "right" if is_right else f"wrong: {case} gave {result}"[:400]

    def writer(self, name: str, folder: Path, site: Server) -> None:
        environment = machine(folder) | {"SITE": site.url}
        command = [sys.executable, "-c", f"from bench.team_load import write; write({name!r})"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=environment, text=True, bufsize=1, **pipes) as process:
            for round in itertools.takewhile(lambda _: not self.is_over.wait(0.2), itertools.count()):
                for archive in ("kiln", name):
                    publish(site, archive)
                print(round, file=process.stdin)
                outcome = process.stdout.readline().strip()
                assert outcome, "the writer failed"
                self.saved += [f"{name}-{round}"] * (outcome == "saved")


def publish(site: Server, name: str) -> None:
    edition = time.monotonic_ns()
    pages = {f"{n}.md": f"# Shelf {n}\n\nFire the kiln as edition {edition} says.\n" for n in range(PAGES)}
    site.routes[f"/{name}.zip"] = Response(zipped(pages), headers={"Content-Type": "application/zip"})


def machine(folder: Path) -> dict[str, str]:
    return os.environ | own_folders(folder) | {"DOCSHELF_TOKEN": TOKEN}


@contextmanager
def serving(folder: Path) -> Iterator[tuple[str, int]]:
    command = [DOCSHELF, "serve", "--host", "127.0.0.1", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=machine(folder), text=True, **pipes) as server:
        try:
            yield urlsplit(server.stdout.readline().strip()).netloc, server.pid
        finally:
            server.terminate()


def measure(bench: Bench) -> Iterator[tuple[str, str]]:
    load, outages = Load(bench, local := bench.shelf(*STEADY)), []
    with ExitStack() as stack:
        database, site = stack.enter_context(running_postgres(durable=True)), stack.enter_context(Server())
        stack.enter_context(as_machine(bench.empty("first")))
        stack.enter_context(patch.dict(os.environ, DOCSHELF_HOME=(url := database.new_database())))
        local.copy(STEADY, team := Shelf())
        publish(site, "kiln")
        team.add(f"{site.url}/kiln.zip", name="kiln")
        origins, pids = zip(
            *(stack.enter_context(serving(bench.empty(f"server-{n}"))) for n in "12"), strict=True
        )
        pool = stack.enter_context(ThreadPoolExecutor(CLIENTS + 2))
        stack.callback(load.is_over.set)
        writers = [pool.submit(load.writer, name, bench.empty(f"writer-{name}"), site) for name in "ab"]
        clients = [pool.submit(load.client, number, origins) for number in range(CLIENTS)]
        for _ in range(2):
            time.sleep(SECONDS / 3 - OUTAGE_SECONDS)
            started = time.monotonic()
            with database.down():
                time.sleep(OUTAGE_SECONDS)
            outages.append((started, time.monotonic()))
        time.sleep(SECONDS / 3)
        ((connections,),) = sql(
            url, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'docshelf'"
        )
        load.is_over.set()
        requests = [request for client in clients for request in client.result()]
        for writer in writers:
            writer.result()
        sizes = [int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024 for pid in pids]
        kept = {each.name for each in team.picks.list() if each.refs} & {
            each.name for each in team.libraries()
        }
        mended = team.check()
    yield from summary(requests, outages)
    yield "Rounds of writing that were confirmed; lost", f"{len(load.saved):,}; {len(set(load.saved) - kept)}"
    yield "What `check` mended afterwards", "; ".join(mended) or "Nothing"
    yield "Connections to the database; memory of a server", f"{connections}; {max(sizes):.0f} MB"


def summary(requests: list[Request], outages: list[tuple[float, float]]) -> Iterator[tuple[str, str]]:
    right = [each for each in requests if each.outcome == "right"]
    refused = [each for each in requests if each.outcome == "refused"]
    odd = [each.outcome for each in requests if each.outcome not in ("right", "refused")]
    seconds = max(each.ended for each in requests) - min(each.started for each in requests)
    yield "Right results", f"{len(right):,} in {seconds:.0f} s: {len(right) / seconds:.0f} a second"
    yield "Wrong or mixed results, and other failures", " ".join([str(len(odd)), *odd[:1]])
    outside = [r for r in refused if not any(r.ended >= start and r.started <= end for start, end in outages)]
    yield (
        "Refused while the database was down; at other times",
        f"{len(refused) - len(outside):,}; {len(outside)}",
    )
    for way in ("page", "MCP"):
        cuts = quantiles([1000 * (each.ended - each.started) for each in right if each.way == way], n=100)
        yield f"Median and 99th percentile, {way}", f"{cuts[49]:.0f} ms, {cuts[98]:.0f} ms"
