"""A result names its version, which is the project's wherever that can be had."""

import json
import re
import shlex

import pytest

from docshelf import Shelf
from docshelf.errors import NotFoundError, SourceError
from tests.conftest import write
from tests.support.projects import project, server
from tests.support.sites import Response

__all__ = ["project", "server"]


@pytest.fixture(autouse=True)
def releases(server):
    for version in ("1.0", "2.0"):
        pages = {
            "docs/a.md": f"# Firing\n\nHeat it as in release {version}.\n\n# Cooling\n\nLet the heat go."
        }
        server.publish("clay-kiln", version, pages)


def install(project, version):
    for old in project.glob(".venv/lib/python3.11/site-packages/*-info"):
        (old / "METADATA").unlink()
        old.rmdir()
    info = f".venv/lib/python3.11/site-packages/clay_kiln-{version}.dist-info/METADATA"
    write(project, {".venv/pyvenv.cfg": "", info: f"Name: clay-kiln\n\n# Firing\n\nHeat of {version}."})


def versions(shelf, library):
    return {hit.version for hit in shelf.search("heat", library, mode="keyword")}


@pytest.mark.parametrize("library", ["clay-kiln", "Clay_Kiln", "pypi:clay-kiln", None])
@pytest.mark.parametrize("how", ["installed", "pinned", "listed"])
def test_the_projects_version_is_fetched(shelf, project, library, how):
    shelf.add("pypi:clay-kiln", embed=False)
    assert versions(shelf, library) == {"2.0"}
    if how == "installed":
        install(project, "1.0")
    elif how == "pinned":
        write(project, {"requirements.txt": "clay-kiln==1.0.0"})
    else:
        write(project, {"docshelf.toml": '[libraries]\nclay-kiln = "pypi:clay-kiln==1.0"'})
    context = shelf.context("heat", library, mode="keyword")
    assert "release 1.0" in context.text and "2.0" not in context.text + str(context.notes)
    assert [each.version for each in shelf.libraries()] == ["1.0", "2.0"]


def test_a_package_on_first_use_comes_at_the_projects_version(shelf, project):
    install(project, "1.0+cpu")
    assert versions(shelf, "pypi:clay-kiln") == {"1.0"}
    assert len(shelf.libraries()) == 1


@pytest.mark.parametrize("library", ["clay-kiln@2.0", "pypi:clay-kiln==2.0", "clay_kiln==2.0", "newest"])
def test_a_version_that_is_asked_for_is_kept_and_both_are_said(shelf, project, caplog, library):
    shelf.add("pypi:clay-kiln==2.0", name="newest" if library == "newest" else None, embed=False)
    install(project, "1.0")
    assert versions(shelf, library) == {"2.0"}
    assert "2.0, but this project uses 1.0" in caplog.text


@pytest.mark.parametrize("obstacle", ["unpublished", "offline", "barred"])
def test_if_it_cannot_be_had_every_read_says_both(shelf, project, server, monkeypatch, caplog, obstacle):
    shelf.add("pypi:clay-kiln", embed=False)
    install(project, used := "1.5" if obstacle == "unpublished" else "1.0")
    monkeypatch.setenv("DOCSHELF_OFFLINE", str(int(obstacle == "offline")))
    reading = Shelf(shelf.path, add_sources=obstacle != "barred")
    both = f"These docs are of clay-kiln 2.0, but this project uses {used}."
    assert both in reading.context("heat", mode="keyword").notes
    assert both in reading.context(picks=["Firing"]).notes
    requests = len(server.requests)
    for read in (
        lambda: versions(reading, None),
        lambda: reading.read("Firing"),
        lambda: reading.toc("clay-kiln"),
    ):
        caplog.clear()
        assert read() and caplog.messages == [both]
    assert len(server.requests) == requests


