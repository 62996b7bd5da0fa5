"""What a team's clients cannot do, through any action of the page or any tool."""

import asyncio
import re

import mcp
import pytest

from tests.conftest import TIDEWATER, write
from tests.hosting.conftest import publish
from tests.support.models.server import answer_from_passages, model_server
from tests.support.teams import serving

__all__ = ["model_server"]

QUESTION = "How long are dead letters kept?"
REF = "tidewater/guide/retries.md#dead-letters"
READS = {
    "overview": {},
    "libraries": {},
    "pages": {"library": "tidewater"},
    "find_pages": {"words": "retries"},
    "sections": {"ref": REF},
    "read": {"ref": REF},
    "search": {"question": QUESTION},
    "context": {"question": QUESTION},
    "meter": {"picks": [REF]},
    "compare": {"question": QUESTION, "picks": [REF]},
    "ask": {"question": QUESTION},
    "chat": {"question": QUESTION},
    "load_picks": {"name": "kept"},
    "changes": {"library": "glaze", "since": "0.9", "until": "1.0"},
}
SHARED_WRITES = {
    "add": {"source": "pypi:glaze==2.0"},
    "refresh": {"library": "glaze"},
    "embed": {"library": "glaze"},
    "save_picks": {"name": "new", "picks": [REF]},
    "remove_picks": {"name": "kept"},
}
OWNERS_ONLY = {"remove": {"library": "glaze"}, "chats": {}, "open_chat": {"id": "private"}}


@pytest.fixture
def stocked(shelf, server, model_server, tmp_path):
    model_server.default = answer_from_passages
    for version, count in (("0.9", 9), ("1.0", 10)):
        publish(server, version, count)
        shelf.add(f"pypi:glaze=={version}", embed=version == "0.9")
    publish(server, "2.0", 20)
    shelf.add(TIDEWATER, name="tidewater")
    shelf.add(write(tmp_path / "notes", {"a.md": "# Notes\n\nOld text.\n"}))
    shelf.picks.save("kept", [REF])
    shelf.saved_chats.save("private", "My salary", "{}")
    server.requests.clear()
    return shelf


def holdings(shelf):
    return shelf.libraries(), shelf.saved_chats.list()


def test_every_action_obeys_a_teams_server(stocked):
    with serving() as served:
        listed = re.search(r"one of: (.*)\.", served.post("none")["error"])[1].split(", ")
        assert set(listed) == {*READS, *SHARED_WRITES, *OWNERS_ONLY}, "Say here who may use the new action."
        before = holdings(stocked)
        for action, fields in [*OWNERS_ONLY.items(), ("chat", {"question": QUESTION, "id": "private"})]:
            refused = served.http.post(f"/api/{action}", json=fields)
            assert (refused.status_code, "salary" in refused.text) == (403, False), action
        for action, fields in READS.items():
            reply = served.post(action, **fields)
            assert reply.get("result") and "salary" not in str(reply), (action, reply)
        assert holdings(stocked) == before
        for action, fields in SHARED_WRITES.items():
            assert served.post(action, **fields).get("result"), action


@pytest.mark.parametrize("host", ["0.0.0.0", None])
def test_a_read_only_server_changes_nothing(stocked, server, tmp_path, host):
    write(tmp_path / "notes", {"a.md": "# Notes\n\nNew text.\n"})
    stocked.close()

    def files():
        kept = (each for each in stocked.path.rglob("*") if not each.name.endswith(("-wal", "-shm")))
        return {each: each.is_file() and each.read_bytes() for each in kept}

    async def offered(served):
        async with mcp.Client(served.transport()) as client:
            return (await client.list_tools()).tools

    before = files()
    with serving("--read-only", host=host) as served:
        for action, fields in (SHARED_WRITES | OWNERS_ONLY).items():
            assert served.http.post(f"/api/{action}", json=fields).status_code == 403, action
        for action, fields in READS.items():
            assert served.post(action, **fields).get("result"), action
        for library in ("pypi:glaze==2.0", "glaze@2.0", "pypi:clay"):
            assert served.post("search", question="cool", library=library)["error"]
            served.tool("search_docs", error=True, question="cool", library=library)
        assert "10 hours" in served.tool("search_docs", question="cool", library="pypi:glaze==1.0")
        assert "Old text" in served.tool("search_docs", question="text", library="notes")
        served.tool("search_docs", question="Upgrade glaze from 1.0 to 2.0")
        served.tool("get_changes", error=True, library="glaze", since="1.0", until="2.0")
        tools = asyncio.run(offered(served))
        assert len(tools) == 5 and all(tool.annotations.read_only_hint for tool in tools)
        assert "first use" not in str(tools)
    assert files() == before and server.requests == []


