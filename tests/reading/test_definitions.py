"""A question that is one name."""

import asyncio
import json
import os
from contextlib import chdir

import pytest

from docshelf import Shelf
from docshelf.mcp.tools import ShelfServer
from docshelf.reading import finder
from docshelf.reading.definitions import look_up_name
from tests.conftest import write
from tests.support.agents import call_once
from tests.support.typescript import install

SHARED = "\n".join(
    f"        {name}: how the {name} of a firing is set, in words enough to be worth storing once."
    for name in ("heat", "hours", "ramp", "soak")
)
KILN = f'''\
from typing import TypedDict
from clayworks import Furnace

__all__ = ["AsyncOven", "Glaze", "Oven", "Studio", "Vessel", "Wheel", "cool", "glaze", "Furnace", "MAX_HEAT"]
MAX_HEAT = 1300

class Vessel:
    """Anything that holds pots."""
    def empty(self): "Take every pot out."

class Oven(Vessel):
    """Fires pots.

    Args:
{SHARED}
    """
    max_pots: int = 9
    def fire(self, pot, *, cone=6): "Fire one pot at a cone."
    def unload(self): "Open the door."

class AsyncOven:
    """Fires pots without waiting.

    Args:
{SHARED}
    """
    async def fire(self, pot): "Fire one pot later."

class Studio(Furnace):
    """A room."""
    def sweep(self): "Clean it."

class Wheel:
    def __getattr__(self, name): "Any speed."
    @property
    def kick(self) -> NoReturn: "Gone."

class Glaze(TypedDict):
    """A coat."""

def cool(pot): "Let a pot rest."
def glaze(pot): "Dip a pot."
'''
GUIDE = """\
# Guide

## Glazing

Dip each pot, and mind `MAX_HEAT` and `max_pots`.

## Without waiting

```python
oven = kiln.AsyncOven()
await oven.fire(vase)
```

## Notes

```python
# oven.fire(pot) comes later
print("oven.fire")
```

## A first batch

Put a mug in:

```python
import kiln as kn

app = kn.Oven()
app.fire(mug, cone=4)
app.preheat()
```
"""
CHANGELOG = """\
# Changelog

## 2.0

- Removed `Oven.bake`. Use `Oven.fire`.
- Faster.

## 1.0

- Added `Oven.bake`.
"""
MOULD = """\
export interface Shape {
  /** Checks a value. */
  parse(value: unknown): unknown;
}
export interface Box extends Shape { strict(): Box; }
export interface BoxOptions {
  /** How deep. */
  depth?: number;
}
/** The main box. */
export declare function makeBox(options?: BoxOptions): Box;
"""


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    packages = ".venv/lib/python3.12/site-packages"
    files = {"kiln/__init__.py": KILN, "kiln/docs/guide.md": GUIDE, "kiln/docs/CHANGELOG.md": CHANGELOG}
    info = {
        "METADATA": "Name: kiln\nVersion: 2.0\n\n# Kiln",
        "RECORD": "".join(f"{name},,\n" for name in files),
    }
    write(folder / packages, files | {f"kiln-2.0.dist-info/{name}": text for name, text in info.items()})
    write(folder, {".venv/pyvenv.cfg": "", "package.json": "{}"})
    with chdir(folder), Shelf(folder / "home") as shelf:
        old = "export declare function makeBox(): void;\nexport declare function makeCrate(): void;"
        install(
            "mould",
            {
                "README.md": "```js\nimport * as m from 'mould';\n```",
                "index.d.ts": MOULD,
                "mini.d.ts": "export declare function makeBox(): 1;",
                "legacy.d.ts": old,
            },
            exports={".": "./index.d.ts", "./legacy": "./legacy.d.ts", "./mini": "./mini.d.ts"},
        )
        site = (
            "# API\n\n## Lathe.turn(speed)\n\nSpins.\n\n## lathe.speed\n\nA setting.\n\n## Use\n\nThe speed."
        )
        gone = "## 2.0\n\n- Removed `Lathe.spin`, `Lathe.turn` and `trim_foot`.\n"
        pages = {"api.md": site, "CHANGELOG.md": gone}
        shelf.add(write(folder / "site", pages), name="lathe", embed=False)
        for name in ("kiln", "mould"):
            shelf.add(f"installed:{name}", embed=False)
        yield shelf


