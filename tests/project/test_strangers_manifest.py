"""What docshelf.toml may name on this computer, given that it may have come with a stranger's repository."""

import os

import pytest

from docshelf.errors import SourceError
from tests.conftest import write
from tests.support.repositories import git, git_home
from tests.support.sources import documents

__all__ = ["git_home"]


def listing(project, entry):
    write(project, {"docshelf.toml": f"[libraries]\nkiln = {entry}\n"})


@pytest.fixture
def repository(project):
    git(project, "init")
    secrets = {"notes/plan.md": "hunter2", "notes/deep/plan.md": "hunter2", "docs/local.md": "hunter2"}
    return write(project, documents("docs/a.md") | secrets | {".gitignore": "notes/\nlocal.md\n"})


@pytest.mark.parametrize("entry", ['""', '" "', '{ source = "" }', '"file:"'])
def test_an_empty_source_is_not_the_whole_project(shelf, repository, entry):
    listing(repository, entry)
    with pytest.raises(SourceError, match="kiln has no source"):
        shelf.sync(embed=False)


@pytest.mark.parametrize("path", ["notes", "./notes/deep", "notes/plan.md", "docs/local.md", "shortcut"])
def test_an_ignored_path_is_refused_and_can_be_added_by_hand(shelf, repository, path):
    (repository / "shortcut").symlink_to("notes")
    listing(repository, f'"{path}"')
    (failure,) = shelf.sync(embed=False).failures
    assert "git ignores" in failure.reason and "docshelf add" in failure.reason and not shelf.libraries()
    assert shelf.add(repository / path, embed=False).added


def test_include_lets_no_ignored_file_in_then_or_later(shelf, repository):
    listing(repository, '{ source = ".", include = ["*", "/notes/**", "/docs/local.md", "/later/local.md"] }')
    assert shelf.sync(embed=False).updates[0].added == ("docs/a.md",)
    write(repository, {"later/local.md": "hunter2"})
    assert not shelf.refresh("kiln").added


def test_a_name_that_the_locale_cannot_spell(cli, project):
    write(project, documents("café/a.md"))
    listing(project, '"./café"')
    ascii_only = os.environ | {"LC_ALL": "POSIX", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "Added kiln" in cli("sync", "--no-embed", env=ascii_only).stdout
    assert "1 unchanged" in cli("refresh", env=ascii_only).stdout
    assert "1 unchanged" in cli("sync", "--no-embed").stdout
    assert "1 unchanged" in cli("refresh", env=ascii_only).stdout
