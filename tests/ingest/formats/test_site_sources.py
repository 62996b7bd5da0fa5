"""Markup that real projects' source trees have, and that their builders show as text or code."""

from markdown_it import MarkdownIt

from docshelf.ingest.formats import convert


def code_in(markdown):
    return [token.content for token in MarkdownIt().parse(markdown) if token.type in ("fence", "code_block")]


def test_a_fence_in_a_lettered_list():
    source = "1.  Fire.\n    a.  Load it:\n\n        ```\n        load()\n        ```\n\n        Then wait.\n"
    text = convert(source.encode(), "a.md").text
    assert code_in(text) == ["load()\n"] and "a. Load it:" in text


def test_indented_code_after_an_initial_stays_code():
    source = "A.  Potter wrote:\n\n    load()\n"
    assert convert(source.encode(), "a.md").text == source


def test_a_pre_block_is_code():
    text = convert(b"/// html | pre\n\n    heat *= 2\n///\n", "a.md").text
    assert code_in(text) == ["heat *= 2\n"]


def test_html_with_front_matter():
    page = convert(b"---\ntitle: Glazes\ndescription: What to dip.\n---\n<p>Dip twice.</p>", "a.html")
    assert (page.title, page.text) == ("Glazes", "What to dip.\n\nDip twice.\n")


def test_an_unknown_directive_with_only_an_argument_is_named():
    text = convert(b"Fire\n====\n\n.. availability:: Unix, not WASI.\n", "a.rst").text
    assert "Availability: Unix, not WASI." in text
