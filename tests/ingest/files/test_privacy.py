"""Hidden, ignored and excluded files stay out by every route, and the advice on letting one in works."""

import json
import os
import re
import shlex
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from docshelf.cli import main
from docshelf.ingest.files.folder import Folder
from docshelf.ingest.files.selection import FileSelection
from docshelf.store.library_row import encode_options
from docshelf.types import SourceOptions
from tests.conftest import write
from tests.support.repositories import commit, git, git_home
from tests.support.sites import tarball, zipped
from tests.support.sources import documents, read

__all__ = ["git_home"]

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links")
SECRET = ".. _key:\n\nhunter2\n=======\n"
ROUTES = {
    "snippet.md": '--8<-- "{}"',
    "listed.md": "--8<--\n{}\n--8<--",
    "fenced.md": '```\n--8<-- "{}"\n```',
    "bang.md": "{{!{}!}}",
    "star.md": "{{* {} *}}",
    "template.md": '{{% include-markdown "{}" %}}',
    "vitepress.md": "<<< @/{}",
    "comment.md": "<!--@include: {}-->",
    "book.md": "{{{{#include {}}}}}",
    "myst.md": "```{{literalinclude}} {}\n```",
    "untitled.md": "{{doc}}`{0}` and []({0})",
    "import.mdx": "import Part from './{}'\n\n<Part />",
    "raw.mdx": "import text from '!!raw-loader!./{}'\n\n<CodeBlock>{{text}}</CodeBlock>",
    "fence.mdx": "```md file=./{}\n```",
    "element.mdx": "<include>{}</include>",
    "hugo.md": '{{{{< readfile file="{}" >}}}}',
    "liquid.md": "{{% include_relative {} %}}",
    "partial.mdoc": '{{% partial file="{}" /%}}',
    "include.adoc": "----\ninclude::{}[]\n----",
    "include.rst": ".. include:: {}",
    "literal.rst": ".. literalinclude:: /{}",
    "raw.rst": ".. raw:: html\n   :file: {}",
    "csv.rst": ".. csv-table::\n   :file: {}",
    "title.rst": ":doc:`{}`",
    "toctree.rst": ".. toctree::\n\n   {}",
    "label.rst": ":ref:`key`",
}
PRIVATE = [".key.md", ".private/key.md", "ignored.md", "notes/key.md", "excluded.md", "drafts/key.md"]
RULES, EXCLUDE = "ignored.*\nnotes/\n", ("excluded.*", "drafts/")


def includers(target):
    return {name: f"Kiln.\n\n{line.format(target)}\n" for name, line in ROUTES.items()}


def test_each_route_reaches_a_public_file(project):
    result = read(write(project, includers("parts/key.md") | {"parts/key.md": SECRET}))
    assert [name for name in ROUTES if "hunter2" not in result.pages[name].text] == []


@pytest.mark.parametrize("target", PRIVATE)
@pytest.mark.parametrize("kind", ["folder", "files", "zip", "tar", "everything"])
def test_no_route_reaches_a_private_file(project, kind, target):
    files = includers(target) | {target: SECRET}
    git(write(project, {".gitignore": RULES} | {f"docs/{k}": v for k, v in files.items()}), "init")
    packed = files | {".gitignore": RULES}
    write(project, {"a.zip": zipped(packed), "a.tgz": tarball(packed, top="kiln/")})
    sources = {"files": [f"docs/{name}" for name in ROUTES], "zip": ["a.zip"], "tar": ["a.tgz"]}
    include = ("**", "*.*", "*e*") if kind == "everything" else ()
    results = [read(source, exclude=EXCLUDE, include=include) for source in sources.get(kind, ["docs"])]
    assert sorted(path for result in results for path in result.pages) == sorted(ROUTES)
    assert not any("hunter2" in result.text for result in results)
    assert "kept out" in results[0].notes and target in results[0].notes


@posix
@pytest.mark.parametrize("target", PRIVATE)
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_no_link_reaches_a_private_file(project, link, target):
    write(project, {".gitignore": RULES, target: SECRET, "a.md": '--8<-- "part.inc"\n'})
    for name in ("page.md", "part.inc"):
        link(project / target, project / name)
    for source in (".", "a.md"):
        result = read(source, exclude=EXCLUDE)
        assert list(result.pages) == ["a.md"] and "hunter2" not in result.text
    shutil.make_archive(str(project.parent / "a"), "tar", project)
    result = read("../a.tar", exclude=EXCLUDE)
    assert list(result.pages) == ["a.md"] and "hunter2" not in result.text


