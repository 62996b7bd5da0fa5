"""A server that offers only chat completions may cut a prompt, and show it only in its usage."""

import pytest

from docshelf.assistant import Chat
from docshelf.errors import ModelError

pytestmark = pytest.mark.parametrize("spec", ["ollama:local", "openai:local"])


@pytest.fixture(autouse=True)
def gateway(server):
    server.has_ollama_api = False
    server.cuts_silently = True


@pytest.mark.parametrize("size", [512, 1024, 2048, 3000, 4096])
def test_a_whole_prompt_of_a_round_size_is_answered(server, spec, size):
    prompt = "word " * (size * 3 // 4)
    measured = Chat(spec)(prompt).usage.input
    server.counts = lambda tokens: tokens + size - measured
    server.script("Whole.")
    reply = Chat(spec)(prompt)
    assert (reply.text, reply.usage.input) == ("Whole.", size)


# Ollama's later releases cut to just over half of the window: 2,050 of 4,096.
@pytest.mark.parametrize(("window", "words"), [(2050, 5000), (7777, 12_000), (4096, 3400), (3000, 2500)])
def test_a_cut_is_noticed_at_an_odd_size_or_by_a_little(server, spec, window, words):
    server.window = window
    chat = Chat(spec)
    with pytest.raises(ModelError, match="too long"):
        chat("word " * words)
    assert (chat.history, chat.provider.window()) == ([], window)


@pytest.mark.parametrize("counts", [lambda tokens: tokens // 3, lambda tokens: 2345, lambda tokens: 0])
def test_a_server_that_counts_badly_is_asked_about_it_once_at_most(server, spec, counts):
    server.counts = counts
    chat = Chat(spec)
    assert chat("word " * 9000).complete
    asked = len(server.requests)
    assert chat("Again.").complete
    assert len(server.requests) == asked + 1


def test_an_ordinary_prompt_costs_one_request(server, spec):
    Chat(spec)("word " * 3000)
    assert len(server.requests) == 1
