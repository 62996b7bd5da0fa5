"""Errors reach an agent with a next step that its tools can take."""

import asyncio

from docshelf.mcp.tools import ShelfServer
from docshelf.serving import Access
from tests.conftest import write
from tests.support.agents import call_once


def test_a_step_is_given_once_and_names_a_parameter(call, shelf, tmp_path):
    shelf.add(write(tmp_path / "kiln", {"a.md": "# Kiln\n\nFire it.\n"}), embed=False)
    assert call("read_sections", error=True, refs=["x", "y"]).count("search_docs and get_toc give refs.") == 1
    assert call("search_docs", error=True, question="x", budget=0).endswith("Give at least 1 as `budget`.")
    unversioned = call("get_changes", error=True, library="kiln", since="1")
    assert unversioned.endswith('no changelog. Give its package as `library`: "pypi:NAME" or "npm:NAME".')


def test_a_read_only_server_suggests_no_package(shelf, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCSHELF_OFFLINE", "1")
    shelf.add(write(tmp_path / "kiln", {"a.md": "# Kiln\n\nFire it.\n"}), embed=False)
    served = ShelfServer(shelf.path, Access(is_read_only=True))
    for library in ("glaze", "", "pypi:glaze"):
        text = asyncio.run(call_once(served, "get_toc", error=True, library=library))
        assert text.endswith(". Give a name from list_libraries.")
    served.stop()
