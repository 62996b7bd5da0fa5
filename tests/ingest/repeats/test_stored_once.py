"""Each text is stored once, and what stood once is not lost, whatever is edited afterwards."""

import random

import pytest

from docshelf import Shelf
from tests.conftest import write
from tests.support.sites import zipped
from tests.support.sources import documents, read


def prose(subject, words=60):
    """Sentences that share no phrase with those on another subject, and end with its name."""
    chance = random.Random(subject)
    return " ".join("".join(chance.choices("aeioukltmnrs", k=5)) for _ in range(words)) + f" {subject}."


def built(title, *paragraphs):
    body = "".join(f"<p>{each}</p>" for each in paragraphs)
    return f"<html><nav><a href='index.html'>Home</a></nav><main><h1>{title}</h1>{body}</main></html>"


def stored(shelf, name="kiln"):
    return {page.page: shelf.read(page.ref) for page in shelf.pages(name)}


def times(shelf, subject, words=60):
    return " ".join(" ".join(stored(shelf).values()).split()).count(prose(subject, words))


GUIDES = {f"docs/source/{name}.md": f"# {name}\n\n{prose(name)}\n" for name in ("glaze", "fire")}
SITE = {
    "docs/glaze.html": built("glaze", prose("glaze")),
    "docs/fire/index.html": built("fire", prose("fire")),
    "docs/print.html": built("All", prose("glaze"), prose("fire")),
    "docs/_modules/kiln.html": built("Source code for kiln", "def fire(): pass"),
    "docs/genindex.html": built("Index", "fire, glaze"),
}


@pytest.mark.parametrize("kind", ["folder", "archive", "repository", "package"])
def test_built_copies_print_pages_and_listings(shelf, project, server, kind):
    files = GUIDES | SITE
    server.push("acme/kiln", "HEAD", files)
    server.publish("kiln", "1.0", files)
    write(project, files | {"kiln.zip": zipped(files)})
    source = {"folder": ".", "archive": "kiln.zip", "repository": "github:acme/kiln", "package": "pypi:kiln"}
    update = shelf.add(source[kind], embed=False)
    assert set(update.added) == GUIDES.keys()
    assert sorted(problem.path for problem in update.problems) == sorted(list(SITE)[:3])
    assert "source listings" in " ".join(update.notes)
    assert shelf.show("kiln/docs/glaze.html#glaze")[0].ref == "kiln/docs/source/glaze.md#glaze"
    again = shelf.refresh("kiln")
    assert not (again.added or again.changed or again.removed)
    assert shelf.section("kiln/docs/glaze.html").ref == "kiln/docs/source/glaze.md"


def test_what_only_a_built_page_says_stays(shelf, project):
    pages = {
        "docs/glaze.html": built("glaze", prose("glaze"), prose("generated", 20)),
        "docs/fire.html": built("fire", prose("another fire")),
        "docs/print.html": built("print()", prose("printing")),
    }
    shelf.add(write(project, GUIDES | pages), embed=False)
    assert [times(shelf, each) for each in ("glaze", "another fire", "printing")] == [1, 1, 1]
    assert times(shelf, "generated", 20) == 1
    assert "(source/glaze.md)" in shelf.read("kiln/docs/glaze.html")


def test_a_table_of_contents_is_nothing_new(shelf, project):
    titles = [f"`{name}-option`" for name in "abcdefgh"]
    source = "# glaze\n\n" + "".join(f"## {title}\n\n{prose(title)}\n\n" for title in titles)
    names = [f"<code>{title.strip('`')}</code>" for title in titles]
    contents = (
        "<h2>On the page</h2><ul><li><ul>" + "".join(f"<li>{name}</li>" for name in names) + "</ul></ul>"
    )
    body = "".join(f"<h2>{name}</h2><p>{prose(title)}</p>" for name, title in zip(names, titles, strict=True))
    files = {"docs/content/glaze.md": source, "docs/output/glaze.html": f"<h1>glaze</h1>{contents}{body}"}
    assert shelf.add(write(project, files), embed=False).added == ("docs/content/glaze.md",)


