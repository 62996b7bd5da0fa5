import json
from itertools import pairwise

import pytest
from selectolax.lexbor import LexborHTMLParser

from docshelf import DocshelfError
from tests.conftest import TIDEWATER, write

QUESTIONS = TIDEWATER.parent / "questions.jsonl"
COOLING = "Let the kiln cool overnight before you open the door, or the draught will crack the pots."
PAGES = {
    "firing.md": f"# Firing\n\nFire twice.\n\n## Cooling\n\n{COOLING}\n",
    "glaze.md": "# Glaze\n\n## Dipping\n\nDip each **bisque** piece "
    "[for three seconds](https://a.example/b), naïvely.\n",
}


@pytest.fixture
def score(shelf, tmp_path):
    """Scores questions on a library that only keywords search, so that each outcome is known."""
    shelf.add(write(tmp_path / "kiln", PAGES), embed=False)

    def run(*lines, encoding="utf-8", newline="\n", **options):
        text = newline.join(
            each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in lines
        )
        (tmp_path / "q.jsonl").write_bytes(text.encode(encoding))
        return shelf.eval(tmp_path / "q.jsonl", **options)

    return run


def test_figures_agree_with_plain_searches(tidewater):
    questions = [json.loads(line) for line in QUESTIONS.read_text().splitlines()]
    result = tidewater.eval(QUESTIONS, budget=80)
    assert [each.mode for each in result.scores] == ["keyword", "semantic", "hybrid"]
    for each in result.scores:
        recall = reciprocal = 0
        for question in questions:
            lines = [(p.page, *p.lines) for p in tidewater.show(question["refs"])]

            def right(passage, lines=lines):
                return [
                    passage.page == page and first <= passage.lines[0] <= last for page, first, last in lines
                ]

            context = tidewater.context(question["question"], budget=80, mode=each.mode)
            recall += sum(map(any, zip(*map(right, context.passages), strict=True))) / len(lines)
            hits = tidewater.search(question["question"], limit=50, mode=each.mode)
            reciprocal += next((1 / n for n, hit in enumerate(hits, 1) if any(right(hit))), 0)
        assert list(each.recall) == [80, 500, 1000, 2000, 4000]
        assert each.recall[80] == pytest.approx(recall / len(questions), abs=0.001)
        assert each.mrr == pytest.approx(reciprocal / len(questions), abs=0.001)
    assert result.recall == result.scores[2].recall[80] < result.scores[2].recall[4000]


def test_misses_come_worst_first(score):
    result = score(
        {"question": "overnight", "refs": ["Cooling", "Dipping"]},
        "",
        {"question": "bisque", "refs": ["kiln/firing.md"]},
        {"question": "overnight", "refs": "kiln/firing.md#firing"},
        {"question": "What is the moon?", "refs": []},
        min_recall=0.5,
    )
    assert (result.questions, result.skipped, result.recall, result.passed) == (3, 1, 0.5, True)
    assert [(each.mode, each.mrr) for each in result.scores] == [("keyword", 0.667)]
    assert "not embedded" in result.notes[0]
    assert [(miss.origin, miss.missing, miss.rank, miss.instead[0]) for miss in result.misses] == [
        ("line 3", ("kiln/firing.md",), None, "kiln/glaze.md#dipping"),
        ("line 1", ("kiln/glaze.md#dipping",), 1, "kiln/firing.md#cooling"),
    ]


