"""A package stays with its registry, wherever docshelf is run next. `server` is public, `other` private."""

import shutil

import pytest

from docshelf.errors import SourceError
from tests.conftest import write
from tests.support.projects import needs
from tests.support.sites import Response

SETTINGS = {"requirements.txt": "--extra-index-url PRIVATE/simple", ".npmrc": "registry=PRIVATE"}
SPECS = ["pypi:kiln", pytest.param("npm:kiln", marks=needs("npm"))]


def publish(registry, version):
    registry.publish("kiln", version, {}, description="Fires pots.")
    registry.publish_npm("kiln", version, {"README.md": "Fires pots."})


@pytest.fixture(autouse=True)
def published(server, other, lay_out, monkeypatch):
    publish(server, "9.0.0")
    publish(other, "1.0.0")
    monkeypatch.delenv("npm_config_registry")
    lay_out({"~/.npmrc": "registry=PUBLIC"})


@pytest.fixture
def leave(tmp_path, monkeypatch):
    return lambda files=(): monkeypatch.chdir(write(tmp_path / "elsewhere", {"a": "", **dict(files)}))


@pytest.mark.parametrize("spec", SPECS)
def test_a_refresh_or_add_from_another_folder(spec, lay_out, shelf, server, other, leave):
    lay_out(SETTINGS)
    shelf.add(spec, embed=False)
    leave()
    publish(other, "1.1.0")
    assert shelf.refresh("kiln").library.version == "1.1.0"
    assert shelf.add(spec, embed=False).library.version == "1.1.0"
    assert not server.requests


@pytest.mark.parametrize("spec", SPECS)
def test_a_refresh_tells_another_projects_registry_nothing(spec, shelf, other, leave):
    shelf.add(spec, embed=False)
    leave({name: text.replace("PRIVATE", other.url) for name, text in SETTINGS.items()})
    assert shelf.refresh("kiln").library.version == "9.0.0" and not other.requests


def test_a_project_that_uses_the_name_goes_by_its_own_settings(lay_out, shelf, leave):
    lay_out(SETTINGS)
    shelf.add("pypi:kiln", embed=False)
    leave({"requirements.txt": "kiln==9.0.0"})
    assert shelf.add("pypi:kiln==9.0.0", embed=False).library.version == "9.0.0"


@pytest.mark.parametrize("status", [404, 401, 500])
def test_a_refresh_does_not_pass_over_the_index_that_gave_it(status, lay_out, shelf, server, other):
    lay_out(SETTINGS)
    shelf.add("pypi:kiln", embed=False)
    other.routes["/simple/kiln/"] = Response(status=status)
    with pytest.raises(SourceError):
        shelf.refresh("kiln")
    assert not server.requests


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize(
    "files", [SETTINGS, {"UV_INDEX": "PRIVATE/simple", "NPM_CONFIG_REGISTRY": "PRIVATE"}]
)
def test_when_the_settings_are_gone(spec, files, lay_out, shelf, server):
    lay_out(files)
    shelf.add(spec, embed=False)
    lay_out(dict.fromkeys(files, ""))
    with pytest.raises(SourceError, match="`docshelf remove` it and add it again"):
        shelf.refresh("kiln")
    assert not server.requests
    shelf.remove("kiln")
    assert shelf.add(spec, embed=False).library.version == "9.0.0"


@needs("npm")
def test_a_package_that_was_read_from_the_projects_folder(lay_out, shelf, server, project, leave):
    module = {
        "node_modules/kiln/package.json": '{"version": "9.0.0"}',
        "node_modules/kiln/README.md": "Ours.",
    }
    lay_out({"package.json": '{"dependencies": {"kiln": "file:../k"}}', **module})
    shelf.add("npm:kiln", embed=False)
    leave()
    assert shelf.refresh("kiln").unchanged == 1
    shutil.rmtree(project)
    with pytest.raises(SourceError, match="came from the project itself"):
        shelf.refresh("kiln")
    assert not server.requests


def test_a_sync_of_a_list_in_another_folder(lay_out, shelf, server, project, leave):
    lay_out({"docshelf.toml": '[libraries]\nkiln = "pypi:kiln"', **SETTINGS})
    leave()
    assert shelf.sync(project / "docshelf.toml", embed=False).updates[0].library.version == "1.0.0"
    assert not server.requests
