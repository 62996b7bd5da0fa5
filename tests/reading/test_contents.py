import json
import re
import shlex

import pytest

from docshelf import DocshelfError
from tests.conftest import write
from tests.support.commands import command
from tests.support.git_hosts import GitHost
from tests.support.projects import project, server
from tests.support.repositories import git

__all__ = ["command", "project", "server"]

PAGE = "# Firing\n\n## Heat\n\n### Ramp\n\nSlowly.\n\n## Cool\n\nOvernight.\n"
DOCS = {"README.md": "# Kiln\n\nHot.\n", "docs/fire.md": PAGE, "docs/fire-safety/a#b.md": "# Gloves\n\nOn.\n"}


def titles(sections):
    return [each.headings[-1] for each in sections]


@pytest.fixture
def kiln(shelf, project):
    shelf.add(write(project / "kiln", DOCS), embed=False)
    return shelf


def test_a_path_is_a_folder_a_page_or_a_section(kiln, command):
    page = ["Firing", "Heat", "Ramp", "Cool"]
    for path, expected in {
        "docs": ["Gloves", *page],
        "docs/fire.md": page,
        "docs/fire": page,
        "docs/fire-safety/": ["Gloves"],
        "docs/fire-safety/a%23b.md": ["Gloves"],
        "docs/fire.md#heat": ["Heat", "Ramp"],
    }.items():
        assert titles(kiln.toc(f"kiln/{path}")) == expected, path
        assert [
            each["headings"][-1] for each in json.loads(command("toc", f"kiln/{path}", "--json").out)
        ] == expected
    assert kiln.toc("kiln", "docs") == kiln.toc("kiln", "kiln/docs/") == kiln.toc("./kiln/docs")
    assert kiln.toc("kiln", "absent.md") == [] and len(kiln.libraries()) == 1
    assert "Perhaps you meant docs/fire.md" in command("toc", "kiln/docs/fier.md", status=1).err
    assert "Perhaps you meant kiln" in command("toc", "kilm/docs", status=1).err


def test_depth_counts_levels_of_headings(kiln, command):
    assert kiln.toc("kiln", depth=0) == kiln.pages("kiln")
    assert titles(kiln.toc("kiln", depth=1)) == ["Kiln", "Gloves", "Firing"]
    assert titles(kiln.toc("kiln/docs/fire.md#firing", depth=1)) == ["Firing", "Heat", "Cool"]
    shown = command("toc", "kiln", "--depth", 2).out
    assert "#cool" in shown and "#ramp" not in shown
    with pytest.raises(DocshelfError, match="depth is -1"):
        kiln.toc("kiln", depth=-1)


def test_names_and_sources_may_hold_slashes(shelf, server, project, tmp_path):
    server.publish_npm("@acme/kiln", "1.0.0", DOCS)
    git(GitHost(server, tmp_path / "git").push("github/acme/oven", DOCS), "branch", "fix/heat")
    shelf.add("npm:@acme/kiln", embed=False, follow=False)
    shelf.add("github:acme/oven@fix/heat", embed=False)
    for library in ("@acme/kiln", "@acme/kiln@1.0.0", "npm:@acme/kiln", "github:acme/oven@fix/heat"):
        assert len(shelf.toc(library)) == 6
        assert len(shelf.toc(f"{library}/docs/fire.md")) == 4
    for source in ("pypi:a==1.0", "npm:@b/c@2", "github:d/e", "installed:f"):
        assert shelf.split_target(f"{source}/docs/a.md") == (source, "docs/a.md")
    # A folder is a source, though its path starts like a library's name.
    write(project, {"oven/notes/a.md": "# Mine\n"})
    assert shelf.split_target("oven/notes") == ("oven/notes", "")


def test_every_section_of_a_large_library_is_reached_from_its_overview(shelf, tmp_path, command):
    pages = {f"api/kiln.{part}.module{n}.md": PAGE for part in ("gas", "wood") for n in range(65)}
    pages |= {f"docs/{folder}/{n}.md": PAGE for folder in ("howto", "topics") for n in range(3)}
    shelf.add(write(tmp_path / "big", pages), embed=False)
    overview = command("toc", "big").out
    assert len(overview.splitlines()) < 15 and re.search(r"130 pages .* big/api/\n", overview)
    advised = shlex.split(re.search(r"`docshelf (.*)`", overview)[1])
    assert re.search(r"65 pages .* big/api/kiln.gas.\n", command(*advised).out)

    def reached(target):
        outline = shelf.outline(target)
        if not outline.is_overview:
            return {each.ref for each in outline.entries}
        return set().union(*(reached(each.ref) for each in outline.entries if each.level < 2))

    everything = shelf.toc("big")
    assert reached("big") == {each.ref for each in everything}
    assert len(json.loads(command("toc", "big", "--json").out)) == len(everything) == 4 * len(pages)
