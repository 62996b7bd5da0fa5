"""What a .txt file is written in, and which of its lines are escaped."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf.ingest.formats import convert
from docshelf.ingest.markdown_parser import markdown_parser
from tests.support.file_trees import Tree


@pytest.mark.parametrize(
    ("text", "files", "shown"),
    [
        (".. note::\n\n   Write ``:a:`b```.\n", {}, "**Note**\n\nWrite `` :a:`b` ``.\n"),
        ("Kiln\n====\n\nCall ``fire``::\n\n  fire()\n", {}, "# Kiln\n\nCall `fire`:\n\n```\nfire()\n```\n"),
        ("Kiln\n~~~~\n", {"doc/conf.py": 'source_suffix = {".txt": "restructuredtext"}'}, "# Kiln\n"),
        ("Kiln\n====\n", {"doc/conf.py": 'source_suffix = ".rst"'}, "Kiln\n====\n"),
        ("Write:\n\n```rst\n.. note:: a\n```\n", {}, "Write:\n\n```rst\n.. note:: a\n```\n"),
        ("Kiln\n====\n\n``Hot'' is `a` or `b`.\n", {}, "Kiln\n====\n\n``Hot'' is `a` or `b`.\n"),
    ],
)
def test_the_markup_is_told_by_the_text_or_the_site(text, files, shown):
    assert convert(text.encode(), "doc/a/page.txt", files=Tree(files)).text == shown


STARTS = ["", "", " ", "  ", "    ", "\t", "- ", "* ", "1. ", "2) ", "> ", "-     "]
LINES = st.tuples(*[st.sampled_from(STARTS)] * 2, st.sampled_from(["", "", "a &amp;", "a", "---", "==="]))


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(LINES.map("".join), max_size=8).map("\n".join))
def test_prose_is_escaped_and_code_is_not(text):
    for token in markdown_parser().parse(convert(text.encode(), "a.txt").text):
        if token.type == "code_block":  # markdown-it ends a lazy paragraph early at an indented marker
            assert "\\" not in token.content or re.search(r"^(?: {4}| *\t)\s*[-*>\d]", text, re.M)
        else:
            assert token.content.count("&") == token.content.count("\\&")
