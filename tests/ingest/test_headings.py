"""Pages, headings and refs, through the Shelf."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf import DocshelfError, Shelf
from tests.conftest import write
from tests.support.strategies import pages


def add(shelf, folder, files):
    shelf.add(write(folder / "docs", files), name="lib", embed=False)
    return shelf.toc("lib")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A\n```py\n# comment\n```\n## B\n", [["A"], ["A", "B"]]),
        ("# A\n~~~\n```\n# no\n~~~\n## B\n", [["A"], ["A", "B"]]),
        ("# A\n````\n```\n# no\n```\n## no\n````\n", [["A"]]),
        ("# A\n```\n# never closed", [["A"]]),
        ("# A\n<!--\n## hidden\n-->\n\n<pre>\n# no\n</pre>\n", [["A"]]),
        ("A\n===\n\nB\n---\n", [["A"], ["A", "B"]]),
        ("# A\n  ## B\n\n    # code\n", [["A"], ["A", "B"]]),
        ("# A\n> ## quoted\n\n- ## listed\n", [["A"]]),
        (
            "# A\n### C\n## B\n#### D\n### E\n",
            [["A"], ["A", "C"], ["A", "B"], ["A", "B", "D"], ["A", "B", "E"]],
        ),
        ("# The `run()` *call* &amp; [more](x.md) ![badge](b.svg)\n", [["The run() call & more"]]),
        ("# GET /stars/{name}\n", [["GET /stars/{name}"]]),
        ("Above.\n\n# A\n", [[], ["A"]]),
        ("---\ntitle: Named\n---\nNo heading.\n", [[]]),
    ],
)
def test_headings(shelf, tmp_path, text, expected):
    assert [list(section.headings) for section in add(shelf, tmp_path, {"a.md": text})] == expected


def test_anchors_are_the_published_ones_and_unique(shelf, tmp_path):
    text = (
        "# Use `a.b()`, now!\n## Own {#mine}\n## Spaced { #also .wide }\n"
        '## Old<a name="html-id"></a>\n## Example\n## Example\n## Taken\n## Other {#taken}\n## Café 茶\n'
    )
    anchors = [section.ref.partition("#")[2] for section in add(shelf, tmp_path, {"a.md": text})]
    assert anchors == [
        "use-ab-now",
        "mine",
        "also",
        "html-id",
        "example",
        "example-1",
        "taken-1",
        "taken",
        "café-茶",
    ]


@pytest.mark.parametrize(
    "ref",
    [
        "tidewater/guide/workers.md#async",
        "TIDEWATER/Guide/Workers.md#Async",
        "guide/workers.md#async",
        "async",
        "Concurrency > ASYNC",
        "workers>concurrency >  async",
    ],
)
def test_ways_to_name_a_section(tidewater, ref):
    assert tidewater.section(ref).ref == "tidewater/guide/workers.md#async"


def test_a_section_is_read_with_its_subsections_and_a_page_whole(shelf, tmp_path):
    text = "# A\n\nOne.\n\n## B\n\n```make\nx:\n\ty  \n```\n\n### C\n\nThree.\n\n## D\n\nFour."
    toc = add(shelf, tmp_path, {"a.md": text})
    assert shelf.read("B") == "## B\n\n```make\nx:\n\ty  \n```\n\n### C\n\nThree.\n\n"
    assert shelf.read("lib/a.md") == text
    assert [section.tokens for section in toc] == [16, 11, 4, 3]


def test_a_heading_may_hold_the_separators(shelf, tmp_path):
    add(shelf, tmp_path, {"C# notes.md": "# Pond\n## Depth > 2 m\nFence.\n## Read/write\nKeepers.\n"})
    assert shelf.section("Pond > Depth > 2 m").ref == "lib/C%23 notes.md#depth--2-m"
    assert "Keepers." in shelf.read("read/write")
    assert shelf.read("lib/C# notes.md") == shelf.read("lib/C%23 notes.md")
    with pytest.raises(DocshelfError):
        shelf.read("2 m")


@pytest.mark.parametrize(("saved", "typed"), [("é", "e\u0301"), ("e\u0301", "é")])
def test_accents_match_however_they_were_typed(shelf, tmp_path, saved, typed):
    (section,) = add(shelf, tmp_path, {f"r{saved}.md": f"# Caf{saved}\n\nOpen.\n"})
    assert section.ref.endswith("#café")
    assert shelf.section(f"caf{typed}") == shelf.section(f"lib/r{typed}.md#caf{typed}") == section


def test_ambiguous_and_unknown_refs_list_candidates(shelf, tmp_path):
    add(shelf, tmp_path, {"a.md": "# A\n## Example\n## Install\n", "b.md": "# B\n## Example\n"})
    with pytest.raises(DocshelfError, match=r"lib/a\.md#example, lib/b\.md#example"):
        shelf.read("Example")
    for slip in ("Instal", "lib/a.md#instal"):
        with pytest.raises(DocshelfError, match=r"Candidates: lib/a\.md#install"):
            shelf.read(slip)


@pytest.mark.parametrize(
    "text",
    [
        ">" * 20_000 + " needle",
        "".join("  " * depth + "- item\n" for depth in range(300)) + "\nneedle",
        "needle " + "x" * 1_000_000,
        "needle " + "word " * 200_000,
        "needle " + "[a](" * 50_000,
        "needle " + "[" * 200_000,
        "needle " + "a`b``" * 50_000,
        "needle " + "<div a " * 50_000,
        "needle " + "a." * 200_000,
        "# " + "*a " * 100_000 + "\nneedle",
        "# same\n" * 20_000 + "needle",
        "```\n" + "x" * 1_000_000 + " needle",
    ],
    ids=lambda text: repr(text[:14]),
)
def test_pathological_pages_are_stored_whole_and_searchable(shelf, tmp_path, text):
    add(shelf, tmp_path, {"a.md": text})
    assert shelf.read("lib/a.md").strip() == text.strip()
    (hit, *_) = shelf.search("needle", mode="keyword")
    assert "needle" in hit.text
    assert len(hit.text) < 4000


@settings(max_examples=60)
@given(pages, st.sampled_from(["a.md", "x y/#1 é.md", "50%23.md"]))
def test_sections_put_together_are_the_page_and_every_ref_resolves(tmp_path_factory, text, name):
    folder = tmp_path_factory.mktemp("tree")
    with Shelf(folder / "shelf") as shelf:
        toc = add(shelf, folder, {name: text})
        assert len({section.ref for section in toc}) == len(toc)
        assert [shelf.section(section.ref) for section in toc] == toc
        passages = shelf.show([section.ref for section in toc])
        page = shelf.read(toc[0].ref.partition("#")[0])
    own_texts = [
        "\n".join(passage.text.split("\n")[: after.lines[0] - passage.lines[0]]) + "\n"
        for passage, after in zip(passages, passages[1:], strict=False)  # noqa: RUF007
    ]
    assert ("".join(own_texts) + passages[-1].text).lstrip() == page.lstrip()
    assert [section.tokens for section in toc] == [-(-len(each.text.encode()) // 4) for each in passages]
