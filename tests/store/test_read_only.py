import json
import os
import shutil
import subprocess
import sys
import threading

import pytest

from tests.conftest import assert_no_crash, write
from tests.support.models.server import model_server

__all__ = ["model_server"]


@pytest.fixture
def source(shelf, tmp_path):
    folder = write(tmp_path / "kiln", {"a.md": "# Firing\n\nHeat the kiln to 900 degrees.\n"})
    shelf.add(folder)
    shelf.close()
    return folder


@pytest.fixture
def reader(shelf, source):
    """Runs the command as a user who may not write to the shelf."""
    if os.name == "nt":
        pytest.skip("Windows has no read-only folders")
    # Root writes anywhere, unless it gives up that capability.
    prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    if prefix and (not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode):
        pytest.skip("root cannot drop its capabilities here")

    def run(*args, status=0, input=""):
        modes = {path: path.stat().st_mode for path in (shelf.path, *shelf.path.rglob("*"))}
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        try:
            command = [*prefix, sys.executable, "-m", "docshelf", *args]
            result = subprocess.run(command, input=input, capture_output=True, text=True, timeout=120)
        finally:
            for path, mode in modes.items():
                path.chmod(mode)
        assert result.returncode == status, result.stderr
        assert_no_crash(result.stderr)
        assert {shelf.path, *shelf.path.rglob("*")} == set(modes)
        return result

    run.prefix = prefix
    return run


def test_it_is_searched_and_an_edited_file_is_labelled_stale(source, reader):
    (hit,) = json.loads(reader("search", "How hot?", "--json").stdout)
    assert "900" in hit["text"] and not hit["stale"]
    write(source, {"a.md": "# Firing\n\nHeat the kiln to 1200 degrees.\n"})
    context = reader("context", "How hot?").stdout
    assert "900" in context and "(stale)" in context
    assert "stale: a.md" in reader("toc", "kiln").stderr


def test_it_shows_what_its_owner_has_just_written(shelf, source, reader):
    shelf.add(source, name="again", embed=False)
    assert (shelf.path / "shelf.db-wal").stat().st_size
    assert "again" in reader("list").stdout


def test_a_chat_is_answered_and_says_that_it_is_not_saved(reader, model_server):
    result = reader("chat", input="How hot?\nFor firing?\n")
    assert "900" in result.stdout and len(model_server.requests) == 2
    assert "Incomplete" not in result.stdout
    assert result.stderr.count("will not be saved") == 1 and "--resume" not in result.stderr


def test_a_change_is_refused(source, reader):
    for command in (["add", source], ["refresh"], ["remove", "kiln"], ["picks", "save", "mine", "Firing"]):
        (line,) = reader(*command, status=1).stderr.splitlines()
        assert "read-only" in line and "DOCSHELF_HOME" in line


@pytest.mark.parametrize("start", [b"", b"docshelf index 4"], ids=["damaged", "of an earlier release"])
def test_an_index_that_cannot_be_used_is_rebuilt_elsewhere(shelf, reader, tmp_path, monkeypatch, start):
    expected = reader("search", "How hot?").stdout
    for index in [*shelf.path.glob("indexes/*.keywords"), *shelf.path.glob("indexes/*.vectors")]:
        index.write_bytes(start + index.read_bytes()[16:])
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    result = reader("search", "How hot?")
    assert result.stdout == expected and "docshelf check" in result.stderr
    assert not list(temporary.iterdir())
    shelf.check()
    assert reader("search", "How hot?").stderr == ""


SLOW_READER = """
import sys
from docshelf import Shelf

def wait_once(step):
    if step.done == 0:
        print("reading", flush=True)
        sys.stdin.readline()

print(Shelf(progress=wait_once).eval(sys.argv[1]).scores[-1].recall[4000], flush=True)
"""


def test_a_reader_that_takes_no_sqlite_lock_is_not_overtaken_by_a_writer(shelf, source, reader, tmp_path):
    questions = write(tmp_path, {"q.jsonl": '{"question": "How hot?", "refs": ["Firing"]}'}) / "q.jsonl"
    shelf.path.chmod(0o500)
    command = [*reader.prefix, sys.executable, "-c", SLOW_READER, questions]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "reading\n"
        shelf.path.chmod(0o700)
        writer = threading.Thread(target=shelf.remove, args=["kiln"])
        writer.start()
        writer.join(0.5)
        waited = writer.is_alive()
        output, _ = process.communicate("\n")
    writer.join()
    assert waited and output == "1.0\n" and shelf.libraries() == []