def test_a_manifest_that_differs_from_what_is_installed_is_said(shelf, project):
    write(project, {"docshelf.toml": '[libraries]\nclay-kiln = "pypi:clay-kiln==1.0"'})
    shelf.sync(embed=False)
    install(project, "2.0")
    assert "1.0, but this project uses 2.0" in shelf.context("heat", mode="keyword").notes[0]


def test_an_installed_library_follows_an_upgrade(shelf, project):
    install(project, "1.0")
    shelf.add("installed:clay-kiln", embed=False)
    install(project, "2.0")
    assert versions(shelf, "clay-kiln") == {"2.0"}


def test_a_namesake_in_another_registry_is_not_the_projects_version(shelf, project, caplog):
    shelf.add("pypi:clay-kiln", embed=False)
    write(project, {"node_modules/clay-kiln/package.json": '{"version": "1.0.0"}'})
    assert versions(shelf, "clay-kiln") == {"2.0"} and not caplog.text


def test_a_scoped_package_goes_by_its_own_name_and_follows_node_modules(shelf, project):
    for version in ("18.0.0", "19.0.0"):
        files = {"package.json": json.dumps({"version": version}), "README.md": "# Heat\n\nAbout heat."}
        write(project / "node_modules/@clay/ui", files)
        if not shelf.libraries():
            shelf.add("npm:@clay/ui", embed=False, follow=False)
        assert versions(shelf, "@clay/ui") == {version}
    assert versions(shelf, "@clay/ui@18.0.0") == {"18.0.0"}
    assert shelf.remove("@clay/ui").version == "19.0.0"


@pytest.mark.parametrize("format", ["markdown", "xml"])
def test_a_context_names_the_version_once_within_its_budget(shelf, format):
    shelf.add("pypi:clay-kiln", embed=False)
    for budget in range(10, 120, 3):
        context = shelf.context("heat", budget=budget, format=format, mode="keyword")
        assert context.tokens <= budget and context.text.count("(version 2.0)") == bool(context.passages)
    assert len(context.passages) == 2


def test_each_command_names_the_version(shelf, cli):
    shelf.add("pypi:clay-kiln", embed=False)
    for command in (["search", "heat", "--mode=keyword"], ["show", "Cooling"], ["toc", "clay-kiln"]):
        result = cli(*command)
        assert "version 2.0" in result.stdout + result.stderr


def test_a_misspelt_library_gets_the_nearest_name(shelf):
    shelf.add("pypi:clay-kiln", embed=False)
    with pytest.raises(NotFoundError, match="Perhaps you meant clay-kiln"):
        shelf.search("heat", "clay-klin")


@pytest.mark.parametrize("text", ["./docs", "docs", "{url}/", "github:acme/kiln", "installed:clay-kiln"])
def test_by_default_a_string_adds_no_path_or_url(shelf, project, server, text):
    write(project, {"docs/secret.md": "# Secret"})
    with pytest.raises(NotFoundError, match="docshelf add SOURCE"):
        shelf.search("secret", text.format(url=server.url))
    assert shelf.libraries() == [] and not server.requests
    assert shelf.search("secret", project / "docs")


def test_the_advice_on_an_unembedded_library_works(shelf, cli, project):
    pages = {"a.md": "".join(f"# Part {n}\n\nAbout heat {n}.\n\n" for n in range(60)), "b.md": "# B"}
    shelf.add(write(project / "my docs", pages), name="my docs", embed=False, exclude=["b.md"])
    (command,) = re.findall("`docshelf (.*)`", cli("search", "heat").stderr)
    cli(*shlex.split(command))
    assert cli("search", "heat").stderr == "" and shelf.library("my docs").pages == 1


def test_an_index_that_fails_is_not_taken_to_lack_the_version(shelf, server, monkeypatch):
    server.routes["/down/clay-kiln/"] = Response(status=500)
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{server.url}/down")
    with pytest.raises(SourceError, match="500"):
        shelf.add("pypi:clay-kiln==1.5", embed=False)
