"""Release notes in the forms that projects keep them in."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.version import Version

from docshelf.changes.releases import release_number
from docshelf.changes.removals import release_that_removed
from docshelf.errors import BudgetError, DocshelfError
from docshelf.store.storage import Storage
from tests.conftest import write

# In each, 2.0.0 broke something, 1.1.0 fixed something, and the rest is outside 1.0.0 to 2.0.0.
FORMS = {
    "keep a changelog": {
        "CHANGELOG.md": "# Changelog\n## [Unreleased]\n### Removed\n- outside\n"
        "## [2.1.0] - 2024-05-01\n- outside\n"
        "## [2.0.0] - 2024-04-01\n### Removed\n- broke\n## [1.1.0] - 2024-03-01\n### Fixed\n- mended\n"
        "## [1.0.0]\n- outside\n\n[1.0.0]: https://example.org/1\n"
    },
    "changesets": {
        "CHANGELOG.md": "# kiln\n## 2.0.0\n### Major Changes\n- 1a2b3c4: broke\n"
        "## 1.1.0\n### Patch Changes\n"
        "- [#4](https://example.org/4) Thanks [@a](https://example.org/a)! - mended\n"
        "## 1.0.0\n### Major Changes\n- outside\n"
    },
    "conventional, with patches at the level of their parts": {
        "CHANGELOG.md": "## [2.0.0](https://example.org) (2024-04-01)\n### ⚠ BREAKING CHANGES\n"
        "* broke ([#1](x))\n"
        "### [1.1.0](x) (2024-03-01)\n### Bug Fixes\n* mended\n### [1.0.0](x) (2024-02-01)\n"
        "### Features\n* outside\n"
    },
    "towncrier in reStructuredText": {
        "CHANGES.rst": "kiln 2.0.0rc1 (2024-04-01)\n==========================\n\nBreaking Changes\n"
        "----------------\n\n"
        "- `#1 <https://example.org/1>`_: broke\n\nkiln 1.1 (2024-03-01)\n=====================\n\n"
        "Bugfixes\n--------\n\n"
        "- mended\n\nkiln 1.0.0\n==========\n\n- outside\n",
        "docs/releases/2.0.0.md": "# Version 2.0.0\n",
    },
    "a page for each release": {
        "releases/2.0.md": "# Kiln 2.0 release notes\n## What's new in Kiln 2.0\n"
        "## Backwards incompatible changes in 2.0\n### MySQL 1.0.5\n- broke\n",
        "releases/1.1.md": "# Kiln 1.1 release notes\n## Bugfixes\n- mended\n",
        "releases/1.0.md": "# Kiln 1.0 release notes\n- outside\n",
        "release-process.md": "# Releasing\n\n1.5\n\n- outside\n",
    },
    "labels in lists": {
        "History.md": "2.0.0 / 2024-04-01\n===\n\n  * remove:\n    - broke\n\n1.1.0 / 2024-03-01\n===\n\n"
        "  * fix:\n    - mended\n\n1.0.0 / 2024-02-01\n===\n\n  * outside\n"
    },
    "plain text with no suffix": {
        "NEWS": "Version 2.0.0 (2024-04-01)\n\nIncompatible changes:\n\n- broke\n\n"
        "Version 1.1.0 (2024-03-01)\n\nFixes:\n\n- mended\n\nVersion 1.0.0 (2024-02-01)\n\n- outside\n"
    },
    "a section of the README": {
        "README.md": "# kiln\n## 1.5 Usage\noutside\n## Changelog\n### v2.0.0\n**Breaking**\n\n- broke\n"
        "### v1.1.0\nFixes:\n- mended\n### v1.0.0\n- outside\n## License\noutside\n"
    },
    "a repository of several packages": {
        "packages/kiln/CHANGELOG.md": "## 2.0.0\n### Removed\n- broke\n## 1.1.0\n### Fixed\n"
        "- mended\n## 1.0.0\nx\n",
        "packages/glaze/CHANGELOG.md": "## 1.5.0\n- outside\n",
    },
}


@pytest.fixture
def add(shelf, tmp_path):
    return lambda files: shelf.add(write(tmp_path / "notes", files), name="kiln", embed=False)


@pytest.mark.parametrize("form", FORMS)
def test_just_the_releases_in_between(shelf, add, form):
    add(FORMS[form])
    changes = shelf.changes("kiln", "1.0.0", "2.0.0")
    assert [(each.kind, each.text) for each in changes.changelog] == [
        ("breaking", "broke"),
        ("fixed", "mended"),
    ]
    assert "outside" not in changes.text
    assert all(each.text in shelf.read(each.ref) for each in changes.changelog)


def test_an_entry_is_judged_by_its_words_where_no_heading_tells(shelf, add):
    kinds = {
        "The deprecated `app` argument has now been removed.": "breaking",
        "Drop support for Python 3.8.": "breaking",
        "feat(core)!: a new loader": "breaking",
        "`cert` is deprecated, and will be removed in 3.0.": "deprecated",
        "Add `remove_all()`.": "added",
        "Fix a crash when a file is removed.": "fixed",
        "Bodies are written compactly, a non-breaking change.": "changed",
        "docs: remove a stale link": "other",
    }
    add({"CHANGES.md": "## 2.0\n" + "".join(f"- {text}\n" for text in kinds) + "## 1.0\n- First\n"})
    assert {each.text: each.kind for each in shelf.changes("kiln", "1.0").changelog} == kinds


def test_a_short_budget_keeps_what_breaks_and_says_how_to_get_the_rest(shelf, add):
    fixes = "".join(f"- Fix the fault number {n} in the burner.\n" for n in range(200))
    add(
        {
            "CHANGES.md": f"## 3.0\n{fixes}## 2.0\n- `fire` is removed. {'It was hot. ' * 200}\n"
            "## 1.0\n- First\n"
        }
    )
    for budget in (90, 200, 1000):
        changes = shelf.changes("kiln", "1.0", budget=budget)
        assert changes.tokens <= budget and "`fire` is removed." in changes.text
        assert changes.left_out == 201 - len(changes.changelog) > 0
        assert f"Not shown: {changes.left_out} fixed" in changes.text
    enough = int(changes.text.rstrip(".\n").split()[-1])
    assert "…" not in shelf.changes("kiln", "1.0", budget=enough).text
    with pytest.raises(BudgetError, match=r"at least \d+") as error:
        shelf.changes("kiln", "1.0", budget=0)
    assert shelf.changes("kiln", "1.0", budget=int(str(error.value).rstrip(".").split()[-1])).left_out


def test_only_the_guides_of_this_range(shelf, add):
    add(
        {
            "CHANGELOG.md": "## 3.0.0\n- c\n## 2.0.0\n- b\n## 1.0.0\n- a\n",
            "upgrading.md": "# Upgrading\n## Upgrading to 3.0\nlater\n## 1.x -> 2.0\nA\n### Python 3.9\nB\n"
            "## Upgrading to 1.0\nearlier\n",
            "migration.md": "# Migration Guide\nKiln V2 breaks things.\n## Burners\nC\n",
            "README.md": "# Kiln\n## Migrating from v1\nD\n## Migrating from Oven 1.5\nanother\n",
            "topics/migrations.md": "# Migrations\nRun them with version 2.0 of the schema.\n",
        }
    )
    guide = shelf.changes("kiln", "1", "2").guide
    assert sorted(each.text for each in guide) == ["A", "B", "C", "D", "Kiln V2 breaks things."]
    assert [each.text for each in shelf.changes("kiln", "2", "3").guide] == ["later"]


@pytest.mark.parametrize(
    ("since", "until", "message"),
    [
        ("1.0.0", "7.0.0", "no version 7.0.0. The newest are 2.1.0"),
        ("1.0.7", "2.0.0", "no version 1.0.7"),
        ("2.0.0", "v2.0.0", "nothing to compare"),
        ("old", None, "not a version"),
    ],
)
def test_versions_that_cannot_be_compared(shelf, add, since, until, message):
    add(FORMS["keep a changelog"])
    with pytest.raises(DocshelfError, match=message):
        shelf.changes("kiln", since, until)


def test_the_release_that_removed_a_name(shelf, add):
    entries = ["Removed `Kiln.stoke()`; use `Kiln.fire`.", "Removed the `wood` argument of `Oven`."]
    entries += ["`vent` is deprecated and will be removed.", "Remove a stray cone."]
    add({"CHANGELOG.md": "## 2.0.0\n" + "".join(f"- {each}\n" for each in entries)})
    storage = Storage(shelf.path)
    with storage.catalog() as catalog:
        names = ["Kiln.stoke", "stoke", "wood", "Kiln.fire", "Oven", "Oven.stoke", "vent", "cone"]
        found = [release_that_removed(catalog, catalog.library("kiln"), name) for name in names]
    storage.close()
    assert found == [("2.0.0", "kiln/CHANGELOG.md#200")] * 3 + [None] * 5


versions = st.from_regex(r"[0-9]\.[0-9]{1,2}(\.[0-2])?((a|b|rc|\.dev|\.post)[0-9])?", fullmatch=True)


@settings(max_examples=40)
@given(versions, versions)
def test_numbers_sort_as_pip_sorts_them(one, other):
    assert (release_number(one) < release_number(other)) == (Version(one) < Version(other))


def test_a_comment_that_ends_on_a_fence_hides_no_section(shelf, add):
    guide = "# Migrating to v2\n\n{/* Old:\n\n```ts\nold()\n``` */}\n\n## Errors\n\nThey changed.\n\n"
    add({"migration.mdx": guide + "```ts\nnew()\n```\n\n{/* Later\n*/}\n"})
    assert [each.title for each in shelf.changes("kiln", "1", "2").guide] == ["Errors"]


def test_releases_written_as_sphinx_directives(shelf, add):
    release = ".. changelog::\n    :version: 2.0.{0}\n\n"
    release += "    .. change::\n        :tags: bug\n\n        Fix {0}.\n\n"
    add({"changelog_20.rst": "2.0 Changelog\n=============\n\n" + "".join(map(release.format, (3, 2, 1)))})
    assert [each.text for each in shelf.changes("kiln", "2.0.1", "2.0.2").changelog] == ["Fix 2."]


def test_a_removal_is_found_under_the_name_that_code_gives_its_owner(shelf, add):
    entries = ["Alias `kn.cone_` has been removed.", "The `app.before_firing` decorator is removed."]
    entries += ["Removed `os.vent`.", "Removed `utils.pack_tight`."]
    add({"CHANGELOG.md": "## 2.0.0\n" + "".join(f"- {each}\n" for each in entries)})
    storage = Storage(shelf.path)
    with storage.catalog() as catalog:
        names = ["kiln.cone_", "Kiln.before_firing", "Kiln.vent", "kiln.vent", "kiln.pack_tight"]
        found = [name for name in names if release_that_removed(catalog, catalog.library("kiln"), name)]
    storage.close()
    assert found == names[:2]


def test_what_spares_a_breaking_change_is_none(shelf, add):
    entries = ["Added `vents` in lieu of introducing a breaking change.", "Documentation: Remove a hint."]
    entries += ["Cones count from 1, which is a breaking change."]
    add({"CHANGELOG.md": "## 2.0.0\n" + "".join(f"- {each}\n" for each in entries) + "## 1.0.0\n- First\n"})
    kinds = {each.text: each.kind for each in shelf.changes("kiln", "1.0.0").changelog}
    assert [kinds[each] for each in entries] == ["added", "other", "breaking"]
