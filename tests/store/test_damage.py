import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from docshelf import Shelf
from docshelf.errors import StoreError
from tests.conftest import TIDEWATER
from tests.support.scenarios import cached_vectors, no_repairs, rows

QUESTION = "How long does it wait before a retry?"


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0xFF
    path.write_bytes(data)


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def contents(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


INDEX_DAMAGE = {
    "missing": Path.unlink,
    "empty": lambda path: os.truncate(path, 0),
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "altered": lambda path: flip(path, path.stat().st_size // 2),
    "from another release": lambda path: flip(path, 15),
}
DATABASE_DAMAGE = {
    "empty": lambda path: os.truncate(path, 0),
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "not SQLite": lambda path: path.write_text("A shopping list.\n" * 500),
    "another program's": lambda path: run_sql(path, "PRAGMA application_id = 7"),
    "overwritten": lambda path: path.write_bytes(path.read_bytes()[:100].ljust(path.stat().st_size, b"\xff")),
}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    with Shelf(tmp_path_factory.mktemp("template")) as shelf:
        shelf.add(TIDEWATER, name="tidewater")
        shelf.picks.save("waits", ["Backoff"])
        return shelf.path, shelf.search(QUESTION)


@pytest.fixture
def shelf(shelf, template):
    shutil.copytree(template[0], shelf.path)
    return shelf


@pytest.fixture
def hits(template):
    return template[1]


@pytest.mark.parametrize("damage", INDEX_DAMAGE)
@pytest.mark.parametrize("suffix", ["keywords", "vectors"])
@pytest.mark.parametrize("mender", ["check", "refresh", "search"])
def test_a_damaged_index_is_rebuilt(shelf, hits, damage, suffix, mender):
    INDEX_DAMAGE[damage](*shelf.path.glob(f"indexes/*.{suffix}"))
    if mender == "check":
        (mended,) = shelf.check()
        assert "tidewater" in mended
    elif mender == "refresh":
        assert shelf.refresh("tidewater").embedded == 0
    else:
        assert shelf.search(QUESTION) == hits
    with no_repairs():
        assert shelf.search(QUESTION) == hits
    assert shelf.check() == [] and len(list(shelf.path.glob("indexes/*"))) == 3


def test_the_command_says_what_it_mended(shelf, cli):
    shutil.rmtree(shelf.path / "indexes")
    assert cli("check").stdout == "Rebuilt the index of tidewater.\nThe shelf is sound.\n"


@pytest.mark.parametrize(
    "damage", [*DATABASE_DAMAGE.values(), Path.unlink], ids=[*DATABASE_DAMAGE, "missing"]
)
def test_check_replaces_a_damaged_vector_cache(shelf, hits, damage):
    vectors = cached_vectors(shelf.path)
    damage(shelf.path / "vectors.db")
    assert shelf.search(QUESTION, mode="keyword")
    assert shelf.check()[-1] == "Finished embedding tidewater."
    assert cached_vectors(shelf.path) == vectors and shelf.search(QUESTION) == hits


def assert_refused(shelf, message):
    before = contents(shelf.path)
    for use in (
        shelf.libraries,
        shelf.check,
        shelf.refresh,
        lambda: shelf.search(QUESTION),
        lambda: shelf.add(TIDEWATER, name="again"),
        lambda: shelf.remove("tidewater"),
        lambda: shelf.picks.save("more", ["Backoff"]),
    ):
        with pytest.raises(StoreError, match=message):
            use()
    shelf.close()
    assert contents(shelf.path) == before


@pytest.mark.parametrize("damage", DATABASE_DAMAGE)
def test_a_damaged_database_is_refused_and_untouched(shelf, damage):
    DATABASE_DAMAGE[damage](shelf.path / "shelf.db")
    assert_refused(shelf, r"shelf\.db is damaged .* left as it is\. Restore")


def test_a_newer_shelf_is_refused_and_untouched(shelf):
    run_sql(shelf.path / "shelf.db", "PRAGMA user_version = 1000")
    assert_refused(shelf, "format 1000, from a newer docshelf.* Upgrade")


def test_a_newer_vector_cache_is_not_taken_for_a_damaged_one(shelf):
    run_sql(shelf.path / "vectors.db", "PRAGMA user_version = 1000")
    with pytest.raises(StoreError, match="newer docshelf"):
        shelf.check()
    assert cached_vectors(shelf.path)


def test_check_finds_any_overwritten_block_of_the_database(shelf):
    path, noise = shelf.path / "shelf.db", random.Random(0)
    whole = path.read_bytes()
    ((size,),) = rows(path, "PRAGMA page_size")
    for start in range(0, len(whole), size):
        damaged = whole[:start] + noise.randbytes(size) + whole[start + size :]
        path.write_bytes(damaged)
        with shelf, pytest.raises(StoreError, match="is damaged"):
            shelf.check()
        assert path.read_bytes() == damaged


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete open files")
def test_an_open_shelf_follows_its_folder_when_that_is_replaced(shelf, template):
    assert shelf.libraries()
    shutil.rmtree(shelf.path)
    assert shelf.libraries() == []
    shutil.copytree(template[0], shelf.path)
    shelf.saved_chats.save("kept", "Kept", "{}")
    assert rows(shelf.path / "shelf.db", "SELECT id FROM chats") == [("kept",)]


@pytest.mark.parametrize("file", ["keywords", "vectors"])
@pytest.mark.parametrize("is_open", [False, True])
def test_a_search_verifies_an_index_too_large_to_read_whole(shelf, hits, monkeypatch, caplog, file, is_open):
    monkeypatch.setattr("docshelf.store.arrays._READ_WHOLE", 0)
    shelf.close()
    assert not is_open or shelf.search(QUESTION) == hits
    INDEX_DAMAGE["altered"](*shelf.path.glob(f"indexes/*.{file}"))
    assert shelf.search(QUESTION) == hits
    assert "Rebuilding" in caplog.text
