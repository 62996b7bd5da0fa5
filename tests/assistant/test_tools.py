import datetime
import enum
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Literal

import jsonschema
import pytest
from pydantic import BaseModel, Field

from docshelf import DocshelfError
from docshelf.assistant import Action, Chat, Result, tool_schema
from docshelf.errors import ModelError
from tests.support.models.server import CLOUD_MODELS, MODELS, Turn, text_of


def add(
    a: int,  # The first term
    b: int = 1,  # The second term
) -> int:
    "Add two numbers."
    return a + b


def divide(a: float, b: float):
    """Divide two numbers.

    Args:
        a: The first term
        b: The second term
    """
    return a / b


def numpy_style(a: int, b: int):
    """Combine two numbers.

    Parameters
    ----------
    a : int
        The first term
    b : int
        The second term
    """


def annotated(a: Annotated[int, "The first term"], b: int = Field(1, description="The second term")):
    "Combine two numbers."


class Pair(BaseModel):
    "Two numbers."

    a: Annotated[int, "The first term"]
    b: int = Field(description="The second term")


class CommentedPair(BaseModel):
    "Two numbers."

    a: int  # The first term
    b: int  # The second term


@dataclass
class DataPair:
    "Two numbers."

    a: int  # The first term
    b: int  # The second term


class PlainPair:
    "Two numbers."

    def __init__(
        self,
        a: int,  # The first term
        b: int = 2,  # The second term
    ):
        self.a, self.b = a, b


class Shout(Action):
    "Say it louder."

    text: str

    def run(self):
        return Result(self.text.upper()) if self.text else Result(error="Nothing to shout")


class Size(enum.Enum):
    SMALL = "small"


def order(
    unit: Literal["kg", "lb"],
    pairs: list[PlainPair],
    size: Size,
    schema: DataPair | None = None,
    _day: datetime.date | None = None,
):
    "Place an order."
    return [unit, pairs[0].b, size.name, schema.a, _day.year]


@pytest.mark.parametrize(
    "tool", [add, divide, numpy_style, annotated, Pair, CommentedPair, DataPair, PlainPair]
)
def test_parameters_are_described_in_any_style(tool):
    schema = tool_schema(tool)
    assert schema["name"] == tool.__name__
    assert schema["description"].endswith("numbers.")
    described = {name: p.get("description") for name, p in schema["input_schema"]["properties"].items()}
    assert described == {"a": "The first term", "b": "The second term"}


def test_both_schema_forms():
    parameters = {
        "type": "object",
        "properties": {
            "a": {"type": "integer", "description": "The first term"},
            "b": {"type": "integer", "description": "The second term", "default": 1},
        },
        "required": ["a"],
        "additionalProperties": False,
    }
    named = {"name": "add", "description": "Add two numbers."}
    assert tool_schema(add) == named | {"input_schema": parameters}
    assert tool_schema(add, format="openai") == {
        "type": "function",
        "function": named | {"parameters": parameters},
    }


def test_literal_optional_list_and_nested_types(server):
    good = {
        "unit": "kg",
        "pairs": [{"a": 1}],
        "size": "small",
        "schema": {"a": 5, "b": 6},
        "_day": "2020-01-02",
    }
    validator = jsonschema.Draft202012Validator(tool_schema(order)["input_schema"])
    assert validator.is_valid(good)
    assert validator.is_valid(good | {"schema": None})
    for bad in [
        {"unit": "oz"},
        {"pairs": [{"a": "x"}]},
        {"pairs": {"a": 1}},
        {"schema": {"a": 1}},
        {"size": "big"},
    ]:
        assert not validator.is_valid(good | bad)
    server.script(Turn(calls=[("order", good)]))
    assert Chat(tools=[order])("Go").tool_calls[0].result == Result(["kg", 2, "SMALL", 5, 2020])


def test_methods_partials_and_sourceless_functions():
    class Shop:
        def price(self, item: str, /, currency="EUR"):
            "Look up a price."

    made = {}
    exec("def made(x: int):\n    'Made at a prompt.'", made)
    assert list(tool_schema(Shop().price)["input_schema"]["properties"]) == ["item", "currency"]
    assert list(tool_schema(partial(add, b=5))["input_schema"]["properties"]) == ["a"]
    assert tool_schema(made["made"])["input_schema"]["required"] == ["x"]


