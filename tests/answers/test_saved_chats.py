"""A saved chat loses nothing, whoever else has it open and whichever release saved it."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from sqlite3 import connect

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf import Shelf
from docshelf.assistant import Usage
from docshelf.errors import NotFoundError
from tests.answers.test_ask import PASSWORDS, QUESTION, SETTING
from tests.support.asking import FOODS
from tests.support.models.server import passages, text_of


def questions(chat):
    return [turn.question for turn in chat.turns]


def test_a_chat_resumed_twice_keeps_the_turns_of_both(server, shelf, model):
    first = shelf.chat("web", budget=200, model=model)
    answers = [first.ask(QUESTION)]
    second = Shelf(shelf.path).chat(resume=first.id)
    answers += [first.ask("Stir rice?"), second.ask("Stir rice, I said?"), first.ask("Stir peas?")]
    second.pick("Passwords")
    first.pick(SETTING)
    both = shelf.chat(resume=first.id)
    assert questions(both) == [QUESTION, "Stir rice?", "Stir rice, I said?", "Stir peas?"]
    assert both.picks == [PASSWORDS, SETTING]
    assert both.usage == sum((answer.usage for answer in answers), Usage())
    assert both.ask("Stir oats?").complete
    sent = passages(server.requests[-1])
    assert len(sent) == len(set(sent))
    assert [id for id, *_ in shelf.saved_chats.list() if first.id in id] == [first.id]


def test_questions_asked_at_the_same_moment_are_all_kept(server, shelf):
    chat = shelf.chat("web", budget=100, model="ollama:local")
    chat.ask(QUESTION)
    copies = [shelf.chat(resume=chat.id) for _ in FOODS]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda copy, food: copy.ask(food), copies, FOODS))
    assert sorted(questions(shelf.chat(resume=chat.id))) == sorted([QUESTION, *FOODS])


@settings(max_examples=12)
@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from(["ask", "ask", "drop", "resume"])), max_size=7))
def test_no_order_of_steps_loses_a_turn_or_breaks_claudes_history(server, shelf, steps):
    start = shelf.chat("web", budget=100)
    start.ask(QUESTION)
    chats, asked = [start, shelf.chat(resume=start.id), shelf.chat(resume=start.id)], [QUESTION]
    for (who, step), food in zip(steps, FOODS, strict=False):
        if step == "ask":
            chats[who].ask(food)
            asked.append(food)
        elif step == "drop":
            chats[who].drop()
        else:
            chats[who] = shelf.chat(resume=start.id)
    last = shelf.chat(resume=start.id)
    assert questions(last) == asked
    assert last.ask("And then?").complete


def test_a_chat_of_format_1_is_resumed_twice(server, shelf):
    passage = {"ref": PASSWORDS, "page": "auth.md", "headings": ["Authentication", "Passwords"], "url": ""}
    passage |= {"text": shelf.read(PASSWORDS), "lines": [3, 5], "picked": True, "stale": False}
    turns = [
        {"question": "One?", "answer": "Un.", "passages": [passage], "blocks": [], "remembered": True},
        {"question": "Two?", "answer": "Deux.", "passages": [], "blocks": [], "remembered": True},
    ]
    state = {"model": "openai:local", "system": "", "library": ["web"], "picks": [PASSWORDS], "budget": 150}
    state |= {"usage": {"input": 7, "output": 5, "cache_read": 0, "cache_write": 0}, "turns": turns}
    shelf.saved_chats.save("0ld", "One?", json.dumps(state))
    first, second = shelf.chat(resume="0ld"), shelf.chat(resume="0ld")
    assert (first.picks, first.budget, first.usage) == ([PASSWORDS], 150, Usage(7, 5))
    first.ask("Three?")
    second.ask("Four?")
    assert "Deux." in text_of(server.requests[-1])
    assert passages(server.requests[-1])[0][0] == PASSWORDS
    assert questions(shelf.chat(resume="0ld")) == ["One?", "Two?", "Three?", "Four?"]


def test_a_resumed_chat_takes_the_budget_that_is_given(server, shelf):
    chat = shelf.chat("web", budget=100)
    chat.ask(QUESTION)
    assert shelf.chat(resume=chat.id).ask("How long do I stir?").context.tokens <= 100
    assert shelf.chat(resume=chat.id, budget=4000).ask("How long do I stir?").context.tokens > 1000
    assert shelf.chat(resume=chat.id).budget == 4000


def test_a_turn_writes_no_more_in_a_long_chat_than_in_a_short_one(server, tmp_path):
    shelf = Shelf(tmp_path / "own")
    (tmp_path / "a.md").write_text("# Tea\n\nSteep it.")
    shelf.add(tmp_path / "a.md", embed=False)
    server.default = lambda body: "Steep it. " * 50
    chat, rows, written = shelf.chat(model="ollama:local"), set(), []
    for number in range(30):
        chat.ask(f"Tea, question {number}?")
        with closing(connect(shelf.path / "shelf.db")) as database:
            before, rows = rows, set(database.execute("SELECT state, updated FROM chats"))
        written.append(sum(len(state) for state, _ in rows - before))
    assert written[-1] < 1.1 * written[1]


def test_a_turns_row_is_not_a_chat(server, shelf):
    chat = shelf.chat("web")
    chat.ask(QUESTION)
    for id in [f"{chat.id}/000000000", "\udcff"]:
        with pytest.raises(NotFoundError, match="No saved chat"):
            shelf.chat(resume=id)
