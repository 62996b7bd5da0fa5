import pytest

from docshelf.errors import SourceError
from docshelf.ingest.sources import canonical_spec
from tests.support.sites import Response, redirect, tarball
from tests.support.sources import documents, read


@pytest.mark.parametrize(
    ("taken", "left"),
    [
        (
            ["README.md", "CHANGELOG.md", "docs/testing.md", "docs/tests/how.md", "packages/a/README.md"],
            [
                "LICENSE.md",
                "CONTRIBUTING.md",
                "src/notes.md",
                "tests/docs/a.md",
                "vendor/x/docs/a.md",
                ".github/a.md",
            ],
        ),
        (
            ["docs/en/a.md", "docs/en/b.md", "README.md"],
            ["docs/de/a.md", "docs/zh-hant/b.md", "README.zh-CN.md"],
        ),
        (["docs/a.md", "docs/b.md"], ["docs/ja/a.md", "docs/es/a.md", "docs/es/b.md", "docs/a.fr.md"]),
        (["docs/index.md", "docs/id/index.md", "docs/io/index.md", "docs/it/a.md", "docs/index_id.md"], []),
        (["README.md", "docs/zh/a.md"], []),
        (["website/docs/a.md"], ["website/i18n/fr/docs/a.md", "website/blog/a.md"]),
        (["README.md", "chapters/one.md"], ["app/templates/page.html", "fixtures/a.md"]),
    ],
)
def test_a_repository_gives_its_readme_and_docs(server, taken, left):
    server.push("acme/kiln", "HEAD", documents(*taken, *left))
    result = read("github:acme/kiln")
    assert sorted(result.pages) == sorted(taken)
    assert ("Left out" in result.notes) == bool(left)
    assert len(server.paths(200)) == 1


def test_translations_can_be_asked_for(server):
    server.push("acme/kiln", "HEAD", documents("docs/en/a.md", "docs/fr/a.md", "docs/de/a.md"))
    result = read("github:acme/kiln", include=("docs/en/**", "docs/fr/**"))
    assert sorted(result.pages) == ["docs/en/a.md", "docs/fr/a.md"]


def test_a_ref_gives_the_version_and_the_links(server):
    server.push("acme/docs", "v1.2", documents("README.md"))
    result = read("github:acme/docs@v1.2")
    assert (result.source.name, result.source.version, result.source.family) == (
        "acme",
        "1.2",
        "github:acme/docs",
    )
    assert result.pages["README.md"].url == f"{server.url}/github/acme/docs/blob/v1.2/README.md"


@pytest.mark.parametrize(
    ("path", "pages"),
    [
        ("tree/release/2", ["README.md", "docs/a.md"]),
        ("tree/release/2/tests", ["tests/b.md"]),
        ("blob/release/2/docs/a.md?plain=1#top", ["docs/a.md"]),
    ],
)
def test_urls_of_folders_and_files(server, path, pages):
    server.push("acme/kiln", "release/2", documents("README.md", "docs/a.md", "tests/b.md"))
    assert sorted(read(f"{server.url}/github/acme/kiln/{path}").pages) == pages


def test_a_repository_url_is_its_spec():
    assert canonical_spec("https://github.com/acme/kiln.git") == "github:acme/kiln"
    assert canonical_spec("github:../kiln") is canonical_spec("github:a/b@../../c") is None


def test_an_unchanged_repository_is_not_downloaded_again(server):
    server.push("acme/kiln", "HEAD", documents("a.md", "b.md"))
    second = read("github:acme/kiln", read("github:acme/kiln"))
    assert [request.status for request in server.requests if "/archive/" in request.path] == [200, 304]
    server.push("acme/kiln", "HEAD", documents("a.md", "c.md"))
    third = read("github:acme/kiln", second)
    assert (list(third.kept), list(third.pages)) == (["a.md"], ["c.md"])


@pytest.mark.parametrize(
    "path", ["/github/acme/kiln/archive/HEAD.tar.gz", "/github/api/v3/repos/acme/kiln/tarball/HEAD"]
)
def test_the_token_opens_a_private_repository_and_goes_nowhere_else(server, other, monkeypatch, path):
    def private(handler):
        allowed = handler.headers["Authorization"] == "Bearer hunter2"
        return redirect(f"{other.url}/a.tar.gz") if allowed else Response(status=404)

    server.routes[path] = private
    other.routes["/a.tar.gz"] = tarball(documents("README.md"), top="kiln/")
    with pytest.raises(SourceError, match="GITHUB_TOKEN"):
        read("github:acme/kiln")
    monkeypatch.setenv("GITHUB_TOKEN", "hunter2")
    result = read("github:acme/kiln")
    assert list(result.pages) == ["README.md"]
    assert "hunter2" not in repr(result) + repr(other.requests)
