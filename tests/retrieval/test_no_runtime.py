"""Where ONNX Runtime has no wheel, docshelf is installed without it and goes by keywords."""

import os
from functools import partial

import pytest

from tests.conftest import write

DOCS = {"kiln.md": "# Firing\n\nLet the kiln cool overnight.\n"}


@pytest.fixture
def without(cli, tmp_path):
    """The command, in a Python that cannot find the runtime and has an empty cache of models."""
    site = write(tmp_path / "site", {"sitecustomize.py": "import sys\nsys.modules['onnxruntime'] = None\n"})
    yield partial(cli, env=os.environ | {"PYTHONPATH": str(site), "HF_HUB_CACHE": str(tmp_path / "hub")})
    assert not (tmp_path / "hub").exists(), "a model that cannot run was downloaded"


def test_a_library_is_added_searched_and_kept_current(without, cli, shelf, tmp_path):
    docs = write(tmp_path / "docs", DOCS)
    added = without("add", docs, "--name", "pots")
    assert "by keyword alone" in added.stderr and "onnxruntime" in added.stderr
    found = without("search", "kiln")
    assert "cool overnight" in found.stdout and "by keyword alone" in found.stderr
    write(docs, {"wax.md": "# Wax\n\nWax repels glaze.\n"})
    assert "Wax repels" in without("context", "wax").stdout
    assert "pots" not in without("check").stdout
    for command in (["embed"], ["search", "kiln", "--mode", "semantic"]):
        assert "onnxruntime" in without(*command, status=1).stderr

    cli("refresh")
    assert shelf.library("pots").embedded


def test_a_library_that_was_embedded_elsewhere_is_refreshed(without, shelf, tmp_path):
    shelf.add(docs := write(tmp_path / "docs", DOCS), name="pots")
    write(docs, {"kiln.md": "# Firing\n\nLet the kiln cool for a week.\n"})
    without("refresh")
    assert "for a week" in without("search", "kiln").stdout


def test_a_runtime_that_does_not_load_is_named(cli, tmp_path):
    site = write(tmp_path / "site", {"onnxruntime.py": "raise ImportError('DLL load failed')\n"})
    broken = partial(cli, env=os.environ | {"PYTHONPATH": str(site)})
    docs = write(tmp_path / "docs", DOCS)
    refused = broken("add", docs, status=1).stderr
    assert "DLL load failed" in refused and "--no-embed" in refused
    broken("add", docs, "--no-embed")
    assert "cool overnight" in broken("search", "kiln").stdout