def ask(shelf, question, library="kiln", **options):
    return shelf.context(question, library, mode="keyword", **options)


def titles(context):
    return [passage.headings[-1] for passage in context.passages]


def said(context):
    return " ".join(note for note in context.notes if "holds no guides" not in note)


@pytest.mark.parametrize(
    "question",
    [
        "Oven.fire",
        "kiln.Oven.fire()",
        "kn.Oven.fire",
        "@app.fire",
        "`Oven#fire`",
        "Oven().fire(pot, 2)",
        "what is Oven.fire?",
        "signature of `Oven.fire`",
        "kiln Oven.fire",
    ],
)
def test_a_name_gets_its_signature_its_docs_and_a_real_use(shelf, question):
    context = ask(shelf, question)
    assert titles(context) == ["kiln.Oven.fire", "A first batch"]
    assert all(text in context.text for text in ("cone = 6", "at a cone.", "Put a mug in:", "app.fire(mug"))
    assert not context.weak and context.tokens < 150


def test_a_class_has_its_own_docs_and_only_the_names_of_its_members(shelf):
    text = ask(shelf, "Oven").text
    assert "Members: fire, unload" in text and "`kiln.Vessel`: empty" in text
    assert "Open the door" not in text


@pytest.mark.parametrize("name", ["Oven", "AsyncOven"])
def test_docs_that_are_stored_once_are_given_for_both(shelf, name):
    assert "how the soak of a firing is set" in ask(shelf, name).text


def test_an_inherited_member_and_a_plain_field(shelf):
    inherited = ask(shelf, "Oven.empty")
    assert titles(inherited) == ["kiln.Vessel.empty"] and "has this from `kiln.Vessel`" in said(inherited)
    assert "max_pots: int = 9" in ask(shelf, "Oven.max_pots").passages[0].text


def test_a_small_budget_gives_the_start_of_the_definition(shelf):
    context = ask(shelf, "Oven.fire", budget=26)
    assert "cone = 6" in context.text and context.tokens <= 26 and "at a cone" not in context.text


def test_the_main_export_comes_first_and_the_others_are_named(shelf):
    context = ask(shelf, "makeBox", "mould")
    assert titles(context) == ["makeBox", "BoxOptions"] and "The main box." in context.text
    assert "mould/api/mould/mini.md#makeBox, mould/api/mould/legacy.md#makeBox (legacy)" in said(context)
    assert ask(shelf, "mould/mini.makeBox", "mould").passages[0].page == "api/mould/mini.md"
    assert "only in the legacy module `mould/legacy`" in said(ask(shelf, "makeCrate", "mould"))
    assert titles(ask(shelf, "makeBox().parse", "mould")) == ["Shape.parse"]


def test_a_written_reference_defines_its_functions_too(shelf):
    assert titles(ask(shelf, "Lathe.turn", "lathe")) == ["Lathe.turn(speed)"]


@pytest.mark.parametrize(
    ("question", "is_looked_up"),
    [
        ("cool", True),
        ("cool(pot=vase)", False),
        ("glaze()", True),
        ("glaze", False),
        ("fire", False),
        ("max_pots", False),
        ("MAX_HEAT", False),
    ],
)
def test_a_topic_an_option_or_a_setting_is_searched_for(shelf, monkeypatch, question, is_looked_up):
    lookups = []
    monkeypatch.setattr(finder, "look_up_name", lambda *args: lookups.append(look_up_name(*args)))
    assert ask(shelf, question).passages
    assert [each is not None for each in lookups] == [is_looked_up]


