"""What a message about a file advises makes the add succeed."""

import re
import zipfile

import pytest

from docshelf.errors import DocshelfError
from tests.conftest import write
from tests.support.sites import tarball
from tests.support.sources import documents, read


@pytest.mark.parametrize(
    ("setting", "files"),
    [
        ("DOCSHELF_MAX_INCLUDES", {"a.md": "{* b.py *}\n" * 3, "b.py": "fire()"}),
        ("DOCSHELF_MAX_DOCUMENT_MB", {"a.md": "{* b.py *}\n" * 3, "b.py": "fire()\n" * 60_000}),
        ("DOCSHELF_MAX_DOCUMENT_MB", {"a.md": "word\n" * 300_000}),
        ("DOCSHELF_MAX_UNPACKED_MB", {"a.md": "word\n" * 300_000}),
    ],
    ids=["includes", "included text", "document", "archive"],
)
def test_raising_the_limit_that_is_named(project, monkeypatch, setting, files):
    write(project, {"a.tgz": tarball(files)})
    monkeypatch.setenv(setting, "1")
    with pytest.raises(DocshelfError) as error:
        read("a.tgz")
    monkeypatch.setenv(re.findall(r"DOCSHELF_\w+", str(error.value))[0], "5")
    assert list(read("a.tgz").pages) == ["a.md"]


def test_excluding_a_document_that_is_nested_too_deeply(project):
    write(project, {"deep.mdx": "<A>\n" * 100 + "</A>\n" * 100, **documents("a.md")})
    assert "--exclude" in read(project).problems["deep.mdx"].reason
    result = read(project, exclude=("deep.mdx",))
    assert list(result.pages) == ["a.md"] and not result.problems


def test_saving_a_file_as_utf8(project):
    write(project, {"b.md": "Café – naïve".encode() + b" \xe9 too", **documents("a.md")})
    assert "save it as UTF-8" in read(project).problems["b.md"].reason
    assert "Café" in read(write(project, {"b.md": "Café – naïve é too"})).text


def test_unzipping_an_archive(project):
    with zipfile.ZipFile(project / "a.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.md", "text")
    with pytest.raises(DocshelfError, match="Unzip it and add the folder"):
        read("a.zip")
    with zipfile.ZipFile(project / "a.zip") as archive:
        archive.extractall("unzipped")
    assert list(read("unzipped").pages) == ["a.md"]


def test_mending_the_line_of_a_notebook_that_is_named(project):
    lines = ['{"cells": [', "<<<<<<< HEAD", '{"cell_type": "markdown", "source": "Kiln"}]}']
    with pytest.raises(DocshelfError, match="line 2"):
        read(write(project, {"a.ipynb": "\n".join(lines)}))
    assert read(write(project, {"a.ipynb": "\n".join(lines[::2])})).text == "Kiln\n"
