"""Sources as a user meets them: through a shelf."""

import pytest

from docshelf import DocshelfError, Shelf
from tests.conftest import write
from tests.support.projects import project, server
from tests.support.sites import Response, html

__all__ = ["project", "server"]


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "shelf")


def test_a_site_outlasts_its_failures(shelf, server):
    server.routes |= {"/": html("Home", "a.html", "b.html"), "/a.html": html("A"), "/b.html": html("B")}
    shelf.add(server.url, name="kiln", embed=False)
    server.routes |= {"/a.html": Response(status=500), "/b.html": html("B", text="Rewritten.")}
    shelf.refresh("kiln")
    server.routes.clear()
    with pytest.raises(DocshelfError, match="404"):
        shelf.refresh("kiln")
    assert "All about A." in shelf.read("kiln/a.html")
    assert "Rewritten." in shelf.read("kiln/b.html")


def test_a_bare_name_is_the_version_that_the_project_uses(shelf, server, project):
    for version in ("1.0", "2.0"):
        server.publish("kiln", version, {"README.md": f"Release {version}"})
        shelf.add(f"pypi:kiln=={version}", embed=False)
    assert "Release 2.0" in shelf.read("kiln/README.md")
    write(project, {"requirements.txt": "kiln==1.0\n"})
    assert "Release 1.0" in shelf.read("kiln/README.md")


def test_no_login_reaches_the_shelfs_files(shelf, server, tmp_path, monkeypatch):
    server.publish("kiln", "1.0", {"README.md": "Text"})
    server.routes["/"] = html("Home")
    address = server.url.replace("//", "//ann:hunter2@")
    monkeypatch.setenv("PIP_INDEX_URL", f"{address}/simple")
    shelf.add("pypi:kiln", embed=False)
    shelf.add(address, embed=False)
    stored = b"".join(file.read_bytes() for file in (tmp_path / "shelf").rglob("*") if file.is_file())
    assert server.url.encode() in stored and b"hunter2" not in stored
