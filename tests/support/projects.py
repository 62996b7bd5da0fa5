"""Fixtures: loopback servers, and a working folder that knows of no other."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from tests.conftest import write
from tests.support.sites import Server

_SETTINGS = ("PIP_", "UV_", "POETRY_", "PDM_", "YARN_", "BUN_CONFIG_", "PNPM_CONFIG_", "DOCSHELF_MAX_")


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def other():
    with Server() as running:
        yield running


@pytest.fixture
def lay_out(project, server, other, tmp_path, monkeypatch):
    """Writes files and sets variables for a user with no other settings.

    In them PUBLIC and PRIVATE are the URLs of `server` and `other`, and HOST is the latter's. A name that
    starts with ~/ is in the user's home, and one in capitals is a variable.
    """
    home = tmp_path / "user"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(home))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "UV_CONFIG_FILE", "NETRC"):
        monkeypatch.delenv(name, raising=False)

    def lay_out(files):
        for name, text in files.items():
            text = text.replace("PUBLIC", server.url).replace("PRIVATE", other.url)
            text = text.replace("HOST", other.url.removeprefix("http://"))
            if name.isupper() and "." not in name:
                monkeypatch.setenv(name, text)
            else:
                write(*((home, {name[2:]: text}) if name.startswith("~/") else (project, {name: text})))

    return lay_out


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def run_tool(command, folder=None):
    done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, timeout=120)
    assert not done.returncode, done.stdout + done.stderr


def follow(advice, cli):
    """Runs the add that a message advises."""
    found = re.search(r"`docshelf add ([^`]+)`|add ((?:pypi|npm|installed):\S+?)\.?(?:\s|$)", advice)
    return cli("add", *shlex.split(found[1] or found[2]), "--no-embed", "--no-follow")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, server):
    """An empty working folder, with every outside service on loopback."""
    for name in list(os.environ):
        if name.upper().startswith(_SETTINGS) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "GITHUB_TOKEN", "DOCSHELF_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NETRC", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"{server.url}/simple")
    monkeypatch.setenv("DOCSHELF_GITHUB_URL", f"{server.url}/github")
    monkeypatch.setenv("npm_config_registry", server.url)
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm-cache"))
    folder = tmp_path / "kiln"
    folder.mkdir()
    (tmp_path / ".git").mkdir()  # ends the search for a project above it
    monkeypatch.chdir(folder)
    return folder
