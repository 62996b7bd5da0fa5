"""Every result names its version and carries the read's notices, within what a client shows."""

import asyncio
import re

import mcp
import pytest

from docshelf.mcp import texts
from docshelf.mcp.tools import MAX_BUDGET
from docshelf.serving import Access
from docshelf.types import Context
from tests.conftest import write

LONG = "# Firing\n\n" + "".join(f"## Step {n}\n\n{f'Heat pot {n} in the kiln. ' * 8}\n\n" for n in range(900))
OTHER = "These docs are of glaze 2.0, but this project uses 1.0."


@pytest.fixture
def glaze(shelf, server):
    server.publish("glaze", "2.0", {"docs/a.md": LONG})
    shelf.add("pypi:glaze", embed=False)
    shelf.picks.save("firing", ["glaze/docs/a.md"])


def test_every_part_of_every_result_names_its_version_and_the_projects(glaze, call, served, project):
    write(project, {"requirements.txt": "glaze==1.0\n"})  # which is not published

    async def resource():
        async with mcp.Client(served) as client:
            return (await client.read_resource("docshelf://picks/firing")).contents[0].text

    results = [
        call("search_docs", question="kiln", library="glaze"),
        call("search_docs", question="kiln"),
        call("add_library", package="pypi:glaze"),
        asyncio.run(resource()),
        *(call("get_toc", library="glaze", part=part) for part in (1, 2)),
        *(
            call("read_sections", refs=[ref], part=part)
            for ref in ("glaze/docs/a.md", "@firing")
            for part in (1, 2)
        ),
    ]
    assert "Could not get glaze 1.0" in results[0]
    for result in results:
        notes, _, text = result.partition("\n\n")
        assert OTHER in notes and "2.0" in text, result[:500]


@pytest.mark.parametrize("library", ["glaze", "pypi:glaze"])
def test_a_bare_name_or_package_means_the_projects_version(glaze, call, server, project, library):
    server.publish("glaze", "1.0", {"docs/old.md": "# Old\n\nThe kiln was wood-fired.\n"})
    write(project, {"requirements.txt": "glaze==1.0\n"})
    assert "Contents of glaze 1.0\n" in call("get_toc", library=library)
    found = call("search_docs", question="kiln", library=library)
    assert "(version 1.0)" in found and "2.0" not in found
    assert OTHER in call("get_toc", library="glaze@2.0")


def test_finding_nothing_says_where_it_looked():
    assert "Nothing matches in glaze 2.0" in texts.found(Context("", 0, ()), "glaze 2.0")


def test_a_budget_that_no_passage_fits_is_named_as_the_cause(glaze, call, cli):
    told = call("search_docs", question="kiln", budget=5)
    assert "matches in glaze 2.0" in told and "Nothing" not in told and "a budget of 5 tokens" in told
    (needed,) = re.findall(r"Give at least (\d+) as `budget`", told)
    assert "Heat pot" in call("search_docs", question="kiln", budget=int(needed))
    assert f"takes --budget {needed}." in cli("context", "kiln", "--budget", "5").stderr


def test_no_result_is_too_long_for_a_client(call, shelf, server):
    """`call` checks the length of each."""
    unreadable = {f"docs/{'n' * 200}{n}.ipynb": "{" for n in range(40)}
    # Words that are on every page would be a weak match, which is short.
    others = {"docs/b.md": "".join(f"# Colour {n}\n\nBlue {n}.\n\n" for n in range(3000))}
    server.publish("glaze", "2.0", {"docs/0.md": LONG[:55_000], **others, **unreadable})
    found = call("search_docs", question="heat the pot in the kiln", library="pypi:glaze", budget=10**6)
    assert len(found) > 15_000 and "budget was lowered" in found and re.search(r"And \d+ more notes", found)
    fullest = texts.under_notes(
        "x" * (MAX_BUDGET * 4 + 1000), [f"{n} {'n' * 200}" for n in range(99)], Access()
    )
    assert texts.MOST_CHARACTERS - 500 < len(fullest) <= texts.MOST_CHARACTERS
    call("read_sections", refs=["glaze/docs/0.md", *(f"{n}{'x' * 5000}" for n in range(49))])
    call("read_sections", error=True, refs=[f"{n}{'x' * 5000}" for n in range(50)])
    call("read_sections", error=True, refs=[0] * 5000)
    call("get_toc", error=True, library="x" * 100_000)
    call("add_library", error=True, package="pypi:" + "x" * 100_000)
