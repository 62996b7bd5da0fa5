"""Which folders hold other projects' docs, and which HTML is a page."""

import pytest

from docshelf.ingest.files.selection import FileSelection, SelectionScope
from docshelf.types import SourceOptions


def chosen(*paths, scope=SelectionScope.CHECKOUT):
    return FileSelection(SourceOptions()).choose(paths, scope)


@pytest.mark.parametrize(
    "folder", ["vendored-meson", "_vendored", "third_party", "_thirdparty", "subprojects"]
)
def test_other_projects_are_left_out(folder):
    paths = ["meson.build", "doc/a.md", f"{folder}/x/docs/b.md"]
    assert chosen(*paths, scope=SelectionScope.RELEASE) == ["doc/a.md"]


def test_the_parts_of_a_gradle_build_are_its_own():
    assert chosen("settings.gradle", "subprojects/docs/a.md") == ["subprojects/docs/a.md"]


@pytest.mark.parametrize("settings", ["site/hugo.toml", "site/config/_default/hugo.yaml"])
def test_html_in_a_sites_content_is_a_page(settings):
    paths = [settings, "site/content/en/a.html", "site/layouts/content/b.html", "addon/content/popup.html"]
    assert chosen(*paths) == ["site/content/en/a.html"]
