import pytest

from docshelf.errors import FormatError
from docshelf.ingest.formats import convert
from tests.conftest import write
from tests.support.pdfs import PICTURE, line, manual, pdf
from tests.support.sites import tarball, zipped
from tests.support.sources import read

SHOWN = """\
# {}Firing

Warm the chamber first, and let the temperature rise by itself until the cone
bends. Never use \\<b> here.

## {}Schedules

```
# by the hour
for step in plan:
    fire(step)
```

# {}Cooling

- Wait for a night.

- Open the lid.
"""
LOCK = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"


def test_the_outline_gives_the_headings_and_running_lines_go():
    assert convert(manual(), "a.pdf").text == SHOWN.format("", "", "")


def test_without_an_outline_larger_type_gives_them():
    assert convert(manual(has_outline=False), "a.PDF").text == SHOWN.format("1 ", "1.1 ", "2 ")


def test_a_title_at_the_top_of_each_sheet_is_no_running_header():
    sheets = [
        [line(f"Step {n}", 740, size=18), line(f"Turn the {part} key.", 700)] for n, part in enumerate("abc")
    ]
    assert convert(pdf(sheets), "a.pdf").text.count("# Step") == 3


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (pdf([[PICTURE]] * 2), "is scanned"),
        (pdf([[line("Secret", 700)]], trailer=LOCK), "locked with a password"),
        (manual()[:300], "is damaged"),
        (b"version https://git-lfs.example/spec/v1\n", "not a PDF"),
    ],
    ids=["scanned", "locked", "cut", "pointer"],
)
def test_one_that_cannot_be_read_is_reported_and_the_rest_is_added(project, data, reason):
    result = read(write(project, {"a.md": "Clay.", "b.pdf": data}))
    assert list(result.pages) == ["a.md"] and reason in result.problems["b.pdf"].reason


def test_a_scanned_sheet_among_others_is_named():
    text = convert(pdf([[line("Clay.", 700)], [PICTURE]]), "a.pdf").text
    assert text == "Clay.\n\n(Not included: page 2 is a picture with no text)\n"


def test_the_number_of_pages_has_a_limit(monkeypatch):
    monkeypatch.setenv("DOCSHELF_MAX_DOCUMENT_MB", "1")
    with pytest.raises(FormatError, match="DOCSHELF_MAX_DOCUMENT_MB"):
        convert(pdf([[]] * 600), "a.pdf")


@pytest.mark.parametrize("source", ["docs", "docs/a.pdf", "a.zip", "a.tgz"])
def test_it_gets_through_folders_and_archives(project, source):
    files = {"a.pdf": manual(), "b.md": "Glaze it."}
    write(project / "docs", files)
    write(project, {"a.zip": zipped(files), "a.tgz": tarball(files, top="kiln/")})
    assert "# Cooling" in read(source).pages["a.pdf"].text


def test_a_figure_or_a_printed_copy_is_no_page_unless_it_is_named(project):
    note = pdf([[line("Open the lid when the kiln is cold.", 700)]])
    files = {"a.md": SHOWN, "all.pdf": manual(), "flow.pdf": pdf([[line("Clay", 700), line("Pot", 600)]])}
    result = read(write(project, files | {"images/lid.pdf": note, "note.pdf": note}))
    assert sorted(result.pages) == ["a.md", "note.pdf"]
    assert "printed copies of the docs (all.pdf)" in result.notes and "figures (flow.pdf" in result.notes
    assert "all.pdf" in read(project, include=("*", "/all.pdf")).pages
