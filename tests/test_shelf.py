"""A library's life: added, listed, refreshed, edited and removed."""

import json
import os
import shutil
import socket
import time
from pathlib import Path

import pytest

from docshelf import DocshelfError, Shelf
from tests.conftest import write
from tests.support.projects import project, server
from tests.support.scenarios import cached_vectors
from tests.support.sites import Response

__all__ = ["project", "server"]

DOCS = {
    "firing.md": "# Firing\n\n## Heating\n\nHeat to 900 degrees.\n\n## Cooling\n\nCool it overnight.\n",
    "glazes.md": "# Glazes\n\nDip the pot for three seconds.\n",
    "clay.md": "# Clay\n\nWedge it to remove air.\n",
}


@pytest.fixture
def docs(tmp_path):
    return write(tmp_path / "pottery", DOCS)


def release(server, version):
    server.publish(
        "glaze", version, {"README.md": f"# Glaze\n\nRelease {version}\n\n## Use\n\nDip the pot.\n"}
    )


def held(shelf):
    return [(each.label, each.version, each.source) for each in shelf.libraries()]


def test_reading_an_absent_shelf_creates_nothing(shelf):
    assert shelf.libraries() == [] and shelf.check() == [] and shelf.refresh().updates == ()
    assert not shelf.path.exists()


def test_a_file_is_no_shelf(docs):
    for use in (Shelf.libraries, lambda shelf: shelf.add(docs)):
        with pytest.raises(DocshelfError, match="not a folder"):
            use(Shelf(docs / "clay.md"))


def test_the_commands(cli, docs):
    assert cli("add", docs).stdout.startswith("Added pottery: 3 pages")
    head, row = cli("list").stdout.splitlines()
    assert head.split() == ["LIBRARY", "VERSION", "PAGES", "TOKENS", "AGE", "EMBEDDED", "SOURCE"]
    assert row.split()[:3] == ["pottery", "-", "3"] and "just now" in row and row.endswith(str(docs))
    (docs / "clay.md").rename(docs / "body.md")
    assert cli("refresh").stdout.splitlines() == [
        "Refreshed pottery: 1 added, 0 changed, 1 removed, 2 unchanged; 0 passages embedded.",
        "  added body.md",
        "  removed clay.md",
    ]
    assert cli("remove", "POTTERY").stdout == "Removed pottery.\n"
    assert json.loads(cli("list", "--json").stdout) == []
    assert "docshelf add" in cli("remove", "pottery", status=1).stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no always-full device")
def test_output_to_a_full_disk_is_one_line(cli):
    def redirect():
        os.dup2(os.open("/dev/full", os.O_WRONLY), 1)

    (line,) = cli("list", "--json", status=1, preexec_fn=redirect).stderr.splitlines()
    assert "No space left" in line and "DOCSHELF_DEBUG" not in line


def test_a_refresh_embeds_only_what_changed_and_equals_a_fresh_add(shelf, docs, tmp_path):
    shelf.add(docs)
    assert shelf.add(docs).embedded == 0
    (docs / "clay.md").unlink()
    write(
        docs, {"firing.md": DOCS["firing.md"].replace("900", "1200"), "wheel.md": "# Wheel\n\nCentre it.\n"}
    )
    update = shelf.refresh("pottery")
    assert (update.added, update.changed, update.removed) == (("wheel.md",), ("firing.md",), ("clay.md",))
    assert (update.unchanged, update.embedded) == (1, 2)
    with Shelf(tmp_path / "fresh") as fresh:
        assert fresh.add(docs).library.tokens == update.library.tokens
        assert shelf.toc("pottery") == fresh.toc("pottery")
        assert shelf.search("How hot?") == fresh.search("How hot?")
        assert cached_vectors(shelf.path) == cached_vectors(fresh.path)


def test_a_refresh_keeps_the_options_of_the_add(shelf, docs):
    shelf.add(docs, embed=False, exclude="clay.md")
    write(docs, {"wheel.md": "# Wheel\n\nCentre it.\n"})
    update = shelf.refresh("pottery")
    assert (update.added, update.library.embedded) == (("wheel.md",), False)
    assert shelf.add(docs).library.embedded


