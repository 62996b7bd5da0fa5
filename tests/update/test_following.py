"""DOCSHELF_FOLLOW=0 keeps every fetch to the registry, and leaves no trace once it is unset."""

import pytest

from docshelf import DocshelfError
from tests.conftest import write
from tests.support.projects import project, server

__all__ = ["project", "server"]

README = {"README.md": "# Kiln\n\nIt is hot.\n"}
GUIDE = "# Firing\n\nHeat it slowly.\n"


@pytest.fixture
def publish(server):
    def publish(version, link="Source, https://github.com/acme/kiln"):
        server.publish("kiln", version, README, metadata=f"Project-URL: {link}\n")
        server.push("acme/kiln", f"refs/tags/v{version}", {**README, "docs/a.md": GUIDE})

    return publish


def followed(server):
    return [path for path in server.paths() if not path.startswith(("/simple/", "/files/"))]


def pages(shelf, library="kiln"):
    return [each.page for each in shelf.pages(library)]


@pytest.mark.parametrize("way", ["add", "first use", "sync"])
def test_no_link_is_followed_until_it_is_unset(shelf, server, project, publish, monkeypatch, way):
    publish("1.0")
    write(project, {"docshelf.toml": '[libraries]\nkiln = { source = "pypi:kiln", follow = true }'})
    monkeypatch.setenv("DOCSHELF_FOLLOW", "0")
    {
        "add": lambda: shelf.add("pypi:kiln", embed=False),
        "first use": lambda: shelf.library("pypi:kiln"),
        "sync": lambda: shelf.sync(embed=False),
    }[way]()
    shelf.refresh()
    assert pages(shelf) == ["README.md"] and not followed(server)
    monkeypatch.delenv("DOCSHELF_FOLLOW")
    assert shelf.refresh("kiln").added == ("docs/a.md",)


def test_an_option_overrules_it(shelf, publish, monkeypatch):
    publish("1.0")
    monkeypatch.setenv("DOCSHELF_FOLLOW", "0")
    assert "docs/a.md" in shelf.add("pypi:kiln", embed=False, follow=True).added
    assert shelf.add("pypi:kiln", embed=False, follow=False).removed == ("docs/a.md",)


@pytest.mark.parametrize("link", ["Source, https://github.com/acme/kiln", "Documentation, SITE/guide/"])
def test_guides_that_were_followed_earlier_stay(shelf, server, publish, monkeypatch, link):
    server.routes["/guide/"] = "<html><body><h1>Firing</h1><p>Heat it slowly.</p></body></html>"
    publish("1.0", link := link.replace("SITE", server.url))
    shelf.add("pypi:kiln", embed=False)
    before, requests = pages(shelf), followed(server)
    assert len(before) == 2

    monkeypatch.setenv("DOCSHELF_FOLLOW", "0")
    for update in (shelf.refresh("kiln", force=True), shelf.add("pypi:kiln", embed=False)):
        assert update.unchanged == 2 and "DOCSHELF_FOLLOW=0" in update.notes[0]
    with pytest.raises(DocshelfError, match="without DOCSHELF_FOLLOW=0"):
        shelf.add("pypi:kiln", embed=False, exclude="README.md")
    publish("2.0", link)
    assert "kiln@1.0 stays" in " ".join(shelf.refresh("kiln").notes)
    assert not shelf.refresh().failures
    assert (pages(shelf), pages(shelf, "kiln@1.0")) == (["README.md"], before)
    assert followed(server) == requests
