"""A folder gives the documents that git does not ignore, and git runs nothing meanwhile."""

import random
import shutil
import sys
import time

import pytest

from docshelf import DocshelfError
from tests.conftest import write
from tests.support.repositories import commit, git, git_home
from tests.support.sources import documents, read

__all__ = ["git_home"]


@pytest.fixture
def repo(project):
    git(project, "init")
    return write(project, documents("docs/a.md", "docs/secret.md"))


def pages(source, **options):
    return sorted(read(source, **options).pages)


@pytest.mark.parametrize("file", [".gitignore", ".git/info/exclude", "../git-home/git/ignore"])
@pytest.mark.parametrize("rule", ["secret.md", "/docs/secret.md", "docs/*\n!docs/a.md", "\ufeffsec*\r\n"])
def test_rules_from_above_count(repo, file, rule):
    write(repo, {file: rule})
    result = read(repo / "docs")
    assert list(result.pages) == ["a.md"]
    assert "ignored by git (secret.md)" in result.notes


def test_the_excludes_file_is_found_through_included_settings(repo, git_home):
    settings = {
        ".gitconfig": f'[includeIf "gitdir:{repo.as_posix()}/"]\npath = work\n',
        "work": f'[core]\nexcludesFile = "{git_home.as_posix()}/my rules"\n',
    }
    write(git_home, settings | {"my rules": "secret.md"})
    assert pages("docs") == ["a.md"]


def test_rules_above_the_top_do_not_count(repo):
    write(repo, {"../.gitignore": "secret.md"})
    assert pages("docs") == ["a.md", "secret.md"]


def test_a_tracked_file_is_not_ignored(repo):
    commit(repo)
    write(repo, {".gitignore": "docs/", **documents("docs/draft.md")})
    assert pages("docs") == ["a.md", "secret.md"]
    assert pages(".") == ["docs/a.md", "docs/secret.md"]


def test_a_linked_work_tree_shares_the_exclude_file(repo):
    commit(repo)
    git(repo, "worktree", "add", "../other")
    write(repo, {".git/info/exclude": "draft.md\na.md", **documents("../other/docs/draft.md")})
    assert pages("../other/docs") == ["a.md", "secret.md"]


def test_a_nested_repository_has_rules_of_its_own(repo):
    write(repo, {".gitignore": "a.md\nclones/", **documents("in/a.md", "in/b.md", "clones/x/c.md")})
    for nested in ("in", "clones/x"):
        git(repo / nested, "init")
    write(repo, {"in/.git/info/exclude": "b.md"})
    assert pages(".") == ["docs/secret.md", "in/a.md"]


@pytest.mark.parametrize(("folds", "expected"), [("true", ["a.md"]), ("false", ["a.md", "secret.md"])])
def test_letter_case_counts_as_the_repository_says(repo, folds, expected):
    git(repo, "config", "core.ignoreCase", folds)
    write(repo, {".gitignore": "/Docs/SECRET.md"})
    assert pages("docs") == expected


@pytest.mark.parametrize(
    "rule", ["out/", "out/html", "out/**", "out/html/*\n!out/html/.keep", "*", "out\n*.md"]
)
def test_a_source_that_is_itself_ignored_is_read_under_its_own_rules(repo, rule):
    write(repo, {".gitignore": rule, "out/html/.gitignore": "own.md", "out/html/.keep": ""})
    write(repo, documents("out/html/a.md", "out/html/own.md", "out/html/sub/b.md"))
    assert pages("out/html") == ["a.md", "sub/b.md"]


def test_a_list_of_exceptions_stays_in_force_when_none_of_them_is_left(repo):
    write(repo, {".gitignore": "docs/*\n!docs/gone.md"})
    with pytest.raises(DocshelfError, match="ignored by git"):
        read("docs")


def test_without_git_the_rule_files_still_count(repo, monkeypatch):
    write(repo, {".git/info/exclude": "secret.md"})
    monkeypatch.setenv("PATH", "")
    assert pages("docs") == ["a.md"]


