import base64
import socket
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf import DocshelfError
from docshelf.assistant import Chat, Usage
from docshelf.assistant.prefill import starting_with
from docshelf.assistant.providers import provider_for
from docshelf.assistant.providers.base import Finished
from docshelf.errors import ModelError
from tests.support.models.server import CLOUD_MODELS, KEY, MODELS, Turn, text_of

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


@pytest.mark.parametrize("spec", MODELS + CLOUD_MODELS)
def test_a_conversation_streams_and_keeps_its_history(server, spec):
    server.script("Nice to meet you, Ada.", "You are Ada.")
    chat, pieces = Chat(spec, system="Be brief.", history=["Hi", "Hello"]), []
    first = chat("I am Ada.", on_text=pieces.append)
    second = chat("Who am I?")
    assert len(pieces) > 1
    assert "".join(pieces) == first.text == "Nice to meet you, Ada."
    assert [message.text for message in chat.history] == [
        "Hi",
        "Hello",
        "I am Ada.",
        first.text,
        "Who am I?",
        "You are Ada.",
    ]
    assert all(text in str(server.requests[1]) for text in ["Be brief.", "Hello", first.text])
    assert (second.stop_reason, second.complete) == ("end_turn", True)
    assert chat.usage == first.usage + second.usage
    assert second.usage.output == 4


@pytest.mark.parametrize("spec", [None, *CLOUD_MODELS])
def test_the_history_is_cached_by_default(server, spec):
    chat = Chat(spec, system="Be brief.")
    first, second = chat("One"), chat("Two")
    assert (first.usage.cache_read, second.usage.cache_read) == (0, first.usage.cache_write)
    assert first.usage.cache_write > 0
    Chat(spec, system="Be brief.", cache=False)("One")
    assert "cache_control" not in str(server.requests[-1])


def test_thinking_goes_back_unchanged(server):
    chat = Chat()
    chat("One")
    chat("Two")
    assert server.requests[1]["messages"][1]["content"][0]["thinking"] == "Hm."
    chat.history[0] = Chat(history=["Edited"]).history[0]
    with pytest.raises(ModelError, match="earlier turn changed"):
        chat("Three")
    server.violations.clear()


def test_images_are_sent_from_bytes_and_paths(server, model, tmp_path):
    (tmp_path / "photo.txt").write_bytes(b"\xff\xd8\xff\xe0")
    Chat(model)([PNG, tmp_path / "photo.txt", "What are these?"])
    sent = str(server.requests[0])
    assert base64.b64encode(PNG).decode() in sent
    assert "/9j/4A==" in sent
    assert model.startswith("ollama") or ("image/png" in sent and "image/jpeg" in sent)


@pytest.mark.parametrize(
    ("prompt", "message"),
    [("  ", "empty"), (None, "no tool results"), ([b"%PDF"], "not a PNG"), (3, "cannot hold a int")],
)
def test_a_bad_prompt_is_refused_before_it_is_sent(server, prompt, message):
    with pytest.raises(DocshelfError, match=message):
        Chat()(prompt)
    assert server.requests == []


@pytest.mark.parametrize("written", ["The answer is 42.", " 42.", "\nThe answer is 42."])
def test_a_reply_starts_with_its_prefill_once(server, model, written):
    server.script(written)
    chat, pieces = Chat(model), []
    reply = chat("What is it?", prefill="The answer is", on_text=pieces.append)
    assert reply.text == "".join(pieces) == chat.history[-1].text == "The answer is 42."
    assert chat("Go on").complete


@settings(derandomize=True, max_examples=200)
@given(st.text("ab \n", min_size=1).filter(str.strip), st.text("xy \n"), st.booleans(), st.integers(1, 5))
def test_prefill_does_not_depend_on_how_the_stream_is_split(prefill, rest, repeated, size):
    rest = "x" + rest
    written = prefill + rest if repeated else rest
    pieces = [written[start : start + size] for start in range(0, len(written), size)]
    *text, _ = starting_with(prefill, [*pieces, Finished("end_turn", Usage())])
    assert "".join(text) == prefill + rest


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ([Turn(status=429)] * 3, "rate limit"),
        ([Turn(status=529)] * 3, "overloaded"),
        ([Turn("no\nsuch \x1b[2J thing", status=400)], "no such \ufffd\\[2J thing"),
        ([Turn(status=404)], "not found"),
        ([Turn("Half a rep", broken="end")], "broke off"),
        ([Turn("Half a rep", broken="error")], "broke off"),
    ],
)
def test_a_failed_call_leaves_the_history_as_it_was(server, model, turns, message):
    chat = Chat(model, history=["Hi", "Hello"])
    before = list(chat.history)
    server.script(*turns[: 1 if model.startswith("ollama") else None])
    with pytest.raises(ModelError, match=message) as failure:
        chat("Again")
    assert "\n" not in str(failure.value)
    assert chat.history == before
    assert chat("Again").complete