def test_a_lacking_name_gets_the_nearest_and_its_removal(shelf):
    slip, removed = ask(shelf, "Oven.fier"), ask(shelf, "Oven.bake")
    assert slip.weak and said(slip).startswith("kiln 2.0 has no `kiln.Oven.fier`")
    assert "Nearest: `kiln.Oven.fire`" in said(slip) and titles(slip) == ["kiln.Oven.fire"]
    assert "removed in 2.0" in said(removed)
    assert "Use `Oven.fire`" in removed.text and "Faster" not in removed.text


@pytest.mark.parametrize(
    ("question", "library"),
    [
        ("Oven.preheat", "kiln"),  # the guide uses it
        ("Glaze.items", "kiln"),
        ("Furnace.light", "kiln"),
        ("Oven._door", "kiln"),
        ("kiln.toml", "kiln"),
        ("kiln.example.org", "kiln"),
        ("pot.colour", "kiln"),
        ("Lathe.stop", "lathe"),
    ],
)
def test_nothing_is_said_of_a_name_that_may_exist(shelf, question, library):
    assert "`" not in said(ask(shelf, question, library))


@pytest.mark.parametrize(
    ("question", "doubt"), [("Studio.light", "inherited from `Furnace`"), ("Wheel.fast", "made at run time")]
)
def test_a_name_that_the_reference_cannot_know_is_not_called_lacking(shelf, question, doubt):
    note = said(ask(shelf, question))
    assert doubt in note and "has no" not in note


@pytest.mark.parametrize(
    ("error", "name"),
    [
        ("AttributeError: 'Oven' object has no attribute 'bake'", "kiln.Oven.bake"),
        ("AttributeError: module 'kiln' has no attribute 'Ovens'", "kiln.Ovens"),
        (
            "ImportError: cannot import name 'Ovens' from 'kiln' (/a/site-packages/kiln/__init__.py)",
            "kiln.Ovens",
        ),
        ("a.ts(1,2): error TS2339: Property 'strip' does not exist on type 'Box'.", "Box.strip"),
        (
            "a.ts(1,2): error TS2305: Module '\"mould\"' has no exported member 'makeCrate'.",
            "mould.makeCrate",
        ),
    ],
)
def test_an_error_about_a_lacking_name_gets_the_same_note(shelf, error, name):
    assert f"has no `{name}`" in said(ask(shelf, error, None))


def test_the_entry_on_a_removal_is_kept_when_the_search_finds_its_section_too(shelf):
    context = ask(shelf, "AttributeError: 'Oven' object has no attribute 'bake'")
    assert context.passages[0].text == "- Removed `Oven.bake`. Use `Oven.fire`."


def test_a_wrong_call_gets_the_signature(shelf):
    context = ask(shelf, "TypeError: Oven.fire() got an unexpected keyword argument 'cones'", None)
    assert "`kiln.Oven.fire` has no parameter `cones`. Nearest: `cone`." in said(context)
    assert titles(context)[0] == "kiln.Oven.fire"
    pretty = (
        "a.ts:1:1 - error TS2554: Expected 0-1 arguments, but got 2.\n\n1 m.makeBox(1, 2)\n  ~~~~\n\n"
        "  node_modules/mould/index.d.ts:9:1\n    9 export declare function makeBox(options?: BoxOptions);"
    )
    assert titles(ask(shelf, pretty, None))[0] == "makeBox"


def test_a_function_that_refuses_its_arguments_comes_first(shelf):
    error = (
        'Traceback (most recent call last):\n  File "/app/a.py", line 1, in <module>\n'
        '  File "/app/.venv/lib/site-packages/kiln/__init__.py", line 9, in cool\nValueError: Dip each pot'
    )
    assert titles(ask(shelf, error, None))[0] == "kiln.cool"


def test_an_error_leaves_no_doubt_that_a_name_is_lacking(shelf):
    told = said(ask(shelf, "AttributeError: 'Studio' object has no attribute 'do_sweep_up'"))
    assert "has no `kiln.Studio.do_sweep_up`" in told and "Nearest: `kiln.Studio.sweep`" in told


