import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from docshelf.errors import SourceError
from docshelf.ingest.sources import canonical_spec
from docshelf.ingest.stamps import edited
from tests.conftest import write
from tests.support.sources import documents, read

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and any bytes in names")
INCLUDER = '# Kiln\n\n```python\n--8<-- "{}"\n```\n'


def test_a_plain_folder_is_taken_whole(project):
    real = ["README.MD", "testing.md", "tests/how.md", "id/a.md", "fr/a.md", "build/a.md", "docs/vendor/a.md"]
    junk = [
        ".hidden/a.md",
        "node_modules/x/a.md",
        "vendor/a.md",
        "_build/a.md",
        "env/a.md",
        "requirements.txt",
    ]
    write(project, documents(*real, *junk) | {"env/pyvenv.cfg": "", "logo.png": b"\x89PNG"})
    result = read(project)
    assert sorted(result.pages) == sorted(real)
    assert "vendored" in result.notes and "_build/" in result.notes
    assert result.pages["testing.md"].url == (project / "testing.md").as_uri()


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("docs", "kiln"),
        ("README.md", "kiln"),
        ("My Notes #2@home", "my-notes-2-home"),
        ("firing.md", "firing"),
    ],
)
def test_default_names(project, path, name):
    write(project, documents("docs/a.md", "README.md", "My Notes #2@home/a.md", "firing.md"))
    source = read(path).source
    assert (source.name, source.spec) == (name, str(project / path))
    assert canonical_spec(path) == canonical_spec((project / path).as_uri()) == source.spec


def test_own_gitignore_files_count(project):
    rules = {
        ".gitignore": "draft*\r\nout/\r\n[\r\n",
        "sub/.gitignore": "!draft-kept.md",
    }
    write(project, documents("a.md", "draft.md", "out/a.md", "sub/draft.md", "sub/draft-kept.md") | rules)
    assert sorted(read(project).pages) == ["a.md", "sub/draft-kept.md"]


def test_globs_narrow_and_lift_only_the_filters_they_name(project):
    write(project, documents("a.md", "b.rst", "guide/c.md", "vendor/d.md", "node_modules/e.md"))
    assert sorted(read(project, include=("*.md",)).pages) == ["a.md", "guide/c.md"]
    assert sorted(read(project, include=("vendor/**", "guide")).pages) == ["guide/c.md", "vendor/d.md"]
    assert sorted(read(project, exclude=("guide/", "*.rst")).pages) == ["a.md"]
    with pytest.raises(SourceError, match="--include"):
        read(project, include=("nothing",))


