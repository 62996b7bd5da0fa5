import json
from dataclasses import asdict

import pytest
from selectolax.lexbor import LexborHTMLParser

from docshelf.cli import main
from docshelf.errors import BudgetError
from tests.conftest import write
from tests.support.models.server import Turn, model_server, passages

__all__ = ["model_server"]

QUESTION = "How do I give up early on a declined card?"
RIGHT = "tidewater/guide/retries.md#giving-up-early"
UNRELATED = "tidewater/guide/scheduling.md#recurring-jobs"


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setenv("DOCSHELF_OFFLINE", "1")


def test_each_side_is_the_context_that_the_user_would_get(tidewater, no_model):
    picks = [RIGHT, UNRELATED]
    result = tidewater.compare(QUESTION, picks=picks, budget=250)
    expected = {
        "picked": tidewater.context(None, picks=picks, budget=250),
        "searched": tidewater.context(QUESTION, budget=250),
        "combined": tidewater.context(QUESTION, picks=picks, budget=250),
    }
    assert [(side.name, side.tokens, side.passages, side.answer) for side in result.sides] == [
        (name, context.tokens, context.passages, None) for name, context in expected.items()
    ]
    assert "No model was asked" in result.notes[-1]

    right, unrelated = result.picks
    refs = [hit.ref for hit in tidewater.search(QUESTION, limit=50)]
    assert (right.found, right.rank) == (1, refs.index(RIGHT) + 1)
    assert unrelated.found == 0 and 0 < result.found < 1
    assert result.sides[0].overlap == {"searched": result.found, "combined": 1}
    assert {extra.ref for extra in result.extras} == set(result.sides[1].sections) - {RIGHT}
    assert all(extra.rank == refs.index(extra.ref) + 1 for extra in result.extras)


def test_trimmed_markup_does_not_count_as_missed(shelf, tmp_path):
    page = (
        "# Kiln\n\n## Cooling\n\n"
        "Let the **kiln** cool [overnight](https://kiln.example/a/b) &amp; <em>wait</em>.\n\n"
        "| Cone | Degrees |\n|------|------|\n| 6    | 1222 |\n\n"
        "### Fan\n\n```python\n# cool\nfan.start()\n```\n"
    )
    shelf.add(write(tmp_path / "kiln", {"a.md": page}))
    result = shelf.compare("cooling the kiln", picks="Cooling", answers=False)
    assert (result.found, result.extras, result.notes) == (1, (), ())


def test_part_of_a_pick_is_found(tidewater):
    result = tidewater.compare(QUESTION, picks=["tidewater/guide/workers.md"], budget=400, answers=False)
    inside = [p for p in result.sides[1].passages if p.page == "guide/workers.md"]
    size = sum(len(p.text) for p in inside) / len(tidewater.read("tidewater/guide/workers.md"))
    assert result.found == pytest.approx(size, abs=0.15)
    with pytest.raises(BudgetError, match="The picks need"):
        tidewater.compare(QUESTION, picks=["tidewater/guide/retries.md"], budget=20)


def test_each_side_is_answered_from_its_own_context(tidewater, model_server):
    suggested = "tidewater/guide/retries.md#dead-letters"
    model_server.script(json.dumps({"refs": [suggested]}))
    tidewater.picks.save("mine", [UNRELATED])
    result = tidewater.compare(QUESTION, picks=["@mine"], budget=300, suggest=True)
    assert [side.name for side in result.sides] == ["picked", "searched", "combined", "suggested"]
    assert result.sides[3].sections == (suggested,)
    for side, request in zip(result.sides, model_server.requests[1:], strict=True):
        assert [ref for ref, _ in passages(request)] == [passage.ref for passage in side.passages]
        assert side.answer.citations[0].ref == side.sections[0] and side.answer.usage.output
    last, asked = result.sides[3].answer.usage, len(json.dumps(model_server.requests[-1])) // 4
    assert last.total - last.output > asked  # choosing the sections is counted too
    assert json.loads(json.dumps(asdict(result)))["sides"][0]["answer"]["citations"][0]["ref"] == UNRELATED


