"""An installed package and its release in the registry are one library."""

import json
import re
import shlex

import pytest

from docshelf import DocshelfError
from tests.conftest import write
from tests.support.projects import project, server
from tests.support.sources import documents

__all__ = ["project", "server"]

CODE = {"kiln_kit/__init__.py": 'class Kiln:\n    """Bakes clay."""\n'}
INFO = {"kiln_kit-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: kiln_kit\nVersion: 1.0\n\nKilns.\n"}


@pytest.fixture(autouse=True)
def installed(server, project):
    write(project / ".venv", {"pyvenv.cfg": ""})
    write(project / ".venv/lib/python3.11/site-packages", CODE | INFO)
    server.publish("kiln-kit", "1.0", CODE | documents("README.md", "docs/a.md", "docs/b.md"))


def held(shelf):
    return [
        (each.version, "docs/a.md" in [p.page for p in shelf.pages(each.label)]) for each in shelf.libraries()
    ]


def test_the_registry_takes_over_as_advised_and_is_not_pushed_out_again(shelf, server):
    (note,) = shelf.add("installed:kiln_kit", embed=False).notes
    assert shelf.add(re.search(r"pypi:\S+\d", note)[0], embed=False).notes[0].startswith("Used the docs")
    assert held(shelf) == [("1.0", True)]
    server.requests.clear()
    assert "fuller docs" in shelf.add("installed:kiln_kit", embed=False).notes[-1]
    assert shelf.library("installed:kiln_kit").source == "pypi:kiln-kit==1.0"
    assert held(shelf) == [("1.0", True)] and not server.requests
    assert "docs/a.md" not in shelf.add("installed:kiln_kit", "copy", embed=False).added


def test_globs_given_with_the_installed_copy_apply_to_the_fuller_docs(shelf):
    shelf.add("pypi:kiln-kit", embed=False)
    update = shelf.add("installed:kiln-kit", embed=False, exclude="docs/b.md")
    assert (update.removed, update.library.source) == (("docs/b.md",), "pypi:kiln-kit")


def test_sync_goes_from_one_to_the_other(shelf, project):
    for source, is_full in (
        ("installed:kiln-kit", False),
        ("pypi:kiln-kit==1.0", True),
        ("installed:kiln-kit", True),
    ):
        write(project, {"docshelf.toml": f'[libraries]\nkiln = "{source}"\n'})
        assert shelf.sync(embed=False, prune=True).failures == ()
        assert held(shelf) == [("1.0", is_full)]


def test_the_installed_version_keeps_its_guides_when_the_registry_moves_on(shelf, server):
    shelf.add("installed:kiln-kit", embed=False)
    shelf.add("pypi:kiln-kit", embed=False)
    server.publish("kiln-kit", "2.0", CODE | documents("README.md", "docs/a.md"))
    assert shelf.refresh().failures == shelf.refresh().failures == ()
    assert held(shelf) == [("1.0", True), ("2.0", True)]


@pytest.mark.parametrize("spec", ["npm:@acme/oven", "npm:@acme/oven@2.1.0"])
def test_npm_takes_over_too(shelf, server, project, spec):
    manifest = json.dumps({"version": "2.1.0", "repository": "acme/oven"})
    write(project / "node_modules/@acme/oven", documents("README.md") | {"package.json": manifest})
    server.push("acme/oven", "refs/tags/v2.1.0", documents("README.md", "docs/a.md"))
    shelf.add("installed:@acme/oven", embed=False)
    shelf.add(spec, embed=False)
    assert held(shelf) == [("2.1.0", True)]


def test_another_package_of_that_name_and_version_is_refused_with_advice_that_works(shelf, server, cli):
    server.publish("oven", "1.0", documents("README.md"))
    shelf.add("installed:kiln-kit", "my kiln", embed=False)
    with pytest.raises(DocshelfError, match="already holds") as refusal:
        shelf.add("pypi:oven", "my kiln", embed=False)
    cli(*shlex.split(re.search("`docshelf (.+)`", str(refusal.value))[1]))
    assert shelf.add("pypi:oven", "my kiln", embed=False).added == ("README.md",)
