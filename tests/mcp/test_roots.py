"""A call is answered for its client's project, under each way that the protocol has of asking for roots."""

import asyncio
import time

import mcp
import pytest
from mcp.types import ErrorData, ListRootsResult, Root

from docshelf.mcp.roots import choose_project
from tests.conftest import write
from tests.support.agents import text_of

MODES = pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])


@pytest.fixture
def projects(shelf, server, tmp_path):
    """One for each version of glaze. The newest is on the shelf, and the server's folder is no project."""
    for version in ("1.0", "2.0", "3.0"):
        server.publish("glaze", version, {"README.md": f"# Glaze\n\nRelease {version}\n"})
    shelf.add("pypi:glaze", embed=False)
    return [write(tmp_path / f"pro ject {n}", {"requirements.txt": f"glaze=={n}.0"}) for n in (1, 2)]


def rooted(folders):
    async def list_roots(context):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in folders])

    return list_roots


async def version(client):
    return (await text_of(client, "get_toc", library="glaze")).partition("Contents of glaze ")[2][:3]


@MODES
def test_clients_at_once_and_roots_that_change(served, projects, mode):
    async def session():
        changing = projects[:1]
        async with (
            mcp.Client(served, mode=mode, list_roots_callback=rooted(changing)) as one,
            mcp.Client(served, mode=mode, list_roots_callback=rooted(projects[1:])) as other,
            mcp.Client(served, mode=mode) as without,
        ):
            assert await asyncio.gather(*map(version, [one, other, without] * 2)) == ["1.0", "2.0", "3.0"] * 2
            changing[0] = projects[1]
            assert await version(one) == "2.0"
            write(projects[1], {"docshelf.toml": '[picks.ours]\nrefs = ["glaze/README.md"]'})
            assert "Release 2.0" in (await one.read_resource("docshelf://picks/ours")).contents[0].text
            changing.clear()
            assert await version(one) == "3.0"

    asyncio.run(session())


def test_a_silent_client_is_waited_for_once(served, projects, monkeypatch):
    monkeypatch.setattr("docshelf.mcp.roots.ANSWER_SECONDS", 0.3)
    monkeypatch.setattr("docshelf.mcp.roots._SHORT_SECONDS", 0.01)

    async def never(context):
        await asyncio.Event().wait()

    async def session():
        async with mcp.Client(served, mode="legacy", list_roots_callback=never) as client:
            assert await version(client) == "3.0"
            monkeypatch.setattr("docshelf.mcp.roots.ANSWER_SECONDS", 30)
            started = time.monotonic()
            assert await version(client) == "3.0" and time.monotonic() - started < 20

    asyncio.run(session())


@MODES
def test_a_client_that_refuses_gets_the_servers_folder(served, projects, monkeypatch, mode):
    async def refuse(context):
        return ErrorData(code=-32601, message="No roots here")

    async def session():
        async with mcp.Client(served, mode=mode, list_roots_callback=refuse) as client:
            if mode != "legacy":  # the client itself gives up this call
                with pytest.raises(mcp.MCPError, match="No roots here"):
                    await version(client)
                monkeypatch.setattr("docshelf.mcp.roots.ANSWER_SECONDS", 0)
            assert await version(client) == "3.0"

    asyncio.run(session())


def test_of_several_roots_the_one_that_uses_the_library_counts(tmp_path, project, monkeypatch):
    (tmp_path / ".git").rmdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    notes = write(tmp_path / "notes", {"a.md": ""})
    back = write(tmp_path / "back", {"requirements.txt": "glaze", "app/a.py": ""})
    front = write(tmp_path / "front", {"package.json": '{"devDependencies": {"@acme/ui": "1"}}'})
    uris = ["https://example.invalid/a", *(each.as_uri() for each in (tmp_path / "gone", notes, back, front))]
    assert choose_project(uris, {}) == back
    assert choose_project(uris, {"library": "npm:@acme/ui", "question": "glaze"}) == front
    assert choose_project(uris, {"refs": ["acme-ui/README.md"]}) == front
    assert choose_project([(front / "package.json").as_uri()], {}) == front
    monkeypatch.chdir(back / "app")
    assert choose_project(uris[::-1], {}) is choose_project([notes.as_uri()], {}) is None
    assert choose_project(uris, {"question": "How do I theme @acme/ui?"}) == front


def test_a_dependency_that_the_shelf_lacks(served, server, tmp_path):
    server.publish("slip", "1.0", {"README.md": "# Slip\n\nThin it with water.\n"})
    root = write(tmp_path / "pottery", {"requirements.txt": "slip==1.0"})

    async def session():
        async with mcp.Client(served, list_roots_callback=rooted([root])) as client:
            assert "Give pypi:slip" in await text_of(client, "search_docs", True, question="thin it in slip")
            await text_of(client, "get_toc", True, library="engobe")
            assert not server.requests
            assert "Contents of slip 1.0" in await text_of(client, "get_toc", library="slip")

    asyncio.run(session())
