"""What only repeats a site is not stored again, and what merely has such a name is."""

import json

import pytest

from docshelf.ingest import stamps
from tests.support.pdfs import manual
from tests.support.sites import Response, html, redirect
from tests.support.sources import read

TOPICS = ["firing", "glazing", "cooling"]
NOINDEX = '<meta name="robots" content="noindex">'


def prose(topic):
    return f"When it comes to {topic}, go slowly, and write down in the log what the kiln has done."


def docs(folder="/", *links, language="", text=prose):
    pages = {f"{folder}{topic}.html": html(topic, text=text(topic)) for topic in TOPICS}
    pages[folder] = html("Kiln", *(f"{topic}.html" for topic in TOPICS), *links)
    return {path: page.replace("<html>", f'<html lang="{language}">') for path, page in pages.items()}


def paths(folder=""):
    return {f"{folder}{name}.html" for name in (*TOPICS, "index")}


def joined(part="<h1>{}</h1><p>{}</p>"):
    return "<main>" + "".join(part.format(topic, prose(topic)) for topic in TOPICS) + "</main>"


CODE = "<main><h1>Source: kiln.js</h1><pre>function fire() {\n}</pre></main>"
NAMES = "<main><h1>Index</h1><p>All that is documented:</p>" + '<p>fire(): <a href="/">Kiln</a></p>' * 20


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("print.html", joined()),
        ("print.html", NOINDEX + "<h1>Print</h1><p>A part that was excluded.</p>"),
        ("all.html", joined()),
        ("guide/single-page/index.html", joined()),
        ("_print/index.html", joined()),
        ("latest-posts.html", joined("<article><h2>{}</h2><p>{}</p></article>")),
        ("tags/clay/index.html", NAMES),
        ("categories/heat.html", joined("<h2>{}</h2><p>{:.40}…</p>")),
        ("functions.html", '<meta name="generator" content="Doxygen 1.9">' + NAMES),
        ("index-all.html", NAMES),
        ("kiln.js.html", CODE),
        ("kiln_8h_source.html", CODE),
        ("src-html/org/Kiln.html", CODE),
    ],
)
def test_a_repeat_is_left_out_unless_it_is_named(server, path, page):
    server.routes |= docs("/", path) | {f"/{path}": page}
    first = read(server.url)
    assert first.pages.keys() == paths() and not first.problems
    again = read(server.url, after=first)
    assert again.kept.keys() == paths() and not again.pages
    assert path.rpartition("/")[2] in read(f"{server.url}/{path}").pages


@pytest.mark.parametrize(
    "path",
    ["print.html", "all.html", "tags.html", "functions.html", "node.js.html", "class-members.html", "blog/"],
)
def test_a_page_of_its_own_with_such_a_name_is_stored(server, path):
    server.routes |= docs("/", path) | {f"/{path}": html("Own", text="It writes a line, and flushes. " * 9)}
    assert "It writes a line" in read(server.url).text


def test_cards_under_a_sentence_of_their_own_are_stored(server):
    cards = joined("<article><h2>{}</h2><p>{}</p></article>").replace(
        "<main>", "<main><p>Start with these.</p>"
    )
    server.routes |= docs("/", "basics.html") | {"/basics.html": cards}
    assert "Start with these." in read(server.url).text


def older(topic):
    return f"Long ago, {topic} was done by eye."


@pytest.mark.parametrize("folders", [["1.0"], ["v1", "v2"], ["0.9.x", "1.0", "next"], ["version-1.10"]])
def test_other_versions_are_left_out_and_the_advice_reads_one(server, folders):
    server.routes |= docs("/", *(f"{folder}/" for folder in folders))
    for folder in folders:
        server.routes |= docs(f"/{folder}/", text=older)
    result = read(server.url)
    assert result.pages.keys() == paths() and all(f"{folder}/" in result.notes for folder in folders)
    assert read(server.url, after=result).kept.keys() == paths()
    glob = result.notes.partition("--include '")[2].partition("'")[0]
    assert read(server.url, include=(glob,)).pages.keys() == paths(glob.removesuffix("**"))
    assert read(f"{server.url}/{folders[0]}/").pages.keys() == paths()


@pytest.mark.parametrize(
    ("folders", "chosen"),
    [(["1.9", "1.10", "2.0-beta", "dev"], "1.10"), (["dev", "3.0", "stable"], "stable")],
)
def test_of_versions_side_by_side_the_current_one_is_read(server, folders, chosen):
    server.routes["/"] = html("Versions", *(f"{folder}/" for folder in folders))
    for folder in folders:
        server.routes |= docs(f"/{folder}/", text=lambda topic, folder=folder: f"{prose(topic)} {folder}")
    assert read(server.url).pages.keys() == {"index.html"} | paths(f"{chosen}/")


@pytest.mark.parametrize(
    ("own", "folder", "stated"), [("en", "fr", "fr"), ("en", "zh-cn", "zh-Hans"), ("", "ja", "")]
)
def test_a_translation_is_left_out(server, own, folder, stated):
    server.routes |= docs("/", f"{folder}/", language=own) | docs(f"/{folder}/", language=stated, text=older)
    assert read(server.url).pages.keys() == paths()


