import json
import logging
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from docshelf import DocshelfError, Shelf
from docshelf.retrieval.index.bm25 import K1, B, Postings, hashed, rarity
from docshelf.retrieval.index.postings_writer import PostingsWriter, Vocabulary, count_terms
from docshelf.retrieval.index.terms import terms, words
from tests.conftest import TIDEWATER, write

QUESTIONS = [json.loads(line) for line in (TIDEWATER.parent / "questions.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    with Shelf(tmp_path_factory.mktemp("search")) as shelf:
        shelf.add(TIDEWATER, name="tidewater")
        yield shelf


@pytest.fixture
def top(shelf, tmp_path):
    def search(files, question, **options):
        shelf.add(write(tmp_path / "docs", files), name="lib")
        return shelf.search(question, **options)[0]

    return search


def test_most_sample_questions_find_their_sections(stocked):
    found = [
        case["refs"][0] in [hit.ref for hit in stocked.search(case["question"], limit=3)]
        for case in QUESTIONS
    ]
    assert sum(found) >= 7


def test_a_hit_says_where_it_is_from(stocked):
    hits = stocked.search("random jitter between attempts")
    best = hits[0]
    assert (best.page, best.headings) == ("guide/retries.md", ("Retries", "Backoff"))
    assert best.url == (TIDEWATER / "guide/retries.md").as_uri() + "#backoff"
    lines = stocked.read("tidewater/guide/retries.md").split("\n")
    assert "\n".join(lines[best.lines[0] - 1 : best.lines[1]]) == best.text
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert hits[:3] == stocked.search("random jitter between attempts", limit=3)


def test_modes(stocked):
    assert stocked.search("daylight saving", mode="keyword") == []
    assert stocked.search("daylight saving", mode="semantic")[0].headings[-1] == "Time zones"
    assert [hit.headings[-1] for hit in stocked.search("jitter", mode="keyword")] == ["Backoff"]


@pytest.mark.parametrize("question", ["phonograph", "how often do I wind the phonogarph"])
def test_a_rare_word_is_found_even_if_misspelt(top, question):
    sections = "".join(f"## Part {n}\n\nWind the clock often, and dust shelf {n}.\n\n" for n in range(20))
    assert (
        "phonograph"
        in top({"a.md": f"# Parlour\n\n{sections}## Music\n\nWind the phonograph.\n"}, question).text
    )


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        ("Oven.preheat", "bakery.Oven.preheat"),
        ("`preheat()`", "bakery.Oven.preheat"),
        ("--fan-speed", "Options"),
        ("max_trays", "Options"),
        ("door was opened while baking", "Errors"),
    ],
)
def test_an_exact_name_or_message_puts_its_definition_first(top, question, heading):
    guide = (
        "# Baking\n\nCall `Oven.preheat` first: `Oven.preheat` and `preheat()` preheat the oven.\n\n"
        "## Fans and trays\n\nRaise `--fan-speed` with `max_trays`; `--fan-speed` suits many `max_trays`.\n\n"
        "## Baking with the door opened\n\nWhile baking, an opened door lets out heat. The door was hot.\n"
    )
    reference = (
        "# Reference\n\n## `bakery.Oven.preheat`\n\nBlocks until hot.\n\n## Options\n\n"
        "- `--fan-speed N`: turns a minute.\n- `max_trays`: the capacity.\n\n"
        "## Errors\n\nE17 is logged as 'Door was opened while baking', and the timer restarts from zero.\n"
    )
    assert top({"guide.md": guide, "reference.md": reference}, question).headings[-1] == heading


def test_a_changelog_comes_first_only_when_it_is_asked_for(top):
    history = "".join(f"## 1.{n}.0\n\nFix proxy support for case {n}.\n\n" for n in range(6))
    files = {
        "past.md": f"{history}## 0.9.0\n\nAdd SOCKS proxy support.\n",
        "net.md": "# Network\n\nSet a SOCKS proxy URL.",
    }
    assert top(files, "SOCKS proxy support options").page == "net.md"
    assert top(files, "Which version added SOCKS proxy support?").page == "past.md"


