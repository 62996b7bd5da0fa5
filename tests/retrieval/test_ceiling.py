"""A context holds what is likely to help, and says where each passage is from."""

import pytest

from tests.conftest import TIDEWATER, write

CHANGELOG = "# Changelog\n\n" + "".join(
    f"## 0.{minor}.0\n\n### Changed\n\nThe {thing} is another now.\n\n"
    for minor, thing in [(3, "glaze"), (2, "chimney"), (1, "damper")]
)
BACKENDS = """# Where jobs are kept

## Redis

### Setup

Start a lighthouse.

### Choosing a key prefix

Use a walrus.

## Postgres

### Setup

Start an orchard.
"""


def test_a_clear_answer_does_not_come_with_all_the_rest(tidewater):
    context = tidewater.context("What happens to a cron job when the clocks go forward?")
    assert context.passages[0].ref.endswith("#time-zones") and not context.weak
    assert context.tokens < tidewater.library("tidewater").tokens * 0.75


@pytest.mark.parametrize(
    "question",
    ["How do I center a div?", "train a neural network", "How do I send the request with a proxy?"],
)
def test_a_weak_match_in_one_readme_is_short_and_says_so(shelf, tmp_path, question, caplog):
    readme = "\n".join(page.read_text() for page in sorted(TIDEWATER.rglob("*.md")))
    added = shelf.add(write(tmp_path / "jobs", {"README.md": readme}))
    context = shelf.context(question)
    assert context.weak and any("The match is weak" in note for note in context.notes)
    assert 0 < context.tokens < added.library.tokens / 3
    assert shelf.search(question) and "The match is weak" in caplog.text
    assert not shelf.context("How do I try a failed job again?").weak


@pytest.mark.parametrize(
    ("word", "label"),
    [
        ("glaze", "[kiln/CHANGELOG.md#changed] 0.3.0 > Changed"),
        ("damper", "[kiln/CHANGELOG.md#changed-2] 0.1.0 > Changed"),
        ("lighthouse", "[kiln/backends.md#setup] Redis > Setup"),
        ("orchard", "[kiln/backends.md#setup-1] Where jobs are kept > Postgres > Setup"),
        ("walrus", "[kiln/backends.md#choosing-a-key-prefix]"),
    ],
)
def test_a_label_adds_the_headings_that_its_ref_does_not_tell(shelf, tmp_path, word, label):
    shelf.add(write(tmp_path / "kiln", {"CHANGELOG.md": CHANGELOG, "backends.md": BACKENDS}), embed=False)
    assert shelf.context(word, mode="keyword").text.splitlines()[0] == label
    assert label.replace("[", "").replace("]", "") in shelf.context(word, mode="keyword", format="xml").text


def test_a_pick_says_what_it_is_under(shelf, tmp_path):
    shelf.add(write(tmp_path / "kiln", {"CHANGELOG.md": CHANGELOG}), embed=False)
    assert shelf.context(picks=["kiln/CHANGELOG.md#changed-1"]).text.startswith(
        "[kiln/CHANGELOG.md#changed-1] 0.2.0\n### Changed"
    )