@pytest.mark.parametrize("folder", ["go", "es", "dev", "releases/1.0", "migration/v2"])
def test_a_folder_that_is_only_named_like_an_edition_is_read(server, folder):
    server.routes |= docs("/", f"{folder}/", language="en") | docs(f"/{folder}/", language="en", text=older)
    assert paths(f"{folder}/") - {f"{folder}/index.html"} < read(server.url).pages.keys()


@pytest.mark.parametrize(("folder", "language"), [("zh", "zh"), ("v2", "en")])
def test_the_only_docs_are_read_whatever_their_folder(server, folder, language):
    server.routes["/"] = html("Kiln", f"{folder}/", text="Welcome.").replace("<html>", "<html lang=en>")
    server.routes |= docs(f"/{folder}/", language=language)
    assert read(server.url).pages.keys() == {"index.html"} | paths(f"{folder}/")


def test_versions_behind_redirects_and_canonical_addresses(server):
    for folder, text in (("/", prose), ("/1.0/", older)):
        for topic in ("", *TOPICS):
            links = [f"{folder}{each}" for each in TOPICS] + ["/1.0/firing"]
            canonical = f'<link rel="canonical" href="{folder}{topic}">'
            server.routes[f"{folder}{topic}"] = redirect(f"{folder}{topic}/")
            page = html(topic or "Kiln", *links, text=text(topic), head=canonical)
            server.routes[f"{folder}{topic}".rstrip("/") + "/"] = page
    assert read(server.url).pages.keys() == {"index.html", *(f"{topic}/index.html" for topic in TOPICS)}


def test_a_new_version_takes_over_with_its_picks(shelf, server):
    server.routes |= {"/": html("Versions", "1.0/")} | docs("/1.0/")
    shelf.add(server.url, name="kiln", embed=False)
    shelf.picks.save("mine", ["kiln/1.0/firing.html#firing"])
    server.routes |= {"/": html("Versions", "1.0/", "2.0/")} | docs("/2.0/")
    assert set(shelf.refresh("kiln").removed) == paths("1.0/")
    assert "kiln/2.0/firing.html#firing" in repr(shelf.picks.get("mine"))


def test_what_an_earlier_release_stored_twice_goes(server):
    server.routes |= docs("/", "print.html", "1.0/") | docs("/1.0/", text=older) | {"/print.html": joined()}
    before = read(server.url)
    before.pages |= read(server.url, include=("1.0/**", "print.html")).pages
    assert len(before.pages) == 9
    for path, stamp in before.stamps.items():
        object.__setattr__(
            before.pages[path], "stamp", json.dumps(stamps.of_any_release(stamp) | {"reader": "0"})
        )
    after = read(server.url, after=before)
    absences = after.source.evidence.absences
    assert after.pages.keys() == paths()
    assert {absences[path].cause for path in before.pages.keys() - paths()} == {"left out"}


def test_only_a_description_of_the_page_s_own_is_stored(server):
    said = {"index": "The best kiln in town.", "firing": "The best kiln in town."}
    said |= {"glazing": "Makes pots shine.", "cooling": prose("cooling")[:50] + "…"}
    said |= {name: f"API reference of the {name} type." for name in ("Door", "Shelf")}
    for name, description in said.items():
        head = f'<meta name="description" content="{description}">'
        page = html(name, *(f"{each}.html" for each in said), text=prose(name), head=head)
        server.routes["/" if name == "index" else f"/{name}.html"] = page
    first = read(server.url)
    added = {path: page.text.split("\n\n")[1:-1] for path, page in first.pages.items()}
    assert {path: each for path, each in added.items() if each} == {"glazing.html": ["Makes pots shine."]}
    server.routes["/firing.html"] = server.routes["/firing.html"].replace("slowly", "fast")
    assert "best kiln" not in read(server.url, after=first).pages["firing.html"].text


@pytest.mark.parametrize("address", ["/manual.pdf", "/download"])
def test_a_linked_pdf_is_counted_and_can_be_added(server, address):
    pdf = Response(manual(), headers={"Content-Type": "application/pdf"})
    server.routes |= docs("/", address, "/book.epub") | {address: pdf}
    first = read(server.url)
    for result in (first, read(server.url, after=first)):
        assert [each.kind for each in result.problems.values()] == ["skipped"] * 2
        assert "2 skipped" in result.notes
    assert read(server.url + address).text.startswith("# ")


def test_pages_that_only_doxygen_s_menu_leads_to(server):
    server.routes |= {"/": html("Kiln", head='<script src="menudata.js"></script>'), "/a.html": html("A")}
    server.routes["/menudata.js"] = Response(
        'var menudata={children:[{text:"A",url:"a.html"}]}', headers={"Content-Type": "text/javascript"}
    )
    assert "a.html" in read(server.url).pages
