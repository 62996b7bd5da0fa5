"""Each input in cases/ has its expected Markdown beside it, however the file was saved."""

import pytest

from docshelf.ingest.formats import convert
from tests.support.file_trees import CASES, case_files, case_names

SAVED_AS = {
    "clean": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", case_names())
def test_case(name, saved_as):
    data = SAVED_AS[saved_as]((CASES / name).read_text(encoding="utf-8"))
    expected = (CASES / f"{name}.expected").read_text(encoding="utf-8")
    assert convert(data, name, files=case_files()).text == expected


@pytest.mark.parametrize(
    ("name", "title"), [("mkdocs.md", "Kiln: a guide"), ("sphinx.html", "Mill"), ("notebook.ipynb", "Trials")]
)
def test_title(name, title):
    assert convert((CASES / name).read_bytes(), name).title == title