@pytest.mark.parametrize(
    ("question", "wanted"), [("阴凉", "罐子"), ("ほうき", "畳"), ("좌석", "전화"), ("cafe", "Café")]
)
@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
def test_other_scripts(top, question, wanted, mode):
    text = "# 一\n\n茶叶放在阴凉的罐子里。\n\n# 二\n\n畳はほうきで掃く。\n\n"
    text += "# 三\n\n전화로 좌석을 예약.\n\n# 4\n\nCafé.\n"
    assert wanted in top({"a.md": text}, question, mode=mode).text


def test_a_piece_of_a_long_table_keeps_its_header(top):
    rows = "".join(f"| S{n}    | {'quince' if n == 233 else 'barley'} |\n" for n in range(400))
    text = top({"a.md": f"# Seeds\n\n| Drawer | Crop |\n|--------|------|\n{rows}"}, "quince").text
    assert text.startswith("| Drawer | Crop |\n|---|---|\n")
    assert "| S233 | quince |" in text


def test_a_piece_of_a_long_code_block_is_fenced_and_exact(top):
    lines = [f"    bell_{n} = ring(**[{n}](rope))" if n != 150 else "    dampen(clapper)" for n in range(200)]
    code = "".join(f"   {line}\n" for line in lines)
    first, *body, last = top(
        {"a.md": f"# Peal\n\n1. Run:\n\n   ```python\n{code}   ```\n"}, "dampen"
    ).text.split("\n")
    assert (first, last) == ("```python", "```")
    assert "    dampen(clapper)" in body
    assert "\n".join(body) in "\n".join(lines)


@pytest.mark.parametrize(
    ("written", "searched"),
    [
        ('See [the guide](a/b.md#c "Title") and [`x[0]`][ref].', "See the guide and `x[0]`."),
        ("A **bold** <b>word</b>\\. a &amp; b", "A bold word. a & b"),
        ("Keep `[a](b) **c** <b> \\.` and f(**kwargs) and grid[0][1].", None),
        ("Replace <name> in https://example.com/a_b.", None),
        ("<div>\n<!-- hidden -->\n<p>Shown</p>\n</div>", "Shown"),
    ],
)
def test_hits_lose_markup_but_no_words_or_code(top, written, searched):
    assert top({"a.md": f"# Page\n\n{written}\n"}, "page").text == (searched or written)


def test_libraries_are_ranked_fairly(shelf, tmp_path):
    """A word that fills one library is rare in the other, and a passing mention there must not win by it."""
    cache = {f"{n}.md": f"# Cache {n}\n\nThe cache keeps copy {n}." for n in range(20)}
    cache["clear.md"] = "# Emptying\n\nTo clear the cache, run `cache clear`."
    other = {f"{n}.md": f"# Boat {n}\n\nRow boat {n} home." for n in range(200)}
    other["aside.md"] = "# Cache\n\nOars, and a cache of biscuits."
    shelf.add(write(tmp_path / "one", cache), name="one")
    shelf.add(write(tmp_path / "two", other), name="two")
    shelf.add(write(tmp_path / "both", {f"a{k}": v for k, v in cache.items()} | other), name="both")
    apart, together = (
        shelf.search("clear the cache", names, mode="keyword") for names in (["one", "two"], "both")
    )
    assert apart[0].ref == "one/clear.md#emptying"
    assert [hit.score for hit in apart] == pytest.approx([hit.score for hit in together], abs=0.03)


