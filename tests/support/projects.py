"""Fixtures: loopback servers, and a working folder that knows of no other."""

import os

import pytest

from tests.support.sites import Server


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def other():
    with Server() as running:
        yield running


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, server):
    """An empty working folder, with every outside service on loopback."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "DOCSHELF_MAX_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "GITHUB_TOKEN", "DOCSHELF_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"{server.url}/simple")
    monkeypatch.setenv("DOCSHELF_GITHUB_URL", f"{server.url}/github")
    monkeypatch.setenv("npm_config_registry", server.url)
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm-cache"))
    folder = tmp_path / "kiln"
    folder.mkdir()
    (tmp_path / ".git").mkdir()  # ends the search for a project above it
    monkeypatch.chdir(folder)
    return folder
