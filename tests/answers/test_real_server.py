"""Runs against the model that DOCSHELF_TEST_MODEL names. Asserts only what holds for the weakest model."""

import os
from dataclasses import dataclass, replace
from typing import Literal

import pytest

from docshelf.assistant import Chat
from docshelf.assistant.providers import provider_for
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


@pytest.fixture
def brief():
    """A weak model may run on until its window is full, which takes minutes on a CPU."""
    provider = provider_for(MODEL)
    stream = provider.stream
    provider.stream = lambda request: stream(replace(request, max_tokens=40))
    return provider


@dataclass
class Verdict:
    answer: Literal["yes", "no"]


def check_citations(shelf, answer):
    assert answer.text.strip()
    assert answer.usage.total > answer.context.tokens / 2
    assert all(citation.quote in shelf.read(citation.ref) for citation in answer.citations)


def test_ask(shelf, brief):
    pieces = []
    answer = shelf.ask("How do I set a timeout?", "web", budget=200, model=brief, on_text=pieces.append)
    check_citations(shelf, answer)
    assert "".join(pieces) == answer.text


def test_chat(shelf, brief):
    chat = shelf.chat("web", budget=100, model=brief)
    for question in ["How do I set a timeout?", "and for async?"]:
        check_citations(shelf, chat.ask(question))
    assert len(shelf.chat(resume=chat.id).turns) == 2


def test_structured():
    # With no field of free length, a model that is held to the schema cannot run on.
    assert Chat(MODEL).structured("Is Paris in France?", Verdict).answer in ("yes", "no")


def test_prefill_and_max_tokens():
    reply = Chat(MODEL, max_tokens=12)("Tell a long story about Paris.", prefill="Once in Paris,")
    assert reply.text.startswith("Once in Paris,")
    assert reply.text.count("Once in Paris,") == 1
    assert reply.usage.output <= 12


def test_tool_choice():
    def double(number: Literal[1, 21, 42]):
        "Double a number."
        return 2 * number

    (call,) = Chat(MODEL, tools=[double])("Double 21.", tool_choice="double").tool_calls
    assert call.result.content == 2 * int(call.arguments["number"])


def test_an_earlier_turn_past_the_window_is_refused_not_dropped():
    with pytest.raises(ModelError, match="too long"):
        Chat(MODEL, history=["word " * 300_000, "Noted."])("Hello")


def test_the_window_has_room_for_the_default_budget():
    chat = Chat(MODEL, max_tokens=1)
    chat("Hello")
    assert chat.provider.window() is None or chat.provider.window() >= 8192  # only Ollama tells beforehand
