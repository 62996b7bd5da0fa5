"""The parsers' shortcuts give what the long way gives, for lines of every kind in any order."""

import gc
import os
import random
import re

from docutils import statemachine
from docutils.parsers.rst import states

from docshelf.errors import FormatError
from docshelf.ingest import markdown_blocks
from docshelf.ingest.formats import convert
from docshelf.ingest.formats.sphinx import rst_parser, rst_shortcuts
from docshelf.ingest.garbage import rare_collections

NOTHING = re.compile("(?!)")
TIMES = int(os.environ.get("DOCSHELF_TEST_TIMES", 1))
MARKDOWN = (
    *(
        "Words",
        "a | b",
        "**Bold** a",
        "*a",
        "`code` a",
        "`` a",
        "[a](b)",
        "[a]: b",
        "[a",
        "b]: c",
        "[a] b",
        "é",
    ),
    *("# A", "## B #", "### a | b", "#", "####### C", "```", "```py", "````", "``` a`", "~~~", "--- | ---"),
    *(
        "- a",
        "- a",
        "- `b`",
        "-",
        "* a",
        "1. a",
        "> a",
        "---",
        "===",
        "<div>",
        "<!--",
        "-->",
        "***",
        "\xa0",
        " ",
    ),
)
RST = (
    *(
        "Words and more",
        "a) one",
        "iv. four",
        "Text::",
        "::",
        "*a* ``b`` `c`_",
        "a_b c_ [1]_ |d|",
        "**a",
        "(x) y",
    ),
    *(
        ":ref:`a` b",
        ":param a: b",
        ":a:`b`: c",
        ":a`b: c",
        "- a",
        "- *b* c",
        "* a",
        "1. a",
        "-v  loud",
        "=====",
        ">>> a",
    ),
    *(".. note:: a", ".. _c: http://x", "| a", "``a`` b", "\\*a\\ *b*", "'*' a\n*b*", "é 茶"),
    *("=== ===\na   b\n茶  é\n     c\n=== ===", "+---+---+\n| a |  b|\n|   | c |\n+---+---+"),
)


def documents(lines, count):
    chance = random.Random(14)
    for _ in range(count * TIMES):
        yield "".join(
            " " * chance.choice([0] * 8 + [1, 2, 2, 2, 3, 4])
            + line
            + chance.choice(["\n", "\n", "\n\n", "\n\n\n"])
            for line in chance.choices(lines, k=chance.randint(1, 8))
        )[: chance.choice([None, None, -1])]


def test_markdown_blocks(monkeypatch):
    def blocks(text):
        references = {}
        return list(markdown_blocks.find_blocks(text, references)), references

    texts = [*documents(MARKDOWN, 1000), *documents([*MARKDOWN, *["- a", "Words", "# A", "```"] * 15], 1000)]
    quick = list(map(blocks, texts))
    assert sum(bool(markdown_blocks._PLAIN_BLOCK.match(text)) for text in texts) > 200
    monkeypatch.setattr(markdown_blocks, "_PLAIN_BLOCK", NOTHING)
    for text, found in zip(texts, quick, strict=True):
        assert found == blocks(text), text


def test_restructured_text(monkeypatch):
    def converted(text):
        try:
            return convert(text.encode(), "a.rst").text
        except FormatError:
            return None

    texts = list(documents(RST, 300))
    quick = list(map(converted, texts))
    monkeypatch.setattr(rst_parser, "_ONE_PARAGRAPH", NOTHING)
    monkeypatch.setattr(rst_parser, "QuickInliner", states.Inliner)
    monkeypatch.setattr(rst_parser, "Lines", statemachine.StringList)
    monkeypatch.delattr(rst_parser._Overrides, "paragraph")
    for name in ("check_line", "notify_observers"):
        monkeypatch.delattr(rst_shortcuts.Shortcuts, name)
    for text, markdown in zip(texts, quick, strict=True):
        assert markdown == converted(text), text


def test_the_collector_gets_its_settings_back():
    before = gc.get_threshold()
    with rare_collections():
        with rare_collections():
            pass
        assert gc.get_threshold() != before
    assert gc.get_threshold() == before
