import itertools
import sqlite3
from contextlib import closing

import pytest

from docshelf import DocshelfError, Shelf
from docshelf.errors import StoreError
from docshelf.retrieval.embedding import vectors
from tests.conftest import ROOT, TIDEWATER, become_machine, write
from tests.support.projects import project, server
from tests.support.scenarios import no_repairs, page

__all__ = ["project", "server"]

QUESTION = "How long does it wait before a retry?"


@pytest.fixture
def new_shelf(request, tmp_path):
    numbers = itertools.count()

    def make(kind):
        is_folder = kind == "folder"
        place = (
            tmp_path / f"{next(numbers)}" if is_folder else request.getfixturevalue("postgres").new_database()
        )
        request.addfinalizer((shelf := Shelf(place)).close)
        return shelf

    return make


def publish(server, version):
    server.publish("kiln", version, {"README.md": "# Kiln\n", "docs/a.md": page(f"Firing {version}", 900, 2)})


def everything(shelf):
    refs = [each.ref for library in shelf.libraries() for each in shelf.toc(library.label)]
    with no_repairs():
        return shelf.libraries(), shelf.show(refs), shelf.search(QUESTION), shelf.picks.list()


@pytest.mark.parametrize("kinds", list(itertools.product(["folder", "database"], repeat=2)), ids=" to ".join)
def test_a_copy_is_whole_with_nothing_fetched_or_embedded(new_shelf, kinds, project, server, monkeypatch):
    source, target = map(new_shelf, kinds)
    source.add(TIDEWATER, name="tidewater")
    for version in ("1.0", "2.0"):
        publish(server, version)
        source.add(f"pypi:kiln=={version}")
    source.picks.save("both", ["Backoff", "kiln@1.0/docs/a.md"], "Why?")
    server.requests.clear()
    monkeypatch.setattr(vectors, "load_embedder", None)
    result = source.copy("*", target)
    assert not result.failures and len(result.updates) == 3
    assert everything(target) == everything(source) and target.check() == [] and not server.requests
    assert [(each.unchanged, each.added) for each in source.copy("kiln", target).updates] == [(2, ())]
    assert [each.library.version for each in source.copy("pypi:kiln==1.0", target).updates] == ["1.0"]


def test_a_copy_replaces_only_an_earlier_state_of_the_same_docs(new_shelf, tmp_path):
    source, target = new_shelf("folder"), new_shelf("folder")
    folder = write(tmp_path / "kiln", {"a.md": "# One\n", "b.md": "# Gone\n"})
    source.add(folder)
    source.picks.save("mine", ["kiln/a.md"], "The source's?")
    source.copy("kiln", target)
    target.picks.save("mine", ["kiln/a.md"], "The target's?")
    (write(folder, {"a.md": "# Two\n"}) / "b.md").unlink()
    source.refresh("kiln")
    (kept,) = target.copy("kiln", source).updates
    assert "newer" in kept.notes[0] and source.libraries()[0].pages == 1
    (update,) = source.copy("kiln", target).updates
    assert update.removed == ("b.md",) and "Did not copy @mine" in update.notes[0]
    assert target.libraries() == source.libraries() and target.picks.get("mine").question == "The target's?"
    assert len(list(target.path.glob("indexes/*"))) == 3

    (other := new_shelf("folder")).add(TIDEWATER, name="KILN", embed=False)
    (failure,) = other.copy("kiln", target).failures
    assert str(folder) in failure.reason and target.libraries() == source.libraries()


def test_a_laptop_never_refreshes_a_copy_from_its_own_files(shelf, team, tmp_path, monkeypatch):
    shelf.add(folder := write(tmp_path / "kiln", {"a.md": "# Firing\n\nThe author's.\n"}))
    shelf.copy("kiln", team)
    write(folder, {"a.md": "# Firing\n\nOther text at the same path.\n"})
    with monkeypatch.context() as elsewhere:
        become_machine(elsewhere, tmp_path / "laptop")
        with Shelf() as remote, Shelf(tmp_path / "offline") as laptop:
            remote.copy("kiln", laptop)
            assert "author's" in laptop.search("firing")[0].text
    assert "Other text" in team.search("firing")[0].text


