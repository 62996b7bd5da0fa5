"""Text from a file that has become private goes at the next refresh, even if that refresh fails."""

import pytest

from docshelf.errors import SourceError
from tests.conftest import write
from tests.support.projects import project, server
from tests.support.sources import documents

__all__ = ["project", "server"]


def served(shelf):
    pages = [shelf.read(page.ref) for page in shelf.pages("kiln")]
    return " ".join([*pages, *(hit.text for hit in shelf.search("hunter2"))])


def test_when_every_page_becomes_private(shelf, project):
    shelf.add(write(project, {"a.md": "# A\n\nhunter2", "b.md": "# B\n\nhunter2"}))
    write(project, {".gitignore": "*.md\n"})
    assert not shelf.search("hunter2") and not shelf.pages("kiln") and not shelf.context("hunter2").text
    assert shelf.check() == []
    write(project, {".gitignore": "b.md\n"})
    assert [hit.page for hit in shelf.search("hunter2")] == ["a.md"]


@pytest.mark.parametrize("source", [".", "github:acme/kiln"])
def test_when_every_page_is_excluded(shelf, project, server, source):
    write(project, files := {"README.md": "hunter2"})
    server.push("acme/kiln", "HEAD", files)
    shelf.add(source, embed=False)
    with pytest.raises(SourceError, match="Removed 1 page"):
        shelf.add(source, exclude="README.md", embed=False)
    with pytest.raises(SourceError):
        shelf.refresh("kiln")
    assert "hunter2" not in served(shelf)
    assert shelf.add(source, exclude=[], embed=False).added == ("README.md",)


@pytest.mark.parametrize("others", [[], ["b.md"]])
def test_when_the_page_that_included_it_no_longer_converts(shelf, project, others):
    files = {"a.md": '# A\n\n--8<-- "key.cfg"\n', "key.cfg": "hunter2", "c.md": "# C\n\nStays."}
    shelf.add(write(project, files | documents(*others)), embed=False)
    write(project, {".gitignore": "key.cfg\n", "a.md": b"\0\1\2" * 50, "c.md": b"\0\1\2" * 50})
    assert "hunter2" not in (text := served(shelf)) and "Stays." in text


def test_when_the_refresh_is_refused(shelf, project):
    pages = documents(*(f"p{n}.md" for n in range(9)))
    shelf.add(write(project, pages | {"secret.md": "hunter2"}), embed=False)
    for path in pages:
        (project / path).unlink()
    write(project, {".gitignore": "secret.md\n"})
    assert "hunter2" not in served(shelf) and len(shelf.pages("kiln")) == 9