def test_an_unembedded_library_is_answered_on_the_spot_and_says_what_remains(shelf, tmp_path, caplog):
    files = {f"{n}.md": f"# Pump {n}\n\nPump {n} moves {n} litres." for n in range(200)}
    files["noise.md"] = "# Upkeep\n\nOil a pump that squeaks or rattles."
    shelf.add(write(tmp_path / "docs", files), name="lib", embed=False)
    with caplog.at_level(logging.WARNING):
        assert shelf.search("my pump rattles loudly")[0].page == "noise.md"
    assert "About 161 passages of lib are not embedded" in caplog.text
    assert shelf.add(tmp_path / "docs", name="lib").embedded == 161
    assert shelf.context("pump").notes == ()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 0}, "1 hit or more"),
        ({"mode": "fuzzy"}, "hybrid, keyword"),
        ({"library": "nope"}, "It holds tidewater"),
    ],
)
def test_wrong_arguments(stocked, options, message):
    with pytest.raises(DocshelfError, match=message):
        stocked.search("retry", **options)


def test_a_question_past_the_limit_is_refused(stocked):
    with pytest.raises(DocshelfError, match="100,000 characters"):
        stocked.search("x" * 100_001)


@settings(max_examples=150)
@given(
    st.text(st.characters(exclude_categories=())) | st.text("\"'()[]*:-+~^#\\ aAND_."),
    st.sampled_from(["hybrid", "keyword", "semantic"]),
)
@example("a." * 50_000, "hybrid")
@example("-" * 100_000, "hybrid")
@example("x" * 100_000, "hybrid")
@example(" ".join(f"word{n}" for n in range(9000)), "hybrid")
@example("[CLS] ## [SEP] ##ing", "hybrid")
def test_any_text_is_a_question(stocked, question, mode):
    hits = stocked.search(question, mode=mode)
    assert all(math.isfinite(hit.score) and hit.text for hit in hits)


@given(
    st.lists(
        st.lists(st.sampled_from(["kiln", "kilns", "max_heat", "heat", "茶碗", "!"])).map(" ".join),
        min_size=1,
    )
)
def test_bm25_agrees_with_the_formula(texts):
    counts = [Counter(term for word in words(text) for term in terms(word)) for text in texts]
    average = sum(each.total() for each in counts) / len(counts)
    asked = ["kiln", "heat", "茶", "absent"]

    def score(count):
        total = 0
        for term in filter(count.get, asked):
            holders = sum(term in each for each in counts)
            idf = math.log(1 + (len(counts) - holders + 0.5) / (holders + 0.5))
            total += idf * count[term] / (count[term] + K1 * (1 - B + B * count.total() / average))
        return total

    page_of = np.zeros(len(texts), np.int32)
    writer = PostingsWriter()
    for part in (texts[:1], texts[1:]):
        writer.add(count_terms(part, page_of[: len(part)], 1, Vocabulary()))
    postings = Postings({**writer.arrays(), "page_of": page_of}, "passage", hashed(asked))
    assert postings.scores(rarity([postings])) == pytest.approx(list(map(score, counts)), abs=0.02)


def test_a_passage_that_two_pages_show_is_one_hit(shelf, tmp_path):
    entry = "## `fire()`\n\nHeats the kiln.\n"
    files = {
        "guide.md": f"# Guide\n\n{entry}",
        "api.md": f"# API\n\n{entry}\n## `warm()`\n\nHeats the kiln.\n",
    }
    shelf.add(write(tmp_path / "docs", files), name="lib")
    assert sorted(hit.headings[-1] for hit in shelf.search("heat the kiln")) == ["fire()", "warm()"]


@pytest.mark.parametrize("mode", ["hybrid", "keyword", "semantic"])
def test_a_library_with_no_passages_spoils_no_search(tidewater, tmp_path, mode):
    tidewater.add(write(tmp_path / "docs", {"a.md": "<!-- to be written -->\n"}), name="blank")
    assert tidewater.context("jitter", "blank", mode=mode).passages == ()
    assert tidewater.search("random jitter", mode=mode)[0].headings[-1] == "Backoff"
