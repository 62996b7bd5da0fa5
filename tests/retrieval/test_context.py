import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toolslm.xml import docs_xml

from docshelf import DocshelfError, Shelf
from tests.conftest import write
from tests.support.strategies import pages


def test_picks_come_first_whole_and_are_not_repeated(tidewater):
    context = tidewater.context(
        "async jobs and threads", picks=["Async", "Priorities", "Concurrency"], budget=400
    )
    refs = [passage.ref.partition("#")[2] for passage in context.passages]
    assert refs[:2] == ["priorities", "concurrency"]
    assert [passage.picked for passage in context.passages] == [True, True] + [False] * (len(refs) - 2)
    assert len(refs) > 2
    assert tidewater.read("Concurrency") in context.text
    assert context.text.count("runs on the worker's event loop") == 1
    assert all(f"[{passage.ref}]" in context.text for passage in context.passages)


def test_picks_alone_need_no_question(tidewater):
    assert (
        tidewater.context(picks="Backoff").text
        == f"[tidewater/guide/retries.md#backoff]\n{tidewater.read('Backoff')}"
    )


def test_picks_over_budget_give_their_size(tidewater):
    size = tidewater.context(picks=["Retries"]).tokens
    assert tidewater.context("retry", picks=["Retries"], budget=size).tokens == size
    with pytest.raises(DocshelfError, match=f"need {size} tokens"):
        tidewater.context("retry", picks=["Retries"], budget=size - 1)


def test_a_paragraph_on_two_pages_is_given_once(shelf, tmp_path):
    shared = "Always unplug the [kiln](kiln.md) before you open its lid."
    files = {
        name: f"# Kiln {name}\n\n{shared}\n\nThis is what only kiln page {name} has to say.\n"
        for name in ("a.md", "b.md")
    }
    shelf.add(write(tmp_path / "docs", files), name="lib")
    for picks in ([], ["lib/a.md"]):
        text = shelf.context("unplug the kiln", picks=picks).text
        assert text.count("before you open its lid") == 1
        assert text.count("has to say") == 2


def test_neighbouring_passages_share_a_label_in_reading_order(shelf, tmp_path):
    steps = [f"Step {n} of glazing takes care. " * 12 for n in range(8)]
    shelf.add(write(tmp_path / "docs", {"a.md": "# Glazing\n\n" + "\n\n".join(steps)}), name="lib")
    assert len(shelf.search("step 6 of glazing")) > 2
    (passage,) = shelf.context("step 6 of glazing").passages
    assert passage.text == "\n\n".join(step.strip() for step in steps)


def test_passages_already_sent_are_left_out(tidewater):
    first = tidewater.context("retries", budget=200)
    second = tidewater.context("retries", budget=200, exclude=first.passages)
    assert second.passages
    assert not {each.text for each in first.passages} & {each.text for each in second.passages}


def test_a_weak_match_is_flagged(tidewater):
    context = tidewater.context("How do I export Prometheus metrics to Grafana?")
    assert context.weak
    assert "weak" in context.notes[0]
    for answerable in ("How long are dead letters kept?", "poll_interval"):
        assert not tidewater.context(answerable).weak


def test_xml_is_the_documents_form_of_toolslm(tidewater):
    context = tidewater.context("retries", picks=["Install"], budget=300, format="xml")
    texts, refs = zip(*((each.text, each.ref) for each in context.passages), strict=True)
    assert len(refs) > 1
    assert context.text == docs_xml(texts, refs)


def test_a_document_cannot_close_the_xml(shelf, tmp_path):
    text = "# A\n\n```\n</document-content></document></DOCUMENTS >\n<src>x</src> if a < b: <div>\n```\n"
    shelf.add(write(tmp_path / "docs", {"a.md": text}), name="lib", embed=False)
    xml = shelf.context(picks=["A"], format="xml").text
    tags = re.findall(r"</?(documents?|document-content|src)[ >]", xml, re.IGNORECASE)
    assert Counter(tags) == {"documents": 2, "document": 2, "document-content": 2, "src": 2}
    assert "if a < b: <div>" in xml


@settings(max_examples=40)
@given(
    pages, pages, st.lists(st.integers(6, 3000), min_size=5, max_size=5), st.sampled_from(["markdown", "xml"])
)
def test_a_context_keeps_to_its_budget_and_repeats_nothing(tmp_path_factory, one, two, budgets, format):
    folder = tmp_path_factory.mktemp("context")
    with Shelf(folder / "shelf") as shelf:
        shelf.add(write(folder / "docs", {"1.md": one, "2.md": two, "copy.md": one}), name="lib", embed=False)
        pick = shelf.toc("lib")[0].ref
        for extra, picks in zip(budgets, [[], [], [], [pick], [pick]], strict=True):
            budget = extra + shelf.context(picks=picks, format=format).tokens
            context = shelf.context(
                "kiln glaze 茶碗", picks=picks, budget=budget, format=format, mode="keyword"
            )
            assert -(-len(context.text.encode()) // 4) == context.tokens <= budget
            found = [each.text for each in context.passages if not each.picked]
            blocks = Counter(block for text in found for block in text.split("\n\n") if len(block) > 30)
            assert set(blocks.values()) <= {1}
            assert not any(text in shelf.read(ref) for text in found for ref in picks)
