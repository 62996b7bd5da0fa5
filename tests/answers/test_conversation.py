from pathlib import Path

import pytest

from docshelf import Shelf
from docshelf.errors import BudgetError, ModelError, NotFoundError, StoreError
from tests.answers.test_ask import PASSWORDS, QUESTION, refs
from tests.conftest import write
from tests.support.asking import FOODS
from tests.support.models.server import Turn, passages, text_of


def test_a_follow_up_is_searched_with_the_question_before_it(server, shelf):
    found = {}
    for subject in ["How do I pass a timeout?", "How do I keep cookies?"]:
        chat = shelf.chat("web", budget=120)
        chat.ask(subject)
        chat.drop()  # so that only the search decides what the follow-up brings
        found[subject] = chat.ask("and for async?").context.passages[0].ref
    assert list(found.values()) == ["web/timeouts.md#timeouts-in-async-code", "web/async.md#async-cookies"]


def test_a_new_subject_is_searched_on_its_own(server, shelf):
    chat = shelf.chat("web", budget=200)
    chat.ask("How long do I stir rice?")
    answer = chat.ask("Is my password ever written to the log when I log in?")
    assert answer.context.passages[0].ref == PASSWORDS
    assert answer.context.tokens <= 200


def test_no_passage_is_sent_twice(server, shelf, model):
    chat = shelf.chat("web", picks=["Passwords"], budget=300, model=model)
    answers = [chat.ask(QUESTION) for _ in range(3)]
    sent = passages(server.requests[-1])
    assert len(sent) == len(set(sent)) == len(chat.passages)
    assert sent[0][0] == PASSWORDS
    assert all(answer.citations for answer in answers)
    assert chat.usage.output == sum(answer.usage.output for answer in answers)


def test_picks_can_be_added_and_dropped(server, shelf):
    chat = shelf.chat("web", budget=100)
    chat.ask("Stir rice?")
    chat.pick("passwords")
    chat.ask("Stir beans?")
    assert PASSWORDS in dict(passages(server.requests[-1]))
    chat.drop("passwords")
    chat.ask("Stir peas?")
    assert PASSWORDS not in dict(passages(server.requests[-1]))
    with pytest.raises(NotFoundError, match="not in this chat"):
        chat.drop("passwords")
    with pytest.raises(BudgetError):
        chat.pick("Recipes")
    assert chat.picks == []


@pytest.mark.parametrize("later_model", [None, "anthropic:claude-opus-5-6"])
def test_a_chat_is_saved_and_resumed(server, shelf, model, later_model):
    chat = shelf.chat("web", picks=["Passwords"], budget=200, model=model)
    chat.ask(QUESTION)
    resumed = shelf.chat(resume="", model=later_model)
    assert (resumed.id, resumed.library, resumed.picks) == (chat.id, ["web"], [PASSWORDS])
    assert (resumed.usage, resumed.provider.spec) == (chat.usage, later_model or model)
    answer = resumed.ask("And then?")
    assert QUESTION in text_of(server.requests[-1])
    assert [ref for ref, _ in passages(server.requests[-1])].count(PASSWORDS) == 1
    if "claude" in model and not later_model:
        assert answer.usage.cache_read > 0
    assert len(shelf.chat(resume=chat.id).turns) == 2


def test_a_chat_is_resumed_from_another_folder_after_its_docs_changed(server, tmp_path, monkeypatch, caplog):
    shelf = Shelf(tmp_path / "shelf")
    monkeypatch.chdir(write(tmp_path, {"notes/a.md": "# Kept\n\nOne.\n\n# Gone\n\nTwo.\n"}))
    shelf.chat(Path("notes"), picks=["Kept", "Gone"], budget=9000).ask("What?")
    monkeypatch.chdir(write(tmp_path / "notes", {"a.md": "# Kept\n\nOne.\n"}))
    shelf.refresh("notes")
    resumed = shelf.chat(resume="")
    assert (resumed.library, resumed.picks, resumed.budget) == (["notes"], ["notes/a.md#kept"], 9000)
    assert "no longer on the shelf" in caplog.text
    assert resumed.ask("Why?").complete


def test_an_unknown_or_damaged_chat_is_named(server, shelf):
    with pytest.raises(NotFoundError, match="nope"):
        shelf.chat(resume="nope")
    shelf.saved_chats.save("torn", "Torn", '{"model": ')
    with pytest.raises(StoreError, match="torn is damaged"):
        shelf.chat(resume="torn")


def test_a_failed_or_refused_question_leaves_the_chat_as_it_was(server, shelf):
    chat = shelf.chat("web", budget=200)
    chat.ask(QUESTION)
    before = list(chat.turns)
    server.script(Turn("Half", broken="end"), Turn(stop_reason="refusal"))
    with pytest.raises(ModelError):
        chat.ask("Stir rice?")
    assert not chat.ask("Stir rice?").complete
    assert chat.turns == before
    assert "rice" in chat.ask("Stir rice?").text


def test_a_long_chat_keeps_working_past_the_window(server, shelf, model, caplog):
    server.window = 1500
    chat = shelf.chat("web", picks=["Passwords"], budget=400, model=model)
    for food in FOODS:
        server.script("A long reply. " * 50)
        assert chat.ask(f"For how many minutes should I stir the {food} in the pot?").complete
        sent = dict(passages(server.requests[-1]))
        assert {PASSWORDS, f"web/recipes.md#cooking-{food}"} <= set(sent)
    assert "stir the rice in the pot" not in text_of(server.requests[-1])
    assert "stir the leeks in the pot" in text_of(server.requests[-1])
    assert "outgrew" in caplog.text
    assert len(shelf.chat(resume=chat.id).turns) == len(FOODS)


def test_each_question_can_get_suggestions(server, shelf):
    server.script(refs(PASSWORDS))
    chat = shelf.chat("web", suggest=True)
    assert chat.ask(QUESTION).context.passages[0].ref == PASSWORDS
    assert chat.picks == []


def test_with_no_key_a_chat_quotes(no_key, shelf):
    chat = shelf.chat("web")
    assert chat.ask(QUESTION).quotations
    assert chat.passages == []


def test_the_passages_of_a_long_chat_level_off(server, tmp_path, caplog):
    sections = (f"# Code {n}\n\nThe code E{n} means that valve {n} is stuck open.\n\n" for n in range(150))
    shelf = Shelf(tmp_path / "own")
    shelf.add(write(tmp_path / "codes", {"a.md": "".join(sections)}), embed=False)
    chat = shelf.chat(picks=["Code 149"], budget=80, model="openai:local")
    for number in range(40):
        chat.ask(f"What does it mean when the panel shows the code E{number}?")
        sent = dict(passages(server.requests[-1]))
        assert {f"codes/a.md#code-{number}", "codes/a.md#code-149"} <= set(sent)
        assert len("".join(sent.values())) // 4 <= 11 * 80
    assert "the code E0?" in text_of(server.requests[-1])
    assert "no longer sees all" in caplog.text
