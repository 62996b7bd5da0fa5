"""Cross-references between the pages of a source."""

import re
from urllib.parse import unquote

import pytest

from docshelf.ingest.headings import parse
from docshelf.retrieval.index.passages import split_page
from docshelf.web.actions.reading import ReadingActions
from tests.conftest import write
from tests.support.sources import read

PAGES = {
    "rst.rst": ".. _Hot Lid:\n.. _lid:\n\n.. index:: lid\n\n=============\n The ``Lid``\n=============\n",
    "myst.md": "---\ntitle: Tab\n---\n\n# Glazes\n\n(ash)=\n\n## Ash and {func}`mix`\n\n(loose)=\nProse.\n",
}


@pytest.mark.parametrize(
    ("name", "reference", "shown"),
    [
        ("a.rst", ":ref:`hot lid`", "[The `Lid`](rst.rst#the-lid)"),
        ("a.rst", ":ref:`ash`", "[Ash and mix](myst.md#ash-and-mix)"),
        ("a.rst", ":ref:`own words <ash>`", "[own words](myst.md#ash-and-mix)"),
        ("a.rst", ":ref:`loose`", "[loose](myst.md#ash-and-mix)"),
        ("a.rst", ":doc:`rst`", "[The `Lid`](rst.rst)"),
        ("a.rst", ":doc:`/myst`", "[Glazes](myst.md)"),
        ("a.md", "{ref}`LID`", "[The `Lid`](rst.rst#the-lid)"),
        ("a.md", "[](#ash)", "[Ash and mix](myst.md#ash-and-mix)"),
        ("a.md", "[](#tongs)\n## Tongs\nHot", "[Tongs](#tongs)\n## Tongs\nHot"),
        ("a.md", "[](myst.md)", "[Glazes](myst.md)"),
        ("a.md", "[](nowhere) `[](#ash)`", "[](nowhere) `[](#ash)`"),
    ],
)
def test_a_reference_shows_the_title(project, name, reference, shown):
    write(project, {**PAGES, name: f"See {reference}.\n"})
    assert read(project).pages[name].text == f"See {shown}.\n"


def test_a_new_title_reaches_just_the_pages_that_refer_to_it(project):
    first = read(write(project, {**PAGES, "a.md": "{ref}`ash`", "b.md": "{ref}`lid`"}))
    second = read(write(project, {"myst.md": "(ash)=\n# Wood ash\n"}), first)
    assert sorted(second.pages) == ["a.md", "myst.md"]
    assert second.pages["a.md"].text == "[Wood ash](myst.md#wood-ash)"


SITE = {
    "conf.py": "",
    "mkdocs.yml": "",
    "guide/fire.rst": "Fire\n====\n\nUse\n---\n\n.. _again:\n\nUse\n---\n",
    "guide/my glaze.md": "# Glaze\n\n(dip)=\n## Dipping {#in}\n",
    "api.md": "# API\n\n::: kiln.Kiln\n",
}


@pytest.mark.parametrize(
    ("name", "source", "words", "refs"),
    [
        (
            "x/a.rst",
            ":ref:`again`, :doc:`it </guide/fire>`",
            "Use, it",
            ["guide/fire.rst#use-1", "guide/fire.rst"],
        ),
        (
            "a.rst",
            ".. toctree::\n   :glob:\n\n   guide/*",
            "- Fire\n- Glaze",
            ["guide/fire.rst", "guide/my glaze.md"],
        ),
        (
            "x/a.md",
            "[Dip](#dip) <project:#again>",
            "Dip Use",
            ["guide/my glaze.md#in", "guide/fire.rst#use-1"],
        ),
        ("x/a.md", "[`kiln.Kiln`][] [on][kiln.Kiln]", "`kiln.Kiln` on", ["api.md#kiln.Kiln"] * 2),
        ("x/a.md", "[Fire](/docs/guide/fire/)", "Fire", ["guide/fire.rst"]),
    ],
)
def test_the_reading_pane_follows_it_and_passages_hold_only_its_words(
    shelf, project, name, source, words, refs
):
    shelf.add(write(project, {**SITE, name: f"{source}\n"}), name="kiln", embed=False)
    (section,) = ReadingActions(shelf).read(f"kiln/{name}")["sections"]
    followed = [unquote(href) for href in re.findall(r'href="#([^"]*)"', section["html"])]
    assert followed == [f"kiln/{ref}" for ref in refs]
    assert all(shelf.read(ref) for ref in followed)
    page = read(project).pages[name]
    assert [chunk.text for chunk in split_page(page, parse(page.text))] == [words]
