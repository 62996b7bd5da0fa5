"""Errors and notes reach the page in its own words, and offer only what the server allows."""

import asyncio
import json
import threading

import pytest

from docshelf.serving import Access
from docshelf.web import replies
from docshelf.web.replies import outcome, streamed
from tests.conftest import write

BACKOFF = "tidewater/guide/retries.md#backoff"


def last_line(client, action, **fields):
    return json.loads(client.post(f"/api/{action}", json=fields).text.splitlines()[-1])


def test_an_error_names_a_control_and_its_step_works(client, call, stocked):
    failed = last_line(client, "context", picks=[BACKOFF], budget=20)
    needed = stocked.context(picks=[BACKOFF]).tokens
    assert failed["error"].endswith(f"the budget is 20. Pick smaller sections, or raise Budget to {needed}.")
    assert (failed["kind"], failed["next"]) == ("budget", [{"do": "raise_budget", "tokens": needed}])
    assert call("context", picks=[BACKOFF], budget=needed)["tokens"] == needed


def test_notes_within_a_result_are_worded_and_the_docs_are_not(client, call, shelf, tmp_path):
    text = "# Kiln\n\nRun `docshelf add --force`.\n"
    docs = write(tmp_path / "kiln", {"a.md": text, "node_modules/b.md": "# B\n"})
    (note,) = last_line(client, "add", source=str(docs), embed=False)["result"]["notes"]
    assert note.endswith("put these in Include: *, /node_modules/**")
    assert call("context", picks=["kiln/a.md"])["passages"][0]["text"].strip() == text.strip()
    (why,) = call("meter", picks=["kiln/b.md"])["gone"].values()
    assert why.endswith("Look for it in Contents, or search for it.")


def test_a_chat_from_the_terminal_is_shown_in_the_pages_words(call, stocked, monkeypatch):
    monkeypatch.setenv("DOCSHELF_OFFLINE", "1")
    chat = stocked.chat()
    assert "--model" in chat.ask("What is jitter?").notes[-1]
    (turn,) = call("open_chat", id=chat.id)["turns"]
    assert "unset it and restart the server" in turn["answer"]["notes"][-1]


@pytest.mark.parametrize(
    ("access", "ending", "steps"),
    [
        (Access(), "Use Add to put a library on the shelf.", [{"do": "add"}]),
        (Access(is_remote=True), "Use Add to put a library on the shelf.", [{"do": "add"}]),
        (Access(is_read_only=True), "The shelf's owner can add libraries.", []),
    ],
)
def test_a_step_that_the_server_rules_out_goes_to_its_owner(stocked, access, ending, steps):
    status, body = outcome(lambda: stocked.library("tidewatr"), access)
    assert (status, body["kind"], body["next"]) == (404, "not_found", steps)
    assert body["error"].endswith(f"Perhaps you meant tidewater. {ending}")


def test_a_silent_stream_is_kept_open(monkeypatch):
    monkeypatch.setattr(replies, "_SILENT_SECONDS", -1)
    heard = threading.Event()

    async def read():
        pieces = []
        async for piece in streamed(lambda report: heard.wait(30), Access()).body_iterator:
            pieces.append(piece)
            heard.set()
        return pieces

    pieces = asyncio.run(read())
    assert pieces[0] == b" " and json.loads(b"".join(pieces))["result"] is True
