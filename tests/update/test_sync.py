import json

import pytest

from docshelf import DocshelfError
from tests.conftest import write
from tests.support.projects import project, server

__all__ = ["project", "server"]

MANIFEST = '[libraries]\nglaze = "pypi:glaze==1.0"\nnotes = { source = "./notes", exclude = ["old.md"] }\n'


@pytest.fixture(autouse=True)
def sources(server, project):
    for version in ("1.0", "2.0"):
        server.publish("glaze", version, {"README.md": f"# Glaze\n\nRelease {version}\n"})
    write(project, {"notes/new.md": "# New\n\nText.\n", "notes/old.md": "# Old\n\nText.\n"})


def held(shelf):
    return [(each.name, each.version, each.pages) for each in shelf.libraries()]


def test_the_shelf_gets_what_the_manifest_lists_from_any_folder_of_the_project(shelf, project, monkeypatch):
    write(project, {"docshelf.toml": MANIFEST})
    monkeypatch.chdir(project / "notes")
    assert shelf.sync().failures == ()
    assert held(shelf) == [("glaze", "1.0", 1), ("notes", "", 1)]
    assert [(each.unchanged, each.embedded) for each in shelf.sync().updates] == [(1, 0), (1, 0)]

    write(project, {"docshelf.toml": MANIFEST.replace("old.md", "new.md")})
    notes = shelf.sync().updates[1]
    assert (notes.added, notes.removed) == (("old.md",), ("new.md",))


def test_other_libraries_stay_until_a_prune(shelf, project):
    shelf.add("pypi:glaze==2.0", embed=False)
    shelf.add(project / "notes", name="mine", embed=False)
    write(project, {"docshelf.toml": MANIFEST})
    assert shelf.sync(embed=False).removed == () and len(held(shelf)) == 4
    assert "Release 1.0" in shelf.read("glaze/README.md")
    assert shelf.sync(embed=False, prune=True).removed == ("glaze@2.0", "mine")
    assert held(shelf) == [("glaze", "1.0", 1), ("notes", "", 1)]


def test_a_failure_stops_the_prune_but_not_the_other_libraries(shelf, project, cli):
    shelf.add(project / "notes", name="mine", embed=False)
    write(project, {"docshelf.toml": MANIFEST.replace("glaze==1.0", "unknown")})
    result = cli("sync", "--prune", "--no-embed", status=1)
    assert "docshelf: glaze: " in result.stderr and "Added notes" in result.stdout
    assert [name for name, *_ in held(shelf)] == ["mine", "notes"]


def test_with_no_manifest_the_dependencies_are_offered(shelf, project, cli):
    assert "no dependencies" in cli("sync", status=1).stderr
    write(project, {"requirements.txt": "glaze==1.0\n"})
    assert "pypi:glaze==1.0" in cli("sync").stdout
    assert [each["source"] for each in json.loads(cli("sync", "--json").stdout)["offered"]] == [
        "pypi:glaze==1.0"
    ]
    with pytest.raises(DocshelfError, match="sync --yes"):
        shelf.sync()
    assert held(shelf) == [] and not (project / "docshelf.toml").exists()

    assert "Added glaze 1.0" in cli("sync", "--yes", "--no-embed").stdout
    assert 'glaze = "pypi:glaze==1.0"' in (project / "docshelf.toml").read_text()
