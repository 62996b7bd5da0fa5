"""What a package's built pages, includes and inherited members repeat, and what they only seem to."""

from tests.conftest import write
from tests.ingest.repeats.test_stored_once import built, prose, stored, times
from tests.support.sources import read


def definition(name, signature, *paragraphs):
    """As Sphinx writes it."""
    body = "".join(f"<p>{each}</p>" for each in paragraphs)
    return f'<dl class="py"><dt class="sig sig-object py" id="{name}">{signature}</dt><dd>{body}</dd></dl>'


def api_page(*definitions):
    return f"<html><main><h1>API</h1><p>{prose('lead')}</p>{''.join(definitions)}</main></html>"


CODE = f'''
def fire(heat: int) -> None:
    """Fire the ``Kiln``'s load.

    {prose("fire")}
    """

def cool(heat: int) -> None:
    """Cool it."""
'''


def test_built_autodoc_leads_to_the_reference(shelf, server):
    page = api_page(
        definition(
            "kiln.oven.fire",
            "fire(heat)",
            "Fire the <a href='https://example.org/kiln'><code>Kiln</code></a>&rsquo;s load.",
            prose("fire"),
        ),
        definition("kiln.fan.cool", "cool(speed)", "Cool it."),
    )
    server.publish("kiln", "1.0", {"kiln/__init__.py": CODE, "docs/api.html": page})
    shelf.add("pypi:kiln", embed=False)
    assert times(shelf, "fire") == times(shelf, "lead") == 1
    assert shelf.section("kiln/docs/api.html#kiln.oven.fire").ref == "kiln/api/kiln.md#kiln.fire"
    assert "cool(speed)" in shelf.read("kiln/docs/api.html#kiln.fan.cool")


def test_members_that_differ_only_in_an_operator_both_stay(shelf, server):
    page = api_page(
        definition("kiln.Min.test", "test(value)", "Return self&lt;value."),
        definition("kiln.Max.test", "test(value)", "Return self&gt;value."),
    )
    server.publish("kiln", "1.0", {"kiln/__init__.py": CODE, "docs/api.html": page})
    shelf.add("pypi:kiln", embed=False)
    assert "self>value" in shelf.read("kiln/docs/api.html#kiln.Max.test")


def test_a_built_page_with_another_name_than_its_source(shelf, server):
    files = {
        "kiln/__init__.py": CODE,
        "docs/INSTALL.md": f"# Installing\n\n{prose('install')}\n",
        "docs/html/setting-up.html": built("Installing", prose("install")),
        "docs/html/other.html": built("Other", prose("other")),
    }
    server.publish("kiln", "1.0", files)
    shelf.add("pypi:kiln", embed=False)
    assert times(shelf, "install") == times(shelf, "other") == 1
    assert shelf.section("kiln/docs/html/setting-up.html").ref == "kiln/docs/INSTALL.md"


def test_a_bare_heading_does_not_lead_to_its_namesake_on_another_page(shelf, server):
    guide = "{0}\n====\n\nFunctions\n---------\n\n.. autofunction:: kiln.{0}\n"
    pages = {f"docs/{name}.rst": guide.format(name) for name in ("fire", "cool")}
    server.publish("kiln", "1.0", {"kiln/__init__.py": CODE.replace("Cool it.", prose("cool", 200)), **pages})
    shelf.add("pypi:kiln", embed=False)
    for name in ("fire", "cool"):
        assert f"(../api/kiln.md#kiln.{name})" in shelf.read(f"kiln/docs/{name}.rst#functions")


def test_an_included_changelog_whose_releases_all_have_the_same_headings(shelf, project):
    releases = "".join(f"1.{n}\n====\n\nFixes\n-----\n\n{prose(f'fix{n}', 20)}\n\n" for n in range(20))
    files = {"README.rst": releases, "index.rst": "Kiln\n====\n\nHello.\n\n.. include:: README.rst\n"}
    shelf.add(write(project, files), embed=False)
    assert {times(shelf, f"fix{n}", 20) for n in range(20)} == {1}
    assert "(README.rst#" in stored(shelf)["index.rst"]


def test_the_overloads_of_an_inherited_method(shelf, server):
    rest = ", ".join(f"option_{n}: int = 0" for n in range(8))
    methods = "".join(
        f"    @overload\n    def fire(self, load: T{n}, {rest}) -> T{n}: ...\n" for n in range(4)
    )
    code = (
        f"from typing import overload\nclass _Base:\n{methods}class Gas(_Base): ...\nclass Wood(_Base): ...\n"
    )
    server.publish("kiln", "1.0", {"kiln/__init__.pyi": code})
    shelf.add("pypi:kiln", embed=False)
    gas, wood = shelf.read("kiln.Gas.fire"), shelf.read("kiln.Wood.fire")
    assert "-> T3" in gas and "-> T3" not in wood
    assert "-> T0" in wood and "3 more overloads: see [`kiln.Gas.fire`]" in wood


def test_a_vendored_tool_is_not_in_the_reference(server):
    server.publish("kiln", "1.0", {"kiln/__init__.py": CODE, "vendored-meson/meson/build/__init__.py": CODE})
    assert [path for path in read("pypi:kiln").pages if path.startswith("api/")] == ["api/kiln.md"]


def test_an_object_does_not_lead_to_its_own_heading(shelf, project):
    page = "API\n===\n\nkiln.fire\n---------\n\n.. autofunction:: kiln.fire\n"
    shelf.add(write(project, {"api.rst": page}), embed=False)
    assert "](" not in shelf.read("kiln/api.rst")
