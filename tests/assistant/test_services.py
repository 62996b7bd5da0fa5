"""Each service's own demands, which the stand-in makes as its documentation and its users report them."""

import pytest
from pydantic import create_model

from docshelf.assistant import Chat
from docshelf.assistant.providers import provider_for
from docshelf.errors import ModelError
from tests.support.models.server import OPENAI_MODEL, Turn

IMITATORS = ["gemini-3-pro", "gemini-3-flash", "deepseek-v4-pro", "google/gemini-3-pro", "magistral-medium"]
Sum = create_model("Sum", total=int)


def add(a: int, b: int = 1):
    """Add two numbers."""
    return a + b


def two_steps(server, spec):
    server.script(
        Turn(calls=[("add", {"a": 1, "b": 2}), ("add", {"a": 3})]),
        Turn("Once more.", [("add", {"a": 3, "b": 4})]),
        "The sum is seven.",
    )
    chat, results = Chat(spec, tools=[add]), []
    last = chat.toolloop(
        "Add.", trace=lambda reply: results.extend(c.result.content for c in reply.tool_calls)
    )
    assert (results, last.text, last.complete) == ([3, 4, 7], "The sum is seven.", True)
    assert chat("Thanks.").complete
    return chat


@pytest.mark.parametrize("name", IMITATORS)
def test_thinking_goes_back_after_a_call(server, name):
    two_steps(server, f"openai:{name}")


@pytest.mark.parametrize("first", ["openai:deepseek-v4-pro", OPENAI_MODEL, "claude-sonnet-5-6"])
def test_one_apis_thinking_is_not_sent_to_another(server, first):
    history = two_steps(server, first).history
    for other in ["ollama:local", "claude-haiku-4-5" if "openai" in first else "openai:local"]:
        assert Chat(other, tools=[add], history=history)("Again.").complete


@pytest.mark.parametrize(
    ("address", "own"),
    [
        ("", True),
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1/", True),
        ("https://api.openai.com.example/v1", False),
        ("http://127.0.0.1:8080/v1", False),
    ],
)
def test_openais_own_service_gets_the_responses_api(monkeypatch, address, own):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    provider = provider_for(OPENAI_MODEL)
    assert provider.uses_responses == own
    assert provider.client.base_url.host  # making a client sends nothing


def test_openai_keeps_nothing_and_gets_its_reasoning_back(server, own_openai):
    two_steps(server, own_openai)
    assert (server.refusals, {body["store"] for body in server.requests}) == ([], {False})
    assert [item.get("type") for item in server.requests[-1]["input"]].count("reasoning") == 3
    assert Chat(own_openai, max_tokens=5)("Hi").complete


@pytest.mark.parametrize("has_responses", [True, False])
def test_a_gateway_to_openai_is_asked_as_it_wants(server, has_responses):
    server.has_responses = has_responses
    two_steps(server, OPENAI_MODEL)
    assert (len(server.refusals), "input" in server.requests[-1]) == (1, has_responses)
    assert Chat(OPENAI_MODEL, max_tokens=50)("Hi").complete


@pytest.mark.parametrize("spec", ["openai:local", "ollama:local"])
@pytest.mark.parametrize("reason", ["error", "insufficient_system_resource", "model_length", "abort"])
def test_an_unknown_ending_is_not_a_complete_reply(server, spec, reason):
    server.has_ollama_api = False
    server.script(Turn("It is", [("add", {"a": 1})], stop_reason=reason))
    reply = Chat(spec, tools=[add])("Add.")
    assert not reply.complete and reply.tool_calls[0].result.error
    assert "incomplete" in reply._repr_markdown_()


@pytest.mark.parametrize("reason", ["eos", "STOP"])
def test_another_word_for_the_end_is_complete(server, reason):
    server.script(Turn("Done.", stop_reason=reason))
    assert Chat("openai:local")("Hi").complete


@pytest.mark.parametrize("text", ["", "Half"])
def test_an_error_within_a_stream_is_given_in_the_servers_words(server, model, text):
    server.script(Turn(text, broken="error"))
    with pytest.raises(ModelError, match=r"broke off \(Overloaded\)") as failure:
        Chat(model)("Hi")
    assert "KEY" not in str(failure.value)


def test_an_empty_account_is_not_told_to_wait(server):
    server.script(*[Turn("You exceeded your current quota, please check your plan.", status=429)] * 3)
    with pytest.raises(ModelError, match="billing"):
        Chat("openai:local")("Hi")


