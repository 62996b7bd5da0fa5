import json
import sys

import pytest

from docshelf.errors import SourceError
from docshelf.ingest.sources import canonical_spec
from docshelf.ingest.stamps import edited
from docshelf.project.in_use import current_project
from docshelf.project.manifest import find_manifest
from docshelf.project.manifest_entries import (
    ProjectLibrary,
    direct_dependencies,
    listed_libraries,
    write_libraries,
)
from docshelf.types import SourceOptions
from tests.conftest import write
from tests.support.sources import documents, read

SITE = "lib/python3.12/site-packages"
CODE = 'class Kiln:\n    """Bakes clay."""\n'


def install(environment, files, version="1.4"):
    info = f"clay_kiln-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: clay-kiln\nVersion: {version}\n\nFires pots.\n"
    record = "".join(f"{path},,\n" for path in [*files, "../../../secret.md"])
    write(environment, {"pyvenv.cfg": "", "secret.md": "hunter2"})
    write(environment / SITE, {**files, f"{info}/METADATA": metadata, f"{info}/RECORD": record})
    return environment / SITE / info


def project_version(name):
    return current_project().version_of(name, "github:acme/kiln").wanted or None


def test_installed_reads_the_projects_environment_and_runs_nothing(project, monkeypatch):
    trap = f"import os; open({str(project / 'ran')!r}, 'w')\n"
    install(project / ".venv", {"kiln/__init__.py": trap + CODE, "kiln.pth": trap})
    write(project / ".venv" / SITE, {"other/__init__.py": 'def unrelated():\n    """Elsewhere."""\n'})
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.chdir(write(project / "src", {"app.py": ""}))
    result = read("installed:Clay_Kiln")
    assert (result.source.name, result.source.version) == ("clay-kiln", "1.4")
    assert "Fires pots." in result.text and "Bakes clay." in result.text
    assert "Elsewhere" not in result.text and "hunter2" not in result.text
    assert not (project / "ran").exists()
    assert read("installed:clay-kiln", result).kept.keys() == result.pages.keys()
    with pytest.raises(SourceError, match="pytest is not installed in"):
        read("installed:pytest")


def test_an_installed_package_is_refreshed_from_its_own_environment(project, tmp_path, monkeypatch):
    install(project / ".venv", {})
    spec = read("installed:clay-kiln").source.spec
    assert spec == canonical_spec("installed:clay-kiln")
    install(tmp_path / "second/.venv", {}, "2.0")
    monkeypatch.chdir(tmp_path / "second")
    assert [read(each).source.version for each in (spec, "installed:clay-kiln")] == ["1.4", "2.0"]


def test_docshelfs_own_environment_is_not_the_projects():
    with pytest.raises(SourceError, match="no environment"):
        read("installed:pytest")


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_an_activated_environment(tmp_path, monkeypatch, variable):
    install(tmp_path / "elsewhere", {}, "2.0")
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere"))
    assert read("installed:clay-kiln").source.version == project_version("clay-kiln") == "2.0"


def test_an_editable_install_is_read_from_its_checkout(project, tmp_path):
    checkout = write(tmp_path / "checkout", documents("docs/a.md") | {"src/kiln/__init__.py": CODE})
    origin = {"url": checkout.as_uri(), "dir_info": {"editable": True}}
    write(install(project / "venv", {}), {"direct_url.json": json.dumps(origin)})
    result = read("installed:clay-kiln")
    assert "docs/a.md" in result.pages and "Bakes clay." in result.text
    write(checkout, {"src/kiln/__init__.py": CODE.replace("clay", "bricks")})
    assert any(map(edited, result.stamps.values()))
    assert "Bakes bricks." in read("installed:clay-kiln", result).text


