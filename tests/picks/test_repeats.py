"""A pick follows its section when that is no longer stored, because it repeats another."""

import pytest

from tests.conftest import write
from tests.ingest.repeats.test_stored_once import AUTODOC, CODE, GUIDES, SITE
from tests.support.projects import project, server

__all__ = ["project", "server"]


@pytest.fixture
def add_with_repeats(shelf, monkeypatch):
    """As release 0.1 did."""

    def add(source):
        with monkeypatch.context() as patched:
            patched.setattr("docshelf.update.page_changes.stored_once", lambda of, known, _: of.pages(known))
            shelf.add(source, embed=False)

    return add


def test_from_a_guides_autodoc_to_the_reference(shelf, server, add_with_repeats):
    server.publish("kiln", "1.0", {"kiln/__init__.py": CODE, "docs/api.rst": AUTODOC})
    add_with_repeats("pypi:kiln")
    shelf.picks.save("mine", ["kiln/docs/api.rst#kiln.Kiln.fire"])
    server.publish("kiln", "1.1", {"kiln/__init__.py": CODE.replace("heat", "cone"), "docs/api.rst": AUTODOC})
    shelf.refresh("kiln")
    assert shelf.picks.get("@mine").refs == ("kiln/api/kiln.md#kiln.Kiln.fire",)


def test_from_a_built_page_to_its_source(shelf, project, add_with_repeats):
    add_with_repeats(write(project, GUIDES | SITE))
    shelf.picks.save("mine", ["kiln/docs/glaze.html#glaze"])
    write(project, {"docs/source/glaze.md": GUIDES["docs/source/glaze.md"] + "\nOne more line.\n"})
    assert shelf.picks.get("@mine").refs == ("kiln/docs/source/glaze.md#glaze",)
