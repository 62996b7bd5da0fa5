import itertools
import re
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial

import pytest

from docshelf import Shelf
from docshelf.errors import StoreError
from docshelf.store.storage import Storage
from tests.conftest import ROOT, write
from tests.support.faults import KINDS, Fault
from tests.support.postgres import wait_for_writers
from tests.support.relay import Relay
from tests.support.scenarios import CHANGES, QUESTION, Scenario, apply, page

POSTGRESQL_WRITE = rb"INSERT|DELETE|UPDATE|COPY|COMMIT\0|advisory"
FILE_WRITES = {"create", "write", "flush", "fsync", "replace"}
WRITES = {
    "add": {*FILE_WRITES, "BEGIN", "INSERT", "COMMIT"},
    "refresh": {*FILE_WRITES, "BEGIN", "INSERT", "DELETE", "COMMIT", "unlink"},
    "remove": {"BEGIN", "DELETE", "COMMIT", "unlink"},
    "picks-save": {"BEGIN", "DELETE", "INSERT", "COMMIT"},
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("change", CHANGES)
def test_each_write_fails_in_turn(tmp_path, change, kind):
    scenario = Scenario(tmp_path, change)
    for at in itertools.count(1):
        fault, finished = Fault(kind, at), False
        with scenario.reset() as shelf:
            with fault.armed(), suppress(StoreError, KeyboardInterrupt):
                finished = bool(apply(change, shelf, scenario.source))
            outcome = scenario.verify(shelf)
        assert outcome == "new" or not finished
        if not fault.struck:
            break
    assert finished and set(fault.writes) >= WRITES[change]


@pytest.mark.parametrize("delivers", [False, True], ids=["the request is lost", "the reply is lost"])
@pytest.mark.parametrize("change", CHANGES)
def test_the_connection_to_postgresql_breaks_at_each_write_in_turn(postgres, tmp_path, change, delivers):
    scenario, outcomes = Scenario(tmp_path, change, url=postgres.new_database()), set()
    with Relay(scenario.home) as relay:
        scenario.reset().close()
        with Shelf(relay.url) as shelf:
            apply(change, shelf, scenario.source)
        writes = [at for at, request in enumerate(relay.requests, 1) if re.search(POSTGRESQL_WRITE, request)]
        for at in writes:
            relay.requests, relay.cut_at, relay.delivers, finished = [], at, delivers, False
            with scenario.reset() as shelf:
                with Shelf(relay.url) as failing, suppress(StoreError):
                    finished = bool(apply(change, failing, scenario.source))
                wait_for_writers(scenario.home)
                outcomes.add(outcome := scenario.verify(shelf))
            assert outcome == "new" or not finished
    assert "old" in outcomes and ("new" in outcomes or not delivers)


@pytest.mark.parametrize("kind", KINDS[1:])
def test_each_write_of_a_new_shelf_fails_in_turn(tmp_path, kind):
    for at in itertools.count(1):
        fault = Fault(kind, at)
        with Shelf(tmp_path / str(at)) as shelf:
            with fault.armed(), suppress(StoreError, KeyboardInterrupt):
                shelf.saved_chats.save("first", "First", "{}")
            shelf.saved_chats.save("second", "Second", "{}")
            assert shelf.saved_chats.load("second") == "{}" and shelf.check() == []
        assert not list(shelf.path.glob("*.draft*"))
        if not fault.struck:
            break
    assert "replace" in fault.writes


def test_kills_at_random_moments(either_shelf):
    options = ["--postgres"] * (either_shelf.location != either_shelf.path)
    command = [sys.executable, ROOT / "scripts" / "kill_test.py", "--kills=8", "--sections=2", *options]
    assert "Survived 8 kills" in subprocess.check_output(command, text=True, timeout=300)


@pytest.mark.parametrize("resume", ["add", "check", "embed"])
def test_an_interrupted_embedding_is_searchable_and_resumes(either_shelf, tmp_path, resume):
    shelf = either_shelf
    source = write(tmp_path / "kiln", {"a.md": page("Firing", 900, sections=140)})

    def stop_near_the_end(step):
        if step.stage == "Embedding" and step.done == step.total - 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        shelf.add(source, progress=stop_near_the_end)
    assert not shelf.library("kiln").embedded
    assert "1039 degrees" in shelf.search("1039", mode="keyword")[0].text
    done = len(Storage(shelf.location).vectors.keys())

    steps = []
    with Shelf(shelf.location, progress=steps.append) as again:
        {"add": partial(again.add, source), "check": again.check, "embed": partial(again.embed, "kiln")}[
            resume
        ]()
    embedded = sum(step.stage == "Embedding" for step in steps)
    assert shelf.library("kiln").embedded
    assert 0 < embedded < done and done + embedded == len(Storage(shelf.location).vectors.keys())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_is_one_line(either_shelf, tmp_path):
    source = write(tmp_path / "kiln", {"a.md": page("Firing", 900, sections=2000)})
    command = [sys.executable, "-m", "docshelf", "add", source]
    # A shell's background job ignores the signal, and so would its children.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        assert any(line.startswith("Embedding") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        (line,) = process.stderr.read().splitlines()
    assert process.returncode == 130 and "Interrupted" in line
    assert either_shelf.search(QUESTION, mode="keyword")


def no_file_above(size):
    resource = pytest.importorskip("resource")
    return {"preexec_fn": partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize("room", [0, 40_000])
def test_a_full_disk_is_one_line_and_loses_nothing(tmp_path, cli, monkeypatch, room):
    scenario = Scenario(tmp_path, "refresh", sections=20)
    monkeypatch.setenv("DOCSHELF_HOME", str(scenario.home))
    with scenario.reset() as shelf:
        refusal = cli("refresh", "kiln", status=1, **no_file_above(room)).stderr
        assert "free space" in refusal.splitlines()[-1]
        assert "A week" in cli("search", "drying", "-l", "clay", **no_file_above(room)).stdout
        assert scenario.verify(shelf) == "old"


def test_a_search_finishes_an_embedding_that_lacks_next_to_nothing(shelf, tmp_path):
    library = shelf.add(write(tmp_path / "kiln", {"a.md": page("Firing", 900, sections=300)})).library
    storage = Storage(shelf.location)
    (keys,) = storage.generations.vector_keys([library.generation])
    storage.vectors.forget(keys[1:2])  # which the sample that estimates the rest passes over
    storage.generations.path(library.generation, "vectors").unlink()
    assert "embedded" not in str(shelf.context(QUESTION).notes) and shelf.library("kiln").embedded
    assert set(storage.vectors.keys()) == set(keys)
