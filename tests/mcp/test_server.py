import asyncio
import os
import re
import socket
import subprocess
import sys
import time

import httpx2
import mcp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docshelf.mcp import texts
from docshelf.mcp.tools import MAX_BUDGET
from docshelf.text import count_tokens
from tests.conftest import write
from tests.support.agents import COMMAND, over_http, text_of, with_token

GLAZE = {
    "README.md": "# Glaze\n\nGlaze coats pots.\n",
    "docs/firing.md": "# Firing\n\n## Cooling\n\nLet the kiln cool overnight before you open the door.\n",
}


@pytest.fixture(params=["stdio", "http"])
def address(request, monkeypatch):
    if request.param == "http":
        monkeypatch.setenv("DOCSHELF_TOKEN", "secret")
        with over_http() as (url, _):
            yield with_token(url, "secret")
    else:
        yield mcp.StdioServerParameters(command=COMMAND[0], args=COMMAND[1:], env=dict(os.environ))


def test_a_client_drives_every_tool(address, shelf, server, tmp_path):
    server.publish("glaze", "1.2", GLAZE)
    server.publish("clay", "2.0", {"docs/wedging.md": "# Wedging\n\nKnead the clay to drive out the air.\n"})
    reports = []

    async def progress(done, total, message):
        reports.append((done, message))

    async def session():
        async with mcp.Client(address) as client:
            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {
                "search_docs",
                "get_changes",
                "read_sections",
                "get_toc",
                "list_libraries",
                "add_library",
            }
            assert "no libraries yet" in await text_of(client, "list_libraries")
            assert "pypi:NAME" in await text_of(client, "search_docs", error=True, question="kiln")

            found = await text_of(client, "search_docs", question="When can I open it?", library="pypi:glaze")
            assert "Added glaze" in found
            assert "[glaze/docs/firing.md#cooling] (version 1.2)\nLet the kiln cool overnight" in found
            requests = len(server.requests)
            again = await text_of(client, "search_docs", question="When can I open it?", library="pypi:glaze")
            assert "Added" not in again and len(server.requests) == requests

            assert "clay | 2.0" in await text_of(
                client, "add_library", progress=progress, package="pypi:clay"
            )
            assert "glaze/docs/firing.md#cooling | Cooling | " in await text_of(
                client, "get_toc", library="glaze"
            )
            read = await text_of(client, "read_sections", refs=["glaze/docs/firing.md#cooling"])
            assert shelf.read("Cooling") in read

            # What this process does to the shelf, the server sees.
            notes = write(tmp_path / "notes", {"a.md": "# Slip\n\nSlip is clay thinned with water.\n"})
            shelf.add(notes)
            shelf.picks.save("my slip", ["Slip"], "What is slip?")
            assert re.search(r"(?s)notes \|.*@my slip", await text_of(client, "list_libraries"))
            write(
                notes,
                {"a.md": "# Slurry\n\nSlip is clay thinned with water.\n\n# Wax\n\nWax repels glaze.\n"},
            )
            shelf.refresh("notes")
            assert "Wax repels" in await text_of(client, "search_docs", question="wax", library="notes")
            (resource,) = (await client.list_resources()).resources
            assert (resource.name, resource.description) == ("my slip", "What is slip?")
            (content,) = (await client.read_resource(resource.uri)).contents
            assert "is now notes/a.md#slurry" in content.text and "thinned with water" in content.text
            with pytest.raises(mcp.MCPError, match="There are: my slip"):
                await client.read_resource("docshelf://picks/other")

    asyncio.run(session())
    figures = [done for done, _ in reports]
    assert figures and figures == sorted(set(figures))
    assert any(message.startswith("Embedding") for _, message in reports)


def test_an_npm_package_is_added_by_a_search(call, server):
    server.publish_npm(
        "wheel", "3.0.0", {"README.md": "# Wheel\n\nCentre the clay before you pull a wall.\n"}
    )
    assert "Centre the clay" in call("search_docs", question="How do I start?", library="npm:wheel")


def test_paths_and_urls_are_never_added(call, shelf, server, tmp_path):
    folder = write(tmp_path / "private", {"a.md": "# Vault\n\nThe code is 7431.\n"})
    server.routes["/a.md"] = "# Site\n\nText.\n"
    for source in (
        str(folder),
        folder.as_uri(),
        f"{server.url}/a.md",
        "github:a/b",
        "installed:pytest",
        "pypi:../x",
    ):
        assert "pypi:NAME" in call("search_docs", error=True, question="code", library=source)
        assert "pypi:NAME" in call("get_toc", error=True, library=source)
        assert "pypi:NAME" in call("add_library", error=True, package=source)
    assert shelf.libraries() == [] and server.requests == []


def test_adding_a_package_again_keeps_the_users_options(call, shelf, server):
    server.publish("glaze", "1.2", GLAZE)
    shelf.add("pypi:glaze", exclude="README.md")
    assert "1 pages" in call("add_library", package="pypi:glaze")


