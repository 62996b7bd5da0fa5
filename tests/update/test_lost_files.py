"""Packages, repositories, archives and folders keep their pages when most of their files go at once."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from docshelf import DocshelfError
from tests.conftest import write
from tests.support.outages import SIGN_IN, advised, age, break_pages, prose, site, texts
from tests.support.projects import other, project, server
from tests.support.sites import Response, tarball

__all__ = ["other", "project", "server"]

README = {"README.md": "# Kiln\n\nFires pots.\n"}
CODE = {f"kiln/part{number}.py": f'"""{prose(number)}"""\n' for number in range(40)} | {
    "kiln/__init__.py": ""
}
REPOSITORY = "Project-URL: Source, https://github.com/acme/kiln\n"


def guides(edition=1, folder="docs"):
    return {
        f"{folder}/{number}.md": f"# Part {number}\n\n{prose((edition, number))}\n" for number in range(12)
    }


@pytest.fixture(params=["repository", "archive", "package"])
def source(request, server):
    """Its spec, and a function that publishes files there."""
    versions = iter(range(1, 9))
    return {
        "repository": ("github:acme/kiln", lambda files: server.push("acme/kiln", "HEAD", files)),
        "archive": (
            f"{server.url}/k.tgz",
            lambda files: server.routes.update({"/k.tgz": tarball(files, "k/")}),
        ),
        "package": ("pypi:kiln", lambda files: server.publish("kiln", f"{next(versions)}.0", files | CODE)),
    }[request.param]


@pytest.mark.parametrize(
    "left",
    [{}, dict.fromkeys(guides(), ""), dict.fromkeys(guides(), "Moved to the wiki.\n")],
    ids=["gone", "empty", "stubs"],
)
def test_docs_that_vanish_or_become_one_stub_stay_until_forced(shelf, source, cli, left):
    spec, publish = source
    publish(README | guides())
    shelf.add(spec, "kiln", embed=False)
    stored = texts(shelf)
    publish(README | left)
    age(shelf)
    with pytest.raises(DocshelfError, match="12 of 13 pages would be lost") as refusal:
        shelf.refresh("kiln")
    assert texts(shelf) == stored
    cli(*advised(str(refusal.value)))
    assert texts(shelf).get("docs/1.md") == (left.get("docs/1.md") or None)


def test_a_rewrite_a_move_and_changed_globs_need_no_force(shelf, source):
    spec, publish = source
    publish(README | guides())
    shelf.add(spec, "kiln", embed=False)
    publish(README | guides(2))
    assert len(shelf.refresh("kiln").changed) >= 12
    publish(README | guides(3, "docs/guide"))
    assert len(shelf.refresh("kiln").removed) == 12
    assert shelf.add(spec, "kiln", embed=False, include="README.md").library.pages == 1


def test_one_long_manual_is_missed_and_a_changelog_is_not(shelf, source):
    spec, publish = source
    manual = {"docs/manual.md": prose(1, 1000)}
    publish(README | manual | {"CHANGELOG.md": prose(2, 9000)})
    shelf.add(spec, "kiln", embed=False)
    publish(README | manual)
    assert shelf.refresh("kiln").removed == ("CHANGELOG.md",)
    publish(README)
    assert "docs/manual.md" in shelf.refresh().failures[0].reason


def test_a_release_of_docshelf_may_take_fewer_of_the_same_files(shelf, server):
    server.publish("kiln", "1.0", README | guides() | guides(2, "docs/_build") | guides(3, "docs/_site"))
    shelf.add("pypi:kiln", embed=False, include="**")
    with closing(sqlite3.connect(shelf.path / "shelf.db")) as database, database:
        database.execute("UPDATE libraries SET options = '[[], [], true, false]'")
    age(shelf)
    assert len(shelf.refresh("kiln").removed) == 24


@pytest.mark.parametrize("answer", [Response(status=404), Response(status=500), SIGN_IN])
def test_docs_from_a_tag_outlast_an_outage_after_an_upgrade(shelf, server, other, answer):
    other.routes |= site()
    server.publish(
        "kiln", "1.0", README | CODE, metadata=f"{REPOSITORY}Project-URL: Docs, {other.url}/docs/\n"
    )
    server.push("acme/kiln", "refs/tags/v1.0", README | guides())
    shelf.add("pypi:kiln", embed=False)
    stored = texts(shelf)
    route = "/github/acme/kiln/archive/refs/tags/v1.0.tar.gz"
    server.routes[route] = (
        answer if answer != SIGN_IN else Response(answer, headers={"Content-Type": "text/html"})
    )
    age(shelf)
    with pytest.raises(DocshelfError, match="Kept kiln as it was"):
        shelf.refresh("kiln")
    assert texts(shelf) == stored
    assert len(shelf.add("pypi:kiln", embed=False, follow=False).removed) == 12


def test_a_new_release_is_not_given_the_docs_of_the_old(shelf, server):
    server.publish("kiln", "1.0", README, metadata=REPOSITORY)
    server.push("acme/kiln", "refs/tags/v1.0", README | guides())
    shelf.add("pypi:kiln", embed=False)
    server.publish("kiln", "2.0", README, metadata=REPOSITORY)
    server.routes["/github/acme/kiln/archive/refs/tags/v2.0.tar.gz"] = Response(status=500)
    assert "500" in shelf.refresh().failures[0].reason and shelf.library("kiln").version == "1.0"
    server.push("acme/kiln", "refs/tags/v2.0", README | guides(2))
    assert shelf.refresh("kiln").library.version == "2.0"


@pytest.mark.parametrize("outage", ["500", "sign-in", "script shell", "redirect to a sign-in outside"])
def test_docs_from_a_packages_site_outlast_its_outage(shelf, server, other, outage):
    other.routes |= site()
    links = f"Project-URL: Documentation, {other.url}/docs/\n"
    server.publish("kiln", "1.0", README | CODE, metadata=REPOSITORY + links)
    server.push("acme/kiln", "HEAD", README | guides())
    shelf.add("pypi:kiln", embed=False)
    stored = texts(shelf)
    break_pages(other, outage, site())
    age(shelf)
    with pytest.raises(DocshelfError, match="Kept kiln as it was"):
        shelf.refresh("kiln")
    assert texts(shelf) == stored
    other.routes |= site("Second")
    assert len(shelf.refresh("kiln").changed) == 21


@pytest.mark.parametrize("left", [{}, {"NOT_MOUNTED.txt": "Mount the disk."}, README])
def test_an_emptied_or_unmounted_folder_keeps_its_library(shelf, project, left):
    shelf.add(docs := write(project / "docs", README | guides()), "kiln", embed=False)
    stored = texts(shelf)
    shutil.rmtree(docs)
    docs.mkdir()
    write(docs, left)
    assert shelf.search("glaze", mode="keyword") and shelf.refresh().failures
    assert texts(shelf) == stored


def test_a_users_own_edits_are_taken_as_they_are(shelf, project):
    shelf.add(docs := write(project / "docs", README | guides()), "kiln", embed=False)
    write(docs, dict.fromkeys(guides(), "# Not found\n"))
    assert shelf.read("kiln/docs/3.md") == "# Not found\n"
    for name in list(guides())[:9]:
        (docs / name).unlink()
    assert len(shelf.pages("kiln")) == 4
    write(docs, guides(2))
    assert len(shelf.pages("kiln")) == 13
    write(docs, {".gitignore": "docs/\n"})
    assert len(shelf.pages("kiln")) == 1
