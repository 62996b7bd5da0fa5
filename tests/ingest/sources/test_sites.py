import gzip
import time
from email.utils import formatdate

import pytest

from docshelf.errors import SourceError
from docshelf.ingest.stamps import edited
from tests.support.sites import Response, html, redirect
from tests.support.sources import read


@pytest.fixture
def site(server):
    server.routes |= {
        "/docs/": html("Home", "a.html", "hub.html", "/blog/", "logo.png", "mailto:a@b.example", "http://["),
        "/docs/a.html": html("A", "./", "index.html", "a.html#top", "a.html?highlight=x"),
        "/docs/hub.html": html("Hub", "deep/b%20c.html"),
        "/docs/deep/b%20c.html": html("B", "../a.html"),
        "/blog/": html("Blog"),
    }
    return f"{server.url}/docs/"


PAGES = ["a.html", "deep/b c.html", "hub.html", "index.html"]


def sitemap(*urls, tag="urlset"):
    entries = "".join(f"<entry><loc>{url}</loc></entry>" for url in urls)
    return f'<{tag} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{tag}>'


def test_a_crawl_stays_under_its_path_and_fetches_a_page_once(server, site):
    result = read(site)
    assert sorted(result.pages) == PAGES
    assert result.pages["a.html"].url == f"{site}a.html"
    assert len(server.paths(200)) == len(PAGES)
    assert "4 fetched" in result.notes
    assert not edited(result.stamps["a.html"])


def test_redirects_aliases_and_dead_links(server, other, site):
    canonical = f'<link rel="canonical" href="{site}a.html">'
    server.routes |= {
        "/docs/": html(
            "Home", "print.html", "old", "away", "far", "copy.html", "dead.html", "loop", "moved.html"
        ),
        "/docs/print.html": html("A", text="For printing.", head=canonical),
        "/docs/old": redirect("a.html"),
        "/docs/away": redirect("/docs/%2e%2e/blog/"),
        "/docs/far": redirect(f"{other.url}/docs/"),
        "/docs/loop": redirect("loop"),
        "/docs/copy.html": server.routes["/docs/a.html"].replace("<title>A", "<title>Copy"),
        "/docs/moved.html": '<html><meta http-equiv="refresh" content="0; url=deep/b c.html">Moved</html>',
    }
    result = read(site)
    assert result.text.count("All about A.") == 1
    assert "All about B." in result.text and "Moved" not in result.text
    assert {path: problem.kind for path, problem in result.problems.items()} == {
        "away.html": "skipped",
        "far.html": "skipped",
        "dead.html": "failed",
        "loop.html": "failed",
    }
    assert not other.requests and not any("blog" in path for path in server.paths())


def test_a_canonical_link_is_believed_only_of_the_same_page(server, site):
    server.routes["/docs/a.html"] = html("A", "print.html", head=f'<link rel="canonical" href="{site}">')
    server.routes["/docs/print.html"] = html(
        "Hub", text="Print.", head='<link rel="canonical" href="hub.html">'
    )
    assert sorted(read(site).pages) == PAGES


@pytest.mark.parametrize(
    ("start", "landing", "pages"),
    [
        ("/docs", "/docs/", ["index.html", "intro/index.html"]),
        ("/docs/", "/docs/intro/", ["intro/index.html"]),
        ("/", "/en/stable/", ["index.html"]),
    ],
)
def test_the_root_after_a_first_redirect(server, start, landing, pages):
    server.routes |= {
        path: html(path, "/docs/intro/", "/en/old/") for path in (landing, "/docs/intro/", "/en/old/")
    }
    server.routes[start] = redirect(landing)
    assert sorted(read(server.url + start).pages) == pages


def test_robots_txt(server, site):
    server.routes["/robots.txt"] = "User-agent: *\nDisallow: /\nAllow: /docs/\nDisallow: /docs/*/b\n"
    result = read(site)
    assert "robots.txt" in result.problems["deep/b c.html"].reason
    assert "/docs/deep/b%20c.html" not in server.paths()
    server.routes["/robots.txt"] = "User-agent: docshelf\nDisallow: /\n"
    with pytest.raises(SourceError, match=r"robots\.txt forbids"):
        read(site)
    assert server.paths().count("/docs/") == 1


