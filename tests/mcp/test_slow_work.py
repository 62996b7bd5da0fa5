"""A call returns in time whatever it waits for. The work goes on, once, and its outcome is told."""

import asyncio
import os
import threading
import time

import mcp
import pytest

from docshelf.retrieval.embedding import loading
from docshelf.store.storage import Storage
from docshelf.update.cleanup import sole_writer
from tests.conftest import write
from tests.support.agents import COMMAND, call_once, text_of
from tests.support.sites import Response

WAITING = "is not finished"


def docs(version):
    return {"docs/a.md": f"# Firing\n\nHeat the kiln as in release {version}.\n"}


class Held:
    """A route that answers only once it is let go."""

    def __init__(self, server, path):
        self.answer, self.asked, self._go = server.routes.get(path), threading.Event(), threading.Event()
        self.let_go = self._go.set
        server.routes[path] = self

    def __call__(self, handler):
        self.asked.set()
        self._go.wait(28)
        return self.answer


@pytest.fixture
def impatient(monkeypatch):
    """Calls wait briefly, until what this gives is called."""
    monkeypatch.setattr("docshelf.mcp.calls.WAIT_SECONDS", 0.3)
    return lambda: monkeypatch.setattr("docshelf.mcp.calls.WAIT_SECONDS", 60)


def wait_for_jobs(title):
    for thread in threading.enumerate():
        if thread.name.startswith(title):
            thread.join(60)


def test_the_command_answers_in_20_seconds(server):
    server.publish("glaze", "1.2", docs("1.2"))
    held = Held(server, "/files/glaze-1.2.tar.gz")
    command = mcp.StdioServerParameters(command=COMMAND[0], args=COMMAND[1:], env=dict(os.environ))

    async def session():
        async with mcp.Client(command) as client:
            started = time.monotonic()
            first = await text_of(client, "search_docs", question="kiln", library="pypi:glaze")
            assert time.monotonic() - started < 20 and WAITING in first
            held.let_go()
            assert "release 1.2" in await text_of(
                client, "search_docs", question="kiln", library="pypi:glaze"
            )

    asyncio.run(session())
    assert server.paths() == ["/simple/glaze/", "/files/glaze-1.2.tar.gz"]


def test_calls_share_one_add_however_they_ask(call, server, tidewater, impatient):
    server.publish("clay-kiln", "1.2", docs("1.2"))
    held = Held(server, "/files/clay-kiln-1.2.tar.gz")
    assert WAITING in call("add_library", package="pypi:clay-kiln")
    assert held.asked.wait(60)
    for library in ("pypi:clay-kiln", "pypi:Clay_Kiln", "pypi:clay-kiln==1.2", "clay-kiln"):
        assert WAITING in call("search_docs", question=f"heat in {library}", library=library)
    assert WAITING in call("get_toc", library="pypi:clay-kiln")
    impatient()
    assert WAITING not in call("search_docs", question="jitter", library="tidewater")
    for others in (call("list_libraries"), call("search_docs", question="jitter")):
        assert f"Getting pypi:clay-kiln {WAITING}" in others and "tidewater" in others

    held.let_go()
    wait_for_jobs("Getting")
    found = call("search_docs", question="heat", library="pypi:clay-kiln")
    assert "release 1.2" in found and "Added clay-kiln 1.2" in found and WAITING not in found
    assert server.paths() == ["/simple/clay-kiln/", "/files/clay-kiln-1.2.tar.gz"]


def test_a_failure_reaches_the_next_call_and_then_it_is_tried_again(call, server, impatient):
    server.publish("glaze", "1.2", docs("1.2"))
    held = Held(server, path := "/files/glaze-1.2.tar.gz")
    archive, held.answer = held.answer, Response("No", 403)
    assert WAITING in call("search_docs", question="kiln", library="pypi:glaze")
    held.let_go()
    wait_for_jobs("Getting")
    impatient()
    requests, server.routes[path] = len(server.requests), archive

    assert "Getting pypi:glaze failed" in call("list_libraries")
    assert "403" in call("get_toc", error=True, library="pypi:glaze")
    assert len(server.requests) == requests
    assert "release 1.2" in call("search_docs", question="kiln", library="pypi:glaze")


def test_a_cancelled_call_leaves_its_add_running(served, call, server):
    server.publish("glaze", "1.2", docs("1.2"))
    held = Held(server, "/files/glaze-1.2.tar.gz")

    async def give_up():
        asking = asyncio.create_task(call_once(served, "add_library", package="pypi:glaze"))
        await asyncio.to_thread(held.asked.wait, 60)
        asking.cancel()
        await asyncio.wait([asking])

    asyncio.run(give_up())
    held.let_go()
    assert "Ready to search: glaze | 1.2" in call("add_library", package="pypi:glaze")
    assert len(server.requests) == 2


