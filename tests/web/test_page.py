"""Chromium drives the page."""

import re
import threading

import pytest
from playwright.sync_api import expect

from docshelf import Shelf
from docshelf.types import Step
from tests.conftest import TIDEWATER, write
from tests.support.models.server import Turn, passages

expect.set_options(timeout=20_000)
BACKOFF = "tidewater/guide/retries.md#backoff"


def row(page, name):
    return page.get_by_role("treeitem", name=name, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_retries(page):
    row(page, "guide").click()
    row(page, "retries.md").click()
    expect(page.locator("#page h1")).to_have_text("Retries")


def test_add_pick_search_compare_ask_save(page, server, shelf, model_server):
    page.goto(server.url)
    button(page, "Add your first library").click()
    page.get_by_label("Source").fill(str(TIDEWATER))
    page.locator("#add-dialog").get_by_label("Name").fill("tidewater")
    button(page, "Add").click()
    expect(page.locator("#toasts")).to_contain_text("Added tidewater: 5 pages.")
    assert "key" not in page.url

    open_retries(page)
    expect(page.locator("#page pre .code-k").first).to_have_text("def")
    expect(row(page, "Backoff")).to_contain_text(str(shelf.section(BACKOFF).tokens))
    row(page, "Backoff").get_by_role("checkbox").check()
    expect(page.locator("#page").get_by_label("Pick Backoff")).to_be_checked()
    expect(page.locator("#meter-text")).to_contain_text(f"{shelf.context(picks=[BACKOFF]).tokens} picked")

    question = "Run something every night"
    page.get_by_label("Budget", exact=True).fill("220")
    page.locator("#question").press_sequentially(question)
    best = shelf.search(question)[0]
    expect(page.locator("#search-view .hit strong").first).to_contain_text(best.headings[-1])

    button(page, "Compare").click()
    expect(page.locator(".side > h3")).to_contain_text(["picked", "searched", "combined"])
    expect(page.locator(".verdict")).to_contain_text("missed 1 of 1 pick")
    assert model_server.requests == []
    button(page, "Answer from each").click()
    expect(page.locator(".side-answer")).to_contain_text(["The docs say"] * 3)

    button(page, "Ask").click()
    page.locator("#answer-view .prose a.citation").first.click()
    expect(page.locator("#page .marked")).to_contain_text("The wait between attempts doubles")
    assert passages(model_server.requests[-1])[0][0] == BACKOFF

    button(page, "Copy context").click()
    expect(page.locator("#toasts")).to_contain_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == shelf.context(question, None, [BACKOFF], 220).text

    button(page, "Save picks").click()
    page.locator("#save-dialog").get_by_label("Name").fill("nightly")
    button(page, "Save").click()
    expect(page.locator("#toasts")).to_contain_text("Saved as @nightly")
    assert [(s.name, s.refs, s.question) for s in shelf.picks.list()] == [("nightly", (BACKOFF,), question)]

    button(page, "Clear").click()
    button(page, "Saved…").click()
    button(page, "Load nightly").click()
    expect(row(page, "Backoff")).to_be_checked()
    page.reload()
    expect(page.locator("#picks")).to_contain_text("Backoff")


def test_keyboard_alone(page, server, stocked):
    page.goto(server.url)
    expect(row(page, "guide")).to_be_visible()
    page.locator("#question").blur()
    for key, arrives in [("t", "tidewater"), ("ArrowDown", "README.md"), ("ArrowRight", "README.md")]:
        page.keyboard.press(key)
        expect(row(page, arrives)).to_be_focused()
    expect(row(page, "Install")).to_be_visible()
    for key in ["ArrowDown", "ArrowDown", "Space", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#page h1")).to_have_text("Tidewater")
    page.keyboard.type("/jitter")
    expect(page.locator("#search-view mark")).to_have_text("jitter")
    for key in ["ArrowDown", "Space"]:
        page.keyboard.press(key)
    expect(page.locator("#picks a")).to_contain_text(["Install", "Backoff"])
    page.keyboard.press("Control+Enter")
    expect(page.locator("#answer-view")).to_contain_text("Quotations from the docs")


def test_a_parent_absorbs_picks_and_the_meter_shows_an_overrun(page, server, stocked):
    page.goto(server.url)
    open_retries(page)
    row(page, "Backoff").get_by_role("checkbox").check()
    expect(row(page, "retries.md")).to_have_attribute("aria-checked", "mixed")
    row(page, "retries.md").get_by_role("checkbox").click()
    expect(page.locator("#picks a")).to_contain_text(["retries.md"])
    expect(row(page, "Dead letters").get_by_role("checkbox")).to_be_disabled()
    page.get_by_label("Budget", exact=True).fill("100")
    over = stocked.context(picks=["tidewater/guide/retries.md"]).tokens - 100
    expect(page.locator("#meter-text")).to_contain_text(f"{over} over the budget")


def test_links_open_in_the_pane_and_back_returns(page, server, stocked):
    page.goto(f"{server.url}#tidewater/README.md")
    page.locator("#page").get_by_role("link", name="worker").click()
    expect(page.locator("#page-bar")).to_contain_text("tidewater/guide/workers.md")
    page.go_back()
    expect(page.locator("#page h1")).to_have_text("Tidewater")


def test_a_late_reply_does_not_replace_a_newer_one(page, server, stocked):
    page.goto(server.url)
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


@pytest.mark.parametrize("broken", ["hang", "error"])
def test_an_answer_streams_and_says_when_it_is_incomplete(page, server, stocked, model_server, broken):
    model_server.script(Turn("The **first** words come early", broken=broken))
    page.goto(server.url)
    page.locator("#question").fill("jitter")
    button(page, "Ask").click()
    if broken == "hang":
        expect(page.locator("#answer-view strong")).to_have_text("first")
        button(page, "Stop").click()
    expect(page.locator("#answer-view :is(.note, .error)")).to_be_visible()
    expect(page.locator("#answer-view .working")).to_have_count(0)


def test_an_answer_shows_its_searches(page, server, stocked, model_server):
    model_server.script(Turn(calls=[("search", {"query": "<b>dead</b> letters"})]))
    page.goto(server.url)
    page.locator("#question").fill("jitter")
    button(page, "Ask").click()
    page.locator("#answer-view .prose a.citation").first.wait_for()
    expect(page.locator("#answer-view .steps")).to_have_text("Searching for <b>dead</b> letters")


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
    page.goto(server.url)
    row(page, "a #1 & 100%.md").click()
    expect(page.locator("#page h1")).to_contain_text("<img src=x")
    page.reload()
    page.locator("#page").get_by_text("Words").click()
    page.locator("#page").get_by_text("Link").click()
    expect(page.locator("#page .image")).to_have_text("A chart")
    expect(page.locator("#page :is(img, script, [style], [id], [href])")).to_have_count(0)
    assert page.title() == "docshelf"
    assert all(url.startswith(server.origin) for url in requests)


def test_a_large_folder_loads_as_it_is_opened(page, server, shelf, tmp_path):
    files = {f"api/page{number}.md": f"# Page {number}\n\nText." for number in range(250)}
    shelf.add(write(tmp_path / "big", {**files, "index.md": "# Home"}), embed=False)
    actions = []
    page.on("request", lambda sent: actions.append(sent.url.rpartition("/")[2]))
    page.goto(server.url)
    expect(page.locator("#tree .row")).to_have_count(3)
    row(page, "api").click()
    expect(page.locator("#tree .row .label")).to_have_text(
        ["big", "index.md", "api", *(name.removeprefix("api/") for name in files)]
    )
    assert "sections" not in actions
    page.get_by_label("Filter pages").fill("PAGE249")
    expect(page.locator("#tree .row .label")).to_have_text(["api/page249.md"])


def test_a_narrow_dark_window(page, server, stocked):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(server.url)
    open_retries(page)
    expect(page.locator("#tree")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 29)")
    button(page, "Switch between light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    button(page, "Contents").click()
    expect(row(page, "Backoff")).to_be_visible()


def test_an_add_shows_progress_and_can_be_stopped(page, server, monkeypatch):
    stopped = threading.Event()

    def endless_add(shelf, *arguments, progress, **options):
        try:
            while not stopped.wait(0.01):
                progress(Step("Reading", 30, 120))
        finally:
            stopped.set()

    monkeypatch.setattr(Shelf, "add", endless_add)
    page.goto(server.url)
    button(page, "Add your first library").click()
    page.get_by_label("Source").fill("docs")
    page.keyboard.press("Enter")
    expect(page.locator("#adding")).to_contain_text("Reading 30 of 120")
    expect(page.locator("#adding progress")).to_have_js_property("value", 0.25)
    button(page, "Stop").click()
    assert stopped.wait(20)


def test_a_failed_add_keeps_what_was_typed(page, server, tmp_path):
    page.goto(server.url)
    button(page, "Add your first library").click()
    page.get_by_label("Source").fill(str(tmp_path / "missing"))
    page.keyboard.press("Enter")
    expect(page.locator("#add-dialog .error")).to_contain_text("missing")
    expect(page.get_by_label("Source")).to_have_value(re.compile("missing$"))


def test_without_the_key_the_page_says_where_to_get_it(page, server, stocked):
    page.goto(server.origin)
    expect(page.locator("body")).to_contain_text("Use the address that `docshelf serve` printed")
