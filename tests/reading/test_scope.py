"""A question goes to the libraries that it names, or else to the project's."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf import Shelf
from tests.conftest import write
from tests.support.projects import project, server

__all__ = ["project", "server"]

NAMES = ("hono", "httpx", "requests", "next", "react", "react-query", "vue")
PAGE = """# Timeouts

In {name}, a request that takes too long is stopped by a timeout. Set the timeout in seconds.

# Validation

To validate the body of a request, give {name} a schema. An invalid body is rejected.

# Retries

A failed request is tried again up to three times by {name}, with a pause between.
"""


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    with Shelf(folder / "shelf") as shelf:
        for name in NAMES:
            shelf.add(write(folder / name, {"guide.md": PAGE.format(name=name)}), name=name)
        yield shelf


@pytest.fixture(autouse=True)
def outside_any_project(project):
    """The repository's own dependencies must not count."""


def libraries(found):
    return {each.ref.partition("/")[0] for each in getattr(found, "passages", found)}


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("validate a request body in hono", "hono"),
        ("How do I make HTTPX retry?", "httpx"),
        ("What is httpx's timeout?", "httpx"),
        ("how do I retry requests in httpx", "httpx"),
        ("retry the next request with httpx", "httpx"),
        ("timeout of httpx.Client", "httpx"),
        ("set a timeout in requests", "requests"),
        ("requests: set a timeout", "requests"),
        ("requests timeout", "requests"),
        ("does requests retry?", "requests"),
        ("timeout for requests.get", "requests"),
        ("set a timeout (requests)", "requests"),
        ("retries of the requests library", "requests"),
        ("How does Next.js validate a body?", "next"),
        ("timeouts of a React app", "react"),
        ("retries in React Query", "react-query"),
        ("react query retries", "react-query"),
        ("vuejs timeout", "vue"),
        ("timeouts in httpx and requests", "httpx requests"),
        ("requests vs httpx: retries", "httpx requests"),
    ],
)
def test_a_library_that_the_question_names_is_the_one_searched(many, question, named):
    assert libraries(many.context(question)) == libraries(many.search(question)) == set(named.split())


@pytest.mark.parametrize(
    "question",
    [
        "retry the next request",
        "how to deal with requests that time out",
        "Next, how do I set a timeout?",
        "how should a server react to a timeout",
        "timeout while running /home/me/hono/app.py",
        "requests to a slow server time out",
    ],
)
def test_an_everyday_word_or_a_path_names_no_library(many, question):
    assert len(libraries(many.search(question, limit=20))) > 3


@pytest.mark.parametrize(
    "form", ["{} in hono", "In Hono, {}", "hono: {}", "hono {}", "{} (hono)", "{} with `hono`"]
)
@pytest.mark.parametrize("library", [None, "hono"])
def test_the_name_is_no_search_word(many, form, library):
    assert many.search(form.format("set a timeout"), library) == many.search("set a timeout", "hono")


def test_a_name_alone_is_searched_for(many):
    assert libraries(many.search("hono", mode="keyword")) == {"hono"}


def test_two_named_libraries_share_a_small_budget(many):
    context = many.context("timeouts in httpx vs hono", budget=75)
    assert [each.ref for each in context.passages] == ["httpx/guide.md#timeouts", "hono/guide.md#timeouts"]


def test_a_library_that_is_given_wins_over_one_that_is_named(many):
    assert libraries(many.context("timeouts in hono", "httpx")) == {"httpx"}
    assert libraries(many.search("timeouts in hono", "*", limit=30)) == set(NAMES)


def test_a_pick_may_be_of_another_library_than_the_one_named(many):
    context = many.context("timeouts in hono", picks=["vue/guide.md#retries"])
    assert libraries(context) == {"vue", "hono"}


def test_the_manifest_decides_when_no_library_is_named(many, project):
    write(project, {"docshelf.toml": '[libraries]\nvue = "npm:vue"\nHono = "npm:hono"\nzod = "npm:zod"'})
    context = many.context("set a timeout")
    assert libraries(context) == {"vue", "hono"} and "The shelf lacks zod" in context.notes[0]
    assert libraries(many.context("set a timeout in httpx")) == {"httpx"}
    assert libraries(many.context("requests time out")) == {"vue", "hono"}
    assert libraries(many.context("set a timeout", "*")) == set(NAMES)
    assert "--all" in many.context("bake a sourdough loaf").notes[-1]


def test_dependencies_are_preferred_but_hide_nothing(many, project, tmp_path):
    for name in ("vue", "next"):
        write(project, {"package.json": json.dumps({"devDependencies": {name: "*"}})})
        assert libraries(many.search("set a timeout", limit=1)) == {name}
    with Shelf(tmp_path / "two") as shelf:
        shelf.add(write(tmp_path / "next", {"guide.md": PAGE}), name="next")
        shelf.add(write(tmp_path / "b", {"a.md": "# Bread\n\nBake the loaf for an hour."}), name="handbook")
        assert libraries(shelf.search("how long to bake a loaf", limit=1)) == {"handbook"}


def test_a_named_dependency_that_the_shelf_lacks_is_told_with_advice_that_works(shelf, project, server):
    shelf.add(write(project / "docs", {"guide.md": PAGE}), name="other")
    server.publish("clay-kiln", "1.0", {"docs/a.md": "# Firing\n\nThe timeout is an hour."})
    write(project, {"requirements.txt": "clay-kiln"})
    assert "Give pypi:clay-kiln as the library" in shelf.context("timeout in clay_kiln").notes[0]
    assert libraries(shelf.context("timeout in clay_kiln", "pypi:clay-kiln")) == {"clay-kiln"}
    assert not any("not on the shelf" in note for note in shelf.context("timeout in clay_kiln").notes)


def test_a_package_is_known_by_its_import_name_its_frames_and_its_version(shelf, project, server):
    shelf.add(write(project / "docs", {"guide.md": PAGE}), name="other")
    for version in ("1.4.2", "2.0.0"):
        files = {"docs/a.md": "# Firing\n\nA timeout stops it.", "kilnkit/__init__.py": "def fire(): ..."}
        server.publish("clay-oven", version, files)
        shelf.add(f"pypi:clay-oven=={version}", embed=False)
    traceback = (
        "Traceback (most recent call last):\n"
        '  File "/home/me/other/app.py", line 3, in <module>\n'
        '  File "/v/lib/python3.12/site-packages/kilnkit/__init__.py", line 9, in fire\n'
        "TimeoutError: the request took too long"
    )
    for question in ("set a timeout in kilnkit", "timeout in clay-oven 2", traceback):
        assert libraries(shelf.search(question)) == {"clay-oven"}
    assert libraries(shelf.search("timeout in clay-oven 1.4")) == {"clay-oven@1.4.2"}


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from([*NAMES, "in", "vs", "and", "`", "(", ")", ".", ",", " ", " ", "1.2", "@", "'s"])
    )
)
def test_any_run_of_names_is_a_question(many, parts):
    assert many.context("".join(parts) + " timeout", mode="keyword").tokens <= 4000


def test_a_long_question_full_of_names_is_answered(many):
    assert libraries(many.context("timeouts of " + "hono, requests and " * 5000)) == {"hono", "requests"}