def test_a_new_name_is_a_new_library_that_shares_vectors_until_both_are_removed(shelf, docs):
    shelf.add(docs)
    assert shelf.add(docs, name="copy").embedded == 0
    vectors = cached_vectors(shelf.path)
    shelf.picks.save("heat", ["pottery/firing.md#heating"])
    shelf.remove("pottery")
    assert cached_vectors(shelf.path) == vectors and shelf.search("How hot?")[0].ref.startswith("copy/")
    shelf.remove("copy")
    assert not cached_vectors(shelf.path) and not list(shelf.path.glob("indexes/*"))
    assert [each.name for each in shelf.picks.list()] == ["heat"]


def test_a_taken_name_is_refused(shelf, docs, tmp_path):
    shelf.add(docs, embed=False)
    with pytest.raises(DocshelfError, match=r"already holds .*--name"):
        shelf.add(write(tmp_path / "other", {"a.md": "Text"}), name="POTTERY", embed=False)
    assert held(shelf) == [("pottery", "", str(docs))]


@pytest.mark.parametrize("name", ["", " a", "a/b", "a@1", "a#b", "pypi:a", "a\nb", "\udcff"])
def test_a_name_that_would_break_refs_is_refused(shelf, docs, name):
    with pytest.raises(DocshelfError, match="cannot name a library"):
        shelf.add(docs, name=name)


def test_a_name_shared_by_two_kinds_of_source_is_pointed_out(shelf, docs, server):
    release(server, "1.0")
    shelf.add(docs, name="glaze", embed=False)
    update = shelf.add("pypi:glaze", embed=False)
    assert update.library.label == "glaze@1.0" and f"shared with {docs}" in update.notes[-1]


def test_versions_sit_side_by_side(shelf, server):
    for version in ("1.9", "1.10"):
        release(server, version)
    shelf.add("pypi:glaze==1.10")
    assert shelf.add("pypi:glaze==1.9").embedded == 1
    assert {hit.ref.partition("/")[0] for hit in shelf.search("release")} == {"glaze"}
    assert "Release 1.10" in shelf.read("glaze/README.md")
    assert shelf.search("release", "glaze@1.9")[0].ref == "glaze@1.9/README.md#glaze"
    shelf.remove("glaze")
    assert held(shelf) == [("glaze", "1.9", "pypi:glaze==1.9")]


def test_an_unpinned_package_follows_its_releases(shelf, server):
    release(server, "1.0")
    shelf.add("pypi:glaze", embed=False)
    release(server, "2.0")
    assert shelf.refresh("glaze").changed == ("README.md",)
    assert held(shelf) == [("glaze", "2.0", "pypi:glaze")]


def test_a_pinned_version_outlasts_an_unpinned_add_of_it(shelf, server):
    release(server, "1.0")
    shelf.add("pypi:glaze==1.0", embed=False)
    shelf.add("pypi:glaze", embed=False)
    release(server, "2.0")
    shelf.refresh("glaze")
    assert held(shelf) == [("glaze@1.0", "1.0", "pypi:glaze==1.0"), ("glaze", "2.0", "pypi:glaze")]
    assert "Release 1.0" in shelf.read("glaze@1.0/README.md")


def test_an_unpinned_package_that_reaches_a_pinned_version_joins_it(shelf, server):
    release(server, "1.0")
    shelf.add("pypi:glaze", embed=False)
    release(server, "2.0")
    shelf.add("pypi:glaze==2.0", embed=False)
    assert shelf.refresh().failures == ()
    assert [each.version for each in shelf.libraries()] == ["2.0"]
    server.routes.clear()
    assert shelf.library("pypi:glaze") == shelf.library("pypi:glaze==2.0")


