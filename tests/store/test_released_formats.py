"""A shelf of each released format must open for ever. Never edit a dump: add one for each new format."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from docshelf import DocshelfError, Shelf
from docshelf.store import schema


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format_*.sql")), ids=lambda path: path.stem)
def shelf(shelf, request):
    shelf.path.mkdir()
    with closing(sqlite3.connect(shelf.path / "shelf.db")) as connection:
        connection.executescript(request.param.read_text(encoding="utf-8"))
    return shelf


def test_an_old_shelf_answers(shelf):
    (library,) = shelf.libraries()
    assert (library.name, library.version, library.source, library.pages) == ("kiln", "1.0", "pypi:kiln", 2)
    assert shelf.search("When can I open the door?")[0].ref == "kiln/docs/firing.md#cooling"
    assert "overnight" in shelf.context(picks=["@cooling"]).text
    assert shelf.picks.get("cooling").question == "How long does it cool?"
    (turn,) = shelf.chat(resume="").turns
    assert turn.question == "How long does it cool?"
    assert shelf.check() == []
    shelf.remove("kiln")
    assert shelf.libraries() == []


def add_migration(monkeypatch, *statements):
    monkeypatch.setattr(schema, "SHELF_FILE", [*schema.SHELF_FILE, statements])


def test_a_migration_that_fails_changes_nothing(shelf, monkeypatch):
    with monkeypatch.context() as patch:
        add_migration(patch, "DELETE FROM picks", "DROP TABLE missing")
        with pytest.raises(DocshelfError):
            Shelf(shelf.path).libraries()
    assert shelf.picks.get("cooling").refs


def test_several_can_be_first_to_open_it(shelf, monkeypatch):
    add_migration(monkeypatch, "CREATE TABLE fails_if_made_twice (x)")
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda _: Shelf(shelf.path).libraries()[0].name, range(6))) == {"kiln"}
