"""A page is stored as a browser shows it, however its generator has marked it up."""

import pytest

from docshelf.ingest.formats import convert
from docshelf.ingest.headings import parse


def text(html):
    return convert(html.encode(), "page.html").text.strip()


def trails(html):
    return [node.headings for node in parse(text(html)).nodes]


LINES = ["if (a) {", "", "  b()", "}"]


@pytest.mark.parametrize(
    ("line", "between"),
    [
        ('<span class="line">{}</span>', "\n"),
        ('<span class="line"><span>{}</span></span>', ""),
        ('<span class="line"><span class="cl">{}\n</span></span>', ""),
        ('<div class="token-line"><span>{}</span><br></div>', ""),
        ('<div class="line">{}</div>', "\n"),
        ("<div>{}<br></div>", ""),
        ("<span data-line>{}</span>", ""),
        ('<div class="ec-line"><div class="gutter"><div class="ln">7</div></div><div>{}</div></div>', ""),
        ('<span style="display:flex"><span style="user-select:none"> 7</span><span>{}\n</span></span>', ""),
        ('<a href="#7" data-nosnippet>7</a>{}', "\n"),
        ('<span class="linenos"> 7</span>{}', "\n"),
        ('{}<span class="tooltip-content">on hover</span>', "<br>"),
        ('{}<span role="tooltip">on hover</span>', "\n"),
    ],
)
def test_code_is_exact_however_its_lines_are_set(line, between):
    html = between.join(map(line.format, LINES))
    assert text(f"<pre><code>{html}</code></pre>") == "\n".join(["```", *LINES, "```"])


def test_a_prompt_and_a_number_are_code():
    html = '<pre><span style="user-select:none">$ </span>sleep <span class="inline-number">5</span></pre>'
    assert text(html) == "```\n$ sleep 5\n```"


@pytest.mark.parametrize(
    "html",
    [
        '<div class="cm-content"><div class="cm-line">a *b*</div><div class="cm-line">  c</div></div>',
        '<code><div class="line">a *b*</div><div class="line">  c</div></code>',
        '<div style="white-space: pre;"><div>a *b*</div><div>  c</div></div>',
    ],
)
def test_code_without_pre(html):
    assert text(html) == "```\na *b*\n  c\n```"


def test_lines_of_verse_are_no_code():
    assert text('<div class="line-block" style="color:red"><div class="line">Slowly</div></div>') == "Slowly"


def test_signatures_are_code():
    assert text('<div class="tsd-signature">get&lt;<a href="T.html">T</a>&gt;(<br>&nbsp; a)</div>') == (
        "```ts\nget<T>(\n  a)\n```"
    )
    cells = "<tr><td>void fire </td><td>(</td><td>int</td><td><em>heat</em>)</td></tr>"
    assert text(f'<div class="memproto"><table>{cells}</table></div>') == "```\nvoid fire ( int heat)\n```"


def test_markup_does_not_form_across_elements():
    assert text("<p>A <span>&lt;</span><span>div</span>&gt; and <b>a</b>[0]<span>(x)</span></p>") == (
        r"A \<div> and **a**[0]\(x)"
    )
    assert trails("<h1>Box&lt;<a href='b.html'>b</a>&gt; and Box&lt;/<span>b</span>&gt;</h1>") == [
        ("Box<b> and Box</b>",)
    ]


def test_a_list_or_a_table_that_lays_out_sections():
    assert trails("<h1>A</h1><ol><li><h2>B</h2>b</li><li><h2>C</h2>c</li></ol>")[1:] == [
        ("A", "B"),
        ("A", "C"),
    ]
    assert text("<ol><li>One</li><li>Two<h2>B</h2></li></ol>").startswith("1. One")
    table = "<table><tr><td colspan=2><h2>Members</h2></td></tr><tr><td>int</td><td>heat</td></tr></table>"
    assert text(table) == "## Members\n\n|||\n|-|-|\n|int|heat|"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("10<sup>-6</sup>, x<sup>2</sup>, the 1<sup>st</sup>", "10^(-6), x^2, the 1st"),
        ("H<sub>2</sub>O, 101<sub>2</sub>, a<sub>i+1</sub>", "H2O, 101_2, a_(i+1)"),
        ("Kiln<sup>®</sup> fires<sup>[1]</sup>. <sub>Small print</sub>", "Kiln® fires[1]. Small print"),
        ("<math><mfrac><msub><mi>a</mi><mn>0</mn></msub><mn>7</mn></mfrac></math>", r"$\frac{a_{0}}{7}$"),
        ('<math display="block" alttext="a&lt;b"><mi>a</mi></math>', "$$a<b$$"),
    ],
)
def test_formulas(html, expected):
    assert text(f"<p>{html}</p>") == expected


