"""docs/team.md, followed from top to bottom in a shell, with its two hosts on loopback."""

import asyncio
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import mcp
import pytest

from docshelf import Shelf
from tests.conftest import ROOT, assert_no_crash
from tests.support.agents import with_token
from tests.support.postgres import find_programs
from tests.support.projects import project, server
from tests.test_manual import CLICK, assert_shows, blocks

__all__ = ["project", "server"]


def shell(line):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    output = subprocess.run(["sh", "-c", line], timeout=120, **options).stdout
    assert_no_crash(output)
    return output


async def search_as_an_agent(url, token):
    async with mcp.Client(with_token(url, token)) as agent:
        result = await agent.call_tool("search_docs", {"question": "dead letters", "library": "tidewater"})
    return result.content[0].text


@pytest.mark.skipif(
    not all(map(shutil.which, ("sh", "curl", "openssl"))), reason="needs sh, curl and openssl"
)
def test_from_nothing_to_a_shared_server(postgres, project, server, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", project / "data")
    server.publish("click", "8.5.1", CLICK)
    with Shelf(tmp_path / "earlier") as earlier:
        earlier.add("pypi:click")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    here = {
        "db.example.com": f"127.0.0.1:{postgres.port}",
        "docs.example.com:4417": f"127.0.0.1:{port}",
        "~/.local/share/docshelf": shlex.quote(str(earlier.path)),
        "--host 0.0.0.0": f"--host 0.0.0.0 --port {port}",
    }
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    found = ""
    with ExitStack() as stack:
        for kind, text in blocks(ROOT / "docs/team.md"):
            text = re.sub("|".join(map(re.escape, here)), lambda name: here[name[0]], text)
            if kind == "sql":
                psql = [find_programs() / "psql", "-Xv", "ON_ERROR_STOP=1", postgres.url("postgres")]
                subprocess.run(psql, input=text, text=True, check=True)
                continue
            form = r"^\$ (.*)\n((?:(?!\$ ).*\n)*)" if kind == "console" else r"^(.+)()"
            for line, shown in re.findall(form, text, re.MULTILINE):
                if setting := re.fullmatch(r"export (\w+)=(.*)", line):
                    monkeypatch.setenv(setting[1], shell(f"echo {setting[2]}").strip())
                elif line.startswith("docshelf serve"):
                    process = stack.enter_context(subprocess.Popen(shlex.split(line), stdout=subprocess.PIPE))
                    stack.callback(process.terminate)
                    assert process.stdout.readline()
                elif line.startswith("claude mcp add"):
                    url, token = re.search(r"(http://\S+) .*Bearer (\w+)", shell(f"echo {line}")).groups()
                    found = asyncio.run(search_as_an_agent(url, token))
                elif not line.startswith("pip install"):
                    assert_shows(shown, shell(line), is_measurement="click" in shown)
    assert "retries.md#dead-letters" in found
    assert [each.name for each in Shelf().libraries()] == ["click", "tidewater"]
    assert Shelf("offline-docs").search("dead letters")