def test_a_mirror_stores_the_copy_that_the_published_site_calls_canonical(server):
    def page(title, canonical, *links):
        return html(title, *links, head=f'<link rel="canonical" href="https://kiln.example/en/{canonical}">')

    server.routes["/"] = page("Home", "index.html", "a.html")
    server.routes["/a.html"] = server.routes["/guide/a.html"] = page("A", "guide/a.html")
    assert sorted(read(server.url).pages) == ["guide/a.html", "index.html"]


def test_retry_after_is_waited_out(server, site):
    times = []

    def busy_once(handler):
        times.append(time.monotonic())
        return html("A") if times[1:] else Response(status=429, headers={"Retry-After": "1"})

    server.routes["/docs/a.html"] = busy_once
    assert sorted(read(site).pages) == PAGES
    assert times[1] - times[0] >= 0.99


def test_a_long_retry_after_ends_the_crawl_and_loses_nothing(server, site):
    first = read(site)
    server.routes["/docs/hub.html"] = Response(status=503, headers={"Retry-After": "86400"})
    second = read(site, first)
    assert sorted(second.kept) == PAGES
    assert "asks for" in second.problems["hub.html"].reason
    assert server.paths(503) == ["/docs/hub.html"]


def test_sitemaps_find_pages_that_nothing_links_to(server, site):
    server.routes |= {
        "/robots.txt": f"Sitemap: {server.url}/maps.xml",
        "/maps.xml": sitemap(f"{server.url}/one.xml.gz", f"{server.url}/maps.xml", tag="sitemapindex"),
        "/one.xml.gz": gzip.compress(sitemap(f"{site}lone.html", f"{server.url}/blog/").encode()),
        "/docs/sitemap.xml": "<broken",
        "/docs/lone.html": html("Lone"),
    }
    assert sorted(read(site).pages) == [*PAGES, "lone.html"]


def test_llms_txt_gives_markdown_in_place_of_html(server, site):
    server.routes |= {
        "/llms.txt": "# Kiln\n\n- [A](docs/a.md)\n- [No](blog/)\n",
        "/docs/a.md": "# A\n\nExact.\n",
    }
    result = read(site)
    assert sorted(result.pages) == ["a.md", *PAGES[1:]]
    assert "/docs/a.html" not in server.paths()


def test_llms_txt_as_the_source(server):
    server.routes |= {
        "/llms.txt": f"# Kiln\n\nBase URL: {server.url}/v2\n\n- [Gone](gone.md)\n"
        "- [A](a.md)\n- [App](app.md)\n"
        "- [Away](http://127.0.0.1:1/b.md)\n",
        "/v2/a.md": "# A\n\nSee [more](more.md).\n",
        "/v2/app.md": html("Storefront"),
    }
    result = read(f"{server.url}/llms.txt")
    assert sorted(result.pages) == ["llms.txt", "v2/a.md"]
    assert sorted(result.problems) == ["http://127.0.0.1:1/b.md", "v2/app.md", "v2/gone.md"]


def test_a_site_that_answers_every_path_with_its_app(server, site):
    server.fallback = html("Storefront")
    result = read(site)
    assert sorted(result.pages) == PAGES and "Storefront" not in result.text


@pytest.mark.parametrize("twin", ["a.html.md", "a.md", "raw/1.md"])
def test_markdown_twins_are_used_and_refreshed(server, site, twin):
    if twin == "raw/1.md":
        server.routes["/docs/a.html"] = html(
            "A", head=f'<link rel="alternate" type="text/markdown" href="{twin}">'
        )
    result = None
    for text in ("# A\n\nOne.\n", "# A\n\nTwo.\n"):
        server.routes[f"/docs/{twin}"] = text
        result = read(site, result)
        assert result.pages["a.html"].text.strip() == text.strip()
    assert sorted(read(site, result).kept) == PAGES


