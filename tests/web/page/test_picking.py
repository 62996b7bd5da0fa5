"""The tree, the reading pane, the meter and Copy agree, and no pick is lost."""

from playwright.sync_api import expect

from tests.conftest import write
from tests.web.page.controls import (
    BACKOFF,
    RETRIES,
    button,
    copied,
    expect_picks,
    press,
    reload,
    row,
    tab,
    tick,
    type_in,
    visit,
)


def test_after_an_edit_everything_shows_what_copy_gives(page, server, shelf, docs):
    visit(page, server, RETRIES)
    row(page, "guide").click()
    row(page, "retries.md").click()
    tick(page, "Dead letters")
    expect(page.locator("#picks .tokens")).to_have_count(1)
    file = docs / "guide" / "retries.md"
    longer = "## Backoff\n\n" + "Waits now triple.\n\n" * 20 + "### Caps\n\nOne day.\n"
    file.write_text(file.read_text().replace("## Backoff\n", longer))
    tick(page, "Backoff")

    expect(page.locator("#page")).to_contain_text("Waits now triple.")
    expect(page.locator("#page").get_by_label("Pick Backoff")).to_be_focused()
    expect(row(page, "Caps")).to_be_checked()
    for place in ("#page .heading", "#tree .row"):
        ticked = page.locator(f"{place}:has(:checked)")
        expect(ticked).to_contain_text(["Backoff", "Caps", "Dead letters"])
        expect(ticked).to_have_count(3)
    context = shelf.context(picks=[f"{RETRIES}#dead-letters", BACKOFF])
    expect(row(page, "Backoff")).to_contain_text(str(shelf.section(BACKOFF).tokens))
    expect(page.locator("#meter-text")).to_contain_text(f"{context.tokens} picked")
    assert copied(page) == context.text


def test_a_pick_that_is_gone_is_left_out_until_it_is_back(page, server, shelf, docs):
    visit(page, server, RETRIES)
    tick(page, "Backoff")
    tick(page, "Dead letters")
    file = docs / "guide" / "retries.md"
    file.write_text((text := file.read_text()).partition("## Dead letters")[0])
    assert copied(page) == shelf.context(picks=[BACKOFF]).text
    expect(page.locator("#picks .gone")).to_contain_text("Dead letters")
    expect(page.locator("#meter-text")).to_contain_text("1 pick gone")
    file.write_text(text)
    assert "Dead letters" in copied(page)
    expect(page.locator("#picks .gone")).to_have_count(0)


def test_the_meter_counts_the_format_that_is_copied(page, server, stocked):
    markdown, xml = (stocked.context(picks=[BACKOFF], format=each) for each in ("markdown", "xml"))
    visit(page, server, RETRIES)
    tick(page, "Backoff")
    type_in(page, "#budget", str(markdown.tokens))
    assert copied(page) == markdown.text
    page.locator("#format").press("x")
    expect(page.locator("#meter-text")).to_contain_text(f"{xml.tokens - markdown.tokens} over the budget")
    button(page, "Copy context").click()
    expect(page.locator("#toasts")).to_contain_text("The picks do not fit")
    tab(page, "Context").click()
    button(page, f"Raise the budget to {xml.tokens}").click()
    assert copied(page) == xml.text


def test_a_parent_takes_its_childrens_place_and_that_can_be_undone(page, server, stocked):
    visit(page, server, RETRIES)
    tick(page, "Backoff")
    tick(page, "Dead letters")
    expect(page.locator("#page").get_by_label("Pick Retries")).to_have_js_property("indeterminate", True)
    type_in(page, "#question", "max_attempts")
    button(page, "Compare").click()
    tick(page, "Retries", within="[aria-label=searched]")
    expect_picks(page, "Retries")
    size = stocked.context(picks=[f"{RETRIES}#retries"]).tokens
    expect(page.locator("#meter-text")).to_contain_text(f"{size} picked")
    expect(page.locator("[aria-label=picked] h3")).to_contain_text(f"1 section · {size} tokens")

    tick(page, "Retries", within="[aria-label=searched]")
    expect_picks(page)
    reload(page)
    page.locator("#question").blur()
    press(page, "u", "u")
    expect_picks(page, "Backoff", "Dead letters")


def test_sets_are_saved_and_loaded_without_losing_picks(page, server, stocked, tmp_path):
    stocked.add(write(tmp_path / "kiln", {"a.md": "# Kiln\n\nHot.\n"}), embed=False)
    stocked.picks.save("orphan", ["kiln/a.md"])
    stocked.remove("kiln")
    visit(page, server, RETRIES)
    tick(page, "Backoff")
    type_in(page, "#question", "How long?")
    for _ in range(2):
        button(page, "Save picks").click()
        type_in(page, "#set-name", "waits\n")
        expect(page.locator("#save-dialog:not([open]), #confirm-dialog[open]")).to_have_count(1)
    button(page, "Replace").click()
    expect(page.locator("#save-dialog")).to_be_hidden()
    assert (stocked.picks.get("waits").refs, stocked.picks.get("waits").question) == ((BACKOFF,), "How long?")

    button(page, "Clear").click()
    tick(page, "Dead letters")
    type_in(page, "#question", "Unsaved")
    button(page, "Load picks").click()
    button(page, "Load orphan").click()
    expect(page.locator("#saved-dialog .error")).to_contain_text("your picks stay")
    expect_picks(page, "Dead letters")
    button(page, "Remove orphan").click()
    button(page, "Remove").click()
    expect(button(page, "Load orphan")).to_have_count(0)
    button(page, "Load waits").click()
    expect_picks(page, "Backoff")
    expect(page.locator("#question")).to_have_value("How long?")
    button(page.locator(".toast", has_text="Loaded"), "Undo").click()
    expect_picks(page, "Dead letters")
    expect(page.locator("#question")).to_have_value("Unsaved")