@posix
def test_links_to_a_private_folder_and_from_elsewhere_in_the_repository(project):
    page = '--8<-- "open/key.md"\n\n--8<-- "part.inc"\n'
    git(write(project, {".env": SECRET, "docs/.private/key.md": SECRET, "docs/a.md": page}), "init")
    (project / "docs/open").symlink_to(".private")
    os.link(project / ".env", project / "docs/part.inc")
    assert "hunter2" not in read("docs").text


@posix
def test_an_installers_hard_links_lose_nothing(project):
    git(write(project, {".gitignore": "node_modules", **documents(".store/1", "docs/a.md")}), "init")
    (project / "node_modules/x").mkdir(parents=True)
    os.link(project / ".store/1", project / "node_modules/x/README.md")
    os.link(project / "docs/a.md", project / "node_modules/x/a.md")
    assert sorted(read("node_modules/x").pages) == ["README.md", "a.md"]
    assert list(read("docs").pages) == ["a.md"]


def test_another_letter_case_is_no_way_in(project):
    write(project, {".gitignore": RULES, **dict.fromkeys([*PRIVATE, "open.md"], SECRET)})
    folder = Folder(project, FileSelection(SourceOptions(exclude=EXCLUDE)))
    # Where these would lie is what a disk that ignores case would open.
    assert [name for name in [*PRIVATE, "open.md"] if folder.locate(name.upper())] == ["open.md"]


def test_a_file_that_is_named_is_read_though_private(project):
    write(project, {".gitignore": RULES, "notes/a.md": '--8<-- "b.inc"', "notes/b.inc": "Glaze."})
    git(write(project, documents(".key.md")), "init")
    assert "Glaze." in read("notes/a.md").text
    assert list(read(".key.md").pages) == [".key.md"]


def test_naming_one_private_file_lets_in_no_other(project):
    write(project, {".gitignore": "notes/\nsite/*", ".git/config": SECRET, "a.md": '--8<-- ".git/config"'})
    write(project, documents(*(f"{folder}/{name}.md" for folder in (".x", "notes", "site") for name in "ab")))
    result = read(project, include=("*", "/.x/a.md", "/notes/a.md", "/site/a.md", ".git/config"))
    assert sorted(result.pages) == [".x/a.md", "a.md", "notes/a.md", "site/a.md"]
    assert "hunter2" not in result.text


def test_private_code_is_in_no_reference(project):
    modules = {f"kiln/{name}.py": 'def key():\n    """hunter2"""\n' for name in ("ignored", "excluded")}
    checkout = {"kiln/__init__.py": 'def fire():\n    """Heats."""\n', **modules}
    checkout["README.md"] = "::: kiln.fire\n\n::: kiln.ignored.key\n\n::: kiln.excluded.key\n"
    git(write(project, {".gitignore": RULES} | {f"lib/{k}": v for k, v in checkout.items()}), "init")
    origin = json.dumps({"url": (project / "lib").as_uri(), "dir_info": {"editable": True}})
    info = ".venv/lib/python3.11/site-packages/kiln-1.0.dist-info"
    metadata = "Metadata-Version: 2.1\nName: kiln\nVersion: 1.0\n"
    write(project, {".venv/pyvenv.cfg": "", f"{info}/METADATA": metadata, f"{info}/direct_url.json": origin})
    for source in ("lib", "installed:kiln"):
        text = read(source, exclude=EXCLUDE).text
        assert "Heats." in text and "hunter2" not in text


def test_what_was_published_or_is_merely_no_page_can_be_included(project, server):
    page = {"docs/a.md": '--8<-- ".github/SUPPORT.md"\n\n--8<-- "made.inc"\n', ".gitignore": "made.*"}
    files = page | {".github/SUPPORT.md": "Ask us.", "made.inc": "Made."}
    server.push("acme/kiln", "HEAD", files)
    write(project, {"kiln-1.0.tar.gz": tarball(files | {"PKG-INFO": ""}, top="kiln-1.0/")})
    for source in ("github:acme/kiln", "kiln-1.0.tar.gz"):
        assert read(source).text.split() == ["Ask", "us.", "Made."]
    write(project, {"docs/a.rst": ".. include:: _static/b.txt", "docs/_static/b.txt": "Built."})
    assert read("docs").text == "Built.\n"


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_what_git_archive_wrote_was_tracked(project, name):
    git(write(project, documents("a.md", "b.md")), "init")
    commit(project)
    commit(write(project, {".gitignore": "b.md"}))
    git(project, "archive", "-o", name, "HEAD")
    assert sorted(read(name).pages) == ["a.md", "b.md"]