@pytest.mark.parametrize(
    "error",
    [
        "a.ts(1,8): error TS1192: Module '\"/app/node_modules/mould/index\"' has no default export.",
        "a.ts(2,1): error TS2349: This expression is not callable.\n"
        "  Type 'typeof import(\"/app/node_modules/mould/index\")' has no call signatures.",
        "SyntaxError: The requested module 'mould' does not provide an export named 'default'",
    ],
)
def test_a_default_import_of_a_module_that_has_none(shelf, error):
    context = ask(shelf, error, None)
    assert "`mould` has no default export" in said(context) and "makeBox" in context.passages[0].text


def test_a_written_definition_is_found_with_the_librarys_name_too(shelf):
    assert titles(ask(shelf, "lathe.Lathe.turn", None)) == ["Lathe.turn(speed)"]


def test_a_property_that_only_raises(shelf):
    assert "`kiln.Wheel.kick` cannot be used" in said(ask(shelf, "Wheel.kick"))


def test_an_error_with_no_frame_keeps_to_the_library_that_has_its_name(shelf):
    context = ask(shelf, "AttributeError: 'Oven' object has no attribute 'depth'", None)
    assert {passage.ref.partition("/")[0] for passage in context.passages} == {"kiln"}


@pytest.mark.parametrize(
    "error",
    [
        "a.ts(1,1): error TS2339: Property 'bake' does not exist on type 'Oven'.",
        "AttributeError: 'Box' object has no attribute 'loose'",
    ],
)
def test_an_error_is_about_no_class_of_another_language(shelf, error):
    assert "has no" not in said(ask(shelf, error, None))


def test_each_of_a_compilers_errors_is_answered(shelf):
    errors = (
        "a.ts(1,1): error TS2307: Cannot find module 'lathe' or its corresponding type declarations.\n"
        "a.ts(2,1): error TS2339: Property 'loose' does not exist on type 'Box'.\n"
        "a.ts(3,1): error TS2353: 'width' does not exist in type 'BoxOptions'.\n"
    )
    told = said(ask(shelf, errors, None))
    assert "has no `Box.loose`" in told and "has no `BoxOptions.width`" in told


@pytest.mark.parametrize(
    ("question", "told"),
    [
        ("Lathe.spin", "lathe has no `Lathe.spin`. It was removed in 2.0"),
        ("trim_foot", "lathe has no `trim_foot`. It was removed in 2.0"),
        ("m.makeBoxes", "has no `mould.makeBoxes`"),
        ("Does kiln have Oven.bake?", "has no `kiln.Oven.bake`"),
        ("does Oven.bake still exist?", "has no `kiln.Oven.bake`"),
        ("is there an Oven.bake in kiln?", "has no `kiln.Oven.bake`"),
    ],
)
def test_a_lacking_name_on_the_whole_shelf(shelf, question, told):
    assert told in said(ask(shelf, question, None))


@pytest.mark.parametrize("question", ["Lathe.turn", "Drill.trim_foot"])
def test_a_removal_says_nothing_of_what_came_back_or_is_anothers(shelf, question):
    assert "has no" not in said(ask(shelf, question, None))


def test_an_error_about_a_name_that_these_docs_have_gets_none(shelf):
    assert "has no" not in said(ask(shelf, "AttributeError: 'Oven' object has no attribute 'empty'"))


def test_on_the_command_line_and_for_an_agent(shelf, cli):
    home = os.environ | {"DOCSHELF_HOME": str(shelf.path)}
    found = cli("search", "Oven.fire", "--mode=keyword", "--json", env=home).stdout
    assert json.loads(found)[0]["ref"].endswith("#kiln.Oven.fire")
    served = ShelfServer(shelf.path)
    text = asyncio.run(call_once(served, "search_docs", question="Oven.bake", library="kiln"))
    served.stop()
    assert "has no `kiln.Oven.bake`" in text and "Use `Oven.fire`" in text
