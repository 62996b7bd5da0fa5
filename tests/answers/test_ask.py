import json
from dataclasses import dataclass

import pytest

from docshelf import DocshelfError
from docshelf.answers.ask import answer_from
from docshelf.errors import ModelError
from tests.support.models.server import CLOUD_MODELS, MODELS, Cite, Turn, passages, text_of

UNANSWERED = "How do I export Prometheus metrics to Grafana?"
QUESTION = "How do I set a timeout?"
SETTING = "web/timeouts.md#setting-a-timeout"
PASSWORDS = "web/auth.md#passwords"


@dataclass
class Default:
    seconds: int


def refs(*names):
    return json.dumps({"refs": names})


@pytest.mark.parametrize("spec", MODELS + CLOUD_MODELS)
def test_an_answer_streams_and_cites_its_context(server, shelf, spec):
    pieces = []
    answer = shelf.ask(QUESTION, "web", picks=["Passwords"], model=spec, on_text=pieces.append)
    assert "".join(pieces) == answer.text
    assert answer.text.startswith(
        "The docs say: Give `password` to log in. It is never written to the log. [1]"
    )
    assert [ref for ref, _ in passages(server.requests[0])] == [p.ref for p in answer.context.passages]
    assert [citation.ref for citation in answer.citations] == [p.ref for p in answer.context.passages[:2]]
    assert all(citation.quote in shelf.read(citation.ref) for citation in answer.citations)
    assert answer.citations[0].url.endswith("auth.md#passwords")
    assert (answer.complete, answer.quotations, answer.model) == (True, False, spec)
    assert answer.usage.output > 0
    assert "do not answer the question, say so" in str(server.requests[0])


def test_only_picks_are_worth_caching(server, shelf):
    shelf.ask(QUESTION, "web")
    shelf.ask(QUESTION, "web", picks=["Passwords"])
    assert "cache_control" not in str(server.requests[0])
    assert "cache_control" in server.requests[1]["messages"][0]["content"][0]


@pytest.mark.parametrize(
    ("turn", "complete", "note"),
    [
        (Turn([Cite("Use patience=3.", quote="patience=3")]), True, "Left out 1 citation"),
        (Turn("Pass", stop_reason="max_tokens"), False, "cut off"),
        (Turn("Pass", stop_reason="model_context_window_exceeded"), False, "cut off"),
        (Turn(stop_reason="refusal"), False, "refused"),
    ],
)
def test_a_doubtful_answer_says_so(server, shelf, turn, complete, note):
    server.script(turn)
    answer = shelf.ask(QUESTION, "web")
    assert (answer.complete, answer.citations) == (complete, ())
    assert note in answer._repr_markdown_()


@pytest.mark.parametrize("options", [{}, {"suggest": True}, {"explore": True}])
def test_with_no_key_the_answer_is_quotations(no_key, server, shelf, options):
    answer = shelf.ask(QUESTION, "web", **options)
    assert answer.quotations
    assert answer.text.startswith("Quotations")
    assert "> fetch(url, timeout=10)" in answer.text
    assert SETTING in [citation.ref for citation in answer.citations]
    assert "ANTHROPIC_API_KEY" in answer.notes[-1]
    assert server.requests == []
    with pytest.raises(ModelError, match="ANTHROPIC_API_KEY"):
        shelf.ask(QUESTION, "web", cls=Default)


def test_an_empty_question_is_refused(server, shelf):
    with pytest.raises(DocshelfError, match="empty"):
        shelf.ask(" ", "web")


def test_the_context_is_fitted_to_a_small_window(server, shelf, model, caplog):
    context = shelf.context("How long do I stir?", "web", picks=["Passwords"])
    server.window = 1000
    answer = answer_from(context, "How long do I stir?", model)
    assert 1 < len(answer.context.passages) < len(context.passages)
    assert answer.context.passages == context.passages[: len(answer.context.passages)]
    assert len(passages(server.requests[-1])) == len(answer.context.passages)
    assert "fit the window" in caplog.text
    with pytest.raises(ModelError, match="too long"):
        shelf.ask(QUESTION, "web", picks=["Recipes"], model=model)


def test_a_stated_window_leaves_room_for_the_reply(server, shelf):
    server.window = 1200
    answer = shelf.ask("How long do I stir?", "web", model="openai:local")
    assert len(server.requests) == 2
    assert answer.context.tokens < 700


def test_a_streamed_reply_to_a_cut_prompt_is_withdrawn(server, shelf):
    server.window, server.cuts_silently = 1024, True
    with pytest.raises(ModelError, match="Disregard"):
        shelf.ask("How long do I stir?", "web", model="openai:local", on_text=[].append)


def test_a_structured_answer(server, shelf, model):
    server.script('{"seconds": 5}')
    assert shelf.ask("What is the default timeout?", "web", model=model, cls=Default) == Default(5)
    assert "five seconds" in text_of(server.requests[0])


def test_show_prompt_shows_what_ask_sends(server, shelf, model):
    shown = shelf.show_prompt(QUESTION, "web", model=model)
    assert server.requests == []
    shelf.ask(QUESTION, "web", model=model)
    assert all(ref in shown and text in shown for ref, text in passages(server.requests[0]))
    assert f"Question: {QUESTION}" in shown
    assert "do not answer the question, say so" in shown


