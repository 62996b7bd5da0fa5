import pytest

from docshelf.ingest.formats import convert


def page(html):
    return convert(html.encode(), "page.html")


def test_links_come_from_the_whole_page():
    converted = page(
        '<link rel="Canonical" href="/c"><link rel="alternate" type="text/markdown" href="p.md">'
        '<link rel="alternate" type="application/rss+xml" href="feed"><title>T &amp; U</title>'
        '<meta http-equiv="Refresh" content="0; URL=\'moved.html\'">'
        '<nav><a href="n.html">n</a></nav><main><a href=" m.html ">m</a><a href="n.html">n</a></main>'
    )
    assert converted.links == ("n.html", "m.html", "moved.html")
    assert (converted.canonical, converted.alternate, converted.title) == ("/c", "p.md", "T & U")


@pytest.mark.parametrize(
    ("base", "expected"),
    [("/v2/", "/v2/a.html"), ("../", "../a.html"), ("http://h.example/v/x", "http://h.example/v/a.html")],
)
def test_base(base, expected):
    links = page(f'<base href="{base}"><a href="a.html">a</a><a href="https://o.example/">o</a>').links
    assert links == (expected, "https://o.example/")


def test_several_articles_are_all_kept():
    assert page("<article>One</article><article>Two</article>").text == "One\n\nTwo\n"


def test_a_script_address_is_not_a_link():
    assert page('<a href="JavaScript:go()">Go</a>').text == "Go\n"


def test_a_table_of_code_keeps_its_code():
    html = "<table><tr><th>Old</th><th>New</th></tr><tr><td><pre>a\n b</pre></td><td>c</td></tr></table>"
    assert page(html).text == "**Old / New**\n\n```\na\n b\n```\n\nc\n"


def test_a_link_within_a_drawing():
    assert page('<svg><a xlink:href="a.html"><text>A</text></a></svg><p>Text</p>').text == "Text\n"
