"""What an answer shows of its sources is true: the quote, the version, and the text itself."""

import json

import pytest

from docshelf import DocshelfError, Shelf
from docshelf.cli import main
from tests.answers.test_ask import Default, refs
from tests.conftest import write
from tests.support.models.server import Turn, passages
from tests.support.projects import project, server

__all__ = ["project", "server"]

pytestmark = pytest.mark.usefixtures("model_server")
QUESTION = "How hot do I fire it?"
MISMATCH = "These docs are of clay-kiln 2.0, but this project uses 1.5."
PAGES = {"docs/a.md": "# Firing\n\nFire it hot, at 900 degrees.\n\n# Glaze\n\nDip the pot in glaze once.\n"}


@pytest.fixture
def shelf(server, tmp_path):
    server.publish("clay-kiln", "2.0", PAGES)
    with Shelf(tmp_path / "home") as stocked:
        stocked.add("pypi:clay-kiln", embed=False, follow=False)
        yield stocked


@pytest.fixture
def run(shelf, capsys):
    def run(*arguments):
        assert main(arguments) == 0
        return capsys.readouterr()

    return run


@pytest.fixture
def other_version(shelf, project):
    write(project, {"requirements.txt": "clay-kiln==1.5"})  # which the index does not have


def test_a_bare_number_is_shown_without_a_quote(model_server, run):
    model_server.default = lambda body: "Fire it for 900 years [1]."
    asked = ("ask", QUESTION, "--pick", "Firing", "--model", "openai:local")
    assert '"' not in run(*asked).out
    (citation,) = json.loads(run(*asked, "--json").out)["citations"]
    assert (citation["ref"].partition("#")[2], citation["quote"]) == ("firing", "")


def test_a_report_gives_no_quote_that_the_model_did_not(model_server, shelf):
    model_server.default = lambda body: "Fire it for 900 years [1]."
    report = shelf.compare(QUESTION, picks=["Firing"], model="openai:local").html()
    assert "900 years [1]" in report and "<li title" not in report
    assert "clay-kiln 2.0" in report and "(version 2.0)" in report


def test_the_model_is_told_the_version_and_citations_carry_it(model_server, shelf):
    for model in ["claude-sonnet-5-6", "openai:local", "ollama:local"]:
        answer = shelf.ask(QUESTION, model=model)
        assert "Firing (version 2.0)" in str(model_server.requests[-1])
        assert {citation.version for citation in answer.citations} == {"2.0"}
        assert "#firing` (version 2.0)" in answer._repr_markdown_()


def test_an_answer_that_cites_nothing_names_its_version(model_server, shelf, run):
    model_server.default = lambda body: "I cannot tell."
    assert "Docs: clay-kiln 2.0\n" in run("ask", QUESTION).out
    assert json.loads(run("ask", QUESTION, "--json").out)["versions"] == ["clay-kiln 2.0"]
    assert "Docs: clay-kiln 2.0" in shelf.ask(QUESTION)._repr_markdown_()
    assert "Docs: clay-kiln 2.0\n" in run("compare", QUESTION, "--pick", "Glaze", "--no-answers").out


def test_each_source_names_its_version(run, monkeypatch):
    assert "#firing (version 2.0)\n" in run("ask", QUESTION).out
    assert "#glaze (version 2.0)\n" in run("compare", QUESTION, "--pick", "Glaze").out
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "#firing (version 2.0)\n" in run("ask", QUESTION, "--model", "openai:x").out


def test_every_turn_says_that_the_project_uses_another_version(shelf, other_version):
    chat = shelf.chat()
    answers = [chat.ask(QUESTION), chat.ask("And glaze?"), shelf.chat(resume="").ask("Sure?")]
    assert answers[-1].context.passages == ()  # it rests on the earlier ones
    for answer in answers:
        assert (answer.notes.count(MISMATCH), answer.versions) == (1, ("clay-kiln 2.0",))


