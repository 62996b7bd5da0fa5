"""On a team's server each client gets the version that it names, whatever the others do."""

import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import mcp
import pytest
from mcp.types import ListRootsResult, Root

from tests.conftest import write
from tests.hosting.conftest import publish
from tests.support.agents import text_of
from tests.support.projects import needs
from tests.support.teams import serving

QUESTION = "How long does the kiln cool?"


def hours(text):
    return re.findall(r"cool for (\d+) hours", str(text))


def test_each_spelling_gives_just_that_version(served, server):
    for version, count in (("1.0", 10), ("2.0", 20), ("3.0", 30), ("4.0", 40)):
        publish(server, version, count)
    for library, expected in (("pypi:glaze==2.0", "20"), ("glaze@1.0", "10"), ("glaze", "20")):
        assert hours(served.tool("search_docs", question=QUESTION, library=library)) == [expected]
    for library, expected in (("glaze==3.0", "30"), ("pypi:glaze==1.0", "10"), ("pypi:glaze", "40")):
        assert hours(served.post("context", question=QUESTION, library=library)["result"]["text"]) == [
            expected
        ]
    assert not hours(served.tool("search_docs", error=True, question=QUESTION, library="glaze@9.0"))


def test_an_add_or_a_refresh_takes_no_version_away(served, server, shelf):
    publish(server, "1.0", 10)
    found = served.tool("search_docs", question=QUESTION, library="pypi:glaze")
    ref = re.search(r"\[(glaze\S+cooling)\]", found)[1]
    publish(server, "2.0", 20)
    assert served.post("add", source="pypi:glaze")["result"]
    publish(server, "3.0", 30)
    assert served.post("refresh", library="glaze")["result"]
    assert sorted(each.version for each in shelf.libraries()) == ["1.0", "2.0", "3.0"]
    assert hours(served.tool("read_sections", refs=[ref])) == ["10"]


@needs("npm")
def test_a_package_takes_no_other_librarys_name(served, server, shelf, tmp_path):
    shelf.add(write(tmp_path / "wheel", {"a.md": "# Wheel\n\nOur own notes.\n"}), embed=False)
    publish(server, "1.0", 10)
    shelf.add("pypi:glaze", embed=False)
    for name in ("glaze", "wheel"):
        server.publish_npm(name, "7.0.0", {"README.md": "# Kiln\n\nLet the kiln cool for 70 hours.\n"})
        assert hours(served.tool("search_docs", question=QUESTION, library=f"npm:{name}")) == ["70"]
    assert {each.name for each in shelf.libraries()} == {"glaze", "npm-glaze", "wheel", "npm-wheel"}
    assert hours(served.tool("search_docs", question=QUESTION, library="glaze")) == ["10"]
    server.publish_npm("glaze", "8.0.0", {"README.md": "# Kiln\n\nLet the kiln cool for 80 hours.\n"})
    assert hours(served.tool("search_docs", question=QUESTION, library="npm-glaze@8.0.0")) == ["80"]


