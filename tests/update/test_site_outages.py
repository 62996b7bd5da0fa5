"""A site in trouble costs no stored page, and one that has really changed is taken as it is."""

import random
import sqlite3
from contextlib import closing, suppress

import pytest

from docshelf import DocshelfError
from tests.conftest import write
from tests.support.outages import (
    HUBS,
    LEAVES,
    OUTAGES,
    SIGN_IN,
    advised,
    age,
    break_pages,
    prose,
    site,
    texts,
)
from tests.support.projects import other, project, server
from tests.support.sites import Response, html, redirect

__all__ = ["other", "project", "server"]

ALL = list(site())


@pytest.fixture
def stored(shelf, server):
    server.routes |= site()
    shelf.add(f"{server.url}/docs/", "kiln", embed=False)
    return texts(shelf)


def sitemap(server, paths):
    return f"<urlset>{''.join(f'<url><loc>{server.url}{path}</loc></url>' for path in paths)}</urlset>"


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_of_every_page_or_all_but_the_first_changes_nothing(shelf, server, stored, outage):
    for paths in (ALL[1:], ALL):
        break_pages(server, outage, paths)
        with pytest.raises(DocshelfError) as refusal:
            shelf.refresh("kiln")
        assert "\n" not in str(refusal.value) and texts(shelf) == stored
        age(shelf)


@pytest.mark.parametrize("outage", OUTAGES)
def test_one_page_in_trouble_stays_with_those_behind_it_while_the_rest_is_updated(
    shelf, server, stored, outage
):
    break_pages(server, outage, ["/docs/hub1.html"])
    server.routes["/docs/page0.html"] = html("page0", "./", text="Rewritten.")
    update = shelf.refresh("kiln")
    assert texts(shelf) == stored | {"page0.html": "# page0\n\nRewritten.\n"}
    assert "hub1.html" in [problem.path for problem in update.problems if problem.kind == "failed"]
    server.routes["/docs/hub1.html"] = site()["/docs/hub1.html"].replace("</p>", " Back.</p>")
    update = shelf.refresh("kiln")
    assert (update.changed, update.problems) == (("hub1.html",), ())


@pytest.mark.parametrize("seed", range(30))
def test_whatever_goes_wrong_no_good_page_is_lost(shelf, server, seed):
    dice = random.Random(seed)
    lists = {"/sitemap.xml": sitemap(server, ALL)} if dice.random() < 0.5 else {}
    server.routes |= site() | lists
    shelf.add(f"{server.url}/docs/", "kiln", embed=False)
    good = {path: {text} for path, text in texts(shelf).items()}
    for turn in range(3):
        server.routes = site() | lists
        server.fallback = dice.choice(
            [Response(status=404), SIGN_IN, site()["/docs/"], html("Hups", "a/", "b/")]
        )
        edited = dice.choice(LEAVES)
        server.routes[f"/docs/{edited}"] = html(edited[:-5], "./", text=prose((seed, turn)))
        good[edited].add(f"# {edited[:-5]}\n\n{prose((seed, turn))}\n")
        outages = dice.sample(sorted(OUTAGES), dice.choice([1, 2, 5]))
        for path in dice.sample(ALL, dice.choice([1, 2, 3, 5, 10, 21])):
            break_pages(server, dice.choice(outages), [path])
        if lists and dice.random() < 0.3:
            del server.routes["/sitemap.xml"]
        if dice.random() < 0.3:
            age(shelf)
        with suppress(DocshelfError):
            shelf.refresh("kiln")
        now = texts(shelf)
        assert now.keys() == good.keys() and all(text in good[path] for path, text in now.items())
    server.routes = site() | lists
    assert shelf.refresh("kiln").problems == ()


@pytest.mark.parametrize("answer", [redirect("/docs/"), site()["/docs/"], site()["/docs/page9.html"]])
def test_a_page_that_shows_another_stays_and_so_does_the_other(shelf, server, stored, answer):
    server.routes["/docs/page0.html"] = answer
    shelf.refresh("kiln")
    assert texts(shelf) == stored


