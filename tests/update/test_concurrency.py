import asyncio
import json
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx2
import mcp

from docshelf import Shelf
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.store.storage import Storage
from tests.conftest import ROOT, assert_no_crash
from tests.support.agents import with_token
from tests.support.scenarios import no_repairs
from tests.support.writer import PAGES, publish

QUESTION = "How do I fire the kiln?"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


def edition_of(*texts):
    """The one edition that a result is from, with all of its pages."""
    editions = re.findall(r"edition (\w+)", " ".join(texts))
    assert len(editions) == PAGES and len(set(editions)) == 1, texts
    return editions[0]


@contextmanager
def serving(command):
    arguments = [sys.executable, "-m", "docshelf", command, "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.STDOUT, **PIPES) as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            process.terminate()
        assert_no_crash(process.stdout.read())


def test_commands_and_servers_read_while_two_processes_write(either_shelf, tmp_path, cli, monkeypatch):
    shelf = either_shelf
    monkeypatch.setenv("DOCSHELF_TOKEN", "secret")
    shelf.add(publish(tmp_path / "kiln.zip", "first"))
    done = threading.Event()

    def by_command():
        hits = json.loads(cli("search", QUESTION, "-l", "kiln", "--json").stdout)
        return edition_of(*(hit["text"] for hit in hits))

    def by_thread():
        return edition_of(*(hit.text for hit in shelf.search(QUESTION, "kiln")))

    def by_page():
        origin, key = page_url.split("/?key=")
        reply = client.post(f"{origin}/api/search?key={key}", json={"question": QUESTION, "library": "kiln"})
        return edition_of(*(hit["text"] for hit in reply.raise_for_status().json()["result"]))

    async def by_mcp():
        async with mcp.Client(with_token(mcp_url, "secret")) as agent:
            result = await agent.call_tool("read_sections", {"refs": [f"kiln/{n}.md" for n in range(PAGES)]})
            assert not (await agent.call_tool("search_docs", {"question": QUESTION})).is_error
        return edition_of(result.content[0].text)

    def two_editions(read):
        seen = set()
        while len(seen) < 2 and not done.wait(0.05):
            seen.add(read())
        return seen

    with ExitStack() as stack:
        page_url, mcp_url = (stack.enter_context(serving(command)) for command in ("serve", "mcp"))
        client = stack.enter_context(httpx2.Client(trust_env=False, timeout=120))
        command = [sys.executable, "-m", "tests.support.writer"]
        writers = [
            stack.enter_context(subprocess.Popen([*command, name, tmp_path], cwd=ROOT, **PIPES))
            for name in "ab"
        ]
        pool = stack.enter_context(ThreadPoolExecutor(6))
        stack.callback(done.set)
        assert all(writer.stdout.readline() for writer in writers)
        reads = [by_command, by_command, by_thread, by_thread, by_page, lambda: asyncio.run(by_mcp())]
        assert all(len(seen) == 2 for seen in pool.map(two_editions, reads, timeout=200))
        rounds = [1 + len(writer.communicate()[0].split()) for writer in writers]
        assert [writer.returncode for writer in writers] == [0, 0]

    assert len(shelf.saved_chats.list()) >= sum(rounds)
    assert [each.name for each in shelf.picks.list()] == ["a", "b"]
    assert shelf.check() == [] and len(Storage(shelf.location).generations.stored()) == 1


def test_one_shelf_is_shared_by_threads(either_shelf, tmp_path):
    shelf = either_shelf
    archive = publish(tmp_path / "kiln.zip", "first")

    def work(number):
        shelf.add(archive)  # the first of them also race to create the shelf
        for round in range(4):
            publish(archive, f"t{number}r{round}")
            shelf.refresh("kiln")
            edition_of(*(hit.text for hit in shelf.search(QUESTION)))
            edition_of(shelf.context(picks=[f"kiln/{n}.md" for n in range(PAGES)]).text)
            shelf.saved_chats.save(f"{number}-{round}", "Chat", "{}")
            shelf.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert len(shelf.saved_chats.list()) == 24 and len(shelf.libraries()) == 1
    assert shelf.check() == []


def test_a_search_that_is_overtaken_by_a_refresh_has_one_edition(either_shelf, tmp_path, monkeypatch):
    shelf = either_shelf
    archive = publish(tmp_path / "kiln.zip", "first")
    shelf.add(archive)
    open_index = PassageIndex.__init__

    def overtaken(*args, **options):
        monkeypatch.setattr(PassageIndex, "__init__", open_index)
        open_index(*args, **options)
        with Shelf(shelf.location) as writer:
            writer.add(publish(archive, "second"))
        archive.unlink()  # so that the search has no edit to notice

    monkeypatch.setattr(PassageIndex, "__init__", overtaken)
    with no_repairs():
        # PostgreSQL keeps the old files for as long as a snapshot can see them.
        expected = "second" if shelf.location == shelf.path else "first"
        assert edition_of(*(hit.text for hit in shelf.search(QUESTION))) == expected


def test_a_long_update_holds_up_no_search_and_no_other_library(either_shelf, tmp_path):
    shelf = either_shelf
    archive = publish(tmp_path / "kiln.zip", "first")
    shelf.add(archive)
    publish(archive, "second")
    seen = []

    def meanwhile(step):
        if step.stage == "Embedding" and not seen:
            away = archive.rename(tmp_path / "away")
            with Shelf(shelf.location) as other:
                other.add(publish(tmp_path / "clay.zip", "other"))
                seen.append(edition_of(*(hit.text for hit in other.search(QUESTION, "kiln"))))
            away.rename(archive)

    with no_repairs():
        shelf.add(archive, progress=meanwhile)
        assert [*seen, edition_of(*(hit.text for hit in shelf.search(QUESTION, "kiln")))] == [
            "first",
            "second",
        ]