def test_the_same_file_in_two_places(shelf, project):
    twice = {f"{folder}/a.md": f"# A\n\n{prose('a')}\n" for folder in ("dist", "docs")}
    short = {f"{folder}/b.md": "# B\n\nTo do.\n" for folder in ("x", "y")}
    assert shelf.add(write(project, twice | short), embed=False).added == ("docs/a.md", *short)


def changelog(number):
    older = "".join(f".. include:: v{n}.rst\n   :start-line: 3\n\n" for n in range(number - 1, number) if n)
    return f"Series {number}\n========\n\n{number}.0\n---\n\n{prose(f'series{number}', 160)}\n\n{older}"


def test_includes_of_other_pages_and_of_one_fragment(shelf, project):
    files = {f"docs/v{n}.rst": changelog(n) for n in (1, 2, 3)}
    parts = {
        "docs/_long.md": prose("long", 160),
        "docs/_short.md": prose("short"),
        "code.py": prose("code", 200),
    }
    for name in "ab":
        files[f"docs/{name}.md"] = (
            f'# {name}\n\n--8<-- "_long.md"\n\n{prose(name)}\n\n--8<-- "_short.md"\n\n'
            '## Code\n\n```\n--8<-- "code.py"\n```\n'
        )
    shelf.add(write(project, files | parts), embed=False)
    assert [times(shelf, each, 160) for each in ("series1", "series2", "series3", "long")] == [1, 1, 1, 1]
    assert times(shelf, "short") == times(shelf, "code", 200) == 2  # these belong where they stand
    assert shelf.refresh("kiln").unchanged == 5
    assert "(a.md#a)" in shelf.read("kiln/docs/b.md") and "(v2.rst#" in shelf.read("kiln/docs/v3.rst")
    (project / "docs/a.md").unlink()
    assert times(shelf, "long", 160) == 1


def test_includes_that_run_together_with_no_heading_between(shelf, project):
    for n in (1, 2, 3):
        older = "".join(f".. include:: v{each}.rst\n   :start-line: 3\n\n" for each in range(n - 1, 0, -1))
        write(project, {f"v{n}.rst": f"V{n}\n==\n\n{older}::\n\n   fire({n})\n\n{prose(f'v{n}', 600)}\n"})
    shelf.add(project, embed=False)
    assert [times(shelf, f"v{n}", 600) for n in (1, 2, 3)] == [1, 1, 1]


CODE = f'''
class Kiln:
    """A kiln.

    {prose("class")}
    """

    def fire(self, heat):
        """Fire it.

        {prose("shared")}

        {prose("own")}
        """

    def cool(self, heat):
        """Cool it.

        {prose("shared")}
        """
'''
AUTODOC = "API\n===\n\n.. autoclass:: kiln.Kiln\n   :members:\n"


@pytest.mark.parametrize("remark", ["", "Mind the gap."])
def test_a_guides_autodoc_beside_the_reference(shelf, server, remark):
    server.publish("kiln", "1.0", {"kiln/__init__.py": CODE, "docs/api.rst": f"{AUTODOC}\n   {remark}\n"})
    shelf.add("pypi:kiln", embed=False)
    assert [times(shelf, each) for each in ("class", "shared", "own")] == [1, 1, 1]
    assert remark in (guide := shelf.read("kiln/docs/api.rst")) and "(../api/kiln.md#kiln.Kiln)" in guide
    fire, cool = (shelf.read(f"kiln/docs/api.rst#kiln.Kiln.{name}") for name in ("fire", "cool"))
    assert "def fire(heat)" in fire and "Fire it." in fire and "def cool(heat)" in cool and "Cool it." in cool
    assert prose("shared") in fire + cool and "(kiln.md#kiln.Kiln." in fire + cool


