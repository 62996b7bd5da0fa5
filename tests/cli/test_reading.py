"""The commands that read, as a user types them."""

import json
import os
import subprocess
import sys
from dataclasses import asdict

import pytest

from tests.conftest import TIDEWATER, write


def as_json(value):
    return json.loads(json.dumps(value, default=asdict))


def test_toc_is_a_tree_with_tokens_and_refs(tidewater, cli):
    lines = [line for line in cli("toc", "tidewater").stdout.splitlines() if line.endswith("#async")]
    assert lines[0].startswith("      Async ")
    assert lines[0].split()[1:] == [
        str(tidewater.section("Async").tokens),
        "tidewater/guide/workers.md#async",
    ]


def test_json_is_what_python_returns(tidewater, cli):
    for command, expected in [
        (["toc", "tidewater"], tidewater.toc("tidewater")),
        (["show", "Backoff"], tidewater.show("Backoff")),
        (["search", "jitter", "--limit", "2"], tidewater.search("jitter", limit=2)),
        (["context", "jitter", "--pick", "Install"], tidewater.context("jitter", picks=["Install"])),
    ]:
        assert json.loads(cli(*command, "--json").stdout) == as_json(expected)


def test_a_source_is_added_on_first_use_and_only_results_go_to_stdout(cli, shelf):
    result = cli("context", "-l", TIDEWATER, "jitter", "--budget", "100")
    assert result.stdout == shelf.context("jitter", budget=100).text
    assert "Embedding" in result.stderr


@pytest.mark.parametrize(
    "command",
    [[], ["search"], ["context"], ["search", "x", "--limit", "0"], ["context", "x", "--budget", "many"]],
)
def test_wrong_usage_exits_2(cli, command):
    assert "usage:" in cli(*command, status=2).stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["show", "Nowhere"], "docshelf toc"),
        (["toc", "nope"], "docshelf add"),
        (["context", "--pick", "Retries", "--budget", "10"], "--budget"),
    ],
)
def test_a_failure_is_one_line_with_the_next_step(tidewater, cli, command, message):
    result = cli(*command, status=1)
    (line,) = result.stderr.splitlines()
    assert message in line
    assert result.stdout == ""


def test_a_document_cannot_drive_the_terminal(shelf, cli, tmp_path):
    shelf.add(
        write(tmp_path / "docs", {"a.md": "# Bell \x1b[2J\n\nRing \x1b]0;owned\x07 \x9b1m now."}), name="lib"
    )
    for command in (["toc", "lib"], ["show", "lib/a.md"], ["search", "ring"], ["context", "ring", "--json"]):
        output = cli(*command).stdout
        assert "Bell" in output
        assert not set(output) & set("\x1b\x07\x9b")


def test_output_is_utf8_in_any_locale(shelf, cli, tmp_path):
    shelf.add(write(tmp_path / "docs", {"a.md": "# Café\n\n茶"}), name="lib", embed=False)
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert cli("show", "lib/a.md", env=environment).stdout == "# Café\n\n茶\n"


def test_a_closed_pipe_is_no_error(shelf, tmp_path):
    shelf.add(write(tmp_path / "docs", {"a.md": "# A\n\n" + "line\n\n" * 50_000}), name="lib", embed=False)
    command = [sys.executable, "-m", "docshelf", "show", "lib/a.md"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.parametrize("command", [["--help"], ["list"], ["toc", "tidewater"]])
def test_light_commands_load_nothing_heavy(tidewater, cli, command):
    imports = cli(*command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "argparse" in loaded
    assert not loaded & {"numpy", "rich", "markdown_it", "httpx2", "pydantic", "onnxruntime"}


def test_reading_an_empty_shelf_writes_nothing(cli, shelf):
    assert cli("list", "--json").stdout == "[]\n"
    assert "The shelf is empty" in cli("search", "anything", status=1).stderr
    assert not shelf.path.exists()
