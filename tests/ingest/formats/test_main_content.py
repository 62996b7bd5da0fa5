"""The choice of a page's main content never loses most of the page."""

import pytest

from docshelf.ingest.formats import convert

GUIDE = "<h1>Firing</h1>" + "<p>Raise the heat slowly, and keep the door shut until morning.</p>" * 50
SHORT = "<h1>Firing</h1><p>Raise the heat slowly.</p>"
NAVIGATION = '<nav><a href="a.html">Elsewhere</a></nav>'
CANDIDATES = [
    "article",
    "main",
    'div id="content"',
    'div id="main"',
    'div role="main"',
    'div id="main-content"',
]
CANDIDATES += ['div itemprop="articleBody"', 'div class="theme-doc-markdown"']


def text(html):
    return convert(html.encode(), "page.html").text


def element(opening, content):
    return f"<{opening}>{content}</{opening.split()[0]}>"


@pytest.mark.parametrize("candidate", CANDIDATES)
@pytest.mark.parametrize("teaser", ["", "Related teaser", "<h1>Related</h1><p>Teaser</p>"])
@pytest.mark.parametrize("place", ["{}", "<aside>{}</aside>", "<footer>{}</footer>"])
def test_a_small_candidate_is_not_the_page(candidate, teaser, place):
    result = text(f"{NAVIGATION}<div>{GUIDE}</div>{place.format(element(candidate, teaser))}")
    assert result.count("Raise the heat") == 50 and "Elsewhere" not in result


@pytest.mark.parametrize(
    "content",
    [
        SHORT,
        "<table>" + "<tr><td>Raise</td><td>1</td></tr>" * 50 + "</table>",
        "<h1>Index</h1>" + '<a href="a.html">Raise the heat</a><br>' * 50,
        "<pre>" + "Raise()\n" * 50 + "</pre>",
    ],
    ids=["short", "table", "links", "code"],
)
@pytest.mark.parametrize("candidate", ["article", "main"])
def test_a_teaser_hides_no_kind_of_content(content, candidate):
    assert text(content + element(candidate, "Related teaser")).count("Raise") == content.count("Raise")


def test_an_article_that_is_only_part_of_the_guide():
    assert text(f"<article>{GUIDE}</article><section>{GUIDE}</section>").count("Raise the heat") == 100


@pytest.mark.parametrize("candidate", CANDIDATES)
def test_the_site_around_real_content_stays_out(candidate):
    links = '<div class="links">' + '<a href="a.html">Elsewhere</a>' * 300 + "</div>"
    legal = "<footer>" + "<p>Elsewhere, other terms and conditions may apply.</p>" * 40 + "</footer>"
    assert text(links + element(candidate, SHORT) + legal) == "# Firing\n\nRaise the heat slowly.\n"


@pytest.mark.parametrize(
    "opening",
    ["nav", "aside", "header", "footer", "noscript", 'div class="sidebar"', 'div aria-hidden="true"'],
)
@pytest.mark.parametrize("content", [GUIDE, SHORT], ids=["long", "short"])
@pytest.mark.parametrize("around", ["<body>{}", "<main>{}</main>"])
def test_what_wraps_the_content_is_content(opening, content, around):
    result = text(around.format(f"<{opening}>{NAVIGATION}{content}"))
    assert result.count("Raise the heat") == content.count("Raise the heat") and "Elsewhere" not in result


@pytest.mark.parametrize(("main", "expected"), [("", ""), ("<h2>Moved</h2>", "## Moved\n")])
def test_a_page_with_little_to_say_does_not_become_its_menu(main, expected):
    menu = "<div>Kiln 1.0" + '<a href="a.html">Elsewhere</a>' * 300 + "</div>"
    assert text(f"{menu}<main>{main}</main>") == expected


def test_a_long_dialog_is_not_the_content():
    dialog = '<div role="dialog"><aside>' + "<p>We use cookies, as is set out here at length.</p>" * 40
    assert "cookies" not in text(SHORT + dialog)


def test_an_unmarked_menu_ahead_of_the_title_stays_out():
    menu, own = (
        "<ul>" + f'<li><a href="a.html">{name}</a></li>' * 5 + "</ul>" for name in ("Elsewhere", "Raise")
    )
    result = text(f'<div id="content"><div>{menu}</div><div>{SHORT}{own}</div></div>')
    assert result.count("Raise") == 6 and "Elsewhere" not in result
