"""Docs may be about signing in or about errors, and an error may come under a page's own heading."""

import pytest

from docshelf.errors import SourceError
from tests.support.outages import bare, prose, site, texts
from tests.support.projects import project, server
from tests.support.sites import html

__all__ = ["project", "server"]

EXPLAINED = (
    "The API answers with this status when the kiln that you name was deleted, or belongs to another "
    "studio. List your kilns first, and take the id from that list, since ids are never reused."
)


@pytest.mark.parametrize(
    ("title", "text"),
    [("Login", "Run <code>kiln login</code> and enter your password."), ("404 Not Found", EXPLAINED)],
)
def test_a_short_page_about_an_error_can_be_added(shelf, server, title, text):
    server.routes["/docs/"] = html(title, text=text)
    assert shelf.add(f"{server.url}/docs/", embed=False).library.pages == 1


def test_a_page_that_always_quoted_an_error_can_be_cut_down(shelf, server):
    kept = "Visitors are told that the kiln is temporarily unavailable."
    server.routes |= site() | {"/docs/page0.html": html("Downtime", "./", text=f"{kept} {prose(0)}")}
    shelf.add(f"{server.url}/docs/", name="kiln", embed=False)
    server.routes["/docs/page0.html"] = html("Downtime", "./", text=kept)
    assert not shelf.refresh("kiln").problems
    assert texts(shelf)["page0.html"].strip().endswith(kept)


@pytest.mark.parametrize(
    "error",
    [
        "<b>Fatal error</b>: Uncaught PDOException in /var/www/page.php:12",
        "SQLSTATE[HY000] [2002] Connection refused",
        "Error establishing a database connection",
    ],
)
def test_a_crash_under_the_pages_own_heading_replaces_nothing(shelf, server, error):
    server.routes |= site()
    shelf.add(f"{server.url}/docs/", name="kiln", embed=False)
    before = texts(shelf)
    server.routes["/docs/page0.html"] = html("page0", "./", text=error)
    assert [each.path for each in shelf.refresh("kiln").problems] == ["page0.html"]
    assert texts(shelf) == before


def test_two_pages_outlast_a_long_page_that_leads_nowhere(shelf, server):
    server.routes["/docs/"] = html("Kiln", "a.html", text=prose(1))
    server.routes["/docs/a.html"] = html("Firing", text=prose(2))
    shelf.add(f"{server.url}/docs/", name="kiln", embed=False)
    before = texts(shelf)
    server.routes["/docs/"] = bare(f"<h1>Tämä verkkotunnus</h1><p>{'Osta se tänään. ' * 150}</p>")
    with pytest.raises(SourceError, match="--force"):
        shelf.refresh("kiln")
    assert texts(shelf) == before