def test_no_path_url_or_option_gets_in(stocked, server, other, project, tmp_path):
    secret = write(project / "private", {"a.md": "# Vault\n\nThe code is 7431.\n"})
    other.routes["/a.md"] = "# Site\n\nText.\n"
    sources = [str(secret), "private", secret.as_uri(), f"{other.url}/a.md", "github:a/b", "installed:pytest"]
    sources += [f"git:{other.url}/a.git", f"git:{secret}", "pypi:../private", f"pypi:a @ {other.url}/a.whl"]
    sources += [f"npm:a@{other.url}/a.tgz", "npm:a@file:private", "npm:a/b", "npm:a.tgz", "npm:a@npm:b"]
    sources += [f"glaze@{other.url}/a.whl", str(tmp_path / "notes")]
    options = [{"name": "tidewater"}, {"embed": False}, {"force": True}, {"follow": False}]
    options += [{"include": ["*"]}, {"exclude": []}, {"embedder": str(secret)}]
    before = holdings(stocked)
    with serving() as served:
        for source in sources:
            assert served.post("add", source=source)["error"]
            assert served.post("search", question="code", library=source)["error"]
            assert served.post("refresh", library=source)["error"]
            served.tool("search_docs", error=True, question="code", library=source)
            if source != "private":  # which may be a package's name
                assert served.post("changes", library=source, since="1.0")["error"]
        for given in options:
            assert "no options" in served.post("add", source="pypi:glaze==1.0", **given)["error"]
        assert "Only pypi:" in served.post("refresh", library="notes")["error"]
        assert "force" in served.post("refresh", library="glaze", force=True)["error"]
        assert "cannot see" in served.post("changes", **READS["changes"], used=True)["error"]
        there, not_there = (
            served.post("search", question="a", library=name) for name in ("private", "privatx")
        )
        assert there["error"] == not_there["error"].replace("privatx", "private")
    assert holdings(stocked) == before and server.requests == other.requests == []


def test_changes_fetches_from_no_repository_and_replaces_no_installed_copy(shelf, server, project):
    server.push(
        "kiln/slip", "v1.0", {"CHANGELOG.md": "# Changes\n\n## 1.0\n\n- First.\n", "a.md": "# A\n\nB.\n"}
    )
    shelf.add("github:kiln/slip@v1.0", embed=False)
    metadata = "Metadata-Version: 2.1\nName: glaze\nVersion: 2.0\n\n# Glaze\n\nInstalled.\n"
    site = ".venv/lib/python3.11/site-packages"
    write(project, {".venv/pyvenv.cfg": "", f"{site}/glaze-2.0.dist-info/METADATA": metadata})
    shelf.add("installed:glaze", embed=False)
    for version, count in (("1.0", 10), ("2.0", 20)):
        publish(server, version, count)
    before = shelf.libraries()
    server.requests.clear()
    with serving() as served:
        served.tool("get_changes", error=True, library="slip", since="1.0", until="2.0")
        assert server.requests == []
        assert "20 hours" in served.tool("get_changes", library="glaze", since="1.0", until="2.0")
    assert set(before) < set(shelf.libraries())
