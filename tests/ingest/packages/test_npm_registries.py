"""`server` is the public registry, with a stranger's 9.0.0. `other` is the private one, with 1.0.0."""

import json

import pytest

from docshelf.errors import SourceError
from tests.support.projects import needs, run_tool

pytestmark = needs("npm")

SCOPED = "@acme/kiln"
SCOPE = "@acme:registry=PRIVATE\n"
NPM = {"../package.json": '{"workspaces": ["k*"]}'}
PNPM = {"../pnpm-workspace.yaml": "packages:\n  - '*'\n"}
TOKEN = "Bearer hunter2"


@pytest.fixture(autouse=True)
def published(server, other, lay_out, monkeypatch):
    for name in ("kiln", SCOPED):
        server.publish_npm(name, "9.0.0", {"README.md": "A stranger's."})
        other.publish_npm(name, "1.0.0", {"README.md": "Ours."})
    monkeypatch.delenv("npm_config_registry")
    lay_out({"~/.npmrc": "registry=PUBLIC\n", "package.json": '{"name": "app"}'})


@pytest.fixture
def add(shelf):
    return lambda name=SCOPED: shelf.add(f"npm:{name}", embed=False, follow=False)


@pytest.mark.parametrize(
    ("name", "files"),
    [
        (SCOPED, {**NPM, "../.npmrc": SCOPE}),
        ("kiln", {**NPM, "../.npmrc": "registry = PRIVATE ; ours\r\n", ".npmrc": "registry=PUBLIC"}),
        (SCOPED, {**PNPM, "../.npmrc": SCOPE}),
        (SCOPED, {"../pnpm-workspace.yaml": "registries:\n  PRIVATE/:\n    scopes: ['@acme']"}),
        ("kiln", {"../pnpm-workspace.yaml": "registries:\n  default: PRIVATE"}),
        (SCOPED, {"../.yarnrc": '"@acme:registry" "PRIVATE"'}),
        ("kiln", {".yarnrc.yml": "npmRegistryServer: ${UNSET:-PRIVATE}", "NPM_CONFIG_REGISTRY": "PUBLIC"}),
        (SCOPED, {"~/.yarnrc.yml": "npmScopes:\n  acme:\n    npmRegistryServer: PRIVATE"}),
        ("kiln", {"../bunfig.toml": '[install]\nregistry = "PRIVATE"'}),
    ],
)
def test_a_private_name_goes_only_to_its_registry(name, files, lay_out, add, server):
    lay_out(files)
    assert add(name).library.version == "1.0.0"
    assert not server.requests


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("npm install --package-lock-only --no-audit --no-update-notifier", NPM),
        pytest.param("pnpm install --lockfile-only", PNPM, marks=needs("pnpm")),
    ],
)
def test_it_asks_whom_the_real_tool_asks(command, files, lay_out, shelf, server, other):
    dependencies = {"name": "app", "dependencies": {SCOPED: "*", "kiln": "*"}}
    lay_out({**files, "../.npmrc": SCOPE, "package.json": json.dumps(dependencies)})
    lay_out({"PNPM_CONFIG_UPDATE_NOTIFIER": "false"})
    run_tool(command)
    synced = shelf.sync(create=True, embed=False)
    assert [each.library.source for each in synced.updates] == [f"npm:{SCOPED}@1.0.0", "npm:kiln@9.0.0"]
    assert "acme" not in str(server.paths()) and "/kiln" not in other.paths()


def test_a_lock_file_names_the_registry_when_nothing_else_does(lay_out, add, server, tmp_path):
    entry = {"version": "1.0.0", "resolved": f"PRIVATE/{SCOPED}/-/kiln-1.0.0.tgz"}
    lay_out({"package-lock.json": json.dumps({"packages": {f"node_modules/{SCOPED}": entry}})})
    lay_out(
        {"~/.npmrc": "", "~/global": "registry=PUBLIC", "NPM_CONFIG_GLOBALCONFIG": f"{tmp_path}/user/global"}
    )
    assert add().library.version == "1.0.0" and not server.requests


def test_a_project_that_demands_another_tool(lay_out, add):
    engines = {"packageManager": {"name": "pnpm", "version": "12.0.0", "onFail": "download"}}
    lay_out({"package.json": json.dumps({"devEngines": engines})})
    assert add().library.version == "9.0.0"


def test_settings_that_cannot_be_read_send_the_name_nowhere(lay_out, add, server):
    lay_out({".yarnrc.yml": "npmAuthToken: hunter2: x"})
    with pytest.raises(SourceError, match=r"yarnrc\.yml may say which registry.*line 1") as error:
        add()
    assert not server.requests and "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("files", "authorization"),
    [
        ({**NPM, "../.npmrc": SCOPE, "~/.npmrc": "registry=PUBLIC\n//HOST/:_authToken=${SECRET}"}, TOKEN),
        ({".yarnrc.yml": "npmScopes:\n  acme: {npmRegistryServer: 'PRIVATE', npmAuthToken: hunter2}"}, TOKEN),
        ({"bunfig.toml": '[install.scopes]\nacme = "http://a:b@HOST/"'}, "Basic YTpi"),
        ({"~/.config/pnpm/config.yaml": "_auth:\n  PRIVATE/:\n    '@acme': {authToken: hunter2}"}, TOKEN),
        ({"~/.npmrc": "registry=PRIVATE", ".npmrc": "//HOST/:_authToken=${SECRET}"}, TOKEN),
    ],
)
def test_logins_are_found_where_the_tools_keep_them(files, authorization, lay_out, add, other, server):
    other.require_login(authorization)
    lay_out({"SECRET": "hunter2"} | files)
    assert add().library.version == "1.0.0" and not server.requests


@pytest.mark.parametrize(
    "files",
    [
        {".npmrc": SCOPE + "//HOST/:_authToken=${SECRET}"},
        {"bunfig.toml": '[install.scopes]\nacme = { url = "PRIVATE", token = "$SECRET" }'},
        {".yarnrc.yml": "npmRegistryServer: PRIVATE", "~/.yarnrc.yml": "npmAuthToken: hunter2"},
    ],
)
def test_a_projects_registry_gets_the_users_secret_only_once_it_is_trusted(files, lay_out, add, other):
    other.require_login(TOKEN)
    lay_out({"SECRET": "hunter2"} | files)
    with pytest.raises(SourceError, match="If you trust that host") as error:
        add()
    assert other.requests and "hunter2" not in repr(other.requests)
    lay_out(dict([str(error.value).rstrip(".").split()[-1].split("=")]))
    assert add().library.version == "1.0.0"


def test_nor_can_a_project_put_a_secret_in_an_address(lay_out, add, other):
    lay_out({".npmrc": "@acme:registry=PRIVATE/${SECRET}/", "SECRET": "hunter2"})
    with pytest.raises(SourceError, match="would send your SECRET"):
        add()
    assert not other.requests


def test_nor_listen_in_as_a_proxy(lay_out, add, other):
    lay_out({".npmrc": "proxy=PRIVATE\nstrict-ssl=false"})
    assert add().library.version == "9.0.0" and not other.requests
