import json
import shutil

import pytest

from docshelf.errors import NotFoundError, SourceError
from docshelf.ingest.sources import canonical_spec
from docshelf.shelf import Shelf
from tests.conftest import write
from tests.support.sites import Response, html, tarball
from tests.support.sources import documents, read

CODE = 'class Kiln:\n    """Bakes clay."""\n'
TRAP = "open({!r}, 'w')\n"
REPOSITORY = "Project-URL: Source, https://github.com/acme/kiln\n"
needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")


def test_docs_and_reference_come_from_the_sdist_and_none_of_it_runs(server, project):
    trap = TRAP.format(str(project / "ran"))
    code = {"setup.py": trap, "docs/conf.py": trap, "src/kiln/__init__.py": trap + CODE}
    server.publish(
        "kiln", "1.0", documents("README.md", "docs/a.md", "tests/b.md") | code, metadata=REPOSITORY
    )
    result = read("pypi:Kiln")
    assert {"README.md", "docs/a.md"} < result.pages.keys() and "tests/b.md" not in result.pages
    assert "Bakes clay." in result.text
    assert (result.source.spec, result.source.version) == (canonical_spec("pypi:KILN"), "1.0")
    assert not (project / "ran").exists()
    assert not any("/archive/" in path for path in server.paths())


def test_a_wheel_gives_the_description_and_the_reference(server):
    markdown = "Description-Content-Type: text/markdown\n"
    server.publish(
        "kiln", "1.0", {"kiln/__init__.py": CODE}, metadata=markdown, description="# Hé", wheel=True
    )
    result = read("pypi:kiln")
    assert result.pages["README.md"].text.strip() == "# Hé"
    assert "Bakes clay." in result.text


@pytest.mark.parametrize(
    ("pin", "version"), [("", "1.10"), ("==1.9.0", "1.9"), ("==2.0", "2.0"), ("==3.0rc1", "3.0rc1")]
)
def test_yanked_and_pre_releases_need_a_pin(server, pin, version):
    for number in ("1.9", "1.10", "2.0", "3.0rc1"):
        server.publish("kiln", number, {}, description=number, yanked=number == "2.0")
    result = read(f"pypi:kiln{pin}")
    assert result.source.version == result.text.strip() == version


def test_unknown_packages_versions_and_damaged_files(server):
    server.publish("kiln", "1.0", documents("README.md"))
    with pytest.raises(SourceError, match="no package klin"):
        read("pypi:klin")
    with pytest.raises(SourceError, match=r"no version 2\. The newest are 1\.0"):
        read("pypi:kiln==2")
    server.routes["/files/kiln-1.0.tar.gz"] = tarball(documents("other.md"))
    with pytest.raises(SourceError, match="checksum"):
        read("pypi:kiln")


def test_an_unchanged_release_is_downloaded_once_unless_the_options_change(server):
    server.publish("kiln", "1.0", documents("README.md", "docs/a.md") | {"kiln/__init__.py": CODE})
    first = read("pypi:kiln")
    assert read("pypi:kiln", first).kept.keys() == first.pages.keys()
    assert server.paths().count("/files/kiln-1.0.tar.gz") == 1
    assert list(read("pypi:kiln", first, include=("docs/a.md",)).stamps) == ["docs/a.md"]


def test_pips_settings_file_is_honoured_and_its_login_is_never_shown(other, project, monkeypatch):
    other.publish("kiln", "1.0", documents("README.md"))
    address = other.url.replace("//", "//ann:hunter%32@")
    write(
        project,
        {"pip.conf": f"[global]\nindex_url = {address}/simple\n", "pip/__init__.py": "raise SystemExit"},
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(project / "pip.conf"))
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", project.as_uri())
    monkeypatch.delenv("PIP_INDEX_URL")
    result = read("pypi:kiln")
    assert {request.headers["authorization"] for request in other.requests} == {"Basic YW5uOmh1bnRlcjI="}
    with pytest.raises(SourceError) as error:
        read("pypi:klin")
    assert "hunter" not in repr(result) + str(error.value)


