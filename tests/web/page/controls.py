"""Finding and working the page's controls as a user does."""

import re

from playwright.sync_api import expect

BACKOFF = "tidewater/guide/retries.md#backoff"
RETRIES = "tidewater/guide/retries.md"
TEAM_HOST = "shelf.test"  # the browser takes it for loopback, but not for a secure origin


def visit(page, server, ref=""):
    page.goto(server.url + (f"#{ref}" if ref else ""))
    wait_until_started(page)


def reload(page):
    page.reload()
    wait_until_started(page)


def wait_until_started(page):
    page.locator("body:not([aria-busy])").wait_for()


def row(page, name):
    return page.get_by_role("treeitem", name=re.compile(f"^{re.escape(name)}, "))


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def tab(page, name):
    return page.get_by_role("tab", name=name, exact=True)


def type_in(page, selector, text):
    """Replaces the field's text, key by key. A newline is Enter."""
    page.locator(selector).focus()
    press(page, "ControlOrMeta+a", "Backspace")
    page.keyboard.type(text)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def tick(page, title, within="#page"):
    page.locator(within).get_by_label(f"Pick {title}", exact=True).first.click()


def expect_picks(page, *titles):
    expect(page.locator("#picks a")).to_have_count(len(titles))
    expect(page.locator("#picks a")).to_contain_text(list(titles))


def ask(page, question):
    type_in(page, "#question", question)
    press(page, "Control+Enter")


def expect_answers(page, *questions):
    expect(page.locator(".turn:has(.cost) .question")).to_have_text(list(questions))
    expect(page.locator("#send")).to_be_enabled()


def copied(page):
    page.evaluate("navigator.clipboard.writeText('')")
    button(page, "Copy context").click()
    expect(page.locator(".toast", has_text=re.compile("^Copied"))).to_be_visible()
    button(page.locator(".toast", has_text=re.compile("^Copied")), "Dismiss").click()
    return page.evaluate("navigator.clipboard.readText()")
