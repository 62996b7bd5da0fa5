"""Text that only looks like markup reaches the headings, the passages and the web page."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf.ingest.formats import convert
from docshelf.ingest.headings import parse
from docshelf.retrieval.index.passages import split_page
from docshelf.types import Page
from docshelf.web.markdown import document_html


def stored(text, path):
    return convert(text.encode(), path).text


def passages(text, path="a.md"):
    page = Page(path, "", stored(text, path))
    return "\n".join(chunk.text for chunk in split_page(page, parse(page.text)))


def titles(text, path="a.md"):
    return [node.headings[-1] for node in parse(stored(text, path)).nodes if node.headings]


def shown(text, path="a.md"):
    return html.unescape(re.sub(r"<[^<>]*>", "", document_html(stored(text, path), 1, {}, lambda link: None)))


@pytest.mark.parametrize("depth", [7, 10, 25, 200])
@pytest.mark.parametrize("kind", ["list", "numbered", "quote", "one line"])
def test_deep_nesting_hides_nothing(kind, depth):
    nested = {
        "list": "".join(f"{'  ' * level}- item{level}\n" for level in range(depth)),
        "numbered": "".join(f"{'   ' * level}1. item{level}\n\n" for level in range(depth)),
        "quote": "".join(f"{'> ' * 2 * level}item{level}\n" for level in range(depth)),
        "one line": "- > " * depth + f"item{depth - 1}\n",
    }[kind]
    text = f"# One\n\n{nested}\n## Two\n\nLater.\n"
    assert titles(text) == ["One", "Two"]
    for result in (passages(text), shown(text)):
        assert f"item{depth - 1}" in result and "Later." in result


def test_code_in_a_deep_list_stays_code():
    text = "".join(f"{'  ' * level}- item\n" for level in range(8))
    assert "<b>[a](b)</b>" in passages(
        text + "".join(f"{' ' * 16}{line}\n" for line in ("~~~", "<b>[a](b)</b>", "~~~"))
    )


@pytest.mark.parametrize(
    "start", ["<!--", "<script>", "<style>", "<pre>", "<textarea>", "<?php", "<![CDATA["]
)
def test_a_block_that_is_never_closed_hides_nothing(start):
    text = f"# One\n\n{start} opens it.\n\n## Two\n\nLater.\n"
    assert titles(text) == ["One", "Two"]
    for result in (passages(text), shown(text)):
        assert f"{start} opens it." in result and "Later." in result


def test_a_footnote_that_nothing_refers_to_is_searched_and_shown():
    assert passages("[^1]: Ibid.") == "[^1]: Ibid." and "Ibid." in shown("[^1]: Ibid.")


IN_ANY_FORMAT = [
    "load <source> into <table>",
    "<source> is the file to load",
    "cp <source file> <table>",
    "Press <Tab> for a List<Card>, and see {* *}",
    "It ends with </table> again",
    "Match [a-z][0-9], or see [1](the first note)",
    "Pass **kwargs and **options",
    "Add &section; to the address",
]
UNLESS_MARKDOWN = [
    "[^1]: Ibid.",
    "Write <b>bold</b> or <a href='x'>this</a><br>",
    "Write &lt; or &#60; for it",
    r"Delete \\server\share\*.txt and \<b>",
    "[ERROR]: failed",
    "Call handlers[0](a/b) or [x][y.z]",
    "Ignore **/build/** too",
    "<!-- is a comment -->",
]


@pytest.mark.parametrize(
    ("path", "line"),
    [(path, line) for path in ("a.txt", "a.html", "a.rst") for line in IN_ANY_FORMAT + UNLESS_MARKDOWN]
    + [("a.md", line) for line in IN_ANY_FORMAT],
)
def test_text_is_not_taken_for_markup(path, line):
    source = {"a.html": html.escape(line), "a.rst": re.sub(r"[\\*]", r"\\\g<0>", line)}.get(path, line)
    assert passages(source, path) == line
    assert shown(source, path).strip() in (line, line.replace("*", "", 2))  # two stars may be emphasis


def test_plain_text_keeps_its_placeholders_and_code_as_written():
    text = "Load <source> into <table>, or `<b>x</b>`.\n\n    # a <b>x</b> \\*\n"
    assert stored(text, "a.txt") == text


def test_placeholders_in_headings_and_tables():
    assert titles("# load <source>\n## Vec<u8>\n## <b>Bold</b><br>\n") == ["load <source>", "Vec<u8>", "Bold"]
    assert titles("load <source>\n=====\n", "a.txt") == ["load <source>"]
    assert "load <source>" in passages("|a|b|\n|-|-|\n|load <source>|<ul><li>one<li>two</ul>|\n")


def test_a_long_paragraph_above_a_rule_can_be_found():
    assert "needle" in passages("Word after word.\n" * 60 + "needle\n-----\nNext.\n", "a.txt")


def test_code_in_a_block_of_html_is_not_markdown():
    assert passages("<pre>\n<b>f</b>[0](a/b) \\* &lt;\n</pre>\n") == "f[0](a/b) \\* <"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A [link][One] and [`code`][a] and [name][pkg.Name].\n\n[one]: /x", "A link and `code` and name."),
        ("A [link](my file.md), [another](/x 'A title') and <b>**bold**</b>.", "A link, another and bold."),
        ("<details open>\n<summary>More</summary>\n\nText.<br>Next.\n\n</details>", "More\n\nText. Next."),
        ("<table>\n<tr><td>\n\nCell.\n\n</td></tr>\n</table>\n\n<p>Open", "Cell.\n\nOpen"),
    ],
)
def test_real_markup_is_still_trimmed(text, expected):
    assert passages(text) == expected


PIECES = ["word", " ", " ", "\n", "\n\n", "\n    ", "<", ">", "<b>", "</b>", "<source>", "<p>", "<!--", "-->"]
PIECES += [
    "[",
    "]",
    "(",
    ")",
    "[a]",
    ":",
    "!",
    "\\",
    "&amp;",
    "`",
    "# ",
    "- ",
    "> ",
    "~~~",
    "/",
    "<pre>",
    "|",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_the_passages_of_plain_text_hold_all_its_words(text):
    text = f"Start {text} end"
    if "```" not in text and not re.search(r"\n *- *\n", text):  # Markdown, or a heading's underline
        assert re.findall(r"\w+", passages(text, "a.txt")) == re.findall(r"\w+", text)


@pytest.mark.parametrize("path", ["a.md", "a.mdx"])
@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_a_heading_with_another_kind_of_space(path, space):
    assert stored(f"#{space}One\n\n```\n#{space}code\n```\n", path) == f"# One\n\n```\n#{space}code\n```\n"


def test_a_cell_whose_type_is_misspelt_keeps_its_headings():
    assert titles('{"cells": [{"cell_type": "Markdown", "source": "# One"}]}', "a.ipynb") == ["One"]
