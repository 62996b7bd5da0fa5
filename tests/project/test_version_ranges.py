"""A project with nothing installed or locked still says which versions it can have."""

import json

import pytest

from docshelf.project.version_ranges import allows
from docshelf.project.versions import node_version, python_version
from tests.conftest import write
from tests.support.projects import needs, project, server

__all__ = ["project", "server"]


def docs(version):
    return {"README.md": f"# Firing\n\nHeat it as in release {version}.", "docs/a.md": "# Cooling\n\nWait."}


def read(shelf, library):
    context = shelf.context("heat", library, mode="keyword")
    return context.passages[0].version, " ".join(context.notes)


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["Kiln[fast] >=1, <2"]', ">=1,<2"),
        ("requirements.txt", "kiln==1.*", "1.*"),
        ("requirements.txt", "kiln~=1.0", "~=1.0"),
        ("requirements.txt", 'kiln<2; python_version >= "3"\nkiln>=2; python_version < "3"', "<2"),
        ("pyproject.toml", '[tool.poetry.dependencies]\nKiln = {version = "^1.0"}', "^1.0"),
    ],
)
def test_docs_outside_the_range_say_so_and_docs_within_it_are_preferred(
    shelf, project, server, file, text, said
):
    for version in ("1.5", "2.0"):
        server.publish("kiln", version, docs(version))
    shelf.add("pypi:kiln", embed=False)
    write(project, {file: text})
    assert read(shelf, "kiln") == ("2.0", f"These docs are of kiln 2.0, but this project uses {said}.")
    shelf.add("pypi:kiln==1.5", embed=False)
    assert read(shelf, "kiln") == ("1.5", "")


@needs("npm")
@pytest.mark.parametrize("wanted", ["^18.2.0", "18"])
def test_an_npm_range_is_fetched(shelf, project, server, wanted):
    for version in ("18.2.0", "18.3.1", "19.0.0"):
        server.publish_npm("glaze", version, docs(version))
    shelf.add("npm:glaze", embed=False)
    write(project, {"package.json": json.dumps({"dependencies": {"glaze": wanted}})})
    assert read(shelf, "glaze") == read(shelf, "npm:glaze") == ("18.3.1", "")


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"requirements-dev.txt": "kiln==1.0"}, "1.0"),
        ({"requirements/base.txt": "kiln==1.0"}, "1.0"),
        ({"pyproject.toml": '[dependency-groups]\ndev = ["kiln==1.0", {include-group = "a"}]'}, "1.0"),
        ({"pyproject.toml": '[project.optional-dependencies]\nhot = ["kiln==1.0"]'}, "1.0"),
        ({"pyproject.toml": '[tool.poetry.group.dev.dependencies]\nkiln = "1.0"'}, "1.0"),
        ({"Pipfile": '[packages]\nkiln = "==1.0"'}, "1.0"),
        ({"Pipfile": '[packages]\nkiln = "*"'}, None),
        ({"pyproject.toml": '[project]\ndependencies = ["kiln>=1"]', "requirements.txt": "kiln==1.5"}, "1.5"),
        ({"requirements.txt": "kiln>=1", "requirements-oldest.txt": "kiln==1.0"}, None),
    ],
)
def test_a_pin_counts_wherever_the_project_keeps_it(project, files, version):
    write(project, files)
    assert python_version("kiln") == version


@pytest.mark.parametrize(
    ("package", "version"),
    [
        ({"dependencies": {"npm": "=8.1.0"}}, "8.1.0"),
        ({"dependencies": {"npm": "^8"}, "overrides": {"npm": "8.1.0"}}, "8.1.0"),
        ({"dependencies": {"npm": ">=7 <=8"}}, ">=7 <=8.x"),
        ({"dependencies": {"npm": "workspace:^8"}}, None),
        ({"engines": {"npm": "8.1.0"}}, None),
    ],
)
def test_what_package_json_asks_for(project, package, version):
    write(project, {"package.json": json.dumps(package)})
    assert node_version("npm", or_range=True) == version


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        ("^18.2.0", "18.2.0 18.9.1", "18.1.0 19.0.0 19.0.0-canary.1"),
        ("^0.3.1", "0.3.9", "0.4.0 0.3.0"),
        ("~1.2.3", "1.2.9", "1.3.0"),
        ("~1", "1.9.0", "2.0.0"),
        ("^17 || ^18.0.0-rc.1", "17.0.2 18.3.1", "16.0.0 19.0.0"),
        ("1.2.0 - 2.x", "1.2.0 2.9.0", "1.1.0 3.0.0"),
        (">1.x <4", "2.0.0 3.1.0", "1.9.0 4.0.0"),
        ("~=1.4", "1.9", "2.0 1.3"),
        (">=1.0rc1,!=1.5.*,<2", "1.0rc2 1.6+cpu", "1.5.2 2.0"),
    ],
)
def test_ranges_mean_what_their_tools_say(wanted, inside, outside):
    assert [each for each in f"{inside} {outside}".split() if allows(wanted, each)] == inside.split()
