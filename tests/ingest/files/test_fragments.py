"""A file is spared as a page only where another page holds it, and is held nowhere if it is excluded."""

import sqlite3
from contextlib import closing

import pytest

from tests.conftest import write
from tests.support.sources import documents, read

CHANGES = "Changes\n=======\n\n" + "- Fixed the kiln.\n" * 50


@pytest.mark.parametrize(
    ("index", "is_page"),
    [
        (".. toctree::\n\n   changes\n", True),
        (".. include:: changes.rst\n   :end-line: 5\n", True),
        (".. include:: changes.rst\n   :start-line: 2\n", False),
    ],
)
def test_a_changelog_is_a_page_unless_another_holds_it_whole(project, index, is_page):
    first = read(write(project, {"index.rst": index, "changes.rst": CHANGES}))
    assert ("changes.rst" in first.pages) == ("changes.rst" in read(project, first).kept) == is_page


def test_an_excluded_file_of_a_repository_is_not_included(server):
    files = {"docs/a.md": '# A\n\n--8<-- "internal/b.md"\n', "docs/internal/b.md": "hunter2"}
    server.push("acme/kiln", "HEAD", files)
    result = read("github:acme/kiln", exclude=("internal/",))
    assert "hunter2" not in result.text and "kept out" in result.notes


def test_a_refresh_finds_headings_that_an_older_release_missed(shelf, project):
    shelf.add(write(project, documents("a.md")), name="lib", embed=False)
    with closing(sqlite3.connect(shelf.path / "shelf.db")) as database, database:
        database.execute("UPDATE pages SET stamp = json_set(stamp, '$.reader', '0.0.1')")
        database.execute("UPDATE sections SET anchor = 'old'")
    shelf.refresh("lib")
    assert [section.ref for section in shelf.toc("lib")] == ["lib/a.md#title"]