def test_a_page_that_was_stored_with_a_secret_loses_it_at_a_refresh(shelf, project):
    """The stamp is that of a release which read the file, and no file has changed since."""
    write(project, {"a.md": '# A\n\n--8<-- ".env"\n', ".env": "hunter2"})
    shelf.add(project, name="lib", embed=False, include=["*", ".env"])
    assert "hunter2" in shelf.read("lib/a.md")
    with closing(sqlite3.connect(shelf.path / "shelf.db")) as database, database:
        database.execute("UPDATE libraries SET options = ?", [encode_options(SourceOptions())])
    shelf.refresh("lib")
    assert "hunter2" not in shelf.read("lib/a.md") + str(shelf.search("hunter2", "lib", mode="keyword"))


@pytest.mark.parametrize("source", ["docs", "docs.zip"])
def test_pages_that_become_private_go_however_many_they_are(shelf, project, source):
    files = documents("a.md", *(f"notes/{number}.md" for number in range(30)))
    for rules in ("", RULES):
        write(project / "docs", files | {".gitignore": rules})
        write(project, {"docs.zip": zipped(files | {".gitignore": rules})})
        update = shelf.add(project / source, name="lib", embed=False)
    assert (len(update.removed), update.library.pages) == (30, 1)


def follow(shelf, capsys, source, *options):
    """Add the source, then again with the options that the last note or the error gives."""
    main(["add", source, "--name=lib", "--no-embed", *options])
    advice = re.findall(r"`(--[^`]+)`", " ".join("".join(capsys.readouterr()).split()))[-1]
    assert main(["add", source, "--name=lib", "--no-embed", *shlex.split(advice)]) == 0
    return sorted({section.ref.partition("#")[0].removeprefix("lib/") for section in shelf.toc("lib")})


@pytest.mark.parametrize("others", [[], ["docs/a.md"]])
@pytest.mark.parametrize(
    "left",
    [
        "vendor/x/a.md",
        "_build/html/a.md",
        "notes/x/a.md",
        "ignored.md",
        "tests/fixtures/a.txt",
        "it's [a]/a.txt",
    ],
)
def test_the_advice_on_what_was_left_out_adds_it_and_keeps_the_rest(shelf, project, capsys, left, others):
    write(project, {"pyproject.toml": "", ".gitignore": RULES, **documents(left, ".key.md", *others)})
    assert follow(shelf, capsys, ".") == sorted([left, *others])


@pytest.mark.parametrize("left", ["blog/a.md", "docs/fr/a.md", "tests/a.md"])
def test_the_advice_on_a_repository(shelf, server, capsys, left):
    server.push("acme/kiln", "HEAD", documents("docs/en/a.md", left))
    assert follow(shelf, capsys, "github:acme/kiln") == sorted(["docs/en/a.md", left])
    server.push("acme/kiln", "HEAD", documents("docs/en/a.md", left, "other/a.md"))
    assert shelf.refresh("lib").added == ()


@pytest.mark.parametrize("part", [".github/part.inc", "notes/part.inc", "ignored.inc"])
def test_the_advice_on_a_private_include(shelf, project, capsys, part):
    write(
        project, {".gitignore": RULES, "a.md": f'# A\n\n--8<-- "{part}"\n', part: "Glaze.", "notes/b.md": "B"}
    )
    assert follow(shelf, capsys, ".") == ["a.md"]
    assert "Glaze." in shelf.read("lib/a.md")


@pytest.mark.parametrize(
    "glob", ["parts", "parts/", "./docs/parts", "docs/parts/**", "docs/parts/*", "[bc].md"]
)
def test_the_advice_on_an_excluded_include_makes_it_no_page(shelf, project, capsys, glob):
    write(
        project,
        {"docs/a.md": '# A\n\n--8<-- "parts/b.md"\n', "docs/parts/b.md": "Glaze.", "docs/parts/c.md": "C"},
    )
    assert follow(shelf, capsys, ".", "--exclude", glob) == ["docs/a.md"]
    assert "Glaze." in shelf.read("lib/docs/a.md")