def test_unusable_tools_are_named():
    def silent(a: int): ...

    class Bare(Action):
        def run(self): ...

    @dataclass
    class Record:
        a: int

    class Idle(Action):
        "Has no run."

    async def later():
        "Is async."

    def opaque(lock: memoryview):
        "Takes what JSON cannot give."

    for tool in [silent, Bare, Record, Idle, later, opaque]:
        with pytest.raises(DocshelfError, match=tool.__name__):
            Chat(tools=[tool])
    with pytest.raises(DocshelfError, match="Two tools are called add"):
        Chat(tools=[add, add])


@pytest.mark.parametrize("spec", MODELS + CLOUD_MODELS)
def test_a_call_runs_tools_and_the_next_sends_their_results(server, spec):
    calls = [("add", {"a": 604542, "b": 6458932}), ("Shout", {"text": "hi"}), ("Pair", {"a": 1, "b": 2})]
    server.script(Turn("Let me see.", calls), "Done")
    chat = Chat(spec, tools=[add, Shout, Pair])
    reply = chat("Go")
    assert reply.stop_reason == "tool_use"
    assert [call.result.content for call in reply.tool_calls] == [7063474, "HI", Pair(a=1, b=2)]
    assert len(server.requests) == 1
    assert chat().text == "Done"
    assert text_of(server.requests[1]).endswith('7063474\nHI\n{"a":1,"b":2}')


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("note", {"a": "many"}), "Invalid arguments for note: a: Input should be a valid integer"),
        (("note", {"a": 1, "z": 1}), "z: Extra inputs"),
        (("erase", {}), "Unknown tool 'erase'"),
        (("divide", {"a": 1, "b": 0}), "ZeroDivisionError"),
        (("Shout", {"text": ""}), "Nothing to shout"),
    ],
)
def test_mistakes_go_back_to_the_model(server, model, call, told):
    ran = []

    def note(a: int):
        "Note a number."
        ran.append(a)

    server.script(Turn(calls=[call]), "Sorry")
    assert Chat(model, tools=[note, divide, Shout]).toolloop("Go").text == "Sorry"
    assert told in text_of(server.requests[1])
    assert ran == []
    assert "claude" not in model or server.requests[1]["messages"][-1]["content"][0]["is_error"]


def test_a_result_stays_as_it_was_when_its_object_changes(server):
    basket = []

    def put(item: str):
        "Put an item in the basket."
        basket.append(item)
        return basket

    server.script(Turn(calls=[("put", {"item": "a"})]), Turn(calls=[("put", {"item": "b"})]), "Done")
    Chat(tools=[put]).toolloop("Go")
    assert text_of(server.requests[2]) == 'Go\n["a"]\n["a","b"]'


def test_arguments_that_are_not_json_go_back_to_the_model(server):
    server.script(Turn(calls=[("add", '{"a": 1,,')]), "Sorry")
    Chat("openai:local", tools=[add]).toolloop("Go")
    assert "Invalid arguments for add" in text_of(server.requests[1])


def test_a_cut_off_or_discarded_call_is_not_run(server):
    call = [("add", {"a": 1})]
    server.script(
        Turn(calls=call, stop_reason="max_tokens"), Turn(calls=call, stop_reason="schema_enforcement_failed")
    )
    chat = Chat(tools=[add])
    assert chat.toolloop("Go").tool_calls[0].result.error
    before = list(chat.history)
    with pytest.raises(ModelError, match="schema"):
        chat("Again")
    assert chat.history == before
    assert chat("Again").complete


def test_tool_choice_runs_that_tool_alone(server, model):
    server.script(Turn(calls=[("Shout", {"text": "no"}), ("add", {"a": 2})]))
    chat = Chat(model, tools=[add, Shout])
    other, forced = chat("Go", tool_choice="add").tool_calls
    assert (bool(other.result.error), forced.result) == (True, Result(3))
    assert ("tool_choice" in server.requests[0]) == model.startswith(("anthropic:claude-haiku", "openai"))
    assert chat().complete
    with pytest.raises(DocshelfError, match="Unknown tool 'sub'"):
        chat("Go", tool_choice="sub")


