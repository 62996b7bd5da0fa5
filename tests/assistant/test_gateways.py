"""Servers that offer the one endpoint for replies and nothing else, and may not stream."""

import pytest

from docshelf.assistant import Chat
from docshelf.errors import ModelError
from tests.support.models.server import Turn

LOCAL = ["ollama:local", "openai:local"]


@pytest.fixture(autouse=True)
def gateway(server):
    server.has_ollama_api = False
    server.is_ollama = server.cuts_silently = True


def add(a: int, b: int):
    """Add two numbers."""
    return a + b


@pytest.mark.parametrize("streams", [True, False])
def test_answers_are_cited_and_tools_run(server, shelf, model, streams):
    server.streams = streams
    answer = shelf.ask("How do I set a timeout?", "web", budget=200, model=model)
    assert answer.complete and answer.usage.total > 200
    assert answer.citations[0].quote in shelf.read(answer.citations[0].ref)
    server.script(Turn(calls=[("add", {"a": 1, "b": 2}), ("add", {"a": 3, "b": 4})]), "Done.")
    chat = Chat(model, tools=[add])
    assert [call.result.content for call in chat("Add.").tool_calls] == [3, 7]
    assert chat().text == "Done."


@pytest.mark.parametrize("spec", LOCAL)
@pytest.mark.parametrize("window", [4096, 3000, 6144])
def test_a_cut_prompt_is_caught_and_the_window_learned(server, spec, window):
    server.window = window
    chat = Chat(spec)
    with pytest.raises(ModelError, match="too long"):
        chat("word " * 8000)
    assert (chat.history, chat.provider.window()) == ([], window)
    assert chat("word " * 1000).complete


def test_ask_fits_the_window_that_a_hidden_ollama_is_said_to_have(server, shelf, monkeypatch, caplog):
    server.window = 1024
    monkeypatch.setenv("OLLAMA_CONTEXT_LENGTH", "1024")
    assert shelf.ask("How long do I stir?", "web", model="ollama:local", on_text=[].append).complete
    assert len(server.requests) == 1
    assert "fit the window" in caplog.text


def test_a_reply_to_a_prompt_that_ollama_cut_is_never_shown(server, shelf, monkeypatch):
    monkeypatch.setattr("docshelf.assistant.providers.openai_compatible._SAFE_TOKENS", 600)
    server.window, pieces = 1024, []
    server.script("To the cut prompt.", "To the fitted one.")
    answer = shelf.ask("How long do I stir?", "web", model="openai:local", on_text=pieces.append)
    assert "".join(pieces) == answer.text == "To the fitted one."


@pytest.mark.parametrize(
    ("turn", "message"),
    [
        (Turn(status=404), "ollama pull"),
        (Turn("Half", broken="end"), "broke off"),
        (Turn("Half", broken="error"), "Overloaded"),
    ],
)
def test_failures_are_explained(server, turn, message):
    server.script(turn)
    with pytest.raises(ModelError, match=message):
        Chat("ollama:local")("Hi")


def test_ollama_is_sent_nothing_meant_for_openai(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "my-secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: my-secret")
    Chat("ollama:local")("Hi")
    assert "my-secret" not in str(server.headers)
