"""A site with no end is read in about as many requests as it has pages, and none of its pages is missed."""

import calendar
import re

import pytest

from tests.support.outages import HUBS, prose, site, texts
from tests.support.sites import Response, html, redirect

RELATIVE = ["guide/", "api/start.html", "help/faq/"]
NO_LISTS = dict.fromkeys(
    ["/llms.txt", "/docs/llms.txt", "/sitemap.xml", "/docs/sitemap.xml"], Response(status=404)
)


@pytest.fixture(autouse=True)
def limit(monkeypatch):
    monkeypatch.setenv("DOCSHELF_MAX_CRAWL_PAGES", "400")  # so that a failure is quick


def add(shelf, server, *links):
    server.routes = site() | {"/docs/page0.html": html("page0", *links, text=prose(0))} | server.routes
    return shelf.add(f"{server.url}/docs/", "kiln", embed=False)


@pytest.mark.parametrize("lists", [{}, NO_LISTS])
@pytest.mark.parametrize(
    "answer",
    [
        lambda handler: html("Not found", *RELATIVE),
        lambda handler: html("Oops", *RELATIVE, text=f"There is no {handler.path}."),
        lambda handler: html("Error", *RELATIVE, text=f"Request {len(handler.server.requests)}."),
        lambda handler: site()["/docs/"].replace("</nav>", '<a href="more/">More</a></nav>'),
    ],
    ids=["the same", "with the path", "with a number", "the first page"],
)
def test_one_answer_for_any_address(shelf, server, answer, lists):
    server.routes, server.fallback = lists, answer
    assert add(shelf, server, *RELATIVE).library.pages == 21
    assert len(server.requests) < 80
    assert shelf.refresh("kiln").unchanged == 21


def test_a_folder_that_holds_itself(shelf, server):
    def again(handler):
        return server.routes.get(re.sub("(left|right)/", "", handler.path), Response(status=404))

    server.fallback = again
    server.routes["/docs/"] = site()["/docs/"].replace(
        "</nav>", '<a href="left/"></a><a href="right/"></a></nav>'
    )
    update = add(shelf, server)
    assert update.library.pages == 21 and len(server.requests) < 100 and "without end" in update.notes[-1]


def test_a_copy_still_leads_to_the_pages_that_only_it_links_to(shelf, server):
    server.routes |= site(folder="/docs/copy/") | {"/docs/copy/page7.html": html("New here")}
    assert "copy/page7.html" in add(shelf, server, "copy/").added


def test_a_path_that_winds_on_with_new_text(shelf, server):
    server.fallback = lambda handler: html("More", "more/", text=prose(handler.path))
    assert add(shelf, server, "more/").library.pages < 30


def test_a_calendar(shelf, server):
    def month(handler):
        if not (found := re.fullmatch(r"/docs/events/(\d+)-(\d+)\.html", handler.path)):
            return Response(status=404)
        at = int(found[1]) * 12 + int(found[2]) - 1
        links = [f"{each // 12}-{each % 12 + 1:02}.html" for each in (at - 1, at + 1)]
        return html(f"{calendar.month_name[at % 12 + 1]} {found[1]}", *links, text="No events.")

    server.fallback = month
    update = add(shelf, server, "events/2027-01.html")
    assert len(server.requests) < 120 and "without end" in update.notes[-1]
    assert shelf.refresh("kiln").added == ()


def test_numbered_pages_that_do_end_are_all_read(shelf, server):
    server.routes |= {
        f"/docs/{number}.html": html(f"Step {number}", f"{number + 1}.html") for number in range(120)
    }
    assert add(shelf, server, "0.html").library.pages == 21 + 120


def test_redirects_that_go_round_or_on_are_reported(shelf, server):
    server.routes |= {
        "/docs/self": redirect("self"),
        "/docs/ping": redirect("pong"),
        "/docs/pong": redirect("ping"),
    }
    server.routes |= {f"/docs/on{number}": redirect(f"on{number + 1}") for number in range(500)}
    server.routes |= {"/docs/old": redirect("older"), "/docs/older": redirect(HUBS[0])}
    update = add(shelf, server, "self", "ping", "on0", "old")
    assert {each.path: each.reason for each in update.problems} == dict.fromkeys(
        ["self.html", "ping.html", "on0.html"], "it redirects endlessly"
    )
    assert len(texts(shelf)) == 21 and len(server.requests) < 60