def test_another_version_has_the_owners_options_and_holds_up_no_search(served, server, shelf):
    for version, count in (("1.0", 10), ("2.0", 20)):
        publish(server, version, count)
    shelf.add("pypi:glaze==1.0", "finish", exclude=["CHANGELOG.md"])
    page, entered, release = server.routes["/simple/glaze/"], threading.Event(), threading.Event()
    server.routes["/simple/glaze/"] = lambda handler: (entered.set(), release.wait(60)) and page
    with ThreadPoolExecutor() as pool:
        adding = pool.submit(served.tool, "get_toc", library="pypi:glaze==2.0")
        try:
            assert entered.wait(60)
            found = served.tool("search_docs", question=QUESTION, library="pypi:glaze==1.0")
        finally:
            release.set()
        assert hours(found) == ["10"] and "not finished" not in found
        assert "firing.md" in adding.result() and "CHANGELOG" not in adding.result()


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_no_folder_of_the_servers_machine_is_a_project(server, other, shelf, project, mode):
    for version, count in (("1.0", 10), ("2.0", 20)):
        publish(server, version, count)
    shelf.add("pypi:glaze==2.0", embed=False)
    files = {
        "docshelf.toml": '[libraries]\nglaze = "pypi:glaze==1.0"\n\n'
        '[picks.mine]\nrefs = ["glaze/docs/firing.md"]\n',
        "requirements.txt": f"--index-url {other.url}/simple\nglaze==1.0\nclay==1.0\n",
        "main.py": "import glaze\n",
        ".venv/pyvenv.cfg": "",
        ".venv/lib/python3.11/site-packages/glaze-1.0.dist-info/METADATA": "Name: glaze\nVersion: 1.0\n",
    }
    write(project, files)
    assert [each.name for each in shelf.picks.list()] == ["mine"]
    asked = []

    async def roots(context):
        asked.append(context)
        return ListRootsResult(roots=[Root(uri=project.as_uri())])

    async def session(served):
        async with mcp.Client(served.transport(), list_roots_callback=roots, mode=mode) as client:
            for library in ("glaze", "pypi:glaze", None):
                found = await text_of(client, "search_docs", question=QUESTION, library=library)
                assert hours(found) == ["20"] and "project" not in found
            await text_of(client, "search_docs", error=True, question=QUESTION, library="clay")
            assert "mine" not in await text_of(client, "list_libraries")
            upgrade = {"library": "glaze", "since": "1.0", "until": "2.0"}
            assert "20 hours" in await text_of(client, "get_changes", **upgrade)
            assert "cannot see" in await text_of(client, "get_changes", error=True, used=True, **upgrade)
            tools = {tool.name: tool.input_schema["properties"] for tool in (await client.list_tools()).tools}
            assert "used" not in tools["get_changes"] and "name the version" in client.instructions
            assert "Name the version" in tools["search_docs"]["library"]["description"]

    with serving(VIRTUAL_ENV=str(project / ".venv")) as served:
        asyncio.run(session(served))
        assert hours(served.post("context", question=QUESTION)["result"]["text"]) == ["20"]
    assert asked == other.requests == [] and "/simple/clay/" not in server.paths()


def test_clients_that_need_one_package_fetch_it_once(served, server):
    publish(server, "1.0", 10)
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(
            lambda _: served.post("context", question=QUESTION, library="pypi:glaze==1.0"), range(8)
        )
        assert [hours(each["result"]["text"]) for each in replies] == [["10"]] * 8
    assert server.paths().count("/simple/glaze/") == 1


def test_adds_wait_their_turn_and_too_many_are_refused(server, tidewater):
    names, entered, release = ["clay", "slip", "grog"], threading.Event(), threading.Event()
    for name in names:
        server.publish(name, "1.0", {"docs/a.md": f"# {name}\n\nText.\n"})
    page = server.routes["/simple/clay/"]
    server.routes["/simple/clay/"] = lambda handler: (entered.set(), release.wait(60)) and page
    with (
        serving(DOCSHELF_MAX_ADDS="1", DOCSHELF_MAX_WAITING_ADDS="1") as served,
        ThreadPoolExecutor() as pool,
    ):
        try:
            running = pool.submit(served.post, "add", source="pypi:clay")
            assert entered.wait(60)
            others = as_completed(
                [
                    pool.submit(served.post, "add", source="pypi:slip"),
                    pool.submit(served.post, "search", question="text", library="pypi:grog"),
                ]
            )
            assert "DOCSHELF_MAX_WAITING_ADDS" in next(others).result()["error"]
            assert "WAITING_ADDS" in served.tool("add_library", error=True, package="pypi:silica")
            assert served.post("search", question="jitter", library="tidewater")["result"]
            assert not {"/simple/slip/", "/simple/grog/"} & set(server.paths())
        finally:
            release.set()
        assert running.result()["result"] and next(others).result()["result"]
