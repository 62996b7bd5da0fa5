import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf.assistant import Result, next_action, next_action_prompt, react, react_prompt
from docshelf.assistant.json_replies import json_objects
from docshelf.errors import ModelError
from tests.assistant.test_tools import Shout, add
from tests.support.models.server import Turn, text_of


def double(number: int):
    "Double a number."
    return number * 2


def test_react_acts_observes_and_answers(server, model):
    server.script(
        "Thought: First, double it.\nAction: double: 21\nPAUSE",
        'Action: add: {"a": 42,\n "b": 8}\nPAUSE',
        "Thought: Done.\nAnswer: It is 50.\nAction: is a word that answers may use.",
    )
    run = react("What is 21 * 2 + 8?", [double, add], model)
    assert run.answer == "It is 50.\nAction: is a word that answers may use."
    assert [(s.thought, s.action, s.observation) for s in run.steps] == [
        ("First, double it.", "double", "42"),
        ("", "add", "50"),
    ]
    assert text_of(server.requests[2]).endswith("Observation: 50")
    assert "tools" not in server.requests[0]


@pytest.mark.parametrize(
    ("written", "observed"),
    [
        ("Action: Shout: 12", "12"),
        ('Action: Shout: "hi: there"', "HI: THERE"),
        ('**Action:** Shout: {"text": "hi"}\r\nPAUSE', "HI"),
        ("action: Shout: hi PAUSE", "HI"),
        ("Action: whisper: hi", "Error: Unknown tool 'whisper'. The tools are: Shout, add."),
        (
            "Action: add: 1 and 2",
            "Error: ValueError: Invalid arguments for add: input: Input should be an object",
        ),
        ("Thought: Hm.", "Error: Write either `Action: name: input` and PAUSE, or `Answer: your answer`."),
    ],
)
def test_react_reads_actions_as_models_write_them(server, written, observed):
    server.script(written, "Answer: Done")
    assert react("Go", [Shout, add]).steps[0].observation == observed


@pytest.mark.parametrize("pause", ["PAUSE\n", ""])
def test_react_drops_an_invented_observation(server, pause):
    server.script(f"Action: double: 21\n{pause}Observation: 999\nAnswer: 999", "Answer: 42")
    assert react("Go", [double]).answer == "42"
    assert "999" not in str(server.requests[1]["messages"][1]["content"])


def test_react_stops_at_max_turns(server):
    server.default = "Action: double: 1\nPAUSE"
    run = react("Go", [double], max_turns=3)
    assert (run.answer, len(run.steps), len(server.requests)) == (None, 3, 3)


@pytest.mark.parametrize("written", ["Answer: It is 4", "Action: double: 2"])
def test_react_uses_nothing_that_was_cut_off(server, written):
    server.script(Turn(written, stop_reason="max_tokens"))
    with pytest.raises(ModelError, match="cut off"):
        react("Go", [double])


@pytest.mark.parametrize(
    "written",
    [
        '{"action": "Shout", "arguments": {"text": "hi"}}',
        'Sure {it\'s easy}!\n```json\n{"name": "Shout", "args": {"text": "hi",},}\n```',
        "{'action': 'Shout', 'text': 'hi'}",
    ],
)
def test_next_action_is_validated_but_not_run(server, model, written):
    server.script(written)
    assert next_action("Greet", [add, Shout], model) == Shout(text="hi")


def test_next_action_from_a_function_after_a_correction(server):
    server.script(
        '{"action": "sum"}',
        '{"action": "add", "arguments": {}}',
        '{"action": "add", "arguments": {"a": "4"}}',
    )
    action = next_action("Add", [add, Shout])
    assert (action.arguments, action.run()) == ({"a": 4, "b": 1}, Result(5))
    assert "Unknown tool 'sum'" in text_of(server.requests[1])


@pytest.mark.parametrize(("run", "show"), [(react, react_prompt), (next_action, next_action_prompt)])
def test_the_displayed_prompt_is_the_one_sent(server, run, show):
    shown = show("Greet", [add, Shout])
    assert server.requests == []
    server.script('{"action": "Shout", "text": "hi"}')
    run("Greet", [add, Shout], "openai:local")
    assert shown == "\n\n".join(
        f"=== {m['role']} ===\n{m['content']}" for m in server.requests[0]["messages"]
    )


VALUES = st.recursive(st.none() | st.integers() | st.text("{}[],'\"\\ a\n"), st.lists, max_leaves=5)


@settings(derandomize=True, max_examples=100)
@given(st.dictionaries(st.text("{},'\" a"), VALUES, max_size=3))
def test_tolerant_reading_never_changes_valid_json(value):
    assert list(json_objects(f"It's this: {json.dumps(value)}, I think.")) == [value]


@pytest.mark.parametrize(
    "text", ["{" * 200_000, '{"' * 100_000, '{"a": {"b": 1}', "{" * 5000 + "}" * 5000], ids=len
)
def test_unreadable_json_gives_nothing(text):
    assert list(json_objects(text)) == []
