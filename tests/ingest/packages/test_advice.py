"""What a message about a package advises works."""

import json
import re
import shlex

import pytest

from tests.support.projects import follow, needs

INFO = ".venv/lib/python3.12/site-packages/kiln-1.0.dist-info"
INSTALLED = {".venv/pyvenv.cfg": "", f"{INFO}/METADATA": "Name: kiln\n\nFires pots."}
MODULE = {"node_modules/kiln/package.json": '{"version": "1.0.0"}', "node_modules/kiln/README.md": "Fires."}


@pytest.fixture(autouse=True)
def published(server):
    for version in ("1.0", "2.0"):
        server.publish("kiln", version, {"docs/guide.md": "# Guide\n\nPack it loosely."})
        for name in ("kiln", "@acme/kiln"):
            server.publish_npm(name, f"{version}.0", {"README.md": "Fires."})


def test_an_installed_package_leads_to_its_guides(lay_out, cli, shelf):
    lay_out(INSTALLED)
    follow(cli("add", "installed:kiln", "--no-embed").stderr, cli)
    assert "loosely" in shelf.read("kiln/docs/guide.md")


@pytest.mark.parametrize(
    ("name", "files", "added"),
    [
        ("kiln", {}, "kiln 2.0:"),
        ("kiln", {".venv/pyvenv.cfg": "", ".venv/lib/python3.12/site-packages/a.py": ""}, "kiln 2.0:"),
        pytest.param("kiln", {"package.json": "{}"}, "kiln 2.0.0:", marks=needs("npm")),
        pytest.param("@acme/kiln", INSTALLED, "acme-kiln 2.0.0:", marks=needs("npm")),
    ],
)
def test_one_that_is_not_installed_leads_to_its_own_registry(name, files, added, lay_out, cli):
    lay_out(files)
    assert added in follow(cli("add", f"installed:{name}", status=1).stderr, cli).stdout


@pytest.mark.parametrize(
    ("spec", "files"),
    [
        ("pypi:kiln", {"requirements.txt": "kiln==1.0"}),
        pytest.param(
            "npm:kiln", {"package.json": json.dumps({"dependencies": {"kiln": "1.0.0"}})}, marks=needs("npm")
        ),
    ],
)
def test_the_newest_release_leads_to_the_projects(spec, files, lay_out, cli):
    lay_out(files)
    assert "kiln 1.0" in follow(cli("add", spec, "--no-embed").stderr, cli).stdout


def test_a_yanked_package_leads_to_a_pin(server, cli):
    server.publish("oven", "1.0", {}, description="Bakes.", yanked=True)
    assert "oven 1.0" in cli("add", cli("add", "pypi:oven", status=1).stderr.split()[-1], "--no-embed").stdout


def test_a_folder_is_said_to_be_left_out_only_if_it_has_documents(lay_out, cli):
    lay_out(MODULE | {"node_modules/kiln/dist/index.js": "", "node_modules/kiln/node_modules/a/a.js": ""})
    assert "--include" not in cli("add", "installed:kiln", "--no-embed").stderr
    lay_out({"node_modules/kiln/dist/more/firing.md": "# Firing\n\nSlowly."})
    options = re.search("`(--include.*?)`", cli("add", "installed:kiln", "--no-embed").stderr)[1]
    assert "dist/more/firing.md" in cli("add", "installed:kiln", "--no-embed", *shlex.split(options)).stdout


@pytest.mark.parametrize("entry", ['".notes"', '"link"', '{ source = ".", include = [".notes/a.md"] }'])
def test_the_projects_list_cannot_name_a_hidden_file_but_the_user_can(entry, lay_out, cli, project):
    lay_out({"docshelf.toml": f"[libraries]\nnotes = {entry}", ".notes/a.md": "hunter2"})
    (project / "link").symlink_to(".notes")
    assert "hidden .notes. Remove it, and use `docshelf add`" in cli("sync", status=1).stderr
    assert "1 page" in cli("add", ".notes", "--no-embed").stdout