def test_tool_choice_holds_when_the_model_will_not_call(server, model):
    server.script(Turn("I prefer to shout.", [("Shout", {"text": "no"})]), '{"a": 40, "b": 2}', "It is 42.")
    chat = Chat(model, tools=[add, Shout])
    reply = chat("Go", tool_choice="add")
    assert [(call.name, call.result) for call in reply.tool_calls] == [("add", Result(42))]
    assert reply.usage == chat.usage
    assert chat().text == "It is 42."
    assert "\n42\n" in text_of(server.requests[-1])


def test_a_model_without_tools_can_be_forced_and_is_otherwise_named(server):
    server.has_tools = False
    server.script('{"a": 40, "b": 2}', "It is 42.")
    chat = Chat("ollama:local", tools=[add])
    assert chat("Go", tool_choice="add").tool_calls[0].result == Result(42)
    assert chat().text == "It is 42."
    with pytest.raises(ModelError, match="no native tools"):
        chat("Choose")


@pytest.mark.parametrize(
    ("options", "steps"), [({}, 4), ({"max_steps": 2}, 2), ({"proceed": lambda reply: False}, 1)]
)
def test_however_the_loop_ends_the_chat_goes_on(server, model, options, steps):
    server.script(*[Turn(calls=[("add", {"a": 1}), ("add", {"a": 2})])] * 3, "Done")
    chat, traced = Chat(model, tools=[add]), []
    last = chat.toolloop("Go", trace=traced.append, **options)
    assert len(traced) == len(server.requests) == steps
    assert last is traced[-1]
    assert chat("And now?").complete


def test_an_interrupted_tool_keeps_the_results_before_it(server):
    def stall():
        "Take for ever."
        raise KeyboardInterrupt

    server.script(Turn(calls=[("add", {"a": 41}), ("stall", {})]))
    chat = Chat(tools=[add, stall])
    with pytest.raises(KeyboardInterrupt):
        chat.toolloop("Go")
    chat("What happened?")
    assert "42\nError: Not run, or interrupted." in text_of(server.requests[1])


@pytest.mark.parametrize("cls", [Pair, DataPair, PlainPair])
def test_structured_gives_an_instance(server, model, cls):
    server.script("Hi", 'Here you go:\n```json\n{"a": 1, "b": "2",}\n```')
    chat = Chat(model, tools=[add])
    chat("Hello")
    pair = chat.structured("One and two", cls)
    assert (type(pair), pair.a, pair.b) == (cls, 1, 2)
    assert {"output_config", "response_format", "format", "text"} & set(server.requests[1])
    assert chat("Thanks").complete


def test_structured_lets_the_model_correct_itself(server, model):
    server.script('{"a": "one", "b": 2}', '{"a": 1, "b": 2}')
    assert Chat(model).structured("One and two", Pair) == Pair(a=1, b=2)
    assert "a: Input should be a valid integer" in text_of(server.requests[1])


@pytest.mark.parametrize(
    ("turns", "message"),
    [(["No."] * 3, "no valid reply"), ([Turn('{"a": 1, "b": 2}', stop_reason="max_tokens")], "cut off")],
)
def test_structured_fails_cleanly(server, model, turns, message):
    server.script(*turns)
    chat = Chat(model)
    with pytest.raises(ModelError, match=message):
        chat.structured("One and two", Pair)
    assert chat.history == []


@pytest.mark.parametrize("spec", MODELS[2:])
def test_endless_white_space_is_cut_short(server, spec):
    server.script(Turn('{"a": 1, "b": 2}' + " " * 300, broken="hang"))
    assert Chat(spec).structured("One and two", Pair) == Pair(a=1, b=2)


@dataclass
class Tree:
    children: list["Tree"] = field(default_factory=list)


@dataclass
class Counts:
    counts: dict[str, int]


@dataclass
class Anything:
    value: Any


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('{"children": [{}]}', Tree([Tree()])),
        ('{"counts": {"a": 1}}', Counts({"a": 1})),
        ('{"value": 1}', Anything(1)),
    ],
)
def test_a_schema_that_claude_would_narrow_is_only_asked_for(server, written, expected):
    server.script(written)
    assert Chat().structured("Go", type(expected)) == expected
    assert "output_config" not in server.requests[0]