@pytest.mark.parametrize("first", ["glaze", "pypi:glaze", None])
def test_the_shelfs_version_serves_while_the_projects_is_fetched(
    call, shelf, server, project, impatient, first
):
    for version in ("1.0", "2.0"):
        server.publish("glaze", version, docs(version))
    shelf.add("pypi:glaze")
    write(project, {"requirements.txt": "glaze==1.0\n"})
    held = Held(server, path := "/files/glaze-1.0.tar.gz")
    for library in (first, "glaze", None):
        meanwhile = call("search_docs", question="kiln", library=library)
        assert WAITING in meanwhile and "release 2.0" in meanwhile
        assert "These docs are of glaze 2.0, but this project uses 1.0" in meanwhile
    held.let_go()
    impatient()
    assert "release 1.0" in call("search_docs", question="kiln", library=first)
    wait_for_jobs("Getting")
    assert server.paths().count(path) == 1


def test_keywords_serve_while_the_model_downloads(call, tidewater, impatient, monkeypatch):
    asked, hub = threading.Event(), threading.Event()

    def stalled():
        asked.set()
        hub.wait(60)
        raise loading.EmbedderError("Cannot download the embedding model.")

    monkeypatch.setattr("docshelf.retrieval.embedding.minilm.model_files", stalled)
    for name, value in {"_loaded": {}, "_failed": {}, "SLOW_SECONDS": 0}.items():
        monkeypatch.setattr(loading, name, value)
    for _ in range(50):  # on a busy machine, a call's short wait may end before the download starts
        meanwhile = call("search_docs", question="jitter")
        assert WAITING in meanwhile and "retries.md#backoff" in meanwhile
        if asked.is_set():
            break
    hub.set()
    wait_for_jobs("Reading")
    hub.clear()
    impatient()
    started = time.monotonic()
    after = call("search_docs", question="jitter")
    assert "Cannot download" in after and "retries.md#backoff" in after and time.monotonic() - started < 30


def test_another_writer_holds_up_no_call(call, shelf, server, impatient, tmp_path, monkeypatch):
    monkeypatch.setattr("docshelf.update.updater._QUICK_SECONDS", 1)
    server.publish("glaze", "1.2", docs("1.2"))
    shelf.add(notes := write(tmp_path / "notes", {"a.md": "# Slip\n\nThin it with water.\n"}))
    write(notes, {"a.md": "# Slip\n\nThin it with vinegar instead.\n"})
    storage = Storage(shelf.path)
    with sole_writer(storage, "glaze"), sole_writer(storage, "notes"):
        assert WAITING in call("add_library", package="pypi:glaze")
        for text in (call("read_sections", refs=["notes/a.md"]), call("search_docs", question="thin")):
            assert "(stale)\n" in text and "with water" in text and "so stale: a.md" in text
        wait_for_jobs("Reading")
    storage.close()
    impatient()
    assert "Ready to search" in call("add_library", package="pypi:glaze")
    assert "vinegar" in call("read_sections", refs=["notes/a.md"])


def test_a_comparison_goes_on_and_a_repeat_of_the_call_waits_for_it(call, server, impatient, monkeypatch):
    monkeypatch.setenv("DOCSHELF_FOLLOW", "0")
    link = "Project-URL: Source, https://github.com/acme/glaze\n"
    for version, name in [("1.0", "dip"), ("2.0", "pour")]:
        code = {"glaze/__init__.py": f'def {name}(pot):\n    """Coat a pot."""\n'}
        server.publish("glaze", version, {"README.md": "# Glaze\n\nIt coats.\n", **code}, metadata=link)
    held = Held(server, "/files/glaze-2.0.tar.gz")
    asked = {"library": "pypi:glaze", "since": "1.0", "until": "2.0"}
    for budget in (10**6, 10**6, 500):
        assert WAITING in call("get_changes", **asked, budget=budget)
    held.let_go()
    wait_for_jobs("Comparing")
    requests = server.paths()
    found = call("get_changes", **asked, budget=10**6)  # in time, since it is done
    assert "glaze.dip" in found and "budget was lowered" in found and "Added glaze 1.0" in found
    assert server.paths() == requests and not [path for path in requests if "github" in path]
    assert [requests.count(f"/files/glaze-{version}.tar.gz") for version in ("1.0", "2.0")] == [1, 1]