def test_suggestions_are_checked(server, shelf, model, caplog):
    server.script(refs(SETTING, "web/made-up.md", "private/notes.md", "web/recipes.md", "Passwords", SETTING))
    assert [s.ref for s in shelf.suggest(QUESTION, "web", budget=300, model=model)] == [SETTING, PASSWORDS]
    assert all(section.ref in text_of(server.requests[0]) for section in shelf.toc("web"))
    assert len(caplog.records) == 3


def test_suggestions_are_shown_and_become_picks(server, shelf):
    server.script(refs(SETTING))
    steps = []
    answer = shelf.ask(QUESTION, "web", picks=["Passwords"], suggest=True, on_step=steps.append)
    assert [passage.ref for passage in answer.context.passages if passage.picked] == [PASSWORDS, SETTING]
    assert [section.ref for section in answer.suggested] == [SETTING]
    assert len(steps) == 1
    assert SETTING in steps[0]


def test_a_large_toc_is_shortlisted(server, shelf, monkeypatch):
    monkeypatch.setattr("docshelf.answers.suggest.TOC_TOKENS", 100)
    server.script(refs())
    assert shelf.suggest("How long do I stir squash?", "web") == []
    listed = [
        section.ref for section in shelf.toc("web") if f"{section.ref} |" in text_of(server.requests[0])
    ]
    assert {"web/recipes.md#recipes", "web/recipes.md#cooking-squash"} <= set(listed)
    assert len(listed) < 8


def test_explore_searches_reads_and_cites_what_it_read(server, shelf, model):
    server.script(
        Turn("Let me look.", [("search", {"query": "upload a file"}), ("toc", {"within": "web/auth"})]),
        Turn(calls=[("read", {"ref": PASSWORDS})]),
    )
    steps = []
    answer = shelf.ask("Stir rice?", "web", budget=200, model=model, explore=True, on_step=steps.append)
    assert steps == [
        "Searching for upload a file",
        "Reading the table of contents of web/auth",
        f"Reading {PASSWORDS}",
    ]
    assert "web/async.md#async-uploads" in dict(passages(server.requests[1]))
    assert f"{PASSWORDS} | Authentication > Passwords" in text_of(server.requests[1])
    assert [citation.ref for citation in answer.citations] == [PASSWORDS]
    assert answer.context.passages[-1].ref == PASSWORDS
    assert answer.text.startswith("The docs say")


@pytest.mark.parametrize(
    ("call", "weak"), [(("search", {"query": UNANSWERED}), True), (("read", {"ref": PASSWORDS}), False)]
)
def test_explore_is_weak_until_it_finds_something_better(server, shelf, call, weak):
    server.script(Turn(calls=[call]))
    answer = shelf.ask(UNANSWERED, "web", budget=200, explore=True)
    assert (answer.context.weak, str(answer.notes).count("match is weak")) == (weak, int(weak))


def test_a_weak_match_is_told_once(server, shelf, caplog):
    for answer in shelf.ask(UNANSWERED, "web"), shelf.chat("web").ask(UNANSWERED):
        assert str(answer.notes).count("match is weak") == 1
    assert "match is weak" not in caplog.text
    shelf.show_prompt(UNANSWERED, "web")
    assert caplog.text.count("match is weak") == 1


def test_explore_stays_within_its_libraries_and_tokens(server, shelf, tmp_path):
    (tmp_path / "secret.md").write_text("# Secret\n\n7431")
    reads = [("read", {"ref": ref}) for ref in ["private/notes.md", str(tmp_path / "secret.md"), "Recipes"]]
    server.script(Turn(calls=[*reads, ("toc", {"within": "private"})]))
    shelf.ask(QUESTION, "web", budget=150, explore=True)
    assert [block.get("is_error") for block in server.requests[1]["messages"][-1]["content"]] == [True] * 4
    assert "7431" not in str(passages(server.requests[1]))
    assert "Read a subsection" in text_of(server.requests[1])


@pytest.mark.parametrize(("budget", "steps"), [(4000, 3), (200, 50)])
def test_explore_must_answer_at_its_limits(server, shelf, monkeypatch, budget, steps):
    monkeypatch.setenv("DOCSHELF_MAX_EXPLORE_STEPS", str(steps))
    call = ("toc", {"within": "recipes"})
    server.default = lambda body: (
        "Little." if body.get("tool_choice") == {"type": "none"} else Turn(calls=[call] * 2)
    )
    answer = shelf.ask(QUESTION, "web", budget=budget, explore=True)
    assert (answer.text, answer.complete) == ("Little.", True)
    assert len(server.requests) <= 4
    assert len(text_of(server.requests[-1])) // 4 <= 5 * budget + 100  # the question and the notices


def test_explore_without_native_tools_answers_from_one_search(server, shelf, caplog):
    server.has_tools = False
    assert shelf.ask(QUESTION, "web", model="ollama:local", explore=True).citations
    assert "no native tools" in caplog.text
