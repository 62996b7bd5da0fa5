"""Other users of the machine cannot read a shelf, unless its owner lets them."""

import os
import sqlite3
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from docshelf.store.sqlite import sqlite_uri
from tests.conftest import TIDEWATER


def open_to_others(home):
    return sorted(path.name for path in home.iterdir() if path.stat().st_mode & 0o077 and path.stat().st_size)


def share(home):
    for path in (home, *home.rglob("*")):
        path.chmod(path.stat().st_mode | (0o055 if path.is_dir() else 0o044))


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_a_new_shelf_is_closed(tidewater):
    assert tidewater.path.stat().st_mode & 0o077 == 0 and open_to_others(tidewater.path) == []


def test_in_a_folder_that_the_user_made_only_the_shelfs_own_files_are_closed(shelf):
    shelf.path.mkdir()
    (shelf.path / "theirs.txt").write_text("Not the shelf's.")
    shelf.add(TIDEWATER)
    assert open_to_others(shelf.path) == ["theirs.txt"] and shelf.path.stat().st_mode & 0o077 == 0o055


def test_a_shelf_from_an_earlier_release_is_closed_once_and_can_be_shared_again(tidewater):
    (tidewater.path / "locks/made-private").unlink()
    share(tidewater.path)
    tidewater.refresh("tidewater")
    assert open_to_others(tidewater.path) == []
    share(tidewater.path)
    tidewater.refresh("tidewater")
    assert {"shelf.db", "vectors.db", "indexes"} <= set(open_to_others(tidewater.path))


def test_a_windows_share_makes_a_uri_that_sqlite_takes(tmp_path):
    """Here //host/share/x is /host/share/x, so a share can stand for a real folder."""
    share = PureWindowsPath("\\" + str(tmp_path / "a b.db").replace("/", "\\"))
    assert share.drive.startswith("\\\\")
    with closing(sqlite3.connect(sqlite_uri(share), uri=True)) as connection:
        connection.execute("CREATE TABLE a (b)")
    assert (tmp_path / "a b.db").exists()
    assert sqlite_uri(PurePosixPath("/a/b")) == "file:///a/b"
    assert sqlite_uri(PureWindowsPath("C:/a")) == "file:///C:/a"
