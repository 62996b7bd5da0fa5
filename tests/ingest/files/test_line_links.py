"""A section links to its heading's anchor where the host's view has one, and else to its line."""

import pytest

from docshelf.ingest.files.line_links import line_link

RST = """\
.. _start:

Firing
======

Words about heat.

The :class:`Kiln` class
-----------------------

More words.
"""


@pytest.mark.parametrize(
    ("url", "ending"),
    [
        ("https://github.com/a/b/blob/v1/src/b.py", "#L7"),
        ("https://github.com/a/b/blob/v1/README.md", "?plain=1#L7"),
        ("https://gitlab.com/a/b/c/-/blob/v1/docs/a.rst", "?plain=1#L7"),
        ("https://codeberg.org/a/b/src/tag/v1/a.md", "?display=source#L7"),
        ("https://bitbucket.org/a/b/src/v1/b.py", "#lines-7"),
        ("file:///lib/site-packages/b.py", "#L7"),
        ("https://github.com/a/b/blob/v1/a.ipynb", ""),
        ("https://index.example/project/b/1.0/", ""),
    ],
)
def test_each_host_has_its_words_for_a_line(url, ending):
    assert line_link(url, 7) == url + ending


def test_sections_link_to_anchors_or_lines_in_every_kind_of_result(server, shelf):
    files = {
        "docs/a.md": '# Glazes\n\nText.\n\n## Mixing {#mix}\n\nStir the slurry.\n\n--8<-- "parts/_b.md"\n',
        "docs/parts/_b.md": "Intro.\n\n## Sieving\n\nUse a mesh.\n",
        "docs/c.rst": RST,
        "docs/d.txt": RST,
    }
    server.push("acme/kiln", "v1", files)
    shelf.add("github:acme/kiln@v1", embed=False)
    start = f"{server.url}/github/acme/kiln/blob/v1/docs/"
    assert [section.url.removeprefix(start) for section in shelf.toc("kiln")] == [
        "a.md#glazes",
        "a.md?plain=1#L5",
        "parts/_b.md?plain=1#L3",
        "c.rst#firing",
        "c.rst?plain=1#L8",
        "d.txt#L3",
        "d.txt#L8",
    ]
    found = [
        shelf.search("stir the slurry", mode="keyword")[0],
        shelf.context("stir the slurry", mode="keyword").passages[0],
        shelf.show("kiln/docs/a.md#mix")[0],
        shelf.section("kiln/docs/a.md#mix"),
    ]
    assert {each.url for each in found} == {f"{start}a.md?plain=1#L5"}
