"""The page shows a citation as the model gave it."""

from playwright.sync_api import expect

from docshelf import Shelf
from tests.support.sites import Server as Registry
from tests.web.page.controls import ask, visit

PAGES = {"docs/a.md": "# Firing\n\nLoad the kiln with care.\n\nFire it at 900 degrees.\n"}


def test_only_the_models_own_quote_is_shown_and_marked(page, server, shelf, model_server, monkeypatch):
    with Registry() as registry, Shelf(shelf.path) as adding:
        monkeypatch.setenv("PIP_INDEX_URL", f"{registry.url}/simple")
        registry.publish("clay-kiln", "2.0", PAGES)
        adding.add("pypi:clay-kiln", embed=False, follow=False)
    monkeypatch.setenv("DOCSHELF_MODEL", "openai:local")
    model_server.script(
        'Fire kilns[0][2] for years [1]. It is hot [1: "at 900"]. Or cold [1: "at 9 degrees"].'
    )
    visit(page, server)
    ask(page, "How do I fire the kiln?")
    answer = page.locator("#answer-view")
    expect(answer.locator(".sources .place")).to_contain_text(["#firing (version 2.0)"] * 2)
    expect(answer.locator(".sources q")).to_have_text(["at 900"])
    expect(answer.locator(".cost")).to_contain_text("Docs: clay-kiln 2.0")
    bare, quoted = answer.locator(".prose a.citation").all()
    assert bare.get_attribute("title").endswith("#firing (version 2.0)")
    bare.click()
    expect(page.locator("#page .marked")).to_have_text(
        ["Load the kiln with care.", "Fire it at 900 degrees."]
    )
    quoted.click()
    expect(page.locator("#page .marked")).to_have_text(["Fire it at 900 degrees."])
