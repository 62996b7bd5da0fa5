"""Adding, refreshing, removing and comparing libraries, while other work goes on."""

import threading

import pytest
from playwright.sync_api import expect

from tests.conftest import write
from tests.support import sites
from tests.web.conftest import serving
from tests.web.page.controls import (
    RETRIES,
    button,
    expect_picks,
    press,
    reload,
    row,
    tab,
    tick,
    type_in,
    visit,
)


@pytest.fixture
def site(monkeypatch):
    with sites.Server() as running:
        monkeypatch.setenv("PIP_INDEX_URL", f"{running.url}/simple")
        yield running


def add(page, source):
    button(page, "Add library").click()
    type_in(page, "#add-source", f"{source}\n")


def held(response):
    """A route that answers once its event is set."""
    go = threading.Event()
    return go, lambda handler: response if go.wait(30) else None


def test_a_librarys_life(page, server, shelf, tmp_path):
    folder = write(
        tmp_path / "kiln", {"README.md": "# Kiln\n\nFires pots.\n", "docs/firing.md": "# Firing\n\nHot.\n"}
    )
    visit(page, server)
    button(page, "Add your first library").click()
    page.keyboard.type(str(folder))
    press(page, "Tab", *"pots", "Tab", "Enter", "Tab", "Tab", *"docs/**")  # Name, More options, Exclude
    press(page, "Tab", "Tab", "Tab", "Space")  # Embed
    button(page, "Add").click()
    expect(page.get_by_text("Added pots: 1 page.")).to_be_visible()
    tab(page, "Libraries").click()
    card = page.locator("li.card")
    for fact in (str(folder), "1 page · ", "refreshed just now", "not embedded", "only a README"):
        expect(card).to_contain_text(fact)
    row(page, "README.md").click()
    expect(page.locator("#page .note")).to_contain_text("holds no guides, only a README")

    button(page, "Embed pots").click()
    expect(card.locator(".badge").first).to_have_text("embedded")
    button(page, "Options pots").click()
    expect(page.locator("#add-exclude")).to_have_value("docs/**")
    type_in(page, "#add-exclude", "")
    button(page, "Add").click()
    expect(page.locator(".job")).to_contain_text("Refreshed pots: 1 added, 1 unchanged.")
    page.locator(".job").get_by_role("link", name="docs/firing.md").click()
    tick(page, "Firing")

    button(page, "Remove pots").click()
    press(page, "Enter")  # which is Cancel
    assert len(shelf.libraries()) == 1
    button(page, "Remove pots").click()
    button(page, "Remove").click()
    expect(page.locator("#picks .gone")).to_have_count(1)
    expect(page.locator("#tree .row")).to_have_count(0)
    expect(page.locator("#page")).not_to_contain_text("Hot.")
    assert shelf.libraries() == []


def test_refresh_says_what_changed_and_an_outage_needs_force(page, server, shelf, site):
    topics = [f"{number}.html" for number in range(6)]
    site.routes["/docs/"] = sites.html("Kiln", *topics)
    site.routes |= {f"/docs/{topic}": sites.html(f"Topic {topic}") for topic in topics}
    shelf.add(f"{site.url}/docs/", name="kiln", embed=False)
    site.routes["/docs/1.html"] = sites.html("Topic 1.html", text="Rewritten.")
    visit(page, server)
    tab(page, "Libraries").click()
    button(page, "Refresh kiln").click()
    expect(page.locator(".job")).to_contain_text("1 changed, 6 unchanged")
    expect(page.locator(".job li")).to_have_text(["changed 1.html"])
    site.routes |= {path: sites.html("Down for maintenance", *topics) for path in site.routes}
    button(page, "Refresh kiln").click()
    expect(page.locator(".job .error")).to_contain_text("Kept kiln as it was")
    button(page, "Refresh with Force").click()
    expect(page.locator(".job")).to_contain_text("Refreshed kiln")


def test_an_add_that_ends_or_fails_takes_neither_keys_nor_place(page, server, stocked, site):
    succeeds, site.routes["/a.md"] = held("# Aardvarks\n\nThey dig.\n")
    fails, site.routes["/b.md"] = held(sites.Response(status=404))
    visit(page, server)
    add(page, f"{site.url}/a.md")
    add(page, f"{site.url}/b.md")
    row(page, "guide").click()
    press(page, "ArrowDown")
    expect(row(page, "retries.md")).to_be_visible()
    row(page, "retries.md").focus()
    succeeds.set()
    expect(page.locator(".row.library")).to_have_count(2)
    expect(row(page, "retries.md")).to_be_focused()

    type_in(page, "#question", "dead ")
    fails.set()
    expect(page.locator(".job .error")).to_contain_text("404")
    page.keyboard.type("letters")
    expect(page.locator("#question")).to_have_value("dead letters")
    button(page, "Edit").click()
    expect(page.locator("#add-source")).to_have_value(f"{site.url}/b.md")


def test_an_add_shows_progress_and_can_be_stopped_and_retried(page, server, shelf, site):
    go, site.routes["/docs/last.html"] = held(sites.html("Last"))
    site.routes["/docs/"] = sites.html("Kiln", "first.html", "last.html")
    site.routes["/docs/first.html"] = sites.html("First")
    visit(page, server)
    add(page, f"{site.url}/docs/")
    expect(page.locator(".job .stage")).to_contain_text("Reading")
    button(page, "Stop").click()
    reload(page)
    expect(page.locator(".job")).to_contain_text("stopped")
    assert shelf.libraries() == []
    go.set()
    button(page, "Retry").click()
    expect(page.locator(".row.page")).to_have_count(3)


def test_the_changes_between_two_versions(page, server, shelf, site):
    log = "# Changes\n\n## 2.0\n\n- Removed `fire`.\n\n## 1.0\n\n- First.\n"
    site.publish("glaze", "1.0", {"docs/a.md": "# Firing\n\nOld.\n"})
    site.publish("glaze", "2.0", {"docs/a.md": "# Firing\n\nNew.\n", "docs/changelog.md": log})
    shelf.add("pypi:glaze", embed=False, follow=False)
    visit(page, server)
    tab(page, "Libraries").click()
    button(page, "Changes glaze").click()
    page.keyboard.type("one\n")
    expect(page.locator("#changes-status .error")).to_contain_text("is not a version")
    type_in(page, "#changes-since", "1.0\n")
    expect(page.locator("#changes h1")).to_have_text("glaze 1.0 to 2.0")
    expect(page.locator("li.card h2")).to_have_text(["glaze 1.0", "glaze 2.0"])
    page.locator("#changes a").first.click()
    expect(page.locator("#page .marked")).to_contain_text("2.0")


def test_the_page_recovers_when_the_server_is_back(page, stocked):
    with serving(stocked) as server:
        visit(page, server, RETRIES)
        tick(page, "Backoff")
    type_in(page, "#question", "cron")
    row(page, "guide").click()
    expect(page.locator("#outage")).to_contain_text("The server does not answer")
    expect(page.locator("#page h1")).to_have_text("Retries")
    with serving(stocked, port=int(server.origin.rpartition(":")[2])):
        expect(page.locator("#search-view .hit").first).to_contain_text("scheduling.md")
        expect(page.locator("#outage")).to_be_hidden()
        expect(page.locator("#meter-text")).not_to_contain_text(" 0 searched")
        expect_picks(page, "Backoff")