def test_a_library_that_changes_meanwhile_is_copied_afresh(new_shelf, tmp_path):
    source, target = new_shelf("folder"), new_shelf("folder")
    source.add(folder := write(tmp_path / "kiln", {"a.md": page("Firing", 900, 2)}))
    editions = [1200]

    def change(step):
        if editions:
            source.add(write(folder, {"a.md": page("Firing", editions.pop(), 2)}))

    with Shelf(source.location, progress=change, read_only=True) as reading:
        reading.copy("kiln", target)
    assert not editions and everything(target) == everything(source)


def test_a_shelf_of_the_first_release_is_copied_and_left_as_it_is(shelf, team, cli):
    shelf.path.mkdir()
    with closing(sqlite3.connect(shelf.path / "shelf.db")) as connection:
        connection.executescript((ROOT / "tests/store/format_1.sql").read_text(encoding="utf-8"))
    before = (shelf.path / "shelf.db").read_bytes()
    assert cli("copy", "kiln", "--from", shelf.path).stdout.startswith("Copied kiln 1.0: 2 pages")
    assert "overnight" in team.context(picks=["@cooling"]).text
    assert team.search("When can I open the door?")[0].ref == "kiln/docs/firing.md#cooling"
    assert (shelf.path / "shelf.db").read_bytes() == before


def test_an_older_shelf_arrives_embedded_though_a_passage_is_cut_anew(shelf, team, tmp_path, monkeypatch):
    shelf.add(write(tmp_path / "kiln", {"a.md": page("Firing", 900, 60)}))
    next(shelf.path.glob("indexes/*.keywords")).write_bytes(b"Of another release")
    with closing(sqlite3.connect(shelf.path / "shelf.db")) as connection, connection:
        connection.execute("UPDATE pages SET text = replace(text, '930 degrees', 'cone six')")
    with monkeypatch.context() as patch:
        patch.setattr(vectors, "load_embedder", None)
        (update,) = shelf.copy("kiln", team).updates
    assert update.library.embedded
    assert "cone six" in team.search("Heat the kiln to cone six")[0].text


def test_a_folder_that_shares_a_packages_name_is_told_of_and_hides_no_changes(new_shelf, project, server):
    source, target = new_shelf("folder"), new_shelf("folder")
    source.add(TIDEWATER, name="kiln", embed=False)
    server.publish("kiln", "1.0", {"README.md": "# Kiln\n"})
    server.publish("kiln", "2.0", {"CHANGELOG.md": "## 2.0\n\n- Removed the door.\n\n## 1.0\n\n- First.\n"})
    target.add("pypi:kiln==2.0", embed=False)
    (update,) = source.copy("kiln", target).updates
    assert "pypi:kiln==2.0, and a search takes one" in update.notes[0]
    assert "Removed the door" in target.changes("kiln", "1.0", "2.0").text


@pytest.mark.parametrize(("slip", "status"), [(["tidewater", "--too"], 2), (["--to", "elsewhere"], 1)])
def test_a_url_in_the_wrong_place_is_repeated_without_its_password(tidewater, cli, slip, status):
    told = cli("copy", *slip, "postgresql://ann:s3cret@127.0.0.1/docs?password=s3cret", status=status).stderr
    assert "postgresql://ann@127.0.0.1/docs" in told and "s3cret" not in told


def test_what_cannot_be_copied_is_refused_before_anything_is(tidewater, tmp_path):
    target = tmp_path / "target"
    for source, libraries, to, message in [
        (tidewater, ["tidewater", "tidewatr"], target, "Perhaps you meant tidewater"),
        (tidewater, "tidewater", None, "Both shelves are"),
        (Shelf(tmp_path / "typo"), "*", target, "typo has no libraries"),
    ]:
        with pytest.raises(DocshelfError, match=message):
            source.copy(libraries, to)
    with pytest.raises(StoreError, match="read-only"):
        tidewater.copy("tidewater", Shelf(target, read_only=True))
    assert not target.exists()


def test_an_empty_option_is_not_taken_for_the_users_own_shelf(shelf, new_shelf, cli):
    (source := new_shelf("folder")).add(TIDEWATER, embed=False)
    assert "is empty" in cli("copy", "*", "--from", source.path, "--to", "", status=1).stderr
    assert shelf.libraries() == []