@pytest.mark.parametrize(
    ("question", "gold", "recall"),
    [
        ("bisque", {"path": "glaze.md", "text": PAGES["glaze.md"].split("\n")[4]}, 1),
        ("twice", {"path": "firing.md", "heading": "Cooling", "text": COOLING}, 0),
        ("overnight", {"path": "glaze.md", "text": "Dip each bisque piece", "also": [{"text": COOLING}]}, 1),
        ("overnight", {"path": "firing.md", "heading": "cooling", "text": ""}, 1),
        ("twice", {"path": "firing.md", "heading": "Cooling"}, 0),
        ("twice", {"path": "firing.md"}, 1),
    ],
)
def test_the_gold_form(score, question, gold, recall):
    result = score({"question": question, "gold": [gold]})
    assert (result.recall, result.scores[0].mrr) == (recall, recall)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it(score, encoding):
    lines = [{"question": "naïvely", "refs": ["Dipping"]}, {"question": "café", "refs": ["Cooling"]}, ""]
    assert score(*lines, encoding=encoding, newline="\r\n") == score(*lines)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{'question': 1}", "JSON is malformed"),
        ("[" * 100_000, "got `array`"),
        ([], "Expected `object`"),
        ({"question": " ", "refs": []}, "empty"),
        ({"question": "a", "ref": ["Cooling"]}, 'list of "refs"'),
        ({"question": "a", "refs": [1]}, "Expected `str`, got `int`"),
        ({"question": "a", "refs": ["kiln/firing.md#coolin"]}, "Candidates: kiln/firing.md#cooling"),
        ({"question": "a", "gold": [{"text": "a"}]}, "required field `path`"),
        ({"question": "a", "gold": [{"path": "gone.md"}]}, "gone.md"),
        ({"question": "a", "gold": [{"path": "glaze.md", "heading": "Pouring"}]}, "no heading"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_an_error_names_its_line(score, line, message):
    with pytest.raises(DocshelfError, match=f"q.jsonl, line 2: .*{message}"):
        score({"question": "a", "refs": ["Cooling"]}, line)


def test_nothing_to_score_is_an_error(score, shelf, tmp_path):
    for attempt, message in [
        (score, "no question with refs"),
        (shelf.eval, "No saved picks have a question"),
        (lambda: shelf.eval(tmp_path / "missing"), "Cannot read"),
        (lambda: shelf.eval(min_recall=80), "from 0 to 1"),
    ]:
        with pytest.raises(DocshelfError, match=message):
            attempt()


def test_saved_picks_are_questions(score, shelf, tmp_path):
    shelf.add(write(tmp_path / "wheel", {"a.md": "# Centring\n\nBrace your elbows.\n"}), embed=False)
    shelf.picks.save("cool", ["Cooling"], "overnight")
    shelf.picks.save("centre", ["Centring"], "bisque")
    shelf.picks.save("silent", ["Dipping"])
    result = shelf.eval()
    assert (result.questions, result.recall, [miss.origin for miss in result.misses]) == (2, 0.5, ["@centre"])
    assert shelf.eval(library="KILN").recall == 1


def test_the_command_is_a_check_with_a_report(score, cli, tmp_path):
    markup = "<script>alert(1)</script>"
    score({"question": "overnight", "refs": ["Cooling"]}, {"question": markup, "refs": ["Cooling"]})
    assert (
        json.loads(cli("eval", tmp_path / "q.jsonl", "--min-recall", 0.5, "--json").stdout)["recall"] == 0.5
    )
    failed = cli("eval", tmp_path / "q.jsonl", "--min-recall", 0.6, "--html", tmp_path / "r.html", status=1)
    assert "0.500, below 0.6" in failed.stderr and "line 2, rank over 50" in failed.stdout
    page = LexborHTMLParser((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert not page.css("script") and page.css_first(".miss strong").text() == markup
    label = next(text for text in page.css("svg text") if text.text() == "1.0")
    points = [(float(dot.attributes["cx"]), float(dot.attributes["cy"])) for dot in page.css("circle")]
    assert len(points) == 4 and points == sorted(points) and points[0][1] > float(label.attributes["y"])


@pytest.mark.parametrize(("least", "verdict"), [(0, None), (0.5, "Passed."), (0.6, "Failed.")])
def test_the_report_says_what_the_terminal_says(score, least, verdict):
    found, missed = ({"question": text, "refs": ["Cooling"]} for text in ("overnight", "dipping"))
    result = score(found, missed, {"question": "moon", "refs": []}, min_recall=least)
    page = LexborHTMLParser(result.html())
    assert "2 questions (1 more has no right place)" in page.css_first("main p").text()
    assert [each.text() for each in page.css(".verdict")] == [f"{verdict} {result.verdict}"] * bool(verdict)
    assert ("0.500, below 0.6" in result.verdict) == (verdict == "Failed.")
    assert [each.text() for each in page.css(".note code")] == ["docshelf embed kiln"]


@pytest.mark.parametrize("budget", [1, 499, 1900, 2000, 4001, 10**9])
def test_the_labels_of_the_axis_keep_apart(score, budget):
    page = LexborHTMLParser(score({"question": "overnight", "refs": ["Cooling"]}, budget=budget).html())
    places = [float(each.attributes["x"]) for each in page.css('svg text[y="270"]')]
    assert len(places) > 1 and all(right - left > 60 for left, right in pairwise(places))
    assert f"Budget {budget:,}" in [each.text() for each in page.css("svg text")]
