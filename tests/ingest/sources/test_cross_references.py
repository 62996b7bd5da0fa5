"""Cross-references between the pages of a source."""

import pytest

from tests.conftest import write
from tests.support.sources import read

PAGES = {
    "rst.rst": ".. _Hot Lid:\n.. _lid:\n\n.. index:: lid\n\n=============\n The ``Lid``\n=============\n",
    "myst.md": "---\ntitle: Tab\n---\n\n# Glazes\n\n(ash)=\n\n## Ash and {func}`mix`\n\n(loose)=\nProse.\n",
}


@pytest.mark.parametrize(
    ("name", "reference", "shown"),
    [
        ("a.rst", ":ref:`hot lid`", "The `Lid`"),
        ("a.rst", ":ref:`ash`", "Ash and mix"),
        ("a.rst", ":ref:`own words <ash>`", "own words"),
        ("a.rst", ":ref:`loose`", "loose"),
        ("a.rst", ":doc:`rst`", "The `Lid`"),
        ("a.rst", ":doc:`/myst`", "Glazes"),
        ("a.md", "{ref}`LID`", "The `Lid`"),
        ("a.md", "[](#ash)", "[Ash and mix](#ash)"),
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
    assert second.pages["a.md"].text == "Wood ash"
