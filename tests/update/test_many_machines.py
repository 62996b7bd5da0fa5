import json
import os
import subprocess
import sys

import pytest

from docshelf import DocshelfError, Shelf
from docshelf.store.storage import Storage
from docshelf.update.cleanup import sole_writer
from tests.conftest import become_machine, write
from tests.support.postgres import sql
from tests.support.projects import project, server
from tests.support.scenarios import page
from tests.support.sites import html
from tests.support.typescript import install

__all__ = ["project", "server"]

NAMES = ["clay", "glaze", "kiln", "slip"]


@pytest.fixture
def manifest(server, project):
    for number, name in enumerate(NAMES):
        server.publish(name, "1.0", {"README.md": f"# {name}\n", "docs/a.md": page(name, 100 * number, 30)})
    write(
        project, {"docshelf.toml": "[libraries]\n" + "".join(f'{name} = "pypi:{name}"\n' for name in NAMES)}
    )


def test_machines_that_sync_at_once_embed_nothing_twice(team, manifest, tmp_path):
    def start(machine):
        own = {"XDG_DATA_HOME": str(tmp_path / machine), "DOCSHELF_CACHE": str(tmp_path / machine / "cache")}
        command = [sys.executable, "-m", "docshelf", "sync", "--json"]
        return subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | own)

    results = [json.loads(process.communicate(timeout=200)[0]) for process in list(map(start, "abc"))]
    updates = [update for result in results for update in result["updates"]]
    assert sorted(each["library"]["name"] for each in updates) == sorted(NAMES * 3)
    assert all(each["library"]["embedded"] for each in updates)
    assert sum(bool(each["added"]) for each in updates) == len(NAMES)
    stored = sql(os.environ["DOCSHELF_HOME"], "SELECT count(*) FROM vectors")
    assert [(sum(each["embedded"] for each in updates),)] == stored


def test_a_sync_does_the_others_while_one_library_is_taken(either_shelf, manifest):
    taken = sole_writer(Storage(either_shelf.location), "clay")
    taken.__enter__()

    def free_it_at_the_end(step):
        if step.stage == "Embedding" and step.done == step.total and len(either_shelf.libraries()) == 3:
            taken.__exit__(None, None, None)

    with Shelf(progress=free_it_at_the_end) as shelf:
        assert [each.library.name for each in shelf.sync().updates] == [*NAMES[1:], "clay"]


def test_a_site_that_another_sync_has_just_read_is_not_crawled_again(team, server, project):
    server.routes |= {"/docs/": html("Kiln", "a.html"), "/docs/a.html": html("Firing")}
    listed = f'[libraries]\nnotes = "./notes"\nsite = "{server.url}/docs/"\n'
    write(project, {"docshelf.toml": listed, "notes/a.md": "# Notes\n\nText.\n"})

    def other_machine(step):
        if not server.requests:
            team.add(f"{server.url}/docs/", name="site")

    with Shelf(progress=other_machine) as shelf:
        assert shelf.sync().updates[1].unchanged == 2
    assert server.paths().count("/docs/a.html") == 1
    team.sync()
    assert server.paths().count("/docs/a.html") == 2


def test_a_release_that_a_teammate_has_installed_too_is_read_from_their_copy(
    team, project, tmp_path, monkeypatch
):
    install("kiln", {"docs/a.md": page("Firing", 900, 2)})
    added = team.add("installed:kiln", embed=False).library
    team.add(folder := write(tmp_path / "notes", {"a.md": "# Mine\n"}), embed=False)
    become_machine(monkeypatch, tmp_path / "laptop")
    with Shelf(add_sources=True) as laptop:
        assert laptop.library("installed:kiln") == added
        with pytest.raises(DocshelfError, match="only that machine"):
            laptop.library(folder)


@pytest.mark.parametrize("shares_home", [False, True][: 1 + (sys.platform != "darwin")])
def test_a_local_library_belongs_to_the_machine_that_added_it(
    team, project, tmp_path, monkeypatch, shares_home
):
    notes = write(project / "notes", {"a.md": "# Firing\n\nThe first machine's.\n"})
    write(project, {"docshelf.toml": '[libraries]\nnotes = "./notes"\n'})
    team.sync()
    write(notes, {"a.md": "# Firing\n\nWhat the same path holds later.\n"})
    with monkeypatch.context() as elsewhere:
        if shares_home:
            elsewhere.setattr("socket.gethostname", lambda: "another-host")
        else:
            become_machine(elsewhere, tmp_path / "laptop")
        with Shelf() as laptop:
            for change in (laptop.add, lambda _: laptop.refresh("notes", force=True), laptop.library):
                with pytest.raises(DocshelfError, match="only that machine can update it"):
                    change(notes)
            for result in (laptop.refresh(), laptop.sync()):
                assert not result.failures and "only that machine" in result.updates[0].notes[0]
            write(project, {"docshelf.toml": '[libraries]\nmine = "./notes"\n'})
            assert laptop.sync(prune=True).removed == ()
            (hit,) = laptop.search("firing", "notes")
            assert "first machine's" in hit.text and not hit.stale
            assert "later" in laptop.read("mine/a.md")
    assert "later" in team.search("firing", "notes")[0].text


def test_removing_a_library_keeps_the_vectors_that_another_has(team, tmp_path, monkeypatch):
    source = write(tmp_path / "kiln", {"a.md": page("Firing", 900, 3)})
    assert team.add(source).embedded and not team.add(source, name="again").embedded
    become_machine(monkeypatch, tmp_path / "laptop")
    counts = "SELECT (SELECT count(*) FROM vectors), (SELECT count(*) FROM index_files)"
    with Shelf() as laptop:
        laptop.remove("kiln")
        assert laptop.embed("again").embedded == 0
        laptop.remove("again")
    assert sql(os.environ["DOCSHELF_HOME"], counts) == [(0, 0)]