def test_a_soft_404_in_any_words_shows_by_the_answer_for_a_page_that_cannot_exist(shelf, server, stored):
    server.fallback = html("Hoppla", "./", text=prose("lost", 200))
    server.routes |= {"/docs/llms.txt": Response(status=404), "/llms.txt": Response(status=404)}
    server.routes |= {"/docs/sitemap.xml": Response(status=404), "/sitemap.xml": sitemap(server, ALL)}
    del server.routes["/docs/page3.html"]
    (problem,) = shelf.refresh("kiln").problems
    assert "any address" in problem.reason and texts(shelf) == stored


@pytest.mark.parametrize("answer", [Response(status=404), "", SIGN_IN, "<urlset><url><loc>htt", "<urlset/>"])
def test_pages_that_only_a_sitemap_lists_outlast_its_failure(shelf, server, answer):
    server.routes |= site() | {"/docs/lone.html": html("Lone"), "/docs/last.html": html("Last")}
    server.routes["/sitemap.xml"] = sitemap(server, ["/docs/lone.html", "/docs/last.html"])
    shelf.add(f"{server.url}/docs/", "kiln", embed=False)
    server.routes["/sitemap.xml"] = answer
    assert shelf.refresh("kiln").removed == ()
    server.routes["/sitemap.xml"] = sitemap(server, ["/docs/last.html"])
    assert shelf.refresh("kiln").removed == ("lone.html",)


@pytest.mark.parametrize("gone", [LEAVES[:8], HUBS + LEAVES])
def test_a_half_deployed_site_changes_nothing(shelf, server, stored, gone):
    for name in gone:
        del server.routes[f"/docs/{name}"]
    with pytest.raises(DocshelfError, match=r"of 21 pages.*404"):
        shelf.refresh("kiln")
    assert texts(shelf) == stored


def test_a_detour_is_refused_at_its_first_page_unless_the_docs_have_moved(shelf, server, other, stored):
    other.routes |= site("Shop", "/")
    server.routes["/docs/"] = redirect(f"{other.url}/")
    age(shelf)
    with pytest.raises(DocshelfError, match=r"now redirects to .*--force"):
        shelf.refresh("kiln")
    assert texts(shelf) == stored and "/hub0.html" not in other.paths()
    other.routes |= site(folder="/")
    shelf.refresh("kiln")
    assert texts(shelf) == stored and all(page.url.startswith(other.url) for page in shelf.pages("kiln"))


@pytest.mark.parametrize(
    "routes",
    [
        site("Second"),
        site("Second", words=5),
        site("Second", prefix="new-"),
        site(prefix="new-") | {path: redirect(path.replace("/docs/", "/docs/new-")) for path in ALL[1:]},
        {"/docs/": html("Home", "all.html"), "/docs/all.html": html("All", text=prose("all", 1500))},
        site() | {"/docs/": site()["/docs/"].replace('<a href="hub0.html">link</a>', "")},
        site() | {"/docs/page1.html": redirect("page2.html")},
        site()
        | {
            f"/docs/page{n}.html": html(f"page{n}", text='Now <a href="page3.html">there</a>.')
            for n in (1, 2)
        },
        site()
        | {"/docs/page1.html": site()["/docs/page1.html"].replace("</p>", " Please log in first.</p>")},
        site() | {"/docs/page1.html": html("page1", text="Errors such as page not found. " + prose(1, 400))},
    ],
    ids=[
        "rewritten",
        "shortened",
        "replaced",
        "renamed",
        "joined",
        "pruned",
        "merged",
        "signposts",
        "edited",
        "on errors",
    ],
)
def test_a_real_change_needs_no_force(shelf, server, stored, routes):
    server.routes = routes
    update = shelf.refresh("kiln")
    shelf.add(f"{server.url}/docs/", "fresh", embed=False)
    assert texts(shelf) == texts(shelf, "fresh") != stored and not update.problems


def test_changed_globs_need_no_force_and_do_not_disarm_the_guard(shelf, server, stored):
    break_pages(server, "sign-in", ALL)
    with pytest.raises(DocshelfError, match="again with --force"):
        shelf.add(f"{server.url}/docs/", "kiln", embed=False, exclude="hub0.html")
    server.routes = site() | {"/docs/hub3.html": Response(status=500)}
    shelf.add(f"{server.url}/docs/", "kiln", embed=False, exclude=HUBS[:3])
    assert sorted(texts(shelf)) == sorted(["index.html", "hub3.html", *LEAVES[3::4]])
    shelf.add(f"{server.url}/docs/", "kiln", embed=False, include="index.html")
    assert list(texts(shelf)) == ["index.html"]


