"""The MCP server on ray-docs: a search beside the Python call, and its start beside a bare SDK server's."""

import asyncio
import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from statistics import median
from typing import Any

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from bench.common import Bench
from docshelf import Shelf

LIBRARY = "ray-docs"
QUESTIONS = 60
STARTS = 7
TOKEN = secrets.token_urlsafe()
SERVER = ["-m", "docshelf", "mcp"]
BARE_SERVER = """\
from mcp.server import MCPServer

server = MCPServer("bare")

@server.tool()
def echo(text: str) -> str:
    return text

server.run()
"""


def stdio(arguments: list[str], environment: dict[str, str]) -> mcp.StdioServerParameters:
    return mcp.StdioServerParameters(command=sys.executable, args=arguments, env=environment)


@asynccontextmanager
async def with_token(url: str) -> AsyncIterator[Any]:
    """A transport to a server that was started with TOKEN."""
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60) as http,
        streamable_http_client(url, http_client=http) as streams,
    ):
        yield streams


async def start_seconds(server: mcp.StdioServerParameters) -> float:
    started = time.perf_counter()
    async with mcp.Client(server) as client:
        await client.list_tools()
        return time.perf_counter() - started


async def search_row(transport: str, server: Any, shelf: Shelf, questions: list[str]) -> tuple[str, str]:
    """Each question goes both ways in turn, so that a change in the machine's load touches both."""
    direct, served = [], []
    async with mcp.Client(server) as client:
        for question in questions:
            started = time.perf_counter()
            context = shelf.context(question, LIBRARY)
            between = time.perf_counter()
            result = await client.call_tool("search_docs", {"question": question, "library": LIBRARY})
            served.append(1000 * (time.perf_counter() - between))
            direct.append(1000 * (between - started))
            assert context.text.strip() in result.content[0].text
    figure = f"{median(served) - median(direct):.1f} ms more than from Python"
    return f"MCP search over {transport}, median of {len(questions)}", figure


def measure(bench: Bench) -> list[tuple[str, str]]:
    questions = bench.asked(LIBRARY)
    environment = {**os.environ, "DOCSHELF_HOME": str(bench.shelf(LIBRARY).path), "DOCSHELF_TOKEN": TOKEN}
    ours, bare = stdio(SERVER, environment), stdio(["-c", BARE_SERVER], environment)

    starts = [[asyncio.run(start_seconds(server)) for server in (ours, bare)] for _ in range(STARTS)]
    own_start, bare_start = map(median, zip(*starts, strict=True))
    figure = f"{own_start:.2f} s; a bare SDK server {bare_start:.2f} s ({own_start / bare_start:.2f} times)"
    rows = [(f"MCP start to its list of tools, median of {STARTS}", figure)]

    # Each transport gets questions of its own, so that nothing is answered from a cache.
    command = [sys.executable, *SERVER, "--port", "0"]
    with bench.shelf() as shelf:
        rows.append(asyncio.run(search_row("stdio", ours, shelf, questions[:QUESTIONS])))
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                url = re.search(r"http://\S+", process.stderr.readline())[0]
                rows.append(asyncio.run(search_row("HTTP", with_token(url), shelf, questions[-QUESTIONS:])))
            finally:
                process.terminate()
    return rows
