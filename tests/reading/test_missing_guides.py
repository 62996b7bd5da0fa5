"""A library with no guides says so in every result, and its advice gets them."""

import asyncio
import json
import re
import shlex

import pytest

from docshelf.mcp.tools import ShelfServer
from tests.conftest import write
from tests.support.agents import call_once
from tests.support.git_hosts import host
from tests.support.models.server import model_server
from tests.support.projects import needs, project, server
from tests.support.sites import Response, html
from tests.support.sources import documents

__all__ = ["host", "model_server", "project", "server"]

README = {"README.md": "# Kiln\n\nFires pots.\n"}
SOURCE = "Project-URL: Source, https://github.com/acme/kiln\n"
NOTE = "holds no guides, only a README"
INFO = ".venv/lib/python3.12/site-packages/kiln-1.0.dist-info"


@pytest.fixture(autouse=True)
def published(host):
    host.push("github/acme/kiln", README | documents("docs/guide.md"), "v1.0")
    host.server.publish("kiln", "1.0", README | documents("CHANGELOG.md"), metadata=SOURCE)
    host.server.publish_npm("kiln", "1.0.0", README, repository="acme/kiln")


@pytest.fixture
def bare(shelf):
    shelf.add("pypi:kiln", follow=False, embed=False)
    return shelf


def notes(shelf, library=None):
    return " ".join(shelf.context("pots", library, mode="keyword").notes)


def test_in_python_and_on_the_command_line(bare, cli, caplog, model_server):
    assert NOTE in notes(bare) and NOTE in " ".join(bare.context("zebra", mode="keyword").notes)
    assert NOTE in " ".join(bare.ask("pots", model="openai:local").notes)
    for read in (
        bare.toc,
        lambda name: bare.read(f"{name}/README.md"),
        lambda name: bare.search("pots", name),
    ):
        caplog.clear()
        read("kiln")
        assert NOTE in caplog.text
    for command in (["search", "zebra", "--mode=keyword"], ["show", "Kiln"], ["context", "--pick=Kiln"]):
        assert cli(*command).stderr.count(NOTE) == 1


def test_for_an_agent(bare):
    served = ShelfServer(bare.path)
    calls = {
        "search_docs": {"question": "pots"},
        "get_toc": {"library": "kiln"},
        "read_sections": {"refs": ["Kiln"]},
    }
    for tool, arguments in calls.items():
        text = asyncio.run(call_once(served, tool, **arguments))
        assert NOTE in text and "owner can add pypi:kiln" in text
    served.stop()


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("pypi:kiln", {}),
        ("installed:kiln", {".venv/pyvenv.cfg": "", f"{INFO}/METADATA": "Name: kiln\n\nFires pots."}),
        pytest.param("npm:kiln@1.0.0", {}, marks=needs("npm")),
        (
            "installed:kiln",
            {
                "node_modules/kiln/package.json": json.dumps({"version": "1.0.0", "repository": "acme/kiln"}),
                "node_modules/kiln/README.md": "Fires pots.",
            },
        ),
    ],
)
def test_the_advice_gets_the_guides(shelf, project, cli, source, files):
    write(project, files)
    shelf.add(source, name="my kiln", follow=False, embed=False)
    cli(*shlex.split(re.search(r"`docshelf (.+?)`", notes(shelf))[1]), "--no-embed")
    assert "guides" not in notes(shelf) and len(shelf.libraries()) == 1
    assert shelf.read("my kiln/docs/guide.md")


def test_after_a_link_has_failed(shelf, host, cli):
    host.on_fetch = lambda body: Response(b"", 500)
    shelf.add("pypi:kiln", embed=False)
    host.on_fetch = lambda body: None
    cli(*shlex.split(re.search(r"`docshelf (.+?)`", notes(shelf))[1]))
    assert "guides" not in notes(shelf)


def test_a_reference_is_no_guide(shelf, server):
    server.publish("oven", "1.0", {"oven/__init__.py": 'def bake():\n    """Bakes pots."""\n'})
    shelf.add("pypi:oven", embed=False)
    assert "only an API reference" in notes(shelf)


def test_what_the_user_chose_gets_no_note(shelf, project, server):
    write(project, README | documents("notes/one.md"))
    server.routes |= {"/README.md": README["README.md"], "/site/": html("Pots")}
    chosen = ["README.md", "notes", f"{server.url}/README.md", f"{server.url}/site/"]
    for number, source in enumerate([*chosen, f"{server.url}/github/acme/kiln/blob/v1.0/README.md"]):
        shelf.add(source, name=f"n{number}", embed=False)
    shelf.add("github:acme/kiln", include="README.md", embed=False)
    assert all("guides" not in notes(shelf, each.name) for each in shelf.libraries())
    shelf.add(write(project / "bare", README), embed=False)
    assert NOTE in notes(shelf, "bare")