@pytest.mark.parametrize(
    ("files", "spec", "message"),
    [
        ({}, "missing", "Cannot open"),
        ({}, ".", "no documents"),
        ({"a.md": ""}, ".", "no text"),
        ({"a.md": bytes(range(256)) * 4}, "a.md", "binary"),
        ({"a.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))}, "a.png", "a.png"),
        ({"a.zip": b"PK nonsense"}, "a.zip", "not a readable archive"),
        ({}, "cargo:serde", "not a kind of source"),
        ({}, "pypi:click>=8", "pypi:NAME==VERSION"),
        ({}, "", "empty"),
    ],
)
def test_bad_input_gets_one_line(project, files, spec, message):
    write(project, files)
    with pytest.raises(SourceError, match=message) as error:
        read(spec)
    assert "\n" not in str(error.value)


def test_an_unreadable_file_is_reported_and_its_stored_page_stays(project, monkeypatch):
    first = read(write(project, documents("a.md", "b.md", "c.md")))
    monkeypatch.setenv("DOCSHELF_MAX_DOCUMENT_MB", "1")
    write(project, {"a.md": bytes(range(256)) * 4, "b.md": "word " * 300_000})
    second = read(project, first)
    assert second.stamps == first.stamps
    assert "binary" in second.problems["a.md"].reason
    assert "DOCSHELF_MAX_DOCUMENT_MB" in second.problems["b.md"].reason


def test_refresh_sees_an_edit_that_keeps_size_and_time(project):
    first = read(write(project, {"a.md": "Closes at seven.", **documents("b.md", "c.md")}))
    before = (project / "a.md").stat()
    write(project, {"a.md": "Closes at eight."})
    os.utime(project / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    (project / "c.md").unlink()
    second = read(project, first)
    assert (list(second.pages), list(second.kept)) == (["a.md"], ["b.md"])


def test_an_include_that_appears_or_changes_makes_its_page_stale(project):
    result = read(write(project, {"a.md": INCLUDER.format("fire.py")}))
    for code in ("fire(900)", "fire(1200)"):
        assert not edited(result.stamps["a.md"])
        write(project, {"fire.py": code})
        assert edited(result.stamps["a.md"])
        result = read(project, result)
        assert code in result.text


def test_a_touched_file_or_a_vanished_source_is_not_an_edit(project):
    first = read(write(project / "docs", documents("a.md", "b.md")))
    os.utime(project / "docs/a.md", (1, 1))
    (project / "docs/b.md").unlink()
    assert [edited(stamp) for stamp in first.stamps.values()] == [False, True]
    shutil.rmtree(project / "docs")
    assert not any(map(edited, first.stamps.values()))
    with pytest.raises(SourceError):
        read(project / "docs", first)


def test_a_file_that_only_serves_as_an_include_is_stored_once(project):
    write(project, {"a.md": '# A\n\n--8<-- "_shared.md"\n', **documents("_shared.md", "_alone.md")})
    first = read(project)
    assert sorted(first.pages) == sorted(read(project, first).kept) == ["_alone.md", "a.md"]


@posix
@pytest.mark.parametrize(
    "target", ["../secret.txt", "{outside}/secret.txt", "link.txt", "up/secret.txt", ".git/config"]
)
def test_includes_and_links_stay_inside_the_source(project, target):
    write(project, {"../secret.txt": "hunter2", ".git/config": "hunter2"})
    write(project, {"a.md": INCLUDER.format(target.format(outside=project.parent))})
    (project / "link.txt").symlink_to("../secret.txt")
    (project / "up").symlink_to("..")
    result = read(project)
    assert list(result.pages) == ["a.md"]
    assert "hunter2" not in result.text + read(project / "a.md").text
    assert "out of the source" in result.problems["link.txt"].reason


def test_a_single_file_includes_its_neighbours_but_not_hidden_ones(project):
    write(
        project,
        {"a.md": INCLUDER.format("fire.py") + INCLUDER.format(".env"), "fire.py": "fire()", ".env": "KEY"},
    )
    text = read("a.md").text
    assert "fire()" in text and "KEY" not in text


@posix
def test_odd_names_loops_and_pipes(project):
    write(
        project, documents("a b#c.md", "café/日本.md", os.fsdecode(b"caf\xe9.md"), "README", "line\nend.md")
    )
    (project / "café/loop").symlink_to("..")
    (project / "self.md").symlink_to("self.md")
    os.mkfifo(project / "pipe.md")
    first = read(project)
    assert sorted(first.pages) == ["README", "a b#c.md", "caf%E9.md", "café/日本.md", "line%0Aend.md"]
    assert first.pages["a b#c.md"].url.endswith("/a%20b%23c.md")
    assert not any(map(edited, first.stamps.values()))


@posix
def test_a_folder_whose_name_is_not_utf8_can_be_opened_again(project):
    first = read(write(project / os.fsdecode(b"caf\xe9"), documents("a.md")))
    assert list(read(first.source.spec.encode().decode(), first).kept) == ["a.md"]


def test_a_local_folder_loads_no_network_code(project):
    write(project, documents("a.md"))
    code = (
        "import sys; from docshelf.ingest.sources import open_source; from docshelf.types import *;"
        "list(open_source('.', SourceOptions(), no_progress).pages({})); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"httpx2", "pypi_simple", "griffe", "docutils", "tarfile", "pathspec"}.isdisjoint(loaded.split())


FOLDERS = st.dictionaries(
    st.sampled_from(["a.md", "b.md", "_c.md", "d/e.md", "f.py"]),
    st.sampled_from(["one", "two", "", *(f'--8<-- "{name}"\n' for name in ("b.md", "_c.md", "f.py"))]),
)


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(FOLDERS, FOLDERS)
def test_a_refresh_equals_a_fresh_add(project, before, after):
    def replace(files):
        shutil.rmtree(project / "docs", ignore_errors=True)
        return write(project / "docs", files | documents("index.md"))

    first = read(replace(before))
    second = read(replace(after), first)
    refreshed = {path: (first.pages | second.pages)[path].text for path in second.stamps}
    assert refreshed == {path: page.text for path, page in read(project / "docs").pages.items()}


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(["", "pypi:", "npm:", "github:", "installed:", "https://", "file:", "./"]), st.text())
def test_any_text_has_a_stable_spec_or_none(prefix, rest):
    spec = canonical_spec(prefix + rest)
    assert spec is None or canonical_spec(spec) == spec


@posix
def test_a_file_with_several_names_is_stored_once(project):
    write(project, documents("guide.md", "vendor/lent.md"))
    for name, target in {
        "a.md": "guide.md",
        "b.md": "a.md",
        "c.md": "vendor/lent.md",
        "d.md": "c.md",
    }.items():
        (project / name).symlink_to(target)
    assert sorted(read(project).pages) == ["c.md", "guide.md"]


def test_templates_and_pins_are_not_docs_but_a_guide_to_constraints_is(project):
    taken = ["docs/examples/a.md", "docs/ref/constraints.txt"]
    left = ["examples/tutorial/base.html", "docs/_themes/layout.html", "docs/constraints.txt"]
    write(project, {**documents(*taken, *left), "pyproject.toml": ""})
    assert sorted(read(project).pages) == taken


@posix
def test_an_environment_whose_name_is_not_utf8_can_be_opened_again(project):
    files = {"package.json": '{"version": "1.0.0"}', **documents("README.md")}
    folder = project / os.fsdecode(b"caf\xe9")
    write(folder / "node_modules/kiln", files)
    first = read(f"installed:kiln in {folder}")
    assert list(read(first.source.spec.encode().decode(), first).kept) == ["README.md"]


@pytest.mark.parametrize("spec", ["file:///a%00b", "http://127.0.0.1/caf\udce9"], ids=["nul", "bytes"])
def test_a_source_that_is_not_text_is_refused(spec):
    with pytest.raises(SourceError, match=r"not text|no URL has"):
        read(spec)