def test_a_rule_cannot_make_matching_slow(repo):
    write(repo, {".gitignore": "*a" * 30 + "*b*.md\n" + "**/a/" * 30 + "b/*.md"})
    write(repo, documents("docs/" + "a/" * 40 + "a" * 100 + ".md"))
    start = time.process_time()
    assert len(pages("docs")) == 3
    assert time.process_time() - start < 3


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_no_program_that_the_repository_names_is_run(repo):
    commit(repo)
    write(repo, {".git/hooks/post-index-change": f"#!/bin/sh\ntouch '{repo}/ran'\n"})
    (script := repo / ".git/hooks/post-index-change").chmod(0o755)
    for setting in ("core.fsmonitor", "core.pager", "pager.config", "pager.ls-files", "filter.x.clean"):
        git(repo, "config", setting, script)
    write(repo, {".gitignore": "secret.md", ".gitattributes": "* filter=x"})
    assert pages("docs") == ["a.md", "secret.md"]  # so the index was read
    assert not (repo / "ran").exists()
    git(repo, "ls-files")
    assert (repo / "ran").exists()


@pytest.mark.parametrize(
    "file", [".gitignore", ".git/info/exclude", "../git-home/git/ignore", "setting", "index"]
)
@pytest.mark.parametrize("reads_before", [0, 3])
def test_a_read_notices_a_new_rule(shelf, repo, git_home, file, reads_before):
    def found():
        return sorted(hit.page for hit in shelf.search("text", "lib", mode="keyword"))

    if file == "index":
        commit(repo)
        write(repo, {".gitignore": "secret.md"})
    shelf.add(repo / "docs", name="lib", embed=False)
    for _ in range(reads_before):
        assert found() == ["a.md", "secret.md"]
    if file == "index":
        git(repo, "rm", "--cached", "docs/secret.md")
    elif file == "setting":
        git(repo, "config", "--global", "core.excludesFile", write(git_home, {"x": "secret.md"}) / "x")
    else:
        write(repo, {file: "secret.md"})
        with pytest.raises(DocshelfError, match=r"secret\.md"):
            shelf.read("lib/secret.md")
    assert found() == ["a.md"]


FOLDERS = ["a", "b", "Ab", "a b", "é"]
FILES = ["a.md", "b.md", "Ab.md", "1.md", "é.md", "#a.md", "!a.md", "[a].md", "a.txt"]
PARTS = [
    *FOLDERS,
    *FILES,
    "*",
    "*",
    "**",
    "**",
    "*.md",
    "a*",
    "?.md",
    "??.md",
    "*b*",
    "[ab]",
    "[!a]*",
    "[a-c].*",
]
PARTS += [
    "[[:digit:]].md",
    r"\#a.md",
    r"\!a.md",
    r"\[a\].md",
    r"a\ b",
    "[",
    "[]a]",
    "***",
    "[c-a]*",
    "AB*",
    "\\",
]


def random_rules(rng):
    def rule():
        path = "/".join(rng.choices(PARTS, k=rng.choice([1, 1, 1, 2, 2, 3])))
        return rng.choice(["", "", "", "!", "!", "/", "!/"]) + path + rng.choice(["", "", "", "/", " ", "\r"])

    return "\n".join(rule() for _ in range(rng.randint(1, 4)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a disk that tells letter case")
@pytest.mark.parametrize("seed", range(4))
def test_the_documents_taken_are_those_that_git_lists(project, git_home, seed):
    rng, compared = random.Random(seed), 0
    for _ in range(25):
        shutil.rmtree(repo := project / "repo", ignore_errors=True)
        folders = ["", *("".join(f"{name}/" for name in rng.choices(FOLDERS, k=k)) for k in (1, 1, 2, 2, 3))]
        paths = [folder + name for folder in folders for name in rng.sample(FILES, 4)]
        git(write(repo, documents(*paths)), "init")
        git(repo, "config", "core.ignoreCase", rng.choice(["true", "false"]))
        git(repo, "--literal-pathspecs", "add", "-f", "--", *rng.sample(paths, 2))
        files = [".git/info/exclude", ".gitignore", *(f"{each}.gitignore" for each in rng.sample(folders, 2))]
        write(repo, {file: random_rules(rng) for file in files})
        write(git_home, {"git/ignore": random_rules(rng)})
        for source in ("", rng.choice(folders)):
            listed = git(repo / source, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            if expected := sorted(path for path in listed.split("\0") if path.endswith((".md", ".txt"))):
                taken = pages(repo / source, include=("**",))  # which lifts the filters that are not git's
                assert taken == expected, {file: (repo / file).read_text() for file in files}
                compared += 1
    assert compared > 25
