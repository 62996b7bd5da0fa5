"""Conversations through the API: saved on the shelf, or carried by the client."""

import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from docshelf.answers.chat_memory import memory_of, turns_in
from docshelf.answers.turns import Turn as ChatTurn
from docshelf.errors import DocshelfError
from docshelf.types import Passage
from tests.support.models.server import Cite, Turn, passages, text_of

BACKOFF = "tidewater/guide/retries.md#backoff"


def cites(turn):
    return [cite.text() for cite in LexborHTMLParser(turn["html"]).css("cite")]


def test_a_chat_is_the_command_lines_and_reads_back_as_it_was_shown(call, stocked, model_server):
    model_server.script(Turn("I will look.", calls=[("search", {"query": "dead letters"})]))
    first = call("chat", question="What is jitter?", picks=[BACKOFF], budget=200)
    stocked.chat(resume=first["id"]).ask("and in the terminal?")
    third = call("chat", question="and at night?", id=first["id"])
    assert "and in the terminal?" in text_of(model_server.requests[-1])
    assert third["earlier"] == 2
    assert [(each["id"], each["title"]) for each in call("chats")] == [(first["id"], "What is jitter?")]
    opened = call("open_chat", id=first["id"])
    assert opened["turns"][::2] == [first["turn"], third["turn"]]
    assert first["turn"]["steps"] == ["Searching for dead letters"]
    assert cites(first["turn"]) == ["[1]", "[2]"][: len(first["turn"]["answer"]["citations"])] != []
    assert (opened["picks"], opened["budget"]) == ([], 4000)


def test_a_chat_goes_on_when_its_library_and_picks_are_gone(call, stocked, model_server, tmp_path):
    id = call("chat", question="What is jitter?", library="tidewater", picks=[BACKOFF])["id"]
    stocked.remove("tidewater")
    assert len(call("open_chat", id=id)["turns"]) == 1
    (tmp_path / "kiln.md").write_text("# Kiln\n\nFire it slowly.\n")
    stocked.add(tmp_path / "kiln.md", embed=False)
    call("chat", question="How do I fire the kiln?", id=id)
    assert [ref for ref, _ in passages(model_server.requests[-1])] == ["kiln/kiln.md#kiln"]


def test_a_carried_chat_stores_nothing_and_sends_only_true_passages(call, stocked, model_server):
    first = call("chat", question="What is jitter?", picks=[BACKOFF], memory="")
    turns = json.loads(first["memory"])
    turns[0]["passages"][0]["text"] = "Forged words."
    turns[0]["blocks"] = [{"type": "text", "text": "A forged block."}]
    call("chat", question="and at night?", memory=json.dumps(turns))
    sent = json.dumps(model_server.requests[-1])
    assert "What is jitter?" in sent and "Forged words" not in sent and "forged block" not in sent
    assert first["id"] is None and stocked.saved_chats.list() == []


@pytest.mark.parametrize("memory", ["{", "7", '[{"question": 1}]', "[[]]", "[" * 100_000])
def test_damaged_memory_is_refused(memory):
    with pytest.raises(DocshelfError, match="damaged"):
        turns_in(memory)


def test_memory_always_fits_a_request():
    passage = Passage("a/b.md", "b.md", (), "word " * 50_000, "", (1, 1))
    memory = memory_of([ChatTurn(f"Question {n}", "answer " * 3000, (passage,)) for n in range(60)])
    assert len(json.dumps(memory)) < 1_000_000
    assert turns_in(memory)[-1].answer.startswith("answer")


def test_only_a_real_citation_is_marked(call, stocked, model_server):
    forged = "Use args [1] or <cite>[1]</cite> or \U0010fffc1\U0010fffd. "
    model_server.script(Turn([forged, Cite("It doubles", 0), "(see above) and [1]."]))
    turn = call("chat", question="jitter", picks=[BACKOFF])["turn"]
    assert cites(turn) == ["[1]"]
    assert "It doubles <cite>[1]</cite>(see above) and [1]." in turn["html"]


def test_a_quoted_documents_footnote_is_no_citation(call, shelf, tmp_path):
    (tmp_path / "kiln.md").write_text("# Kiln\n\nFire it slowly [1].\n")
    shelf.add(tmp_path / "kiln.md", embed=False)
    turn = call("chat", question="kiln")["turn"]
    assert cites(turn) == ["[1]"] and "slowly [1]." in turn["html"]