def test_a_long_embedding_follows_in_the_background(call, shelf, server, monkeypatch):
    monkeypatch.setattr("docshelf.update.updater.QUICK_PASSAGES", 0)
    server.publish("glaze", "1.2", GLAZE)
    assert "keyword search only" in call("add_library", package="pypi:glaze")
    assert "cool overnight" in call("search_docs", question="kiln", library="glaze")
    deadline = time.monotonic() + 60
    while not shelf.library("glaze").embedded and time.monotonic() < deadline:
        time.sleep(0.02)
    assert shelf.library("glaze").embedded


def test_errors_say_what_to_try(call, tidewater):
    unknown = call("search_docs", error=True, question="retry", library="tidewatr")
    assert "Perhaps you meant tidewater" in unknown and "list_libraries" in unknown
    wrong = call("read_sections", error=True, refs=["tidewater/guide/retries.md#backof"])
    assert "tidewater/guide/retries.md#backoff" in wrong and "get_toc" in wrong
    partly = call("read_sections", refs=["nothing like it", "Backoff"])
    assert "No section matches" in partly and tidewater.read("Backoff").strip() in partly
    assert "at least 1" in call("search_docs", error=True, question="retry", budget=0)
    assert "no question" in call("search_docs", error=True, question=" ")
    assert "from 1 to 1" in call("get_toc", error=True, library="tidewater", part=2)
    assert "Leave out `path`" in call("get_toc", error=True, library="tidewater", path="nowhere")
    assert "nothing-here" in call("add_library", error=True, package="pypi:nothing-here")


def test_a_weak_match_is_passed_on(call, tidewater):
    text = call("search_docs", question="How do I export Prometheus metrics to Grafana?")
    assert text.startswith("Note: The match is weak")
    assert "Note: Try other words" in text


def test_large_results_are_bounded_and_can_be_read_to_the_end(call, shelf, tmp_path):
    pages = {
        f"{folder}/a-page-with-a-long-name-{n}.md": f"# Page {folder} {n}\n\n## Usage\n\nFire pot {n}.\n"
        for folder in ("api", "guide")
        for n in range(250)
    }
    pages["long.md"] = "# Long\n\n" + "".join(
        f"## Step {n}\n\n{f'Fire pot número {n}. ' * 6}\n\n" for n in range(900)
    )
    shelf.add(write(tmp_path / "big", pages), embed=False)

    def all_parts(tool, **arguments):
        parts = [call(tool, **arguments)]
        while onward := re.search(r"part=(\d+) to go on\.\]$", parts[-1]):
            parts.append(call(tool, **arguments, part=int(onward[1])))
        assert len(parts) > 1 and max(map(count_tokens, parts)) < texts.PART_TOKENS + 50
        return "".join(part.rpartition("\n[Part ")[0] for part in parts)

    assert [line.rpartition(" | ")[0] for line in call("get_toc", library="big").split("\n")[3:]] == [
        "big/api/ | 250 pages",
        "big/guide/ | 250 pages",
        "big/long.md | Long",
    ]
    assert call("get_toc", library="big", path="big/api/").count("\nbig/api/") == 250
    assert "#usage | Usage" in call("get_toc", library="big", path="api/a-page-with-a-long-name-7.md")
    assert all_parts("get_toc", library="big", path="long.md").count("big/long.md#step-") == 900
    assert pages["long.md"].rstrip() in all_parts("read_sections", refs=["big/long.md"])
    found = call("search_docs", question="fire pot", budget=10**9)
    assert "lowered" in found and count_tokens(found) < MAX_BUDGET + 200


@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "é", "語", "🏺", "\n", "ab\n"]), st.integers(1, 20_000)), max_size=5
    )
)
def test_parts_add_up_to_the_text(runs):
    text = "".join(piece * count for piece, count in runs)
    total = re.search(r"\[Part 1 of (\d+)", texts.paged(text, 1))
    parts = (
        [texts.paged(text, n + 1).rpartition("\n[Part ")[0] for n in range(int(total[1]))]
        if total
        else [text]
    )
    assert "".join(parts) == text and max(map(count_tokens, parts)) <= texts.PART_TOKENS


def test_http_refuses_other_hosts_and_origins(monkeypatch):
    monkeypatch.setenv("DOCSHELF_TOKEN", "secret")
    ping = {"jsonrpc": "2.0", "id": 1, "method": "initialize"}
    ping["params"] = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    with over_http() as (url, _):
        assert url.startswith("http://127.0.0.1:")

        def status(**headers):
            accept = {"Accept": "application/json, text/event-stream", "Authorization": "Bearer secret"}
            return httpx2.post(url, json=ping, headers=accept | headers).status_code

        assert status() == status(Origin=url.removesuffix("/mcp")) == 200
        assert status(Host="docs.example") == 403
        assert status(Origin="https://docs.example") == status(Origin="http://localhost:1") == 403


def test_a_busy_port_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in cli("mcp", "--port", taken.getsockname()[1], status=1).stderr


def test_tools_are_listed_without_heavy_imports(tidewater):
    script = (
        "import asyncio, sys, docshelf.cli.mcp, docshelf.mcp.tools as tools\n"
        "assert asyncio.run(tools.ShelfServer(sys.argv[1]).list_tools())\n"
        "print(*{'numpy', 'onnxruntime', 'tokenizers', 'anthropic', 'openai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tidewater.path], text=True).strip() == ""
