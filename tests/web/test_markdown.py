"""Footnotes, alerts and task lists are rendered, and stay safe."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from docshelf.web.markdown import answer_html, document_html, link_references, web_only
from tests.conftest import write


def shown(text):
    return LexborHTMLParser(document_html(text, 1, link_references(text), web_only))


def texts(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def test_a_footnote_may_stand_in_another_section(call, shelf, tmp_path):
    text = "# Kiln\n\nHot[^heat], not [^a-z].\n\n## Notes\n\n[^heat]: 1,200\n\n    In *Celsius*.\n"
    write(tmp_path / "kiln", {"a.md": text})
    shelf.add(tmp_path / "kiln", embed=False)
    for _ in range(2):  # the second read has the page's footnotes from a cache
        *_, first, second = (LexborHTMLParser(s["html"]) for s in call("read", ref="kiln/a.md")["sections"])
        assert texts(first, "sup.footnote-ref") == ["heat"]
        assert texts(first, "p") == ["Hotheat, not [^a-z]."]
        assert texts(second, "div.footnote > .footnote-label") == ["heat"]
        assert texts(second, "div.footnote > p") == ["1,200", "In Celsius."]
        assert [each.attributes["data-lines"] for each in second.css("p")] == ["7-7", "9-9"]


@pytest.mark.parametrize("render", [shown, lambda text: LexborHTMLParser(answer_html(text))])
def test_alerts_and_tasks_are_rendered_in_pages_and_in_answers(render):
    page = render(
        "> [!WARNING]\n> It is **hot**.\n\n> [!OTHER]\n> Plain.\n\n- [x] Load\n- [ ] Fire\n- [1] Cool\n"
    )
    assert texts(page, "div.markdown-alert.markdown-alert-warning > p") == ["Warning", "It is hot."]
    assert texts(page, "p.markdown-alert-title") == ["Warning"]
    assert texts(page, "blockquote") == ["[!OTHER] Plain."]
    assert texts(page, "li") == ["☑ Load", "☐ Fire", "[1] Cool"]
    assert texts(page, "li.task-list-item > span.task-box") == ["☑", "☐"]


def test_a_label_stays_text_and_a_page_cannot_bring_classes_or_inputs():
    label = '"><img/src=x/onerror=alert(1)>'
    page = shown(
        f'See[^{label}].\n\n[^{label}]: Here.\n\n<div class="toast footnote"><input checked></div>\n'
    )
    assert texts(page, ".footnote-ref, .footnote-label") == [label, label]
    assert not page.css("img, input, .toast")


def test_unclosed_brackets_and_deep_footnotes_hide_nothing():
    page = shown("[^a]: Note.\n\n" + "[^" * 5000 + "\n\n" + "[^b]: " * 2000 + "deep\n\nThe end.\n")
    assert texts(page, "p")[-1] == "The end."
