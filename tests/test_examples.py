"""Runs examples/ and the manual's Python blocks, with the stand-in playing the model."""

import re
import runpy

import pytest

from docshelf import Shelf
from tests.conftest import ROOT, TIDEWATER
from tests.support.asking import model, model_server, no_key, own_openai, server, shelf, shelf_home
from tests.support.models.server import Turn, answer_from_passages

__all__ = ["model", "model_server", "no_key", "own_openai", "server", "shelf", "shelf_home"]


EXAMPLES = {
    "orders_agent": (
        [
            Turn(calls=[("get_customer", {"customer_id": "C1"})]),
            Turn(calls=[("cancel_order", {"order_id": "O1"}), ("cancel_order", {"order_id": "O2"})]),
            "O1 is cancelled, but O2 has left already.",
        ],
        [
            "Error: ValueError: O2 has been shipped",
            "{'O1': 'cancelled', 'O2': 'shipped', 'O3': 'processing'}",
        ],
    ),
    "react_dogs": (
        [
            "Action: average_dog_weight: Border Collie\nPAUSE",
            "Action: average_dog_weight: Scottish Terrier\nPAUSE",
            "Action: calculate: abs(-57)\nPAUSE",
            "Action: calculate: 37 - -20\nPAUSE",
            "Answer: Together they weigh 57 lb.",
        ],
        ["Collie -> 37 lb", "Terrier -> 20 lb", "Only numbers", "37 - -20 -> 57", "weigh 57 lb"],
    ),
    "pydantic_tools": (
        [
            Turn(calls=[("WeatherSearch", {"airport_code": "SFO"})]),
            Turn(calls=[("ArtistSearch", {"artist": "Nina Simone", "count": 3})]),
            "Have a good trip!",
            '{"airport_code": "LIS"}',
        ],
        ["airport_code='SFO'", "ArtistSearch(artist='Nina Simone', count=3)", "airport_code='LIS'"],
    ),
    "actions": (
        [
            '{"action": "AddTask", "arguments": {"task": "buy milk"}}',
            '{"action": "FinishTask", "arguments": {"task": "water the plants"}}',
        ],
        ["Goal: Remember the milk.", "Finished: water the plants", "\n['buy milk']"],
    ),
    "extraction": (
        [
            '{"major": 2, "minor": 1}',
            '{"kind": "removed", "feature": "verify"}',
            '{"date": "2026-03-03", "changes": [{"kind": "added", "feature": "uploads"}]}',
        ],
        ["{'major': 2, 'minor': 1}", "Change(kind='removed', feature='verify')", "datetime.date(2026, 3, 3)"],
    ),
    "readme_question": (
        [answer_from_passages, '{"refs": ["readme/sample_readme.md#retention"]}'],
        [
            "== Picked: readme/sample_readme.md#rotation (picked)\n",
            "== Suggested: readme/sample_readme.md#retention (picked), ",
            "== Searched: readme/sample_readme.md#retention",
            "[1] readme/sample_readme.md#rotation",
        ],
    ),
}


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.stem)
def test_example(server, path, capsys, monkeypatch):
    script, expected = EXAMPLES[path.stem]
    server.script(*script)
    monkeypatch.setattr("sys.argv", [str(path)])
    runpy.run_path(str(path), run_name="__main__")
    printed = capsys.readouterr().out
    assert [text for text in expected if text not in printed] == []


def run_page(name, folder, **names):
    """Runs a page's Python blocks as one file, so that comments beside parameters can be read."""
    page = (ROOT / "docs" / name).read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    (folder / "page.py").write_text(code, encoding="utf-8")
    return runpy.run_path(str(folder / "page.py"), names)


def test_the_toolkit_page(server, tmp_path):
    add = Turn(calls=[("add", {"a": 604542, "b": 6458932})])
    server.script(
        *["Kettles.", "1, 2, 3", " 42.", add, "7063474", add, add, "Done"],
        '{"name": "Paris", "river": "Seine"}',
        *['Action: add: {"a": 2, "b": 3}\nPAUSE', "Answer: 5"],
        '{"action": "Greet", "arguments": {"name": "world"}}',
    )
    names = run_page("assistant.md", tmp_path)
    assert names["schema"]["function"]["parameters"]["properties"]["a"]["description"] == "The first term"
    assert names["city"].river == "Seine"
    assert names["run"].steps[0].observation == "5"
    assert names["result"].content == "Hello, world"


def test_the_python_page(server, tmp_path):
    """Its other examples need no model, and run with the rest of the manual."""
    server.script(answer_from_passages, '{"name": "retry_delay", "default": 2}')
    with Shelf(tmp_path / "shelf") as shelf:
        shelf.add(TIDEWATER)
        names = run_page("python.md", tmp_path, shelf=shelf)
        assert names["setting"].name == "retry_delay"
        assert len(names["resumed"].turns) == 2
