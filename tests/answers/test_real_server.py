"""Runs against the model that DOCSHELF_TEST_MODEL names. Asserts only what holds for the weakest model."""

import os
from dataclasses import dataclass

import pytest

from docshelf.assistant import Chat
from docshelf.errors import ModelError

MODEL = os.environ.get("DOCSHELF_TEST_MODEL")
pytestmark = pytest.mark.skipif(
    not MODEL, reason="set DOCSHELF_TEST_MODEL to a running local model, such as ollama:smol"
)


# Read before the suite hides the user's settings from the tests.
SETTINGS = {name: value for name, value in os.environ.items() if name.startswith(("OPENAI_", "OLLAMA_"))}


@pytest.fixture(autouse=True)
def users_server(own_environment, monkeypatch):
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)


@dataclass
class Person:
    name: str
    age: int


def check_citations(shelf, answer):
    assert answer.text.strip()
    assert answer.usage.total > answer.context.tokens / 2
    assert all(citation.quote in shelf.read(citation.ref) for citation in answer.citations)


def test_ask(shelf):
    pieces = []
    answer = shelf.ask("How do I set a timeout?", "web", budget=200, model=MODEL, on_text=pieces.append)
    check_citations(shelf, answer)
    assert "".join(pieces) == answer.text


def test_chat(shelf):
    chat = shelf.chat("web", budget=100, model=MODEL)
    for question in ["How do I set a timeout?", "and for async?"]:
        check_citations(shelf, chat.ask(question))
    assert len(shelf.chat(resume=chat.id).turns) == 2


def test_structured():
    person = Chat(MODEL).structured("Maria is 31 years old. Who is this about?", Person)
    assert (type(person.name), type(person.age)) == (str, int)


def test_prefill_and_max_tokens():
    reply = Chat(MODEL, max_tokens=12)("Tell a long story about Paris.", prefill="Once in Paris,")
    assert reply.text.startswith("Once in Paris,")
    assert reply.text.count("Once in Paris,") == 1
    assert reply.usage.output <= 12


def test_tool_choice():
    def double(number: int):
        "Double a number."
        return 2 * number

    (call,) = Chat(MODEL, tools=[double])("Double 21.", tool_choice="double").tool_calls
    assert call.result.content == 2 * int(call.arguments["number"])


def test_an_earlier_turn_past_the_window_is_refused_not_dropped():
    with pytest.raises(ModelError, match="too long"):
        Chat(MODEL, history=["word " * 300_000, "Noted."])("Hello")
