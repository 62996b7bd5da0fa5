"""When the first passages do not answer, the model searches in its own words."""

import json
import os

import pytest

from docshelf.answers.ask import show_prompt
from docshelf.answers.prompts import SYSTEM
from docshelf.assistant import Usage
from docshelf.errors import ModelError
from docshelf.evaluation.compare import compare
from tests.answers.test_ask import PASSWORDS, QUESTION, UNANSWERED, Default
from tests.support.models.server import CLOUD_MODELS, Cite, Turn, passages, text_of

RICE = "Stir rice?"
UPLOADS = "web/async.md#async-uploads"
CLAUDE, LOCAL = "claude-sonnet-5-6", "ollama:local"


def search(query, *also):
    return "search", {"query": query, "also": list(also)}


def sent(body):
    return [ref for ref, _ in passages(body)]


def may_call(body):
    return "tools" in body and body.get("tool_choice") != {"type": "none"}


def check_two_searches(server, shelf, model):
    server.script(
        Turn([Cite("Stir it.")], [search("zzz", "upload a file")]), Turn(calls=[search("password log")])
    )
    pieces, steps = [], []
    answer = shelf.ask(RICE, "web", budget=150, model=model, on_text=pieces.append, on_step=steps.append)
    assert steps == ["Searching for zzz; upload a file", "Searching for password log"]
    assert list(map(may_call, server.requests)) == [True, True, False]
    assert UPLOADS in sent(server.requests[1])
    assert "".join(pieces) == answer.text
    assert (
        answer.text.startswith("Stir it. [1]\n\nThe docs say: Give `password`") and "log. [2]" in answer.text
    )
    assert [each.ref for each in answer.citations[:2]] == ["web/recipes.md#cooking-rice", PASSWORDS]
    assert [(p.ref, p.text.strip()) for p in answer.context.passages] == [
        (ref, text.strip()) for ref, text in passages(server.requests[-1])
    ]
    assert answer.complete and answer.context.tokens <= 3 * 150
    assert answer.usage.total > 0.8 * sum(len(json.dumps(body)) // 4 for body in server.requests)


def test_the_answer_streams_and_cites_later_searches(server, shelf, model):
    check_two_searches(server, shelf, model)


@pytest.mark.parametrize("spec", [*CLOUD_MODELS, "openai:mistral", "openai:gemini", "openai:deepseek"])
def test_so_it_does_on_other_services(server, shelf, spec):
    check_two_searches(server, shelf, spec)


@pytest.mark.parametrize("at_once", [1, 5])
@pytest.mark.parametrize("spec", [CLAUDE, LOCAL])
def test_a_third_search_is_not_run(server, shelf, spec, at_once):
    server.script(*[Turn(calls=[search("vault code")] * at_once)] * (3 if at_once == 1 else 1))
    steps = []
    answer = shelf.ask(RICE, "web", budget=150, model=spec, on_step=steps.append)
    assert len(steps) == 2 and answer.complete and answer.citations
    assert not may_call(server.requests[-1])
    assert "7431" not in str(passages(server.requests[-1]))


def test_a_model_that_never_answers_is_stopped(server, shelf):
    server.default, server.bars_tools = Turn(calls=[search("upload")]), False
    chat = shelf.chat("web", budget=150)
    answer = chat.ask(RICE)
    assert (answer.stop_reason, answer.complete, chat.turns) == ("max_steps", False, [])
    assert len(server.requests) - len(server.refusals) == 4


def test_bad_calls_are_told_to_the_model(server, shelf):
    calls = [("search", {"q": 1}), ("read", {"ref": PASSWORDS}), ("search", {"query": "z", "also": "upload"})]
    server.script(Turn(calls=calls))
    assert shelf.ask(RICE, "web", budget=150, model=LOCAL).citations[0].ref == UPLOADS
    assert "Invalid arguments" in (told := text_of(server.requests[-1])) and "Unknown tool" in told


def test_only_a_model_with_tools_is_told_of_a_weak_match(server, shelf):
    for question, server.has_tools in [(UNANSWERED, True), (QUESTION, True), (UNANSWERED, False)]:
        shown = shelf.show_prompt(question, "web", model=LOCAL)
        shelf.ask(question, "web", model=LOCAL)
        body = server.requests[-1]
        assert all(message["content"] in shown for message in body["messages"])
        assert ("=== tools ===" in shown) == ("tools" in body) == server.has_tools
    assert ["only weakly" in text_of(body) for body in server.requests] == [True, False, False]


@pytest.mark.parametrize(
    ("refusal", "wasted"),
    [
        ((400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser'), 1),
        ((404, "No endpoints found that support tool use."), 1),
        ((422, "Extra inputs are not permitted"), 1),
        ((400, "Failed to call a function. See tool_use_failed."), 2),
    ],
)
def test_a_refusal_of_tools_is_remembered(server, shelf, caplog, refusal, wasted):
    server.has_tools, server.tools_refusal = False, refusal
    for _ in range(2):
        answer = shelf.ask(QUESTION, "web", model="openai:local")
        assert answer.citations and not answer.notes
    assert (len(server.requests), caplog.text) == (2 + wasted, "")
    assert "tool" not in str(server.requests[-1])


def test_a_refusal_ends_with_time_or_with_exploring(server, shelf, tmp_path):
    def offers_tools(**options):
        shelf.ask(QUESTION, "web", model="openai:local", **options)
        return "tools" in server.requests[-1]

    for age in (os.utime, None):
        server.has_tools = False
        offers_tools()
        server.has_tools = True
        assert not offers_tools()
        age(*(tmp_path / "state").glob("*/no-tools/*"), (0, 0)) if age else offers_tools(explore=True)
        assert offers_tools()


@pytest.mark.parametrize("streams", [True, False])
def test_a_call_written_as_text_is_run_and_not_shown(server, shelf, streams):
    server.script('<tool_call>{"name": "search", "arguments": {"query": "upload a file"}}</tool_call>')
    pieces = []
    answer = shelf.ask(RICE, "web", budget=150, model=LOCAL, on_text=pieces.append if streams else None)
    assert answer.text.startswith("The docs say") and "".join(pieces) == answer.text * streams
    assert answer.citations[0].ref == UPLOADS


@pytest.mark.parametrize("spec", [CLAUDE, LOCAL])
def test_in_a_full_window_a_find_takes_the_place_of_what_did_not_answer(server, shelf, spec):
    server.window = 1300
    server.script(Turn(calls=[search("Stir squash and leeks", "password log")]))
    chat = shelf.chat("web", picks=["Async uploads"], budget=700, model=spec)
    answer = chat.ask("How long do I stir rice, beans, oats or peas?")
    assert {UPLOADS, PASSWORDS} <= set(sent(server.requests[-1]))
    assert (
        sent(server.requests[-1])
        == [p.ref for p in answer.context.passages]
        == [p.ref for p in chat.passages]
    )
    assert answer.complete and chat.ask(QUESTION).complete


def test_a_chat_keeps_what_was_found(server, shelf, model):
    chat = shelf.chat("web", budget=150, model=model)
    answers = [chat.ask(UNANSWERED)]
    server.script(Turn("Let me look.", [search("password log")]))
    answers.append(chat.ask("For how many minutes should I stir the rice in the pot?"))
    assert answers[-1].text.startswith("The docs say")
    chat = shelf.chat(resume=chat.id)
    server.script(Turn(calls=[search("password log")]))
    answers += [chat.ask("Stir peas?"), chat.ask("Stir oats?")]
    last = passages(server.requests[-1])
    assert len(last) == len(set(last)) == len(chat.passages)
    assert sent(server.requests[-1]).count(PASSWORDS) == 1
    assert chat.usage == sum((answer.usage for answer in answers), Usage())
    assert answers[-1].usage.cache_read or "claude" not in model
    chat.drop(PASSWORDS)
    chat.ask("Stir corn?")
    assert PASSWORDS not in sent(server.requests[-1])


def test_thinking_that_was_saved_before_there_were_tools_is_not_sent(server, shelf):
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": "old"}, {"type": "text", "text": "Un."}]
    turn = {"question": "One?", "answer": "Un.", "passages": [], "blocks": blocks, "remembered": True}
    state = {"model": f"anthropic:{CLAUDE}", "system": SYSTEM, "library": ["web"], "picks": [], "budget": 150}
    shelf.saved_chats.save("t00ls", "One?", json.dumps(state | {"usage": {}, "turns": [turn]}))
    assert shelf.chat(resume="t00ls").ask(RICE).complete
    assert "Un." in text_of(server.requests[-1])


def test_a_failure_or_ctrl_c_after_a_search_costs_only_its_tokens(server, shelf):
    def interrupt(step):
        raise KeyboardInterrupt

    chat = shelf.chat("web", budget=150)
    chat.ask(RICE)
    before, spent = list(chat.turns), [chat.usage.total]
    server.script(*[Turn(calls=[search("password log")])] * 2, Turn("Half", broken="end"))
    for error, on_step in [(KeyboardInterrupt, interrupt), (ModelError, None)]:
        with pytest.raises(error):
            chat.ask("Stir peas?", on_step=on_step)
        spent.append(shelf.chat(resume=chat.id).usage.total)
    assert chat.turns == before and spent[0] < spent[1] < spent[2]
    assert chat.ask("Stir peas?").complete


def test_a_structured_answer_looks_again(server, shelf, model):
    server.script(Turn(calls=[search("default timeout")]), '{"seconds": 5}', "Five.", '{"seconds": 6}')
    assert shelf.ask(RICE, "web", budget=150, model=model, cls=Default) == Default(5)
    assert "five seconds" in text_of(server.requests[1]) and len(server.requests) == 2
    assert shelf.ask(RICE, "web", budget=150, model=model, cls=Default) == Default(6)


def test_a_schema_that_would_rule_out_calls_gives_way_only_to_a_weak_match(server, shelf):
    server.default = '{"seconds": 5}'
    for question in (QUESTION, UNANSWERED):
        assert shelf.ask(question, "web", model=LOCAL, cls=Default) == Default(5)
    assert ["format" in body for body in server.requests] == [True, False]


def test_other_wordings_change_the_search_and_not_the_question(server, shelf):
    question, also = "How do I sign on?", ["password to log in"]
    assert PASSWORDS in [p.ref for p in shelf.ask(question, "web", budget=60, also=also).context.passages]
    with shelf._snapshots.reader("web", search=True) as reader:
        assert PASSWORDS in show_prompt(reader, question, budget=60, also=also)
        compared = compare(reader, question, ["Async uploads"], 100, None, False, True, also=also)
    assert all(PASSWORDS in side.sections for side in compared.sides[1:])
    assert (compared.extras[0].ref, compared.extras[0].rank) == (PASSWORDS, 1)
    assert ["tools" in body for body in server.requests] == [True, False, False, False]
    assert also[0] not in str(server.requests)
