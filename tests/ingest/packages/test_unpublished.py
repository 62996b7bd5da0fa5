"""A name that the project takes from a path, a workspace or a repository goes to no registry."""

import json

import pytest

from docshelf.errors import SourceError
from tests.support.projects import follow, needs

KILN = '[project]\nname = "Kiln"\nversion = "1"\n'
USES = '[project]\nname = "app"\ndependencies = ["kiln", "glaze"]\n'


def package(wanted):
    return json.dumps({"name": "app", "dependencies": {"kiln": wanted, "glaze": "^2"}})


PYTHON = [
    {"pyproject.toml": f'{USES}[tool.uv.sources]\nkiln = {{ git = "ssh://git@example.org/kiln" }}'},
    {"pyproject.toml": f'{USES}[tool.uv.sources]\nkiln = [{{ path = "k", marker = "os_name == \'nt\'" }}]'},
    {"../pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]', "../libs/k/pyproject.toml": KILN},
    {"pyproject.toml": f'{USES}[tool.poetry.group.dev.dependencies]\nkiln = {{ path = "../k" }}'},
    {"pyproject.toml": f'{USES}[dependency-groups]\ndev = ["kiln[hot] @ git+https://example.org/k.git"]'},
    {"pyproject.toml": f'{USES}classifiers = ["Private :: Do Not Upload"]'.replace("app", "kiln")},
    {"Pipfile": '[packages]\nkiln = { git = "https://example.org/k.git" }'},
    {"requirements.txt": "-e git+https://example.org/k.git@v1#egg=kiln"},
    {"requirements.txt": "git+ssh://git@example.org/acme/kiln.git@main"},
    {"requirements-dev.txt": "./wheels/kiln-1.0-py3-none-any.whl"},
    {"requirements.txt": "-e ./libs/k[hot]", "libs/k/setup.py": "setup(\n    name='kiln',\n)"},
    {"uv.lock": '[[package]]\nname = "kiln"\nversion = "1"\nsource = { git = "https://example.org/k" }'},
    {"poetry.lock": '[[package]]\nname = "kiln"\nversion = "1"\n[package.source]\ntype = "git"\nurl = "x"'},
]
NODE = [
    *({"package.json": package(wanted)} for wanted in ("workspace:^", "file:../k", "acme/kiln", "npm:b@1")),
    {
        "../package.json": '{"workspaces": {"packages": ["libs/**"]}}',
        "../libs/a/k/package.json": '{"name": "kiln"}',
    },
    {"package.json": package("catalog:"), "../pnpm-workspace.yaml": "catalog:\n  kiln: github:acme/kiln"},
    {"package.json": package("^1")[:-1] + ', "overrides": {"kiln": "git+ssh://example.org/k"}}'},
    {"package-lock.json": '{"packages": {"node_modules/kiln": {"resolved": "../k", "link": true}}}'},
]


@pytest.mark.parametrize(("kind", "files"), [*(("pypi", f) for f in PYTHON), *(("npm", f) for f in NODE)])
def test_it_is_neither_fetched_nor_offered(kind, files, lay_out, shelf, server):
    lay_out(({"pyproject.toml": USES} if kind == "pypi" else {"package.json": package("*")}) | files)
    for fetch in (shelf.add, shelf.library):
        with pytest.raises(SourceError, match="does not take kiln from a registry"):
            fetch(f"{kind}:kiln")
    assert not server.requests
    assert [each.name for each in shelf.dependencies()] == ["glaze"]


@pytest.mark.parametrize(
    ("spec", "files"),
    [
        ("pypi:kiln", {"requirements.txt": "-e './my'", "my/pyproject.toml": KILN, "my/README.md": "Ours."}),
        ("npm:kiln", {"package.json": package("link:my kiln"), "my kiln/README.md": "Ours."}),
        (
            "pypi:kiln",
            {
                ".venv/pyvenv.cfg": "",
                ".venv/lib/python3.12/site-packages/kiln-1.dist-info/METADATA": "Name: kiln\n\nOurs.",
                ".venv/lib/python3.12/site-packages/kiln-1.dist-info/direct_url.json": '{"vcs_info": {}}',
            },
        ),
    ],
)
def test_the_advice_adds_the_projects_own(spec, files, lay_out, cli, shelf, server):
    lay_out(files)
    added = follow(cli("add", spec, status=1).stderr, cli)
    assert "add pypi:" not in added.stderr and not server.requests
    assert shelf.search("ours", mode="keyword")


@needs("npm")
def test_the_advice_for_an_alias_adds_what_it_stands_for(lay_out, cli, server):
    server.publish_npm("oven", "1.2.0", {"README.md": "Bakes."})
    lay_out({"package.json": package("npm:oven@^1.0.0")})
    assert "oven 1.2.0" in follow(cli("add", "npm:kiln", status=1).stderr, cli).stdout


def test_a_published_namesake_is_added_from_outside_the_project(lay_out, shelf, server, monkeypatch):
    server.publish("kiln", "9.0", {}, description="Theirs.")
    lay_out(PYTHON[0])
    with pytest.raises(SourceError, match="from outside the project"):
        shelf.add("pypi:kiln")
    monkeypatch.chdir("..")
    assert shelf.add("pypi:kiln", embed=False).library.version == "9.0"


def test_a_project_may_add_its_own_release(lay_out, shelf, server):
    server.publish("kiln", "0.9", {}, description="Ours.")
    lock = '[[package]]\nname = "kiln"\nversion = "1"\nsource = { editable = "." }'
    lay_out({"pyproject.toml": KILN, "uv.lock": lock, "requirements.txt": "-e ."})
    assert shelf.add("pypi:kiln==0.9", embed=False).library.version == "0.9"
