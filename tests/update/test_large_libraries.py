"""What is done for a library that is too large for memory changes none of its answers."""

import tempfile

import pytest

from docshelf import Shelf
from docshelf.errors import StoreError
from tests.conftest import write

FILES = {
    f"{n}.md": f"# Kiln {n}\n\n"
    + "".join(f"## Step {m}\n\nHeat to {n}0{m} degrees, é. [Next]({m}.md)\n\n" for m in range(9))
    for n in range(12)
}


@pytest.fixture
def shrink(monkeypatch):
    def lower_the_bounds():
        monkeypatch.setattr("docshelf.ingest.spool._IN_MEMORY", 100)
        monkeypatch.setattr("docshelf.ingest.workers.JOB_SECONDS", 2e-4)
        monkeypatch.setattr("docshelf.ingest.files.drafts._AT_A_TIME", 1000)
        monkeypatch.setattr("docshelf.retrieval.index.records._LARGEST_PLAIN", 1000)
        monkeypatch.setattr("docshelf.retrieval.index.records._BLOCK", 1000)
        monkeypatch.setattr("docshelf.retrieval.embedding.vectors._BATCH", 50)

    return lower_the_bounds


def test_in_parts_on_disk_and_compressed(tmp_path, shrink):
    def answers(name):
        source = write(tmp_path / "kiln", FILES)
        with Shelf(tmp_path / name) as shelf:
            shelf.add(source)
            write(source, {"3.md": "# Glaze\n\nDip the pot.\n"})
            assert shelf.refresh("kiln").changed == ("3.md",)
            hits = [shelf.search(question, limit=200) for question in ("heat degrees", "dip", "1105")]
        return hits, next((tmp_path / name).rglob("*.keywords")).stat().st_size

    hits, size = answers("whole")
    shrink()
    same, smaller = answers("parts")
    assert same == hits and hits[2][0].ref == "kiln/11.md#step-5" and smaller < size - 5000


def test_no_room_for_temporary_files(shelf, tmp_path, shrink, monkeypatch):
    source = write(tmp_path / "kiln", FILES)
    shrink()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(StoreError, match="TMPDIR"):
        shelf.add(source, embed=False)
    assert shelf.libraries() == []
