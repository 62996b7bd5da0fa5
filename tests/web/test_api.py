"""The actions give what the Shelf gives, and pages come out safe to show."""

import json
from dataclasses import asdict
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from docshelf.serving import Stopped
from docshelf.types import Section
from docshelf.web.links import Links
from docshelf.web.markdown import answer_html, document_html, web_only
from tests.conftest import TIDEWATER, write

BACKOFF = "tidewater/guide/retries.md#backoff"


def as_json(value):
    return json.loads(json.dumps(value, default=asdict))


def test_search_context_and_pages_match_the_shelf(call, stocked):
    assert call("search", question="dead letters") == as_json(stocked.search("dead letters"))
    context = stocked.context("cron", picks=[BACKOFF], budget=300, format="xml")
    assert call("context", question="cron", picks=[BACKOFF], budget=300, format="xml") == as_json(context)
    pages = [stocked.section(f"tidewater/{path}") for path in {s.page: 0 for s in stocked.toc("tidewater")}]
    assert call("pages", library="tidewater") == as_json(pages)
    for page in pages:
        sections = [(each["ref"], each["tokens"]) for each in call("sections", ref=page.ref)]
        assert sections == [(each.ref, each.tokens) for each in stocked.toc("tidewater", page.page)]


def test_the_meter_names_what_is_gone_and_measures_what_does_not_fit(call, stocked):
    meter = call("meter", picks=[BACKOFF, f"{BACKOFF}-2"], budget=5)
    assert list(meter["gone"]) == [f"{BACKOFF}-2"]
    assert meter["picked_tokens"] == stocked.context(picks=[BACKOFF]).tokens
    assert meter["context"] is None


def test_an_add_reports_progress_and_then_its_result(client):
    response = client.post("/api/add", json={"source": str(TIDEWATER), "name": "tidewater"})
    *steps, last = map(json.loads, response.text.splitlines())
    assert steps and all(step["progress"]["stage"] for step in steps)
    assert last["result"]["library"]["embedded"]


def test_a_moved_pick_is_followed_and_the_caller_is_told(client, call, shelf, tmp_path):
    body = "\n\nThe kiln must cool for twelve hours before anyone opens its door.\n"
    shelf.add(write(tmp_path / "kiln", {"a.md": f"# Kiln\n\n## Cooling{body}"}), embed=False)
    call("save_picks", name="cool", picks=["kiln/a.md#cooling"])
    write(tmp_path / "kiln", {"a.md": f"# Kiln\n\n## After firing{body}"})
    loaded = call("load_picks", name="cool")
    assert [pick["ref"] for pick in loaded["picks"]] == ["kiln/a.md#after-firing"]
    assert "is now" in loaded["notes"][0]
    assert "is now" in client.post("/api/context", json={"picks": ["@cool"]}).json()["notes"][0]
    call("remove_picks", name="cool")
    assert shelf.picks.list() == []


def test_a_long_page_comes_in_stretches_that_cover_it(call, shelf, tmp_path):
    text = "".join(f"## Part {number}\n\n[Home][h] {'word ' * 1000}\n\n" for number in range(80))
    shelf.add(write(tmp_path / "long", {"a.md": f"{text}[h]: https://docs.example/\n"}), embed=False)
    stretches = [call("read", ref="long/a.md")]
    while later := stretches[-1]["later"]:
        stretches.append(call("read", ref=later["ref"]))
    assert len(stretches) == 3
    sections = [section for stretch in stretches for section in stretch["sections"]]
    assert [section["ref"] for section in sections] == [section.ref for section in shelf.toc("long")]
    assert all('href="https://docs.example/"' in section["html"] for section in sections)
    assert call("read", ref=stretches[1]["earlier"]["ref"]) == stretches[0]


@pytest.mark.parametrize(
    ("target", "leads_to"),
    [
        ("#usage", "#lib/docs/guide/a.md#usage"),
        ("b%20c.md#top", "#lib/docs/guide/b c.md#top"),
        ("../b c/", "#lib/docs/guide/b c.md"),
        ("../api.html?x=1", "#lib/docs/api.rst"),
        ("/api", "#lib/docs/api.rst"),
        ("../", "#lib/docs/index.md"),
        ("https://docs.example/docs/api.html#run", "#lib/docs/api.rst#run"),
        ("other.png", "https://docs.example/docs/guide/other.png"),
        ("https://elsewhere.example/api", "https://elsewhere.example/api"),
        ("file:///docs/api.rst", None),
        ("http://[broken", None),
    ],
)
def test_links(target, leads_to):
    paths = ["docs/guide/a.md", "docs/guide/b c.md", "docs/api.rst", "docs/index.md"]
    pages = [Section(f"lib/{path}", path, (), 1, f"https://docs.example/{path}") for path in paths]
    followed = Links(pages).follow(pages[0], target)
    assert (followed and unquote(followed)) == leads_to


MARKUP = [
    *[
        "<script>",
        "</script>",
        "<svg>",
        "<math>",
        "<style>",
        "<iframe>",
        "<form>",
        "<input>",
        "<table>",
        "<!--",
    ],
    *["<img src=x ", "<a ", "<span ", "href=javascript:x ", "onclick=x ", "style=x ", "id=x ", "class=row "],
    *[
        ">",
        '"',
        "\n\n",
        "\n",
        "```",
        "html",
        "![a](",
        "[a](",
        "javascript:x",
        "data:,",
        "//h",
        "https://h",
        ")",
    ],
]


@given(st.lists(st.sampled_from(MARKUP), max_size=25).map("".join))
def test_no_markup_runs_or_loads(text):
    for html in (document_html(text, 1, {}, web_only), answer_html(text)):
        for node in LexborHTMLParser(html).css("body *"):
            assert node.tag not in ("script", "svg", "math", "style", "iframe", "form", "input", "img")
            assert node.attributes.keys() <= {"href", "rel", "target", "class", "data-lines"}
            assert node.attributes.get("href", "https://").startswith("https://")
            assert node.attributes.get("class") != "row"


def test_a_comparison_that_is_stopped_pays_for_no_further_answer(stocked, model_server):
    def leave_after_the_first(side, text):
        if side != "picked":
            raise Stopped

    with pytest.raises(Stopped):
        stocked.compare("jitter", picks=[BACKOFF], on_text=leave_after_the_first)
    assert len(model_server.requests) == 1