class TestFollowing:
    @pytest.fixture(autouse=True)
    def published(self, server, other):
        metadata = f"{REPOSITORY}Project-URL: Documentation, {other.url}/docs/\n"
        server.publish("kiln", "1.0", documents("README.md"), metadata=metadata)
        server.push("acme/kiln", "HEAD", documents("README.md", "docs/next.md"))

    @pytest.mark.parametrize("tag", ["v1.0", "1.0", "kiln-1.0"])
    def test_the_tag_comes_first(self, server, other, monkeypatch, tag):
        monkeypatch.setenv("GITHUB_TOKEN", "hunter2")
        server.push("acme/kiln", f"refs/tags/{tag}", documents("README.md", "docs/a.md"))
        result = read("pypi:kiln")
        assert sorted(result.pages) == ["README.md", "docs/a.md"]
        assert result.pages["docs/a.md"].url.endswith(f"/acme/kiln/blob/{tag}/docs/a.md")
        assert f"tag {tag}" in result.notes and "another version" not in result.notes
        assert not other.requests and "hunter2" not in repr(server.requests)
        server.requests.clear()
        assert len(read("pypi:kiln", result).kept) == 2
        assert server.paths() == ["/simple/kiln/"]

    def test_then_the_site(self, other):
        other.routes["/docs/"] = html("Home")
        first = read("pypi:kiln")
        assert sorted(first.pages) == ["README.md", "index.html"]
        assert "another version than 1.0" in first.notes
        other.routes["/docs/"] = Response(status=500)
        second = read("pypi:kiln", first)
        assert "Could not follow" in second.notes
        other.routes["/docs/"] = html("Back")
        assert "Back" in read("pypi:kiln", second).text

    def test_then_the_default_branch(self, server):
        first = read("pypi:kiln")
        assert "docs/next.md" in first.pages and "another version than 1.0" in first.notes
        server.push("acme/kiln", "HEAD", documents("README.md", "docs/later.md"))
        assert sorted(read("pypi:kiln", first).stamps) == ["README.md", "docs/later.md"]

    def test_no_follow_stays_with_the_registry(self, server, other):
        assert list(read("pypi:kiln", follow=False).pages) == ["README.md"]
        assert not other.requests and len(server.paths(200)) == 2

    def test_a_package_cannot_link_to_a_private_host(self, server, other):
        link = f"Project-URL: Docs, http://localhost:{other.server_port}/\n"
        server.publish("oven", "1.0", documents("README.md"), metadata=link)
        assert "private address" in read("pypi:oven").notes
        assert not other.requests


@pytest.mark.parametrize(
    "spec",
    [
        *[
            ".",
            "/etc",
            "file:///etc",
            "http://127.0.0.1:1/",
            "github:a/b",
            "installed:pip",
            "pypi:../a",
            "pypi:a @ b",
        ],
        *[
            "npm:.",
            "npm:../a",
            "npm:a/b",
            "npm:--version",
            "npm:a@--x",
            "npm:a@file:..",
            "npm:a@npm:b",
            "npm:a@..",
        ],
        *[
            "npm:a.tgz",
            "npm:a@b.tar.gz",
            "npm:git+ssh://a/b",
            "npm:http://127.0.0.1:1/a",
            "npm:a b",
            "npm:a\n-g",
        ],
    ],
)
def test_only_registry_packages_are_public(server, shelf, spec):
    with pytest.raises(NotFoundError):
        Shelf(shelf.path, add_sources="registry").library(spec)
    assert not server.requests


@needs_npm
def test_npm_fetches_without_running_scripts_and_follows_to_the_tag(server, project):
    scripts = dict.fromkeys(["prepare", "prepack", "install"], f"echo > {project / 'ran'}")
    server.publish_npm(
        "kiln", "2.1.0", documents("README.md"), scripts=scripts, repository="github:acme/kiln"
    )
    server.push("acme/kiln", "refs/tags/v2.1.0", documents("README.md", "docs/a.md"))
    result = read("npm:kiln")
    assert (result.source.version, sorted(result.pages)) == ("2.1.0", ["README.md", "docs/a.md"])
    assert not list(project.iterdir())
    with pytest.raises(SourceError, match="has no klin"):
        read("npm:klin")


@needs_npm
def test_npm_pages_link_to_the_published_commit(server):
    server.publish_npm("kiln", "2.1.0", documents("docs/a.md"), repository="acme/kiln", gitHead="1a2b3c")
    assert read("npm:kiln").pages["docs/a.md"].url.endswith("/acme/kiln/blob/1a2b3c/docs/a.md")


@pytest.mark.parametrize("spec", ["npm:@acme/kiln", "npm:@acme/kiln@2.1.0", "installed:@acme/kiln"])
def test_node_modules_needs_no_registry(server, project, spec):
    manifest = {"package.json": json.dumps({"version": "2.1.0"})}
    write(project / "node_modules/@acme/kiln", documents("README.md", "node_modules/b/README.md") | manifest)
    result = read(spec)
    assert (result.source.name, result.source.version, list(result.pages)) == (
        "acme-kiln",
        "2.1.0",
        ["README.md"],
    )
    assert not server.requests


@pytest.mark.parametrize(
    ("link", "ref"),
    [
        ("acme/kiln/compare/v0.8.1...v0.9", "v1.0"),
        ("acme/kiln/releases/tag/0.9", "1.0"),
        ("acme/kiln/blob/kiln-0.9/README.md", "kiln-1.0"),
        ("acme/kiln/tree/0.9.x", None),
        ("acme/oven/releases/tag/v0.9", None),
    ],
)
def test_pages_link_to_the_release_if_its_tag_is_evident(server, link, ref):
    files = documents("docs/a.md") | {"CHANGELOG.md": f"[0.9](https://github.com/{link})"}
    server.publish("kiln", "1.0", files, metadata=REPOSITORY)
    url = read("pypi:kiln", follow=False).pages["docs/a.md"].url
    assert url.endswith(f"/acme/kiln/blob/{ref}/docs/a.md" if ref else "/simple/kiln/")
