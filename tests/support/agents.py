"""A real MCP client, and the server as a command."""

import re
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from tests.conftest import assert_no_crash

COMMAND = [sys.executable, "-m", "docshelf", "mcp"]


@contextmanager
def over_http():
    """The server's URL, and the command that it prints for setting up a client."""
    with subprocess.Popen([*COMMAND, "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://\S+", process.stderr.readline())[0]
            yield url, next(line.strip() for line in process.stderr if "claude mcp add" in line)
        finally:
            process.terminate()
        assert_no_crash(process.stderr.read())


@asynccontextmanager
async def with_token(url, token):
    """A transport for mcp.Client."""
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        streamable_http_client(url, http_client=http) as streams,
    ):
        yield streams


async def text_of(client, tool, error=False, progress=None, **arguments):
    result = await client.call_tool(tool, arguments, progress_callback=progress)
    (content,) = result.content
    assert result.is_error == error, content.text
    assert "`docshelf " not in content.text
    assert len(content.text) <= 48_000
    assert_no_crash(content.text)
    return content.text


async def call_once(server, tool, **arguments):
    async with mcp.Client(server) as client:
        return await text_of(client, tool, **arguments)
