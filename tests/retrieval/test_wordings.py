"""Other wordings, questions in two parts, operators, and what must not crowd out a guide."""

import json

import pytest

from docshelf import DocshelfError
from tests.conftest import write

VAGUE = "my colleague says it went all wrong last night"
GUESS = "dead letters after the last attempt"


def first(found):
    return getattr(found, "passages", found)[0].ref.partition("#")[2]


def test_a_wording_supplies_the_docs_words(tidewater, cli):
    assert first(tidewater.search(VAGUE)) != "dead-letters" and tidewater.context(VAGUE).weak
    context = tidewater.context(VAGUE, also=[GUESS])
    assert first(context) == "dead-letters" and not context.weak
    assert tidewater.search(VAGUE, also=GUESS) == tidewater.search(VAGUE, also=[GUESS, " ", GUESS])
    assert first(tidewater.search(VAGUE, mode="keyword", also=[GUESS])) == "dead-letters"
    assert json.loads(cli("search", VAGUE, "--also", GUESS, "--json").stdout)[0]["ref"].endswith(
        "#dead-letters"
    )
    for command in (["context"], ["ask", "--show-prompt"], ["compare", "--no-answers", "--pick", "Timeouts"]):
        assert "#dead-letters" in cli(*command, VAGUE, "--also", GUESS, "--budget", 100).stdout


@pytest.mark.parametrize("guess", ["ZoneManager set_locale_policy", "flexbox justify-content", "??? ***"])
def test_a_wrong_guess_does_not_lose_the_answer(tidewater, guess):
    assert first(tidewater.context("Can a cron job follow local time?", also=[guess])) == "time-zones"


def test_too_many_wordings_are_refused(tidewater):
    with pytest.raises(DocshelfError, match="DOCSHELF_MAX_WORDINGS"):
        tidewater.search("retry", also=[f"guess {n}" for n in range(9)])


def test_each_part_of_a_question_gets_its_answer(tidewater):
    question = "How do I change the backoff and jitter between retries of a failed job, and is cron in UTC?"
    assert {"backoff", "time-zones"} <= {
        hit.ref.partition("#")[2] for hit in tidewater.search(question, limit=3)
    }


@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
def test_an_operator_is_found(shelf, tmp_path, mode):
    operators = {"??": "Defaults", "?.": "Members", "|>": "Pipes", "@": "Matrices", "=>": "Lambdas"}
    text = "".join(f"# {title}\n\nWrite `{sign}` between the two.\n\n" for sign, title in operators.items())
    shelf.add(write(tmp_path / "lang", {"a.md": text + "# Operators\n\nWhat an operator does."}))
    for sign, title in operators.items():
        for question in (
            f"`{sign}`",
            f"what does `{sign}` do",
            *[sign, f"the {sign} operator"] * (sign != "@"),
        ):
            assert shelf.search(question, mode=mode)[0].headings == (title,), question


@pytest.mark.parametrize(
    "path", ["blog/sessions.md", "_posts/2021-03-04-x.md", "announcing-kiln-2.md", "releases/2.0.md"]
)
def test_news_comes_after_the_guide_unless_it_is_asked_for(shelf, tmp_path, path):
    pages = {
        path: "# Keep cookies\n\nYou can now keep cookies between requests with a session.",
        "sessions.md": "# Sessions\n\nA session keeps your cookies from one request to the next.",
    }
    shelf.add(write(tmp_path / "lib", pages))
    assert shelf.search("how do I keep my cookies across requests?")[0].page == "sessions.md"
    assert shelf.search("the announcement that you can keep cookies between requests")[0].page == path


def test_one_page_does_not_fill_the_hits_when_another_is_as_good(shelf, tmp_path):
    section = "## Glaze\n\nDip the pot in the glaze.\n\n"
    pages = {
        "a.md": "".join(section.replace("pot", f"pot {n}") for n in range(6)),
        "b.md": section.replace("pot", "pot 7") * 6,
    }
    shelf.add(write(tmp_path / "lib", pages))
    assert len({hit.page for hit in shelf.search("dip a pot in glaze", limit=3, mode="keyword")}) == 2


def test_the_page_that_others_link_to_comes_first(shelf, tmp_path):
    text = "# Glazing\n\nDip the pot in the glaze. {}"
    links = {f"more/{n}.md": f"# More {n}\n\nSee [this](../guide/z.md#glazing)." for n in range(3)}
    shelf.add(write(tmp_path / "lib", {"guide/a.md": text.format(1), "guide/z.md": text.format(2), **links}))
    assert shelf.search("glaze a pot", mode="keyword")[0].page == "guide/z.md"
    write(tmp_path / "lib", {"new.md": "# New"})  # the other pages are not read again
    assert shelf.search("glaze a pot", mode="keyword")[0].page == "guide/z.md"
