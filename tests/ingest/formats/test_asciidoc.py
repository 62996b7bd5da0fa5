"""Includes and xrefs. The markup itself is in cases/manual.adoc."""

import pytest

from docshelf.ingest.formats import convert
from tests.support.file_trees import Tree

CODE = "a\n// tag::x[]\n  b\n  // tag::y[]\n  c\n  // end::y[]\n// end::x[]\nd\n"
FILES = {
    "docs/antora.yml": "name: loom\nasciidoc:\n  attributes:\n    release: 2.1@\n",
    "docs/modules/ROOT/examples/code.js": CODE,
    "docs/modules/ROOT/pages/index.adoc": "= Loom {release}\n\n== First steps\n\n[[oil]]\n.Oiling\nOften.\n",
    "docs/modules/api/partials/note.adoc": "= Note\n\ninclude::inner.adoc[]\n",
    "docs/modules/api/partials/inner.adoc": "Of {release}.\n",
    "docs/modules/api/pages/weave.adoc": "= Weave\n",
}


def stored(text):
    return convert(text.encode(), "docs/modules/api/pages/deep/a.adoc", files=Tree(FILES)).text.strip()


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ("tag=x,indent=0", "b\nc"),
        ("tags=x;!y", "  b"),
        ("tags=**", "a\n  b\n  c\nd"),
        ("tags=!x", "a\nd"),
        ("tags=**;!*", "a\nd"),
        ("tags=*", "  b\n  c"),
        ("lines=1;8..-1", "a\nd"),
        ("tag=z", "(Not included: `ROOT:example$code.js`)"),
    ],
)
def test_part_of_a_file(options, lines):
    assert stored(f"[,js]\n----\ninclude::ROOT:example$code.js[{options}]\n----") == f"```js\n{lines}\n```"


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("include::partial$note.adoc[leveloffset=+1]\n\n= Next", "## Note\n\nOf 2.1.\n\n# Next"),
        ("include::loom:api:partial$inner.adoc[]", "Of 2.1."),
        ("include::other:api:partial$inner.adoc[]", "(Not included: `other:api:partial$inner.adoc`)"),
        ("include::gone.adoc[opts=optional]", ""),
        ("xref:weave.adoc[]", "[Weave](../weave.adoc)"),
        ("xref:ROOT:index.adoc[]", "[Loom 2.1](../../../ROOT/pages/index.adoc)"),
        ("xref:ROOT:index.adoc#_first_steps[`a`]", "[`a`](../../../ROOT/pages/index.adoc#first-steps)"),
        ("<<ROOT:index.adoc#oil>>", "[Oiling](../../../ROOT/pages/index.adoc#first-steps)"),
        ("xref:other::index.adoc[Elsewhere]", "Elsewhere"),
    ],
)
def test_antora(source, shown):
    assert stored(source) == shown


def test_an_underlined_title_marks_the_old_syntax():
    assert stored("Loom\n====\n\nRun 'loom' ``fast''.") == "# Loom\n\nRun *loom* “fast”."
    assert stored("= Loom\n\nRun 'loom'.") == "# Loom\n\nRun 'loom'."


def test_a_text_file_that_is_asciidoc():
    assert convert(b"= Loom\n\nNOTE: Oil it.\n", "a.txt").text == "# Loom\n\n**Note**\n\nOil it.\n"
    files = Tree({"doc/asciidoc.conf": ""})
    assert (
        convert(b"Loom\n====\n\n-v::\n\tLoud.\n", "doc/a.txt", files=files).text
        == "# Loom\n\n**-v**: Loud.\n"
    )
