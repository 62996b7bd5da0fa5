"""Letters, release numbers and names match as people write them."""

import pytest

from tests.conftest import write


def library(shelf, tmp_path, pages, embed=False):
    shelf.add(write(tmp_path / "docs", pages), name="lib", embed=embed)


@pytest.mark.parametrize(
    "spellings",
    [("Straße", "STRASSE"), ("ışık", "IŞIK"), ("İstanbul", "istanbul"), ("οδός", "ΟΔΟΣ"), ("Łódź", "lodz")],
)
@pytest.mark.parametrize("written", [0, 1])
def test_keywords_match_in_any_letter_case(shelf, tmp_path, spellings, written):
    library(shelf, tmp_path, {"a.md": f"# One\n\nSee {spellings[written]}.", "b.md": "# Two\n\nOther."})
    assert [hit.page for hit in shelf.search(spellings[1 - written], mode="keyword")] == ["a.md"]


RELEASES = ["2.1.0", "2.0.1", "2.0.0", "1.2.0", "1.0.2", "0.2.1"]
LAYOUTS = {
    "one page": {
        "CHANGES.md": "".join(f"## {v} (2020-01-01)\n\n### Fixed\n\n- Crack {v[::2]}.\n\n" for v in RELEASES)
    },
    "with v": {"news.md": "".join(f"## Version v{v}\n\n- Crack {v[::2]}.\n\n" for v in RELEASES)},
    "a page each": {
        f"releases/{v}.md": f"# Kiln {v} release notes\n\n## Bugs\n\nCrack {v[::2]}.\n" for v in RELEASES
    },
}
GUIDE = {
    "guide.md": "# Glazing\n\nSince 1.2.0, and in 1.2.0 alone, you set what changed in the glaze with `tint`."
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_releases_number_puts_its_notes_first(shelf, tmp_path, layout):
    library(shelf, tmp_path, LAYOUTS[layout] | GUIDE, embed=True)
    for question in ['"1.2.0"', "“v1.2.0”", "1.2.0", "kiln '1.2.0'", "What changed in 1.2.0?"]:
        for mode in ("keyword", "hybrid"):
            assert "Crack 120" in shelf.search(question, mode=mode)[0].text, (question, mode)
    assert shelf.search("How do I tint a glaze in 1.2.0?")[0].page == "guide.md"


def test_a_heading_as_written_wins_over_one_in_another_case(shelf, tmp_path):
    library(
        shelf, tmp_path, {"a.md": "# kiln.Oven.fire\n\nA method.", "b.md": "# kiln.oven.fire\n\nA module."}
    )
    assert "method" in shelf.read("kiln.Oven.fire") and "module" in shelf.read("kiln.oven.fire")


def test_a_huge_limit_or_budget_gives_all_there_is(tidewater, cli):
    assert (
        cli("search", "jitter", "--limit", "9" * 20).stdout == cli("search", "jitter", "--limit", 999).stdout
    )
    assert "jitter" in cli("context", "jitter", "--budget", "9" * 400).stdout
