import json
import threading
import time

import pytest

from docshelf import DocshelfError, Shelf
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


def test_the_next_package_is_fetched_while_one_is_read(shelf, project, server):
    server.publish("clay", "1.0", {"docs/guide.md": "# Clay\n\nText.\n"})
    write(project, {"docshelf.toml": MANIFEST + 'gone = "pypi:gone"\nclay = "pypi:clay"\n'})
    threads = set()

    def downloads():
        return sum(path.endswith("clay-1.0.tar.gz") for path in server.paths())

    def wait_for_clay(step):
        threads.add(threading.current_thread())
        deadline = time.monotonic() + 30
        while step.stage == "Reading" and len(shelf.libraries()) == 1 and not downloads():  # the notes
            assert time.monotonic() < deadline
            time.sleep(0.01)

    for _ in range(2):  # the second time, it is on the shelf
        with Shelf(shelf.path, progress=wait_for_clay) as watched:
            result = watched.sync(embed=False)
        assert [each.library.name for each in result.updates] == ["glaze", "notes", "clay"]
        assert [each.path for each in result.failures] == ["gone"]
        assert downloads() == 1
    assert threads == {threading.current_thread()}