@pytest.mark.parametrize(
    "files",
    [
        {
            "docshelf.toml": '[libraries]\nclay-kiln = "github:acme/kiln@v1.2.0"',
            "requirements.txt": "clay-kiln==9",
        },
        {"uv.lock": '[[package]]\r\nname = "clay-kiln"\r\nversion = "1.2.0"\r\n'},
        {"Pipfile.lock": '{"default": {"clay_kiln": {"version": "==1.2.0"}}}'},
        {
            "requirements.txt": "-r base.txt",
            "base.txt": "Clay.Kiln[hot]==1.2.0 \\\n --hash=x".encode("utf-16"),
        },
        {"pyproject.toml": "[project]\ndependencies = [\"clay-kiln==1.2.0; os_name == 'nt'\"]"},
        {"node_modules/clay-kiln/package.json": '{"version": "1.2.0"}'},
        {"package-lock.json": '{"packages": {"node_modules/clay-kiln": {"version": "1.2.0"}}}'},
        {
            "yarn.lock": '"@clay/kiln@^1":\n  version "1.2.0"\n',
            "package.json": '{"dependencies": {"@clay/kiln": "^1"}}',
        },
        {"pnpm-lock.yaml": "dependencies:\n  clay-kiln:\n    specifier: ^1\n    version: 1.2.0(b@2)\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_the_version_that_the_project_uses(project, files):
    write(project, files)
    assert (project_version("clay-kiln"), project_version("kiln")) == ("1.2.0", None)


def test_direct_dependencies(project):
    install(project / ".venv", {})
    files = {
        "pyproject.toml": '[project]\ndependencies = ["Clay_Kiln>=1", "glaze", "wheel==2.*", "a@file:a"]',
        "uv.lock": '[[package]]\nname = "glaze"\nversion = "0.3"\n[[package]]\nname = "b"\nversion = "1"\n',
        "package.json": json.dumps(
            {"dependencies": {"glaze": "4.0.0", "@acme/ui": "^1", "mine": "workspace:*"}}
        ),
    }
    assert {entry.name: entry.source for entry in direct_dependencies(write(project, files))} == {
        "clay-kiln": "pypi:clay-kiln==1.4",
        "glaze": "pypi:glaze==0.3",
        "wheel": "pypi:wheel",
        "glaze-npm": "npm:glaze@4.0.0",
        "acme-ui": "npm:@acme/ui",
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_the_manifest_keeps_what_else_is_in_it(project, monkeypatch, encoding):
    text = '# Café\r\n[picks.firing]\r\nrefs = ["a"]\r\n'
    path = write(project, {"docshelf.toml": text.encode(encoding), "docs/a.md": ""}) / "docshelf.toml"
    entries = [ProjectLibrary("pypi:zope-interface==7", "zope.interface"), ProjectLibrary("npm:a", "a")]
    write_libraries(path, entries)
    monkeypatch.chdir(project / "docs")
    assert listed_libraries(find_manifest()) == entries
    saved = path.read_text(encoding="utf-8")
    assert saved.splitlines()[:3] == text.splitlines()


def test_a_library_with_options(project):
    line = 'own = { source = "./docs", exclude = "old/**", follow = false }'
    path = write(project, {"docshelf.toml": f"[libraries]\n{line}"}) / "docshelf.toml"
    options = SourceOptions(exclude=("old/**",), follow=False, by_project=True)
    assert listed_libraries(path) == [ProjectLibrary(str(project / "docs"), "own", options)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('a = "../"', "outside the project"),
        ('a = "/etc"', "outside the project"),
        ('a = "~"', "outside the project"),
        ('a = "file:///etc"', "outside the project"),
        ('a = "up"', "outside the project"),
        ('a = "odd:name"', "outside the project"),
        ('a = { source = "pypi:a", inclde = [] }', "unknown field `inclde`"),
        ('a = "installed:a in /usr"', "names an environment"),
        ("a = 1", "libraries.a is not valid: Expected `str`"),
        ("a = ", "not valid TOML"),
    ],
)
def test_a_bad_manifest_gets_one_line(project, line, message):
    (project / "up").symlink_to("..")
    (project / "odd:name").symlink_to("..")
    with pytest.raises(SourceError, match=message):
        listed_libraries(write(project, {"docshelf.toml": f"[libraries]\n{line}\n"}) / "docshelf.toml")
    assert project_version("a") is None
