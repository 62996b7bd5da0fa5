import json

import pytest

from docshelf import Drift
from docshelf.project.drift import find_drift
from tests.conftest import write
from tests.support.commands import command

__all__ = ["command"]


def test_drift_is_reported_and_the_advice_mends_it(shelf, server, project, command):
    for name, version in [("glaze", "1.0"), ("glaze", "2.0"), ("slip", "3.0"), ("wax", "1.0")]:
        server.publish(name, version, {"README.md": f"# {name}\n\nRelease {version}\n"})
    manifest = (
        '[libraries]\nglaze = { source = "pypi:glaze==1.0", follow = false } # ours\nwax = "pypi:wax"\n'
    )
    files = {
        "docshelf.toml": manifest,
        "pyproject.toml": '[project]\ndependencies = ["glaze>=1"]\n[dependency-groups]\ndev = ["slip==3.0"]',
        ".venv/pyvenv.cfg": "",
        ".venv/lib/python3.12/site-packages/glaze-2.0+cpu.dist-info/METADATA": "",
    }
    write(project, files)
    unused = Drift("unused", "wax", "pypi:wax", "")
    assert shelf.sync(embed=False).drift == (
        Drift("version", "glaze", "pypi:glaze==1.0", "pypi:glaze==2.0"),
        Drift("unlisted", "slip", "", "pypi:slip==3.0"),
        unused,
    )
    said = command("sync", "--no-embed").err
    assert "lists pypi:glaze==1.0, but this project uses pypi:glaze==2.0" in said and "depend on wax" in said
    assert "`docshelf sync --update`" in said and (project / "docshelf.toml").read_text() == manifest

    result = json.loads(command("sync", "--update", "--no-embed", "--json").out)
    assert [Drift(**each) for each in result["drift"]] == [unused] and len(result["relisted"]) == 2
    expected = manifest.replace("1.0", "2.0") + 'slip = "pypi:slip==3.0"\n'
    assert (project / "docshelf.toml").read_text() == expected
    assert shelf.library("glaze").version == "2.0"


NODE = {
    "package.json": '{"dependencies": {"ui": "^4"}}',
    "node_modules/ui/package.json": '{"version": "4.2.0"}',
}
PYTHON = {"requirements.txt": "glaze==2.0"}
LOCK = {"uv.lock": '[[package]]\nname = "water"\nversion = "1"\n'}
MEMBERS = {"package.json": '{"workspaces": ["a"]}', "a/package.json": NODE["package.json"]}


@pytest.mark.parametrize(
    ("files", "entries", "kinds"),
    [
        (PYTHON, 'glaze = "pypi:glaze==2.0.0"', []),
        (PYTHON, 'glaze = "pypi:glaze"', []),
        (PYTHON, 'glaze = "github:acme/glaze"', []),
        (PYTHON, 'mine = "installed:glaze"', []),
        (PYTHON, 'old = "pypi:glaze==1.0"\nglaze = "pypi:glaze==2.0"', []),
        (PYTHON | LOCK, 'glaze = "pypi:glaze"\nwater = "pypi:water"', []),
        ({"setup.py": ""}, 'glaze = "pypi:glaze"', []),
        ({"pyproject.toml": "[project]\ndependencies = []"}, 'glaze = "pypi:glaze"', ["unused"]),
        (MEMBERS, 'ui = "npm:ui"', []),
        *((NODE, f'ui = "npm:ui@{version}"', []) for version in ("4", "^4.1.0", "4.2.0", "latest")),
        *((NODE, f'ui = "npm:ui@{version}"', ["version"]) for version in ("3", "4.1.0", "4.2.0-rc.1")),
        (NODE, 'ui = "pypi:ui"', ["unlisted"]),
    ],
)
def test_only_a_real_difference_is_drift(project, files, entries, kinds):
    write(project, {**files, "docshelf.toml": f"[libraries]\n{entries}"})
    assert [each.kind for each in find_drift(project / "docshelf.toml")] == kinds