def test_a_long_list_of_overloads_under_two_names(shelf, server):
    rest = ", ".join(f"option_{n}: str | None = None" for n in range(12))
    code = "from typing import Literal, overload\n" + "".join(
        f"@overload\ndef {name}(kind: Literal['k{n}'], {rest}) -> Kiln{n}: ...\n"
        for name in ("make", "build")
        for n in range(30)
    )
    server.publish("kiln", "1.0", {"kiln/__init__.pyi": code})
    shelf.add("pypi:kiln", embed=False)
    make, build = shelf.read("kiln.make"), shelf.read("kiln.build")
    assert (make + build).count("Kiln29") == 1 and "more overloads: see" in make + build
    assert "-> Kiln0" in make and "-> Kiln0" in build and make.count("```") == build.count("```") == 2


def test_without_a_reference_the_autodoc_stays(shelf, project):
    shelf.add(write(project, {"kiln/__init__.py": CODE, "docs/api.rst": AUTODOC}), embed=False)
    assert prose("own") in shelf.read("kiln/docs/api.rst#kiln.Kiln.fire")


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_a_refresh_gives_what_a_new_add_would(shelf, project, tmp_path, seed):
    chance = random.Random(seed)
    choices = {
        **{f"docs/v{n}.rst": [changelog(n), f"Other\n=====\n\n{prose(f'other{n}')}\n"] for n in (1, 2, 3)},
        **{path: [text, f"# New\n\n{prose(path)}\n"] for path, text in GUIDES.items()},
        **{path: [text] for path, text in SITE.items()},
        "docs/copy.md": [GUIDES["docs/source/fire.md"]],
    }
    write(project, documents("README.md") | {path: texts[0] for path, texts in choices.items()})
    shelf.add(project, embed=False)
    for step in range(6):
        for path in chance.sample(sorted(choices), 2):
            (project / path).unlink(missing_ok=True)
            if text := chance.choice([*choices[path], None]):
                write(project, {path: text})
        with Shelf(tmp_path / f"new{step}") as new:
            new.add(project, embed=False)
            assert stored(shelf) == stored(new)
        for subject in ("glaze", "fire"):
            stands = any(prose(subject) in file.read_text() for file in project.rglob("*.*"))
            assert bool(times(shelf, subject)) == stands


@pytest.mark.parametrize(
    ("taken", "left"),
    [
        (["docs/a.md"], ["site/versioned_docs/version-1.0/a.md", "site/versioned_docs/version-2.x/a.md"]),
        (["versioned_docs/version-1.10/a.md"], ["versioned_docs/version-1.9/a.md"]),
        (["packages/docs/a.md"], ["packages/docs-v3/b.md"]),
        (["docs/v2/a.md", "docs/v2/b.md", "docs/v1/only.md"], ["docs/v1/a.md", "docs/v1/b.md"]),
        (["docs/a.md", "docs/b.md"], ["docs/1.x/a.md", "docs/1.x/b.md"]),
        (["docs/latest/a.md", "docs/latest/b.md"], ["docs/9.0/a.md", "docs/9.0/b.md"]),
        ([f"docs/releases/v{n}/{name}.md" for n in (1, 2) for name in "ab"], []),
        ([f"docs/api/v{n}/{name}.md" for n in (1, 2) for name in "ab"], []),
        ([f"docs/{n}/{name}.md" for n in (1, 2) for name in "ab"], []),
        (["docs/v1/a.md", "docs/v1/b.md", "docs/v2/c.md", "docs/v2/d.md"], []),
    ],
)
def test_other_versions(project, taken, left):
    result = read(write(project, documents(*taken, *left)))
    assert sorted(result.pages) == sorted(taken) and ("other versions" in result.notes) == bool(left)
    for path in left[:1]:
        assert path in read(project, include=("*", f"/{path}")).pages


def test_a_cross_reference_leads_to_no_translation(project):
    page = "(start)=\n# {}\n\nSee {{ref}}`start`.\n"
    pages = {f"docs/{language}/a.md": page.format(language) for language in ("de", "em", "en")}
    result = read(write(project, pages | {"pyproject.toml": ""}))
    assert list(result.pages) == ["docs/en/a.md"] and "See [en]" in result.text