def test_only_what_can_be_unfolded_is_kept():
    html = """<main><h1>A</h1><button aria-expanded=false aria-controls=a>Why?</button>
        <div id=a aria-hidden=true>Because.</div><div hidden>Never shown.</div>
        <button aria-expanded=false aria-haspopup=true aria-controls=b></button><div id=b hidden>Menu</div>"""
    assert text(html) == "# A\n\nWhy?\n\nBecause."


def tabs(**panels):
    names = "".join(f"<li role=tab>{name}</li>" for name in panels)
    contents = "".join(f"<div role=tabpanel hidden>{content}</div>" for content in panels.values())
    return f"<ul>{names}</ul><div>{contents}</div>"


def test_tabs_within_tabs_keep_their_names():
    assert text(tabs(Unix=tabs(bash="b", fish="f"), Windows="w")).split("\n\n") == [
        *("**Unix**", "**bash**", "b", "**fish**", "f", "**Windows**", "w")
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('<svg aria-label="Yes"></svg>', "Yes"),
        ("<svg><title>Yes</title></svg>", "Yes"),
        ('<i class="fa fa-check" title="Yes"></i>', "Yes"),
        ('<span title="A hint">No</span>', "No"),
        ('No<span class="sr-only">, sadly</span>', "No"),
    ],
)
def test_an_icon_is_named_only_where_the_cell_would_be_empty(cell, expected):
    assert text(f"<table><tr><td>Undo</td><td>{cell}</td></tr></table>").endswith(f"|Undo|{expected}|")


def test_streamed_parts_within_streamed_parts():
    html = """<main><h1>A</h1><!--$?--><template id="B:0"></template>Wait<!--$-->a bit<!--/$--><!--/$-->
        <p>End</p></main>
        <div hidden id="S:0"><p>One</p><section><template id="P:1"></template></section></div>
        <div hidden id="S:1"><p>Two</p></div><script>$RS("S:1","P:1");$RC("B:0","S:0")</script>"""
    assert text(html).split("\n\n") == ["# A", "One", "Two", "End"]


def test_a_description_in_a_folder_is_kept_if_it_is_the_page_s_own(shelf, tmp_path):
    said = {"index": "The best kiln in town.", "slogan": "The best kiln in town."}
    said |= {"own": "Deletes old firings.", "copy": "Raise the heat slowly, and ke…"}
    (docs := tmp_path / "docs").mkdir()
    for name, description in said.items():
        (docs / f"{name}.html").write_text(
            f'<meta name="description" content="{description}"><nav><a href="slogan.html">s</a></nav>'
            f"<main><h1>{name}</h1><p>Raise the <b>heat</b> slowly, and keep the door shut.</p></main>",
            "utf-8",
        )
    shelf.add(docs, name="kiln", embed=False)
    paragraphs = {name: shelf.read(f"kiln/{name}.html").strip().split("\n\n")[1:-1] for name in said}
    assert paragraphs == {"index": [], "slogan": [], "own": ["Deletes old firings."], "copy": []}


def test_a_theme_s_labels_go_only_from_the_ends_of_a_page():
    own = "<h1>Terms</h1><p>Last updated: May 5, 2017</p><p>Be kind.</p>"
    after = '<h6>Last updated: July 5, 2017</h6><a href="https://git.example/edit">Improve this page</a>'
    assert (
        text(f"<main><p>On this page</p>{own}{after}</main>")
        == "# Terms\n\nLast updated: May 5, 2017\n\nBe kind."
    )


def test_a_title_that_a_screen_reader_gets_from_its_box():
    html = '<main><aside aria-label="Caution"><p aria-hidden="true">Caution</p><p>Hot.</p></aside></main>'
    assert text(html) == "Caution\n\nHot."


def test_the_parts_of_a_card_do_not_run_together():
    assert (
        text('<a href="#a">Kiln</a><span>Fires pots</span>. Two <a href="#b">kiln</a>s.')
        == "Kiln Fires pots. Two kilns."
    )
