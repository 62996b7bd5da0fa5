"""The report counts each document that is not stored, and nothing else."""

from tests.conftest import write
from tests.support.sites import zipped
from tests.support.sources import documents, read

FILES = documents("docs/a.md") | {"docs/spec.docx": b"PK", "docs/talk.PPTX": b"PK", "docs/logo.svg": "<svg/>"}


def test_a_document_in_a_format_that_is_not_read_is_counted(cli, project, server):
    write(project, FILES | {".docs.docx": b"PK"})
    server.push("acme/kiln", "HEAD", FILES | {"tests/sample.docx": b"PK"})
    for source in (write(project.parent, {"a.zip": zipped(FILES)}) / "a.zip", "github:acme/kiln"):
        assert sorted(read(source).problems) == ["docs/spec.docx", "docs/talk.PPTX"]
    result = cli("add", project, "--no-embed")
    assert "1 page" in result.stdout and "2 skipped" in result.stdout and "Word files" in result.stderr


def test_only_folders_with_documents_are_said_to_be_left_out(project):
    empty = {
        "__pycache__/a.pyc": "",
        "_static/deep/a.css": "",
        "logs/a.log": "",
        ".gitignore": "logs/\nnotes/",
    }
    assert read(write(project, documents("a.md") | empty)).notes == ""
    notes = read(write(project, documents("_static/deep/b.md", "notes/c.md"))).notes
    assert "_static/" in notes and "notes/" in notes and "logs" not in notes and "pycache" not in notes