def test_a_failing_model_costs_only_the_answers(tidewater, model_server):
    model_server.script("Fine.", Turn("No credit left", status=400))
    result = tidewater.compare(QUESTION, picks=[RIGHT])
    assert [bool(side.answer) for side in result.sides] == [True, False, False]
    assert "No credit left" in result.notes[-1] and result.found == 1
    tidewater.compare(QUESTION, picks=[RIGHT], answers=False)
    assert len(model_server.requests) == 2


def test_the_report_keeps_text_as_text(shelf, tmp_path, model_server):
    markup = '"><script>alert(1)</script><img src=x>'
    shelf.add(write(tmp_path / "kiln", {"a.md": f"# `{markup}`\n\n```html\n</pre>{markup}\x1b[2J\n```\n"}))
    model_server.default = f"**Bold** {markup} ![x](https://kiln.example/x.png) [y](javascript:alert(1))"
    report = shelf.compare(f"</title>{markup}", picks=["kiln/a.md"]).html()
    page = LexborHTMLParser(report)
    assert not page.css("script, img, link, [src]") and "\x1b" not in report
    assert all(link.attributes["href"].startswith("file:") for link in page.css("a"))
    assert page.css_first("h1").text() == f"</title>{markup}"
    assert markup in page.css_first("pre").text() and page.css_first(".answer strong").text() == "Bold"


def test_the_command(tidewater, cli, tmp_path, no_model):
    given = ("compare", QUESTION, "--pick", RIGHT, "--budget", 300)
    shown = cli(*given, "--html", tmp_path / "report.html")
    assert shown.stdout.split("\n")[0].split() == ["Budget", "300", "picked", "searched", "combined"]
    assert "Search alone found 100%" in shown.stdout and "No model was asked" in shown.stderr
    result = tidewater.compare(QUESTION, picks=[RIGHT], budget=300)
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == result.html()
    failed = cli(*given, "--json", "--html", tmp_path / "no" / "report.html", status=1)
    assert json.loads(failed.stdout) == json.loads(json.dumps(asdict(result)))
    assert "Cannot write" in failed.stderr
    assert "--pick" in cli("compare", QUESTION, status=2).stderr


def test_the_command_gives_each_notice_once(shelf, tmp_path, capsys):
    page = "".join(f"# Kiln {n}\n\nFire kiln {n} slowly.\n\n" for n in range(400))
    shelf.add(write(tmp_path / "kilns", {"all.md": page}), embed=False)
    assert main(["compare", "Can Grafana plot Prometheus metrics?", "--pick", "Kiln 7", "--no-answers"]) == 0
    told = capsys.readouterr().err
    assert (told.count("not embedded"), told.count("match is weak")) == (1, 1)


def test_the_figures_add_up(shelf, tmp_path, cli):
    few, many = (
        "Extraordinarily uninterrupted overnight cooling works.",
        "a b c d e f g h i j k l m n o p q r s t u v w x y z 12",
    )
    shelf.add(
        write(tmp_path / "kiln", {"a.md": f"# Cooling\n\n{few}\n", "b.md": f"# Letters\n\n{many}\n"}),
        embed=False,
    )
    result = shelf.compare("overnight", picks=["Cooling", "Letters"], answers=False)
    first, second = result.picks
    assert (first.tokens, first.found_tokens, second.found_tokens) == (second.tokens, first.tokens, 0)
    assert result.found == 0.5
    total = [str(2 * first.tokens), str(first.tokens), "50%"]
    assert [each.text() for each in LexborHTMLParser(result.html()).css("tfoot .number")] == total
    shown = cli("compare", "overnight", "--pick", "Cooling", "--pick", "Letters", "--no-answers").stdout
    assert [*total, "In", "all"] in map(str.split, shown.splitlines())
