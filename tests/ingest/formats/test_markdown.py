import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf.ingest.formats import convert
from docshelf.ingest.formats.markdown.links import markdown_links
from docshelf.ingest.formats.suffixes import format_of

PLAIN = [
    "# A\n\n```sh\n# comment\n```\n",
    "# A\n\n````md\n```\n# inner\n```\n````\n",
    "~~~\n```\n# inner\n~~~\n",
    "# A\n\n```\nnever closed\n# comment\n",
    "- item\n\n  ```\n  # comment\n\n\n  \tkept  \n  ```\n",
    "   # Indented\n\n    # code\n",
    "# A {#id}\n\n## GET /stars/{name}\n\n## A > B / C\n\n#### A\n",
    "<!--\n## hidden\n!!! note\n-->\n\n<pre>\n# cone\n::: a.b\n</pre>\n",
    "| a   | b |\n| --- | - |\n| 窯  | 2 |\n",
    "Rule above?\n\n---\n\nList<String>, <Response [200]> and `{a}`b`.\n",
    "> ```\n> {ref}`x`\n> ```\n",
    "import this from 'there'\n\nexport const a = 1\n",
]


def text_of(markdown, path="page.md"):
    return convert(markdown.encode(), path).text


@pytest.mark.parametrize("page", PLAIN)
@pytest.mark.parametrize("before", ["", "What ::: and !!! mean.\n\n"])
def test_commonmark_passes_through(before, page):
    assert text_of(before + page) == before + page


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                "!!! note",
                "    x",
                ":::",
                "::: a.b",
                "{ref}`x`",
                "<Tabs>",
                "</Tabs>",
                "",
                "\t",
                "# h",
                "```",
                "{/*",
            ]
        )
    ),
    st.sampled_from(["page.md", "page.mdx"]),
)
def test_code_is_never_altered(lines, path):
    code = "\n".join(["````", *lines, "````"])
    assert text_of(f"!!! tip\n    Hello.\n\n{code}\n", path) == f"**Tip**\n\nHello.\n\n{code}\n"


@pytest.mark.parametrize(
    ("page", "title", "text"),
    [
        ("---\n# a comment\nslug: /a\n---\n\n# A\n", "", "# A\n"),
        ("---\ntitle: 'It''s: odd'\nbroken: [\n---\nText", "It's: odd", "Text"),
        ("---\nhero:\n  title: Inner\ntags: [a, title]\ntitle: Outer # why\n---\nText", "Outer", "Text"),
        ("---\n- A list\n- of things\n---\nText", "", "---\n- A list\n- of things\n---\nText"),
        ("---\ntitle: >-\n  Two\n  lines\n...\nText", "Two lines", "Text"),
        ('\n+++\ntitle = "Hugo"\n+++\nText', "Hugo", "Text"),
        ("---\nJust a sentence.\n---\nText", "", "---\nJust a sentence.\n---\nText"),
        ("---\ntitle: Never closed\n", "", "---\ntitle: Never closed\n"),
    ],
)
def test_front_matter(page, title, text):
    converted = convert(page.encode(), "page.md")
    assert (converted.title, converted.text) == (title, text)


@pytest.mark.parametrize(
    ("path", "format"),
    [
        ("README.MD", "markdown"),
        ("a/ReadMe", "markdown"),
        ("llms-full.txt", "markdown"),
        ("a b#é.mdx", "mdx"),
        ("_sources/page.rst.txt", "rst"),
        ("INDEX.HTM", "html"),
        ("a.ipynb", "notebook"),
        ("notes.txt", "text"),
        ("ref/models/constraints.txt", "text"),
        ("dev-requirements.txt", None),
        ("docs.md/logo.png", None),
        ("md", None),
    ],
)
def test_format_of(path, format):
    assert format_of(path) == format


def test_links():
    page = '[a](a.md "t") [b](<b c.md>) [f](f_(x).md) <https://e.example>\n\n'
    page += "[r]: r.md\n\n```\n[no](no.md)\n```\n"
    assert markdown_links(page) == ["a.md", "b c.md", "f_(x).md", "https://e.example", "r.md"]


def test_markdown_loads_no_other_parser():
    script = (
        "import sys; from docshelf.ingest.formats import convert\n"
        "import docshelf.ingest.reference.python.reader\n"
        "convert(b'!!! note\\n    B', 'a.md')\n"
        "print(*{'docutils', 'griffe', 'yaml', 'selectolax'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_class_attributes_are_dropped_outside_code():
    page = b"{.hide-header}\n# Kiln\n\n[Clay](a.md){ .external } `f(){.x}`"
    assert convert(page, "a.md").text == "# Kiln\n\n[Clay](a.md) `f(){.x}`"