def test_every_way_of_asking_says_it(model_server, shelf, other_version, caplog):
    answers = [shelf.ask(QUESTION), shelf.ask(QUESTION, explore=True)]
    answers += [side.answer for side in shelf.compare(QUESTION, picks=["Glaze"]).sides]
    assert [answer.notes.count(MISMATCH) for answer in answers] == [1] * 5
    caplog.clear()
    model_server.script('{"seconds": 5}')
    shelf.ask(QUESTION, cls=Default)
    assert MISMATCH in caplog.messages


def test_it_is_said_of_a_library_that_only_a_pick_or_a_later_step_reaches(
    model_server, shelf, other_version, tmp_path
):
    shelf.add(
        write(tmp_path / "tea", {"a.md": "# Tea\n\n" + "Steep the tea for a while. " * 12}), embed=False
    )
    model_server.script(Turn(calls=[("read", {"ref": "Glaze"})]))
    answer = shelf.ask("Steep tea?", budget=100, explore=True)
    assert "clay-kiln" not in str(passages(model_server.requests[0]))
    assert MISMATCH in answer.notes
    assert MISMATCH in shelf.compare("Steep tea?", picks=["Glaze"], budget=100, answers=False).notes


def test_a_chat_follows_an_upgrade(model_server, shelf, server):
    chat = shelf.chat()
    chat.ask("How do I fire and glaze it?")
    server.publish("clay-kiln", "3.0", {"docs/a.md": PAGES["docs/a.md"].replace("900", "9000")})
    shelf.refresh("clay-kiln")
    answer = chat.ask(QUESTION)
    assert [text for _, text in passages(model_server.requests[-1]) if "degrees" in text] == [
        "Fire it hot, at 9000 degrees."
    ]
    assert answer.versions == ("clay-kiln 3.0",)


@pytest.mark.parametrize("picks", [[], ["Timeout"]])
@pytest.mark.parametrize("resumed", [False, True])
def test_a_chat_cannot_cite_what_was_edited_away(model_server, shelf, tmp_path, caplog, picks, resumed):
    page = "# Timeout\n\nThe **timeout** is {}\n\n# Retries\n\nA [timeout](a.md) is not retried.\n"
    shelf.add(notes := write(tmp_path / "notes", {"a.md": page.format(5)}), embed=False)
    chat = shelf.chat("notes", picks, model="openai:local")
    chat.ask("What is the timeout?")
    write(notes, {"a.md": page.format(50)})
    (shelf.chat(resume="") if resumed else chat).ask("What is the timeout now?")
    sent = [text.split()[-1] for _, text in passages(model_server.requests[-1])]
    assert sent == ["retried.", "50"]
    assert "no longer sees 1 earlier passage." in caplog.text


def test_a_context_takes_the_models_suggestions(model_server, shelf):
    model_server.script(refs("Glaze", "Nowhere"))
    steps = []
    context = shelf.context(QUESTION, suggest=True, model="ollama:local", on_step=steps.append)
    assert [(p.headings[-1], p.picked) for p in context.passages] == [("Glaze", True), ("Firing", False)]
    assert len(steps) == len(model_server.requests) == 1
    assert context.text == shelf.context(QUESTION, picks=["Glaze"]).text


def test_suggestions_follow_the_users_picks_within_the_budget(model_server, shelf):
    model_server.default = lambda body: refs("Glaze")
    roomy = shelf.context(QUESTION, picks=["Firing"], suggest=True, format="xml")
    assert [p.headings[-1] for p in roomy.passages if p.picked] == ["Firing", "Glaze"]
    assert roomy.text.startswith("<documents>")
    for format in ("markdown", "xml"):
        model_server.script('{"refs": ["Glaze"]}')
        budget = shelf.context(picks=["Firing", "Glaze"], format=format).tokens - 1
        tight = shelf.context(QUESTION, picks=["Firing"], budget=budget, suggest=True, format=format)
        assert [p.headings[-1] for p in tight.passages if p.picked] == ["Firing"]


def test_no_model_is_asked_to_suggest_for_no_question(model_server, shelf):
    with pytest.raises(DocshelfError, match="question is empty"):
        shelf.context(picks=["Firing"], suggest=True)
    assert model_server.requests == []
