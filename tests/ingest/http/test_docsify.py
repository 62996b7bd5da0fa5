"""A docsify site is read through its Markdown, and its links lead to what a browser shows."""

import pytest

from docshelf.errors import SourceError
from tests.support.sites import Response, html
from tests.support.sources import read


def shell(settings=""):
    script = '<script src="//cdn.example/npm/docsify@4"></script>'
    return f"<html><body><div id=app>Loading</div><script>window.$docsify = {{{settings}}}</script>{script}"


def test_menus_and_links_start_from_the_root(server):
    server.routes |= {
        "/docs/": shell("loadSidebar: true"),
        "/docs/README.md": "# Loom\n\n[More](#/more?id=top)",
        "/docs/more.md": "# More",
        "/docs/_sidebar.md": "- [Home](/)\n- [Guide](/guide/)\n- [Out](https://elsewhere.example/a)",
        "/docs/guide/README.md": "# Guide\n\n[Warp](guide/warp) and [the top](#guide)",
        "/docs/guide/warp.md": "# Warp",
        "/docs/guide/_sidebar.md": "- [Weft](guide/weft.md)",
        "/docs/guide/weft.md": "# Weft",
    }
    result = read(f"{server.url}/docs/#/guide/")
    assert sorted(result.pages) == [
        "README.md",
        "guide/README.md",
        "guide/warp.md",
        "guide/weft.md",
        "more.md",
    ]
    assert not result.problems
    assert read(f"{server.url}/docs/", after=result).kept.keys() == result.pages.keys()


def test_its_settings_are_followed(server):
    settings = "basePath: '/md/', homepage: 'home.md', relativePath: true,\n// loadSidebar: 'no.md',\n"
    server.routes |= {
        "/": shell(settings + "loadSidebar: 'menu.md', alias: {'/old': '/a/new.md'}"),
        "/md/home.md": "# Home",
        "/md/menu.md": "[Home](/) [Old](/old)",
        "/md/a/new.md": "# New\n\n[Beside](beside)",
        "/md/a/beside.md": "# Beside",
    }
    result = read(server.url)
    assert sorted(result.pages) == ["a/beside.md", "a/new.md", "home.md"] and not result.problems


def test_embedded_files_are_kept_current_and_sections_link_to_their_route(shelf, server):
    server.routes |= {
        "/": shell(),
        "/_sidebar.md": "[Warp](warp)",
        "/warp.md": "# Warp\n\n## Ends :id=count\n\n!> Count twice.\n\n[x](a.js ':include :fragment=demo')\n",
    }
    for ends in (40, 50):
        server.routes["/a.js"] = Response(
            f"no()\n/// [demo]\nwind({ends})\n/// [demo]\n", headers={"Content-Type": "text/javascript"}
        )
        shelf.add(server.url, name="loom", embed=False)
        assert f"**Important:** Count twice.\n\n```js\nwind({ends})\n```" in shelf.read("loom/warp.md#count")
    assert shelf.search("count twice", "loom")[0].url == f"{server.url}/#/warp?id=count"


@pytest.mark.parametrize("settings", ["", "basePath: 'http://[', loadSidebar: 'data:x'"])
def test_one_without_files_gets_one_line(server, settings):
    server.routes["/"] = server.fallback = shell(settings)
    with pytest.raises(SourceError, match="is a docsify site"):
        read(server.url)


def test_a_page_about_docsify_is_a_page(server):
    server.routes["/"] = html("Set-up", text="Put <code>window.$docsify</code> before docsify.min.js.")
    assert list(read(server.url).pages) == ["index.html"]