def test_another_release_converts_each_page_anew(shelf, stored):
    with closing(sqlite3.connect(shelf.path / "shelf.db")) as database, database:
        database.execute("UPDATE pages SET text = '# Misread' || hex(randomblob(999))")
    age(shelf)
    assert len(shelf.refresh("kiln").changed) == 21 and texts(shelf) == stored


@pytest.mark.parametrize("command", ["refresh", "add", "sync"])
def test_each_command_exits_1_says_what_it_saw_and_takes_force(shelf, server, stored, project, cli, command):
    write(project, {"docshelf.toml": f'[libraries]\nkiln = "{server.url}/docs/"\n'})
    rest = {
        "refresh": [],
        "add": [f"{server.url}/docs/", "--name", "kiln", "--no-embed"],
        "sync": ["--no-embed"],
    }
    server.routes["/docs/"] = html("Down for maintenance")
    (line,) = cli(command, *rest[command], status=1).stderr.splitlines()
    assert "21 of 21 pages" in line and "index.html: it is now a maintenance" in line
    assert texts(shelf) == stored
    cli(*advised(line)) if command == "refresh" else cli(command, *rest[command], "--force")
    assert list(texts(shelf)) == ["index.html"]


def test_a_sign_in_page_is_not_added_as_a_library_unless_forced(shelf, server):
    break_pages(server, "redirect to a sign-in outside", ALL)
    with pytest.raises(DocshelfError, match=r"gives a sign-in page.*--force"):
        shelf.add(f"{server.url}/docs/", embed=False)
    assert shelf.add(f"{server.url}/docs/", embed=False, force=True).library.pages == 1


def test_options_as_format_1_stored_them_are_no_change_of_options(shelf, server, stored, cli):
    with closing(sqlite3.connect(shelf.path / "shelf.db")) as database, database:
        database.execute("UPDATE libraries SET options = '[[], [], true, false]'")
    break_pages(server, "sign-in", ALL)
    assert advised(cli("refresh", status=1).stderr) == ["refresh", "kiln", "--force"]


def test_the_advice_for_a_page_that_stays_removes_it(shelf, server, stored, cli):
    break_pages(server, "403", ["/docs/page1.html"])
    cli(*advised(cli("refresh").stderr))
    assert stored.keys() - texts(shelf).keys() == {"page1.html"}


@pytest.mark.parametrize("hidden", [ALL, ALL[-1:]])
def test_a_site_that_was_read_with_a_login_is_not_cut_to_what_is_public(shelf, server, cli, hidden):
    server.routes = site() | {
        path: lambda handler: (
            site()[handler.path] if handler.headers["Authorization"] else Response(status=404)
        )
        for path in hidden
    }
    shelf.add(f"{server.url}/docs/".replace("//", "//ann:hunter2@"), "kiln", embed=False)
    stored = texts(shelf)
    line = cli("refresh", status=1).stderr
    assert texts(shelf) == stored
    assert "21 unchanged" in cli(*advised(line.replace("USER:PASSWORD", "ann:hunter2")), "--no-embed").stdout


@pytest.mark.parametrize(
    "answer",
    [
        "404: Not Found",
        '{"message": "Bad credentials"}',
        "Huolto",
        f"# Kiln\n\n{prose(1)[:200]}",
        "",
        SIGN_IN,
    ],
)
def test_a_single_document_outlasts_trouble_and_takes_a_rewrite(shelf, server, answer):
    server.routes["/kiln.md"] = original = f"# Kiln\n\n{prose(1)}\n"
    shelf.add(f"{server.url}/kiln.md", embed=False)
    server.routes["/kiln.md"] = answer
    age(shelf)
    with pytest.raises(DocshelfError):
        shelf.refresh("kiln")
    assert texts(shelf) == {"kiln.md": original}
    server.routes["/kiln.md"] = f"# Oven\n\n{prose(2)}\n"
    assert shelf.refresh("kiln").changed == ("kiln.md",)
