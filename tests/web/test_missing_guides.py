from playwright.sync_api import expect

from tests.conftest import write


def test_the_page_says_that_a_library_has_only_a_readme(page, server, shelf, tmp_path):
    shelf.add(write(tmp_path / "kiln", {"README.md": "# Kiln\n\nFires pots.\n"}), embed=False)
    page.goto(server.url)
    page.get_by_role("treeitem", name="README.md", exact=True).click()
    expect(page.get_by_text("holds no guides, only a README").first).to_be_visible(timeout=20_000)
