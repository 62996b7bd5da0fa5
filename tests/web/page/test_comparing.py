"""What a model was paid for stays until it is replaced."""

import json

from playwright.sync_api import expect

from tests.support.models.server import Turn, passages
from tests.web.page.controls import BACKOFF, RETRIES, button, expect_picks, reload, tick, type_in, visit


def compare(page, server):
    visit(page, server, RETRIES)
    tick(page, "Dead letters")
    type_in(page, "#budget", "220")
    type_in(page, "#question", "Run something every night")
    button(page, "Compare").click()
    expect(page.locator("#sides h3")).to_contain_text(["picked", "searched", "combined"])


def test_suggestions_and_answers_outlast_ticks_keys_and_a_reload(page, server, stocked, model_server):
    compare(page, server)
    assert model_server.requests == []
    model_server.script(json.dumps({"refs": [BACKOFF]}))
    button(page, "Suggest picks").dblclick()
    expect(page.locator("[aria-label=suggested]")).to_contain_text("Backoff")
    button(page, "Answer from each").click()
    expect(page.locator("#answers .prose")).to_contain_text(["The docs say"] * 4)
    assert len(model_server.requests) == 5
    assert [ref for ref, _ in passages(model_server.requests[-1])] == [BACKOFF]

    tick(page, "Backoff", within="[aria-label=suggested]")
    expect_picks(page, "Dead letters", "Backoff")
    expect(page.locator("#answers-age")).to_contain_text("before the picks")
    type_in(page, "#question", "x")
    reload(page)
    expect(page.locator("#answers-age")).to_contain_text("Run something every night")
    expect(page.locator("#answers .prose")).to_have_count(4)
    expect(page.locator("[aria-label=suggested]").get_by_label("Pick Backoff")).to_be_checked()
    assert len(model_server.requests) == 5


def test_a_failure_or_a_stop_replaces_nothing(page, server, stocked, model_server):
    compare(page, server)
    model_server.script(*["Old."] * 3, Turn("No credit", status=400), Turn("Half of a new ", broken="hang"))
    answers = page.locator("#answers .prose")
    button(page, "Answer from each").click()
    expect(answers).to_have_text(["Old."] * 3)
    button(page, "Answer from each").click()
    expect(page.locator("#attempt .error")).to_contain_text("No credit")
    button(page, "Retry").click()
    expect(page.locator("#attempt")).to_contain_text("Half of a")
    button(page, "Stop").click()
    expect(page.locator("#attempt")).to_contain_text("Stopped.")
    expect(answers).to_have_text(["Old."] * 3)
    button(page, "Retry").click()
    expect(answers).to_contain_text(["The docs say"] * 3)
    expect(page.locator("#attempt")).to_be_empty()