@pytest.mark.parametrize("spec", ["openai:deepseek-v4-pro", "bedrock:global.anthropic.claude-sonnet-5-6"])
def test_a_refused_schema_is_asked_for_in_words_and_not_tried_again(server, spec):
    server.script('{"total": "many"}', '{"total": 3}')
    assert Chat(spec).structured("1 + 2?", Sum).total == 3
    assert len(server.refusals) == 1


def test_a_schema_that_is_too_complex_to_compile_falls_back(server, model):
    server.script(Turn("The compiled grammar is too large", status=400), '{"total": 3}')
    assert Chat(model).structured("1 + 2?", Sum).total == 3


def test_a_refusal_that_is_not_about_the_schema_is_reported(server):
    server.script(*[Turn("No such deployment", status=400)] * 2)
    with pytest.raises(ModelError, match="No such deployment"):
        Chat("openai:local").structured("1 + 2?", Sum)


def test_a_tool_that_cannot_be_forced_is_asked_for(server):
    server.script(Turn(calls=[("add", {"a": 1})]))
    (call,) = Chat("openai:deepseek-v4-pro", tools=[add])("Go.", tool_choice="add").tool_calls
    assert call.result.content == 2


@pytest.mark.parametrize(
    ("field", "count", "enforced"),
    [((int, 0), 24, True), ((int, 0), 25, False), (int | str, 16, True), (int | str, 17, False)],
)
@pytest.mark.parametrize("nested", [False, True])
def test_claude_is_held_to_a_schema_within_its_limits(server, field, count, enforced, nested):
    values = {f"f{number}": 1 for number in range(count)}
    form = create_model("Form", **dict.fromkeys(values, field))
    wanted = create_model("Forms", all=list[form])(all=[values]) if nested else form(**values)
    server.script(wanted.model_dump_json())
    assert Chat().structured("Fill it in.", type(wanted)) == wanted
    assert ["output_config" in body for body in server.requests] == [enforced]


@pytest.mark.parametrize(
    ("name", "earlier"),
    [
        ("us.anthropic.claude-sonnet-4-6", True),
        ("eu.anthropic.claude-haiku-4-5-20251001-v1:0", True),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", True),
        ("arn:aws:bedrock:us-east-1:1:application-inference-profile/abc", True),
        ("us.anthropic.claude-opus-4-7", False),
        ("global.anthropic.claude-sonnet-5-5", False),
    ],
)
def test_bedrock_is_sent_a_version_that_the_model_takes(server, name, earlier):
    assert Chat(f"bedrock:{name}")("Hi").complete
    assert server.requests[0]["anthropic_version"].startswith("bedrock") == earlier


@pytest.mark.parametrize(
    "template", ["{{ if and $.IsThinkSet (not $.Think ) }}<think></think>{{ end }}", "{{ .Thinking }}<think>"]
)
def test_ollamas_thinking_neither_fills_the_window_nor_enters_the_answer(server, template):
    server.ollama_model["template"] = template
    server.script("Hello.")
    reply = Chat("ollama:local")("Hi")
    assert (reply.text, reply.complete) == ("Hello.", True)
    assert server.requests[0].get("think", True) == ("$.Think" not in template)


@pytest.mark.parametrize("spec", ["ollama:local", "openai:local"])
def test_ollama_is_given_room_and_is_not_made_to_reload(server, spec):
    server.is_ollama = server.cuts_silently = True
    for _ in range(2):
        assert Chat(spec)("word " * 8000).usage.input > 10_000
    assert server.ollama_loads == [4096, 16_384]


@pytest.mark.parametrize(
    ("setting", "value", "window"),
    [("ollama_default", 65_536, 65_536), ("window", 8192, 8192), ("ollama_memory", 4096, 4096)],
)
def test_ollamas_window_is_what_the_server_and_the_model_allow(server, setting, value, window):
    setattr(server, setting, value)
    chat = Chat("ollama:local")
    assert chat("Hi").complete
    assert chat.provider.window() == server.ollama_loads[-1] == window


def test_an_image_that_ollama_would_drop_is_refused(server):
    server.ollama_model["capabilities"] = ["completion"]
    with pytest.raises(ModelError, match="cannot see"):
        Chat("ollama:local")([b"GIF89a", "What is this?"])
