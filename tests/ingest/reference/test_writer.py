"""The written form, which is the same for every language."""

import pytest

from docshelf.ingest.headings import parse
from docshelf.ingest.reference.model import ApiModule, ApiObject, Deprecation
from docshelf.ingest.reference.writer import write_pages

LONG = "Fires the kiln. " + "It takes all night, and the door stays shut. " * 5


def page_of(*objects, name="kiln", **fields):
    (page,) = write_pages([ApiModule(name, "ts", "index.d.ts", objects, **fields)])
    return page


def test_the_parts_of_a_section():
    members = (
        ApiObject("kiln.Kiln.size", "attribute", ("size: number",)),
        ApiObject(
            "kiln.Kiln.fire", "method", ("fire()", "fire(\n\n  cone: number)"), file="fire.d.ts", line=7
        ),
    )
    kiln = ApiObject(
        "kiln.Kiln",
        "class",
        ("class Kiln",),
        "Holds pots.",
        Deprecation("Use\n`Oven`."),
        members=members,
        aliases=("kiln/gas.Kiln",),
    )
    page = page_of(kiln, deprecation=Deprecation(is_legacy=True))
    assert page.text.split("\n\n") == [
        "# kiln",
        "**Legacy**",
        "## kiln.Kiln {#kiln.Kiln}",
        "```ts\nclass Kiln\n```",
        "**Deprecated**: Use `Oven`.",
        "Also exported as `kiln/gas.Kiln`",
        "Holds pots.",
        "Attributes: `size: number`",
        "### kiln.Kiln.fire {#kiln.Kiln.fire}",
        "```ts\nfire()",
        "fire(\n  cone: number)\n```",
        "**Deprecated**\n",
    ]
    assert page.path == "api/kiln.md"
    assert page.definitions == {
        "kiln": ("index.d.ts", 0),
        "kiln.Kiln": ("index.d.ts", 0),
        "kiln.Kiln.fire": ("fire.d.ts", 7),
    }


@pytest.mark.parametrize("own", ["$ref", "__call__", "_a_", "Kiln.[Symbol.iterator]"])
def test_heading_and_anchor_are_the_name(own):
    name = f"@clay/kiln/gas.{own}"
    node = parse(page_of(ApiObject(name, "function", ("f()",)), name="@clay/kiln/gas").text).nodes[-1]
    assert (node.anchor, node.headings) == (name, ("@clay/kiln/gas", name))


def test_long_docs_are_stored_once_with_the_current_object_that_they_were_written_for():
    def module(name, **fields):
        return ApiModule(
            name, "ts", "", (ApiObject(f"{name}.fire", "function", ("fire()",), LONG, **fields),)
        )

    old, heir, own = write_pages(
        [module("old", deprecation=Deprecation()), module("kiln/gas", inherits_docs=True), module("kiln")]
    )
    assert LONG in own.text
    assert old.text.endswith("Fires the kiln.\n\nDocumented at [`kiln.fire`](kiln.md#kiln.fire).\n")
    assert heir.text.endswith("Fires the kiln.\n\nDocumented at [`kiln.fire`](../kiln.md#kiln.fire).\n")
