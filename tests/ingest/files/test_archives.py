import gzip
import tarfile
import zipfile

import pytest

from docshelf.errors import LimitError, SourceError
from docshelf.ingest.stamps import edited
from tests.conftest import write
from tests.support.sites import tarball, zipped
from tests.support.sources import documents, read

FILES = documents("README.md", "guide/é.md")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("kiln.zip", zipped(FILES)),
        ("kiln.tar.gz", tarball(FILES, top="kiln-1.0/")),
        ("kiln.TGZ", tarball(FILES, "./")),
    ],
    ids=["zip", "tar", "dot"],
)
def test_archives_read_like_folders_from_disk_or_a_url(project, server, name, data):
    server.routes[f"/{name}"] = data
    first = read(write(project, {name: data}) / name)
    assert first.source.name == "kiln"
    assert sorted(first.pages) == sorted(read(f"{server.url}/{name}").pages) == sorted(FILES)
    assert sorted(read(name, first).kept) == sorted(FILES)
    assert not edited(first.stamps["README.md"])
    write(project, {name: data + b"\0"})
    assert edited(first.stamps["README.md"])


def test_nothing_is_unpacked_and_links_stay_inside(project):
    links = {"docs/index.md": "../README.md", "leak.md": "../secret.md", "loop.md": "loop.md"}
    data = tarball(documents("README.md", "../escape.md", f"{project}/absolute.md"), links=links)
    write(project, {"a.tgz": data, "../secret.md": "hunter2"})
    before = set(project.parent.rglob("*"))
    assert list(read("a.tgz").pages) == ["README.md"]
    assert list(read("a.tgz", include=("docs/**",)).pages) == ["docs/index.md"]
    assert set(project.parent.rglob("*")) == before


def header(kind, size):
    info = tarfile.TarInfo("a.md")
    info.type, info.size = kind, size
    return gzip.compress(info.tobuf(tarfile.GNU_FORMAT) + bytes(4 * 2**20))


@pytest.mark.parametrize(
    "data",
    [
        header(tarfile.REGTYPE, 10**12),
        header(tarfile.XHDTYPE, 10**10),
        tarball(dict.fromkeys(map(str, range(1000)), "")),
        zipped({f"{number}.md": bytes(2**20) for number in range(3)}),
    ],
    ids=["huge member", "huge header", "many members", "zip"],
)
def test_an_archive_that_expands_hugely_is_refused(project, monkeypatch, data):
    monkeypatch.setenv("DOCSHELF_MAX_UNPACKED_MB", "2")
    with pytest.raises(LimitError, match="DOCSHELF_MAX_"):
        read(write(project, {"a.zip": data}) / "a.zip")


def test_one_oversized_member_does_not_stop_the_rest(project, monkeypatch):
    monkeypatch.setenv("DOCSHELF_MAX_DOCUMENT_MB", "1")
    result = read(write(project, {"a.tgz": tarball({"big.md": "x" * 2**21, **FILES})}) / "a.tgz")
    assert sorted(result.pages) == sorted(FILES)
    assert "1 MB" in result.problems["big.md"].reason


def test_a_zip_method_without_a_bound_is_refused(project):
    with zipfile.ZipFile(project / "a.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.md", "text")
    with pytest.raises(SourceError, match="Unzip it"):
        read("a.zip")


@pytest.mark.parametrize("pack", [tarball, zipped])
def test_a_cut_off_archive_is_an_error_and_never_a_shorter_library(project, pack):
    data = pack(documents(*(f"{number}.md" for number in range(50))))
    for end in range(0, len(data) - 100, 97):
        with pytest.raises(SourceError, match="not a readable archive"):
            read(write(project, {"a.zip": data[:end]}) / "a.zip")