def test_refresh_fetches_what_changed_and_drops_what_is_gone(server, site):
    first = read(site)
    server.routes["/docs/deep/b%20c.html"] = html("B", "new.html", text="Rewritten.")
    server.routes["/docs/deep/new.html"] = html("New")
    del server.routes["/docs/a.html"]
    server.requests.clear()
    second = read(site, first)
    assert sorted(second.pages) == ["deep/b c.html", "deep/new.html"]
    assert sorted(second.kept) == ["hub.html", "index.html"]
    assert server.paths(304) == ["/docs/hub.html"]
    server.routes["/docs/hub.html"] = html("Hub")
    assert sorted(read(site, second).stamps) == sorted(read(site).stamps) == ["hub.html", "index.html"]


@pytest.mark.parametrize("failure", [Response(status=500), lambda handler: None])
def test_a_failing_page_and_the_pages_behind_it_stay(server, site, failure):
    first = read(site)
    server.routes["/docs/hub.html"] = failure
    second = read(site, first)
    assert sorted(second.kept) == PAGES
    assert second.problems["hub.html"].kind == "failed"


def test_an_edit_within_the_second_of_the_last_fetch_is_seen(server, site):
    now = formatdate(time.time(), usegmt=True)

    def serve(text):
        fresh = Response(html("A", text=text), headers={"Last-Modified": now})
        return lambda handler: Response(status=304) if handler.headers["If-Modified-Since"] else fresh

    server.routes["/docs/a.html"] = serve("Seven.")
    first = read(site)
    server.routes["/docs/a.html"] = serve("Eight.")
    assert "Eight." in read(site, first).text


def test_an_endless_site_ends_at_the_limit_and_a_limit_removes_nothing(server, site, monkeypatch):
    first = read(site)
    monkeypatch.setenv("DOCSHELF_MAX_CRAWL_PAGES", "2")
    assert sorted(read(site, first).kept) == PAGES
    monkeypatch.setenv("DOCSHELF_MAX_CRAWL_PAGES", "20")
    server.fallback = lambda handler: html(handler.path, "left/", "right/")
    result = read(f"{server.url}/maze/")
    assert len(result.pages) == 20
    assert "DOCSHELF_MAX_CRAWL_PAGES" in result.notes


def test_globs_apply_to_a_site(server, site):
    assert list(read(site, include=("deep/**",)).pages) == ["deep/b c.html"]
    assert sorted(read(site, exclude=("hub.html",)).pages) == ["a.html", "index.html"]


def test_a_single_document(server):
    server.routes["/acme/kiln/main/README.md"] = "# Kiln\n\nSee [more](more.md).\n"
    first = read(f"{server.url}/acme/kiln/main/README.md")
    assert (first.source.name, list(first.pages)) == ("kiln", ["README.md"])
    assert list(read(first.source.spec, first).kept) == ["README.md"]
    assert [request.status for request in server.requests] == [200, 304]


def test_the_charset_of_the_header_is_used(server):
    headers = {"Content-Type": "text/html; charset=koi8-r"}
    server.routes["/"] = Response(html("Печь").encode("koi8-r"), headers=headers)
    assert "Печь" in read(server.url).text


@pytest.mark.parametrize(
    ("path", "answer", "message"),
    [
        ("/a.md", Response(status=404), "404 Not Found"),
        ("/docs/", Response(status=404), "404 Not Found"),
        ("/a.md", redirect("/a.md"), "redirects endlessly"),
        ("/a.md", redirect("file:///etc/hostname"), "not a valid"),
        ("/a", Response(b"GIF89a", headers={"Content-Type": "image/gif"}), "image/gif"),
        ("/", "<html><body><div id=root></div></body></html>", "JavaScript"),
    ],
)
def test_a_bad_url_gets_one_line(server, path, answer, message):
    server.routes[path] = answer
    with pytest.raises(SourceError, match=message):
        read(server.url + path)