def test_a_passing_rate_limit_is_retried(server):
    server.script(Turn(status=429), Turn(status=529), "Fine")
    assert Chat()("Hi").text == "Fine"


def test_an_interrupted_call_leaves_the_history_as_it_was(server, model):
    def interrupt(text):
        raise KeyboardInterrupt

    chat = Chat(model)
    with pytest.raises(KeyboardInterrupt):
        chat("Hi", on_text=interrupt)
    assert chat.history == []


@pytest.mark.parametrize("spec", MODELS[:3])
def test_cut_off_and_refused_replies_say_so(server, spec):
    server.script(Turn("It was", stop_reason="max_tokens"), Turn(stop_reason="refusal"), Turn(), "Fine")
    chat = Chat(spec)
    cut, refused = chat("One"), chat("Two")
    assert (cut.complete, cut.stop_reason, refused.complete, refused.stop_reason) == (
        False,
        "max_tokens",
        False,
        "refusal",
    )
    assert "cut off" in cut._repr_markdown_()
    assert [message.text for message in chat.history] == ["One", "It was"]
    assert chat("An empty reply").text == ""
    assert chat("Four")._repr_markdown_() == "Fine"


@pytest.mark.parametrize(
    ("spec", "setting"), [(None, "ANTHROPIC_API_KEY"), ("openai:local", "OPENAI_API_KEY")]
)
@pytest.mark.parametrize("key", ["my-secret", "my-secret\nand more"])
def test_a_wrong_key_is_named_but_not_repeated(server, monkeypatch, spec, setting, key):
    monkeypatch.setenv(setting, key)
    with pytest.raises(ModelError, match=setting) as failure:
        Chat(spec)("Hi")
    assert "my-secret" not in str(failure.value)


@pytest.mark.parametrize("spec", [None, "openai:local"])
def test_a_key_from_a_file_with_crlf_works(server, monkeypatch, spec):
    for setting in ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"]:
        monkeypatch.setenv(setting, f"{KEY}\r")
    assert Chat(spec)("Hi").complete


def test_a_server_that_is_down_is_named(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(ModelError, match=r"Cannot reach ollama:x at 127.0.0.1.*ollama serve"):
            Chat("ollama:x")("Hi")


@pytest.mark.parametrize(("cuts", "is_ollama"), [(False, False), (True, False), (True, True)])
def test_a_prompt_past_the_window_is_refused_not_cut(server, model, cuts, is_ollama):
    server.window = 1000 if is_ollama else 1024
    server.cuts_silently, server.is_ollama = cuts and model.startswith("openai"), is_ollama
    with pytest.raises(ModelError, match="too long"):
        Chat(model)("word " * 2000)


def test_offline_allows_only_a_model_on_this_machine(server, monkeypatch):
    monkeypatch.setenv("DOCSHELF_OFFLINE", "1")
    assert Chat()("Hi").complete
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    assert "DOCSHELF_OFFLINE" in provider_for(None).obstacle()


def test_model_specs(monkeypatch):
    monkeypatch.setenv("DOCSHELF_MODEL", "ollama:qwen3:4b")
    assert provider_for(None).model == "qwen3:4b"
    assert provider_for("claude-haiku-5-5").spec == "anthropic:claude-haiku-5-5"
    for spec in ["olama:x", "ollama:", "ollama"]:
        with pytest.raises(ModelError, match="PROVIDER:ID"):
            Chat(spec)
    for host, address in [
        ("box", "http://box:11434"),
        (":80", "http://127.0.0.1:80"),
        ("[::1]", "http://[::1]:11434"),
    ]:
        monkeypatch.setenv("OLLAMA_HOST", host)
        assert provider_for(None).address == address


def test_preview_shows_what_a_call_sends(server):
    chat = Chat("openai:local", system="Be brief.", history=["Hi", "Hello"])
    shown = chat.preview("Why?")
    assert server.requests == []
    chat("Why?")
    assert [line for line in shown.splitlines() if line and line[0] != "="] == text_of(
        server.requests[0]
    ).splitlines()


def test_importing_loads_no_sdk():
    code = (
        "import sys, docshelf.answers.ask, docshelf.answers.conversation;"
        "docshelf.assistant.Chat();"
        "print({'anthropic', 'openai', 'pydantic', 'httpx2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
