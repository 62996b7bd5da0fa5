"""The manual's examples run, and its links and generated page are current."""

import re
import runpy
import shlex
import shutil

import pytest

from docshelf.ingest.headings import parse
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "checkout/data")
    monkeypatch.chdir(tmp_path / "checkout")
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path))


@pytest.mark.parametrize("page", ["README.md", "docs/search.md"])
def test_commands(page, checkout, cli):
    lines = [
        line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("docshelf ")
    ]
    cli("add", "data/tidewater/docs")
    assert lines
    for line in lines:
        assert cli(*shlex.split(line)[1:]).stdout


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("README.md", "30 days"),
        ("docs/python.md", "Candidates: tidewater/guide/retries.md#dead-letters"),
        ("docs/picking.md", "tidewater/guide/retries.md#giving-up-early"),
    ],
)
def test_python(page, printed, checkout, shelf, capsys):
    shelf.add("data/tidewater/docs")
    exec("\n".join(blocks(page, "python")), {})
    assert printed in capsys.readouterr().out


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts/cli_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "Run scripts/cli_reference.py"


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                assert anchor in [node.anchor for node in parse(target.read_text("utf-8")).nodes], (
                    page.name,
                    anchor,
                )
