"""Deprecated and legacy names rank last, unless the question asks for them."""

import pytest

from docshelf import Shelf
from docshelf.ingest.reference.model import ApiModule, ApiObject, Deprecation
from docshelf.ingest.reference.writer import write_pages


def function(name, docs, **fields):
    return ApiObject(name, "function", (f"function {name.rpartition('.')[2]}(pot)",), docs, **fields)


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    current = (
        function("kiln.toText", "Turns a pot into text."),
        function("kiln.dumpPot", "Serialize a pot as text. " * 3, deprecation=Deprecation("Use `toText`.")),
        function("kiln.glaze", "Covers a pot in glass."),
    )
    old = (
        function("kiln/v1.toText", "Serialize a pot as text."),
        function("kiln/v1.loadEnv", "Reads a pot."),
    )
    modules = [
        ApiModule("kiln", "ts", "", current),
        ApiModule("kiln/v1", "ts", "", old, deprecation=Deprecation(is_legacy=True)),
    ]
    folder = tmp_path_factory.mktemp("kiln")
    for page in write_pages(modules):
        (folder / page.path).parent.mkdir(parents=True, exist_ok=True)
        (folder / page.path).write_text(page.text)
    with Shelf(tmp_path_factory.mktemp("home")) as shelf:
        shelf.add(folder, name="kiln")
        yield shelf


def names(shelf, question, mode="hybrid"):
    return [hit.headings[-1] for hit in shelf.search(question, mode=mode)]


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
@pytest.mark.parametrize(
    "question",
    [
        "serialize a pot as text",
        "serialize a pot as text in kiln v2",
        "serialize up to 1 pot as text",
        "toText pot",
    ],
)
def test_they_come_last(shelf, question, mode):
    found = names(shelf, question, mode)
    assert found[:2] == ["kiln.toText", "kiln.glaze"] and "kiln.dumpPot" in found


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("dumpPot", "kiln.dumpPot"),
        ("what does pot.dumpPot() return?", "kiln.dumpPot"),
        ("the deprecated way to serialize a pot", "kiln.dumpPot"),
        ("loadEnv", "kiln/v1.loadEnv"),
        ("serialize a pot as text in v1", "kiln/v1.toText"),
        ("serialize a pot as text with kiln 1.10", "kiln/v1.toText"),
        ("toText", "kiln.toText"),
    ],
)
def test_unless_asked_for(shelf, question, first):
    assert names(shelf, question)[0] == first