def test_a_source_is_added_by_its_first_question_and_searched_offline_after(shelf, server, monkeypatch):
    release(server, "1.0")
    first = shelf.search("How do I coat it?", "pypi:glaze")
    assert first and shelf.library("glaze").embedded
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a search used the network"))
    for library in ("glaze", "pypi:glaze", "pypi:Glaze==1.0"):
        assert Shelf(shelf.path).search("How do I coat it?", library) == first


def test_a_question_does_not_wait_for_a_long_embedding(shelf, docs, monkeypatch):
    monkeypatch.setattr("docshelf.update.updater.QUICK_PASSAGES", 0)
    assert shelf.search("overnight", docs, mode="keyword")[0].ref == "pottery/firing.md#cooling"
    assert not shelf.library("pottery").embedded
    assert shelf.refresh("pottery").library.embedded


def test_sources_can_be_barred(shelf, docs):
    for policy in (False, "registry"):
        with pytest.raises(DocshelfError, match="No library"):
            Shelf(shelf.path, add_sources=policy).search("pot", docs)


def test_an_edited_or_deleted_file_is_refreshed_before_the_answer(shelf, docs):
    shelf.add(docs)
    write(docs, {"firing.md": DOCS["firing.md"].replace("900", "950")})
    hit = shelf.search("How many degrees?")[0]
    assert "950" in hit.text and not hit.stale
    write(docs, {"glazes.md": "# Glazes\n\nBrush it on.\n"})
    assert "Brush" in shelf.context(picks=["Glazes"]).text
    (docs / "clay.md").unlink()
    assert "clay.md" not in {hit.page for hit in shelf.search("Wedge the clay")}


def test_a_vanished_source_leaves_its_library_as_it_is(shelf, docs, tmp_path):
    shelf.add(docs)
    shelf.add(write(tmp_path / "other", {"a.md": "Text"}), embed=False)
    before = shelf.search("How hot?")
    shutil.rmtree(docs)
    assert shelf.search("How hot?") == before
    updates = shelf.refresh()
    assert [each.path for each in updates.failures] == ["pottery"] and len(updates.updates) == 1

    docs.mkdir()  # as a disk that is not mounted leaves it
    with pytest.raises(DocshelfError, match="no documents"):
        shelf.refresh("pottery")
    assert [hit.text for hit in shelf.search("How hot?")] == [hit.text for hit in before]


@pytest.mark.parametrize("source", ["missing", "empty", "picture.md", "pypi:unknown", "{url}/gone.md"])
def test_a_bad_source_leaves_the_shelf_unchanged(shelf, docs, server, project, source):
    (project / "empty").mkdir()
    write(project, {"picture.md": b"\x89PNG\r\n\x1a\n" + bytes(range(256))})
    shelf.add(docs, embed=False)
    before = shelf.libraries(), set(shelf.path.glob("indexes/*"))
    with pytest.raises(DocshelfError) as refusal:
        shelf.add(source.format(url=server.url))
    assert "\n" not in str(refusal.value)
    assert (shelf.libraries(), set(shelf.path.glob("indexes/*"))) == before


@pytest.mark.parametrize("cause", ["offline", "no network", "refused"])
def test_a_model_that_cannot_be_had_fails_quickly_and_changes_nothing(
    shelf, docs, cli, server, tmp_path, cause
):
    shelf.add(docs)
    before = shelf.libraries(), set(shelf.path.glob("indexes/*"))
    write(docs, {"wheel.md": "# Wheel\n\nCentre it.\n"})
    server.fallback = Response(status=403)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{deaf.getsockname()[1]}" if cause == "no network" else server.url
        settings = {"HF_HUB_CACHE": str(tmp_path / "models"), "HF_ENDPOINT": hub}
        env = os.environ | settings | {"DOCSHELF_OFFLINE": "1" if cause == "offline" else ""}
        started = time.monotonic()
        command = ["refresh", "pottery"] if cause == "offline" else ["add", docs, "--name", "new"]
        assert "--no-embed" in cli(*command, status=1, env=env).stderr.splitlines()[-1]
        assert time.monotonic() - started < 20  # the hub's client can retry for longer
    assert (shelf.libraries(), set(shelf.path.glob("indexes/*"))) == before
