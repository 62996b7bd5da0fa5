"""What the page shows says which version it is of, and whether it is stale."""

from playwright.sync_api import expect

from docshelf.store.storage import Storage
from docshelf.update.cleanup import sole_writer
from tests.conftest import write
from tests.support import sites
from tests.web.page.controls import visit


def test_versions_are_named_and_so_is_the_projects(page, server, shelf, tmp_path, monkeypatch):
    with sites.Server() as index:
        index.publish("glaze", "2.0", {"docs/a.md": "# Firing\n\nHeat the kiln.\n"})
        monkeypatch.setenv("PIP_INDEX_URL", f"{index.url}/simple")
        shelf.add("pypi:glaze", follow=False)
    monkeypatch.chdir(write(tmp_path / "project", {"requirements.txt": "glaze==1.0\n", ".git/HEAD": ""}))
    other = "These docs are of glaze 2.0, but this project uses 1.0."

    visit(page, server)
    expect(page.get_by_role("treeitem").first).to_contain_text("glaze 2.0")
    page.locator("#question").fill("kiln")
    expect(page.locator("#search-view .hit .place")).to_contain_text("2.0")
    expect(page.locator("#search-view .note")).to_have_text(other)
    page.locator("#copy").click()
    expect(page.locator("#toasts")).to_contain_text(other)
    page.locator("#search-view .hit a").click()
    expect(page.locator("#page .note")).to_have_text(other)


def test_stale_text_is_labelled(page, server, shelf, tmp_path, monkeypatch):
    monkeypatch.setattr("docshelf.update.updater._QUICK_SECONDS", 0)
    shelf.add(docs := write(tmp_path / "pots", {"a.md": "# Firing\n\nHeat the kiln.\n"}))
    write(docs, {"a.md": "# Firing\n\nHeat the kiln slowly.\n"})
    storage = Storage(shelf.path)
    with sole_writer(storage, "pots"):
        visit(page, server)
        page.locator("#question").fill("kiln")
        expect(page.locator("#search-view .hit .badge")).to_have_text("stale")
        page.locator("#search-view .hit a").click()
        expect(page.locator("#page .note")).to_contain_text(["so stale: a.md"])
    storage.close()
