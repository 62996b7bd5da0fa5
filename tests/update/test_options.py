"""An option that is not given stays as it was, and `embed` finishes an embedding."""

import json
import os
import re
import shlex
import shutil

import pytest

from docshelf import DocshelfError, Shelf
from docshelf.web.actions import Actions
from tests.conftest import write
from tests.support.projects import project, server
from tests.support.sources import documents

__all__ = ["project", "server"]


@pytest.fixture
def docs(project):
    return write(project / "notes", documents("a.md", "secret.md", "guide/b.md"))


def pages(shelf, library="notes"):
    return [page.page for page in shelf.pages(library)]


def test_the_command_keeps_globs_until_they_are_cleared_as_it_advises(shelf, docs, cli):
    cli("add", docs, "--no-embed", "--include", "/*.md", "--exclude", "secret.md")
    note = cli("add", docs, "--no-embed").stderr
    assert pages(shelf) == ["a.md"] and "--include '/*.md' --exclude secret.md" in note
    cli("add", docs, "--no-embed", "--include", "")
    assert pages(shelf) == ["a.md", "guide/b.md"]
    cli("add", docs, "--no-embed", *shlex.split(re.search("`(.+)`", note)[1]))
    assert pages(shelf) == ["a.md", "guide/b.md", "secret.md"]


def test_python_and_the_page_keep_an_exclusion(shelf, docs):
    shelf.add(docs, embed=False, exclude="secret.md")
    shelf.add(docs, embed=False)
    Actions(shelf, None).by_name()["add"](str(docs), embed=False)(lambda news: None)
    assert pages(shelf) == ["a.md", "guide/b.md"]
    assert shelf.add(docs, embed=False, exclude=[]).added == ("secret.md",)


def test_each_name_has_its_own_options_and_no_name_is_no_way_around_them(shelf, docs):
    shelf.add(docs, "mine", embed=False, exclude="secret.md")
    assert "secret.md" not in shelf.add(docs, embed=False).added
    assert "secret.md" in shelf.add(docs, "all", embed=False).added
    shelf.add(docs, embed=False)
    assert pages(shelf) == ["a.md", "guide/b.md"]


def test_no_follow_stays_for_this_version_and_the_next(shelf, server, cli):
    for version in ("1.0", "2.0"):
        link = "Project-URL: Source, https://github.com/acme/kiln\n"
        server.publish("kiln", version, documents("README.md"), metadata=link)
    server.push("acme/kiln", "refs/tags/v1.0", documents("README.md", "docs/a.md"))
    cli("add", "pypi:kiln==1.0", "--no-embed", "--no-follow")
    cli("add", "pypi:kiln==1.0", "--no-embed")
    shelf.library("pypi:kiln==2.0")
    assert not any("github" in path for path in server.paths())
    cli("add", "pypi:kiln==1.0", "--no-embed", "--follow")
    assert pages(shelf, "kiln@1.0") == ["README.md", "docs/a.md"]


def test_the_embedder_stays_until_it_is_cleared(shelf, docs, monkeypatch):
    monkeypatch.setenv("DOCSHELF_OFFLINE", "1")
    shelf.add(docs, embed=False, embedder="acme/absent")
    shelf.add(docs, embed=False)
    with pytest.raises(DocshelfError, match="acme/absent"):
        shelf.embed("notes")
    monkeypatch.delenv("DOCSHELF_OFFLINE")
    write(docs, documents("new.md"))
    assert shelf.refresh("notes").added == ("new.md",)
    assert shelf.add(docs, embedder="").library.embedded


def test_sync_takes_the_manifest_as_written(shelf, docs, project):
    shelf.add(docs, embed=False, exclude="secret.md")
    write(project, {"docshelf.toml": '[libraries]\nnotes = "./notes"\n'})
    assert shelf.sync(embed=False).updates[0].added == ("secret.md",)


def test_embed_finishes_one_library_or_all_and_reads_no_source(shelf, docs, server, cli):
    server.routes["/glaze.md"] = "# Glaze\n\nDip it twice.\n"
    shelf.add(f"{server.url}/glaze.md", embed=False)
    shelf.add(docs, embed=False)
    shutil.rmtree(docs)
    server.requests.clear()
    assert cli("embed", "notes").stdout == "Embedded 3 passages of notes.\n"
    assert [each.embedded for each in shelf.libraries()] == [False, True]
    assert [each["embedded"] for each in json.loads(cli("embed", "--json").stdout)["updates"]] == [1, 0]
    assert all(each.embedded for each in shelf.libraries()) and not server.requests

    server.routes["/glaze.md"] += "\nThen fire it.\n"
    assert shelf.refresh("glaze").library.embedded


def test_embedding_only_what_is_wanted(shelf, docs, monkeypatch):
    monkeypatch.setattr("docshelf.update.updater.QUICK_PASSAGES", 0)
    shelf.library(docs)
    shelf.add(write(docs.parent / "plain", documents("c.md")), embed=False)
    assert [each.library.embedded for each in shelf.embed(only_if_wanted=True).updates] == [True, False]


def test_a_read_only_shelf_says_that_it_cannot_embed(shelf, docs, monkeypatch):
    shelf.add(docs, embed=False)
    shelf.close()
    monkeypatch.setattr(os, "access", lambda *arguments: False)
    with Shelf(shelf.path) as reader, pytest.raises(DocshelfError, match="read-only"):
        reader.embed("notes")
