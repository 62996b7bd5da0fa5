import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import write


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

    def run(*args, status=0):
        modes = {path: path.stat().st_mode for path in (shelf.path, *shelf.path.rglob("*"))}
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        try:
            command = [*prefix, sys.executable, "-m", "docshelf", *args]
            result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        finally:
            for path, mode in modes.items():
                path.chmod(mode)
        assert result.returncode == status, result.stderr
        assert {shelf.path, *shelf.path.rglob("*")} == set(modes)
        return result

    return run


def test_it_is_searched_and_an_edited_file_is_labelled_stale(source, reader):
    (hit,) = json.loads(reader("search", "How hot?", "--json").stdout)
    assert "900" in hit["text"] and not hit["stale"]
    write(source, {"a.md": "# Firing\n\nHeat the kiln to 1200 degrees.\n"})
    context = reader("context", "How hot?").stdout
    assert "900" in context and "(stale)" in context


def test_it_shows_what_its_owner_has_just_written(shelf, source, reader):
    shelf.add(source, name="again", embed=False)
    assert (shelf.path / "shelf.db-wal").stat().st_size
    assert "again" in reader("list").stdout


def test_a_change_is_refused(source, reader):
    for command in (["add", source], ["refresh"], ["remove", "kiln"], ["picks", "save", "mine", "Firing"]):
        (line,) = reader(*command, status=1).stderr.splitlines()
        assert "read-only" in line and "DOCSHELF_HOME" in line


def test_a_damaged_index_gives_no_results(shelf, reader):
    assert "sound" in reader("check").stdout
    os.truncate(*shelf.path.glob("indexes/*.keywords"), 100)
    result = reader("search", "kiln", status=1)
    assert result.stdout == "" and "docshelf check" in result.stderr
