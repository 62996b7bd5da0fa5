"""Every read sees local files as they are now, and takes all that it gives from one state of the shelf."""

import os
import shutil

import pytest

from docshelf import Shelf
from docshelf.errors import NotFoundError
from tests.conftest import write
from tests.support.models.server import model_server

__all__ = ["model_server"]

PAGES = {
    "kiln.md": '# Kiln\n\nFire at 900 degrees.\n\n--8<-- "parts/later.inc"\n',
    "guide/glaze.md": "# Glaze\n\nDip it twice.\n",
}


@pytest.fixture(params=["first read", "many reads before"])
def docs(request, shelf, tmp_path):
    """A process that keeps reading comes to rely on the kernel's reports of changes."""
    folder = write(tmp_path / "project/docs", PAGES)
    shelf.add(folder, name="lib", embed=False)
    for _ in range(3 * (request.param != "first read")):
        found(shelf, "kiln")
    return folder


def found(shelf, word):
    return [hit.page for hit in shelf.search(word, "lib", mode="keyword")]


@pytest.mark.parametrize("ref", ["lib/kiln.md", "lib/kiln.md#kiln", "Kiln", "kiln.md", "@mine"])
def test_show_and_read_give_the_edited_text(shelf, docs, ref):
    shelf.picks.save("mine", "Kiln")
    write(docs, {"kiln.md": PAGES["kiln.md"].replace("900", "950")})
    (passage,) = shelf.show(ref)
    assert "950" in passage.text and not passage.stale
    assert "950" in shelf.read(ref)


@pytest.mark.parametrize(
    ("files", "page"),
    [
        ({"guide/glaze.md": "# Glaze\n\nAdd cobalt.\n"}, "guide/glaze.md"),
        ({"guide/new.md": "# New\n\nAdd cobalt.\n"}, "guide/new.md"),
        ({"deep/er/new.md": "# New\n\nAdd cobalt.\n"}, "deep/er/new.md"),
        ({"parts/later.inc": "Add cobalt.\n"}, "kiln.md"),
    ],
)
def test_search_finds_new_words_and_new_files(shelf, docs, files, page):
    write(docs, files)
    assert found(shelf, "cobalt") == [page]


def test_a_new_page_or_heading_can_be_shown_and_listed(shelf, docs):
    write(docs, {"new.md": "# New\n"})
    assert shelf.read("lib/new.md") == "# New\n"
    write(docs, {"new.md": "# New\n\n## Newer\n"})
    assert "lib/new.md#newer" in [section.ref for section in shelf.toc("lib")]


def test_a_deleted_or_newly_ignored_file_is_gone(shelf, docs):
    write(docs, {".gitignore": "other\n", "third.md": "# Third\n"})
    assert found(shelf, "dip") == ["guide/glaze.md"]
    write(docs, {".gitignore": "guide\n"})
    assert found(shelf, "dip") == []
    (docs / "third.md").unlink()
    with pytest.raises(NotFoundError):
        shelf.read("lib/third.md")


def test_a_folder_above_the_source_is_replaced(shelf, docs):
    docs.parent.rename(docs.parent.with_name("old"))
    write(docs, PAGES | {"kiln.md": "# Kiln\n\nAdd cobalt.\n"})
    assert found(shelf, "cobalt") == ["kiln.md"]


def test_a_source_that_is_gone_is_read_as_it_was(shelf, docs, caplog):
    shutil.rmtree(docs)
    assert found(shelf, "dip") == ["guide/glaze.md"]
    assert not caplog.text


def test_an_edit_that_cannot_be_taken_in_is_labelled(shelf, docs, monkeypatch):
    write(docs, {"kiln.md": "# Kiln\n\nFire at 950 degrees.\n"})
    monkeypatch.setattr(os, "access", lambda *arguments: False)
    assert [each.stale for each in shelf.show(["lib/kiln.md", "lib/guide/glaze.md"])] == [True, False]


def test_an_unedited_library_is_not_refreshed(shelf, docs):
    before = shelf.library("lib").refreshed
    assert found(shelf, "dip") and shelf.toc("lib") and shelf.read("Kiln")
    assert shelf.library("lib").refreshed == before


def test_a_shelf_inside_its_source_is_no_edit(tmp_path):
    with Shelf(write(tmp_path / "docs", PAGES) / "shelf") as shelf:
        shelf.add(tmp_path / "docs", name="lib", embed=False)
        before = shelf.library("lib").refreshed
        assert found(shelf, "dip") == found(shelf, "dip")
        assert shelf.library("lib").refreshed == before


def test_a_library_from_before_statuses_were_kept_is_watched_too(shelf, tmp_path):
    shelf.add(docs := write(tmp_path / "docs", PAGES), name="lib", embed=False)
    next(shelf.path.glob("indexes/*.statuses")).unlink()
    write(docs, {"new.md": "# New\n\nAdd cobalt.\n"})
    assert found(shelf, "cobalt") == ["new.md"]


def test_compare_reads_one_state_while_another_process_refreshes(shelf, docs, model_server):
    def refresh_meanwhile(request):
        write(docs, {"kiln.md": "# Oven\n\nBake at 200 degrees.\n"})
        with Shelf(shelf.path) as other:
            other.refresh("lib")
        return "Fire it."

    model_server.script(refresh_meanwhile)
    comparison = shelf.compare("fire the kiln", "lib", ["lib/kiln.md"])
    assert "200 degrees" in shelf.read("lib/kiln.md")
    assert comparison.picks[0].rank == 1 and comparison.found == 1
