"""The Answer tab is a chat."""

import pytest
from playwright.sync_api import expect

from tests.answers.test_real_server import MODEL, brief, users_server
from tests.support.models.server import Cite, Turn, passages, text_of
from tests.web.conftest import serving
from tests.web.page.controls import (
    BACKOFF,
    RETRIES,
    ask,
    button,
    expect_answers,
    expect_picks,
    reload,
    tick,
    type_in,
    visit,
)

__all__ = ["brief", "users_server"]


def test_a_conversation_survives_a_reload_and_is_resumed(page, server, stocked, model_server):
    model_server.script(Turn(calls=[("search", {"query": "<b>dead</b> letters"})]))
    visit(page, server, RETRIES)
    tick(page, "Backoff")
    type_in(page, "#budget", "200")
    type_in(page, "#question", "What is jitter?")
    button(page, "Ask").dblclick()
    expect_answers(page, "What is jitter?")
    assert len(model_server.requests) == 2
    assert passages(model_server.requests[0])[0][0] == BACKOFF

    model_server.script(Turn(["Pass args [1] to it. ", Cite("It doubles.", 0, 1)]))
    type_in(page, "#follow-up", "and how long?\n")
    expect_answers(page, "What is jitter?", "and how long?")
    assert "What is jitter?" in text_of(model_server.requests[-1])
    page.keyboard.type("Half a thought")

    reload(page)
    expect_answers(page, "What is jitter?", "and how long?")
    expect(page.locator("#follow-up")).to_have_value("Half a thought")
    expect(page.locator(".turn .steps").first).to_have_text("Searching for <b>dead</b> letters")
    last = page.locator(".turn .prose").last
    expect(last).to_contain_text("Pass args [1] to it.")
    last.get_by_role("link").click()  # the only one
    expect(page.locator("#page .marked")).to_contain_text("The wait between attempts doubles")

    stocked.chat(resume="").ask("and in a terminal?")
    button(page, "New chat").click()
    button(page, "Clear").click()
    ask(page, "What is cron?")
    expect_answers(page, "What is cron?")
    assert "What is jitter?" not in text_of(model_server.requests[-1])
    button(page, "Saved chats").click()
    button(page, "Resume What is jitter?").click()
    expect_answers(page, "What is jitter?", "and how long?", "and in a terminal?")
    expect_picks(page, "Backoff")


def test_an_answer_can_be_stopped_and_a_failed_one_retried(page, server, stocked, model_server):
    model_server.script(Turn("The **first** words.\n\n" + "More words.\n\n" * 80, broken="hang"))
    model_server.script(Turn("Again", broken="error"))
    visit(page, server)
    ask(page, "jitter")
    expect(page.locator(".turn strong")).to_have_text("first")
    expect(button(page, "Stop")).to_be_in_viewport()
    type_in(page, "#follow-up", "Too early\n")
    expect(page.locator("#follow-up")).to_have_value("Too early")
    button(page, "Stop").click()
    reload(page)
    expect(page.locator(".turn strong")).to_have_text("first")
    button(page, "Retry").click()
    expect(page.locator(".turn .error")).to_be_visible()
    button(page, "Retry").click()
    expect_answers(page, "jitter")
    expect(page.locator(".turn")).to_have_count(1)
    assert len(stocked.chat(resume="").turns) == 1


def test_an_error_offers_the_pages_own_control(page, server, stocked, model_server):
    visit(page, server, RETRIES)
    tick(page, "Backoff")
    type_in(page, "#budget", "20")
    ask(page, "jitter")
    expect(page.locator(".turn .error")).to_contain_text("raise Budget")
    needed = stocked.context(picks=[BACKOFF]).tokens
    button(page, f"Raise the budget to {needed}").click()
    expect_answers(page, "jitter")
    expect(page.locator("#budget")).to_have_value(str(needed))


@pytest.mark.skipif(not MODEL, reason="set DOCSHELF_TEST_MODEL to a running local model, such as ollama:smol")
def test_a_conversation_with_a_real_model(page, stocked, brief):
    sent, stream = [], brief.stream
    brief.stream = lambda request: sent.append(request) or stream(request)
    questions = ["How long is the wait between retries?", "and the longest?"]
    with serving(stocked, model=brief) as server:
        visit(page, server)
        type_in(page, "#budget", "100")
        ask(page, questions[0])
        page.locator(".turn .cost").wait_for(timeout=180_000)
        type_in(page, "#follow-up", f"{questions[1]}\n")
        page.locator(".turn .cost").nth(1).wait_for(timeout=180_000)
        reload(page)
        expect_answers(page, *questions)
        expect(page.locator(".turn .cost")).to_contain_text([MODEL, MODEL])
    first = stocked.chat(resume="").turns[0]
    assert first.answer.strip()
    assert first.answer in [message.text for message in sent[-1].messages if message.role == "assistant"]
