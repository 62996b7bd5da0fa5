import json

import pytest

from docshelf.project.in_use import current_project
from tests.conftest import write

MAIN = '[project]\nname = "kiln"\ndependencies = ["glaze==1.0"]\n'
EXTRAS = '[project.optional-dependencies]\ndev = ["slip==2.0", "kiln[a]"]\na = ["a"]'
COMPILED = "slip==2.0\n    # via -r requirements-dev.in\nwater==9\n    # via slip\n"


def offered(shelf):
    return [each.source for each in shelf.dependencies()]


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": MAIN + '[dependency-groups]\na = ["Slip==2.0"]\nb = [{include-group = "a"}]'},
        {"pyproject.toml": MAIN + '[tool.uv]\ndev-dependencies = ["slip==2.0", "types-glaze"]'},
        {"pyproject.toml": MAIN + '[tool.pdm.dev-dependencies]\nlint = ["slip==2.0", "-e file:///x#egg=x"]'},
        {"pyproject.toml": MAIN + '[tool.poetry.group.test.dependencies]\nslip = "2.0"'},
        {"pyproject.toml": MAIN + '[tool.poetry.dev-dependencies]\nslip = { version = "2.0" }'},
        {
            "pyproject.toml": MAIN
            + '[project.optional-dependencies]\ndev = ["slip==2.0", "kiln[a]"]\na = ["a"]'
        },
        {"Pipfile": '[packages]\nglaze = "==1.0"\n[dev-packages]\nslip = "==2.0"'},
        {"requirements.txt": "glaze==1.0", "requirements-dev.txt": "-r requirements.txt\nslip==2.0"},
        {"requirements/base.txt": "glaze==1.0", "requirements/test.txt": "slip==2.0"},
        {"pyproject.toml": MAIN, "dev-requirements.txt": "slip==2.0", "requirements-devices.txt": "a"},
        {"pyproject.toml": MAIN, "requirements-dev.in": "slip", "requirements-dev.txt": COMPILED},
    ],
)
def test_python_development_dependencies_follow_the_main_ones(shelf, project, files):
    write(project, files)
    assert offered(shelf) == ["pypi:glaze==1.0", "pypi:slip==2.0"]
    assert {"pypi:glaze", "pypi:slip"} <= current_project().dependency_families


def test_types_stand_for_their_package_unless_the_project_has_only_the_types(shelf, project):
    types = dict.fromkeys(["@types/glaze", "@types/acme__ui", "@types/node", "@types/ast"], "^1")
    package = {"dependencies": {"glaze": "4.0.0"}, "devDependencies": {"slip": "2.0.0", **types}}
    write(
        project,
        {"package.json": json.dumps(package), "node_modules/@types/ast/package.json": '{"version": "1.1.0"}'},
    )
    assert offered(shelf) == [
        "npm:glaze@4.0.0",
        "npm:slip@2.0.0",
        "npm:@acme/ui",
        "npm:@types/node",
        "npm:@types/ast@1.1.0",
    ]
    assert {"npm:glaze", "npm:slip", "npm:@acme/ui"} <= current_project().dependency_families


def test_what_the_project_lists_and_depends_on_follows_its_files(project):
    assert (current_project().listed_names, current_project().dependency_families) == ((), set())
    write(project, {"requirements-dev.txt": "Clay_Slip>=2"})
    assert current_project().dependency_families == {"pypi:clay-slip"}
    write(project, {"docshelf.toml": '[libraries]\nglaze = "pypi:glaze"\nnotes = "./notes"'})
    assert current_project().listed_names == ("glaze", "notes")
