import sys

import pytest

from tests.cli.test_asking import Terminal
from tests.conftest import write
from tests.support.commands import command
from tests.support.projects import project, server

__all__ = ["command", "project", "server"]

TEXT = "# Firing\n\nHeat the `kiln` \x1b[2J to <degrees>:\n\n```python\nkiln.heat(900)\n```\n\nDone.\n"


@pytest.mark.skipif(sys.platform != "linux", reason="drives a Linux pseudo-terminal")
def test_search_is_rendered_only_on_a_terminal(shelf, tmp_path, command):
    shelf.add(write(tmp_path / "kiln", {"a.md": TEXT}), embed=False)
    assert "```python\nkiln.heat(900)\n```" in command("search", "heat", "--mode=keyword").out
    terminal = Terminal("search", "heat", "--mode=keyword")
    terminal.type("", until=["a.md#firing", "mkiln\x1b[0m", "<degrees>", "900", "Done."])
    assert terminal.process.wait(60) == 0
    assert not any(raw in terminal.screen for raw in ("`", "# Firing", "\x1b[2J"))


def test_all_is_the_whole_shelf(shelf, project, command):
    for name in ("kiln", "oven"):
        shelf.add(write(project / name, {"a.md": f"# A\n\nHeat the {name} to 900 degrees."}), embed=False)
    write(project, {"docshelf.toml": '[libraries]\nkiln = "./kiln"'})
    compare = ["compare", "--no-answers", "--pick=kiln/a.md"]
    for words in (["search"], ["context"], ["ask", "--show-prompt"], compare):
        assert "oven/a.md" not in command(*words, "heat to degrees").out
        assert "oven/a.md" in command(*words, "heat to degrees", "--all").out
