"""The tree, the reading pane and search."""

import pytest
from playwright.sync_api import expect

from docshelf.types import WEAK_NOTE
from tests.conftest import write
from tests.web.page.controls import button, press, reload, row, tab, type_in, visit

FILLER = "A line of filler.\n\n" * 80
LINKED = {"a.md": f"# Kiln\n\n{FILLER}See [glazes](b.md).\n\n{FILLER}", "b.md": "# Glazes\n\nCeladon.\n"}


def scroll_of(page):
    return page.locator("#page").evaluate("pane => pane.scrollTop")


def test_the_filter_matches_paths_and_titles_and_names_the_library(page, server, stocked, tmp_path):
    files = {"p1.md": "---\ntitle: Retrying a firing\n---\n\n## Overview\n\nText.", "p2.md": "# Glazes"}
    stocked.add(write(tmp_path / "kiln", files), embed=False)
    visit(page, server)
    labels = page.locator("#tree .label")
    type_in(page, "#filter", "RETR")
    expect(labels).to_have_text(["kiln", "Retrying a firing", "tidewater", "Retries"])
    page.keyboard.type(" guide/")
    expect(labels).to_have_text(["tidewater", "Retries"])
    press(page, "ArrowDown", "Enter")
    expect(page.locator("#page h1")).to_have_text("Retries")
    type_in(page, "#filter", "zzz")
    expect(page.locator("#tree-hint")).to_contain_text("No page")
    press(page, "Escape")
    expect(labels).to_have_text(["kiln", "tidewater"])


def test_a_large_folder_loads_as_it_is_opened(page, server, shelf, tmp_path):
    files = {f"api/page{number}.md": f"# Page {number}\n\nText." for number in range(250)}
    shelf.add(write(tmp_path / "big", {**files, "index.md": "# Home"}), embed=False)
    actions = []
    page.on("request", lambda sent: actions.append(sent.url.rpartition("/")[2]))
    visit(page, server)
    expect(page.locator("#tree .row")).to_have_count(3)
    row(page, "api").click()
    expect(page.locator("#tree .label")).to_have_text(
        ["big", "index.md", "api", *(name.removeprefix("api/") for name in files)]
    )
    assert "sections" not in actions
    type_in(page, "#filter", "page")
    expect(page.locator("#tree-hint")).to_contain_text("And 50 more")


@pytest.mark.parametrize("width", [1400, 420])
def test_back_returns_to_the_place_that_was_left(page, server, shelf, tmp_path, width):
    shelf.add(write(tmp_path / "kiln", LINKED), embed=False)
    page.set_viewport_size({"width": width, "height": 700})
    visit(page, server)
    row(page, "a.md").click()
    link = page.locator("#page").get_by_role("link", name="glazes")
    link.scroll_into_view_if_needed()
    left = scroll_of(page)
    link.click()
    expect(page.locator("#page h1")).to_have_text("Glazes")
    page.go_back()
    expect(link).to_be_in_viewport()
    assert scroll_of(page) == left > 1000
    reload(page)
    expect(link).to_be_in_viewport()
    page.go_back()
    expect(row(page, "a.md")).to_be_visible()


def test_enter_on_a_page_hands_it_the_keyboard(page, server, shelf, tmp_path):
    shelf.add(write(tmp_path / "kiln", LINKED), embed=False)
    visit(page, server)
    row(page, "a.md").focus()
    press(page, "Enter")
    expect(page.locator("#page h1")).to_be_in_viewport()
    press(page, "PageDown")
    expect(page.locator("#page h1")).not_to_be_in_viewport()
    press(page, "Escape")
    expect(row(page, "a.md")).to_be_focused()


def test_a_hit_is_marked_even_if_it_is_a_bare_heading(page, server, shelf, tmp_path):
    text = f"# Kiln\n\n{FILLER}## Saggars\n\n## Cones\n\nPyrometric ones bend.\n\n{FILLER}"
    shelf.add(write(tmp_path / "kiln", {"a.md": text}), embed=False)
    visit(page, server)
    for word, marked in [("saggars", "Saggars"), ("pyrometric", "Pyrometric ones bend.")]:
        type_in(page, "#question", f"{word}\n")
        expect(page.locator("#page .marked").first).to_contain_text(marked)
        expect(page.locator("#page .marked").first).to_be_in_viewport()


def test_nonsense_is_a_weak_match_and_a_tiny_budget_is_named(page, server, tidewater):
    visit(page, server)
    type_in(page, "#question", "xqzv blorp")
    expect(page.locator("#search-view .note")).to_contain_text([WEAK_NOTE])
    type_in(page, "#question", "jitter")
    type_in(page, "#budget", "20")
    tab(page, "Context").click()
    expect(page.locator("#context-view")).to_contain_text("No passage fits in 20 tokens")
    button(page, "Copy context").click()
    expect(page.locator("#toasts")).to_contain_text("The budget is too small")


def test_a_long_table_is_read_in_stretches(page, server, shelf, tmp_path):
    rows = "".join(
        f"| E{number} | {'overfired' if number == 5000 else 'fault'} |\n" for number in range(6000)
    )
    shelf.add(
        write(tmp_path / "big", {"a.md": f"# Codes\n\n| Code | Meaning |\n|---|---|\n{rows}"}), embed=False
    )
    visit(page, server, "big/a.md")
    last = int(page.locator("#page tr:last-child td").first.text_content()[1:])
    page.locator("#page .more").click()
    expect(page.locator("#page h1")).to_have_text("Codes (continued)")
    expect(page.locator("#page td").first).to_have_text(f"E{last + 1}")
    page.go_back()
    expect(page.locator("#page h1")).to_have_text("Codes")
    type_in(page, "#question", "overfired\n")
    expect(page.locator("#page .marked", has_text="overfired")).to_have_count(1)


def test_a_document_stays_text(page, server, shelf, tmp_path, model_server):
    ran = "document.title='ran'"
    elsewhere = f"{model_server.url}/pixel.png"
    text = (
        f'# A `<img src=x onerror="{ran}">` title\n\n<script>{ran}</script>\n\n'
        f'<p id="question" style="position:fixed" onclick="{ran}">Words</p>\n\n'
        f'![A chart]({elsewhere}) <img src="{elsewhere}"> <a href="javascript:{ran}">Link</a>\n'
    )
    shelf.add(write(tmp_path / "odd", {"a #1 & 100%.md": text}), embed=False)
    requests = []
    page.on("request", lambda sent: requests.append(sent.url))
    visit(page, server)
    row(page, "a #1 & 100%.md").click()
    expect(page.locator("#page h1")).to_contain_text("<img src=x")
    page.reload()
    page.locator("#page").get_by_text("Words").click()
    page.locator("#page").get_by_text("Link").click()
    expect(page.locator("#page .image")).to_have_text("A chart")
    expect(page.locator("#page :is(img, script, [style], [id], [href])")).to_have_count(0)
    assert page.title() == "docshelf"
    assert all(url.startswith(server.origin) for url in requests)


def test_a_late_reply_does_not_replace_a_newer_one(page, server, stocked):
    visit(page, server)
    held = []
    page.route(
        "**/api/search", lambda r: held.append(r) if "jitter" in r.request.post_data else r.continue_()
    )
    with page.expect_request("**/api/search"):
        page.locator("#question").fill("jitter")
    page.locator("#question").fill("revive")
    expect(page.locator("#search-view .hit").first).to_contain_text("Dead letters")
    held[0].fulfill(response=held[0].fetch())
    page.wait_for_timeout(200)
    expect(page.locator("#search-view .hit").first).to_contain_text("Dead letters")
