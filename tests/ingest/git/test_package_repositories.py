"""From a package to its release in its repository: for its docs, and for links that are of that version."""

import pytest

from docshelf.ingest.git.hosts import linked_repository
from docshelf.ingest.git.tags import release_tag
from tests.support.projects import needs
from tests.support.repositories import git
from tests.support.sites import Response, html
from tests.support.sources import documents, read

KILN = "github/acme/kiln"
SOURCE = "Project-URL: Source, https://github.com/acme/kiln\n"
CODE = '"""Kilns."""\n\n\ndef fire():\n    """Fires."""\n'


@pytest.mark.parametrize(
    ("name", "version", "tags", "found"),
    [
        ("kiln", "1.0", "v1.0.1 v11.0 v1.0.0 v1.0rc1", "v1.0.0"),
        ("SQLAlchemy", "2.0.36", "rel_2_0_3 rel_2_0_36", "rel_2_0_36"),
        ("kiln", "2.0rc1", "v2.0.0 v2.0.0-rc.1", "v2.0.0-rc.1"),
        ("kiln", "3.1", "release-3.1 3.1.x", "release-3.1"),
        ("polars", "1.2.0", "rs-1.2.0 py-1.2.0", "py-1.2.0"),
        ("langchain-core", "0.3.1", "v0.3.1 langchain==0.3.1 langchain-core==0.3.1", "langchain-core==0.3.1"),
        ("@acme/kiln", "1.0.0", "@acme/oven@1.0.0 @acme/kiln@1.0.0", "@acme/kiln@1.0.0"),
        ("@acme/kiln", "1.0.0", "packages/kiln/v1.0.0", "packages/kiln/v1.0.0"),
        ("boto3", "1.2", "boto3_1.2 boto-1.2", "boto3_1.2"),
        ("kiln", "1.0", "oven-1.0 kiln-plugin@1.0", ""),
        ("kiln", "1.1", "kiln@1.0 v1.1 kiln@1.2", ""),
        ("kiln", "1.1", "kiln@0.9 v1.1 kiln@1.2", "v1.1"),
    ],
)
def test_the_tag_of_a_release(name, version, tags, found):
    assert release_tag(tags.split(), version, [name, name.rpartition("/")[2]], "pypi") == found


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("https://gitlab.com/a/b/c/-/tree/main/py", "https://gitlab.com/a/b/c/-/blob/v1/x"),
        ("git+ssh://git@gitlab.com/a/b.git#main", "https://gitlab.com/a/b/-/blob/v1/x"),
        ("gitlab:a/b", "https://gitlab.com/a/b/-/blob/v1/x"),
        ("git@bitbucket.org:a/b.git", "https://bitbucket.org/a/b/src/v1/x"),
        ("http://codeberg.org/a/b/src/branch/main", "https://codeberg.org/a/b/src/tag/v1/x"),
        ("https://git.sr.ht/~a/b", "https://git.sr.ht/~a/b/tree/v1/item/x"),
        ("https://code.example/a/b/-/issues", "https://code.example/a/b/-/blob/v1/x"),
        ("git://github.com/a/b.git", "https://github.com/a/b/blob/v1/x"),
        ("a/b", "https://github.com/a/b/blob/v1/x"),
        ("https://github.com/sponsors/a", None),
        ("https://github.com/a", None),
        ("https://a.gitlab.io/b/c/", None),
        ("https://docs.gitlab.com/ee/api/", None),
        ("https://kiln.example/docs/", None),
        ("file:///srv/a.git", None),
    ],
)
def test_which_links_are_repositories(monkeypatch, link, url):
    monkeypatch.delenv("DOCSHELF_GITHUB_URL")
    found = linked_repository(link, is_declared=False)
    assert (found and found.file_url("refs/tags/v1", "x")) == url


def test_pages_link_to_the_same_file_at_the_tag_wherever_it_lies(host, shelf):
    shipped = documents("docs/a.md") | {"kiln/__init__.py": CODE}
    host.push(KILN, {f"libs/kiln/{path}": text for path, text in shipped.items()}, "kiln/v1.0")
    host.push(KILN, documents("docs/next.md"), "v1.0")
    host.server.publish("kiln", "1.0", shipped | documents("docs/made.md"), metadata=SOURCE)
    shelf.add("pypi:kiln", embed=False)
    start = f"{host.url}/{KILN}/blob/kiln/v1.0/libs/kiln"
    assert shelf.section("kiln/docs/a.md").url == f"{start}/docs/a.md"
    assert shelf.section("kiln.fire").url == f"{start}/kiln/__init__.py#L4"
    assert shelf.section("kiln/docs/made.md").url == f"{host.url}/simple/kiln/"
    assert len(host.fetches) == 1  # the folders, and no file


@pytest.mark.parametrize("follow", [True, False])
def test_without_a_tag_no_link_leads_to_the_default_branch(host, follow):
    host.push(KILN, documents("docs/a.md"), "v0.9")
    host.server.publish("kiln", "1.0", documents("docs/a.md"), metadata=SOURCE)
    assert read("pypi:kiln", follow=follow).pages["docs/a.md"].url == f"{host.url}/simple/kiln/"
    assert any("github" in path for path in host.server.paths()) == follow


@pytest.mark.parametrize(
    "shipped",
    [
        {"docs_src/templates/templates/item.html": "<html><h1>Item ID: {{ id }}</h1></html>"},
        {"docs/overrides/main.html": '{% extends "base.html" %}{% block x %}Hi{% endblock %}'},
        {"docs/index.md": "", "docs/spelling_wordlist.txt": "kiln\n"},
        {"docs/index.md": '--8<-- "README.md"\n'},
        documents("docs/changelog.md", "docs/releases/1.0.md", "docs/contributing.md"),
        documents("docs/one.md"),
    ],
)
def test_scraps_of_docs_in_a_package_do_not_hide_the_real_ones(host, shipped):
    real = documents(*(f"docs/guide{n}.md" for n in range(6)))
    host.push(KILN, real | documents("README.md") | {".gitattributes": "docs export-ignore\n"}, "1.0")
    host.server.publish("kiln", "1.0", documents("README.md") | shipped, metadata=SOURCE)
    result = read("pypi:kiln")
    assert real.keys() < result.pages.keys() and "at the tag 1.0" in result.notes
    assert not any(path.endswith(".html") for path in result.pages)


def test_a_repository_on_another_host_is_followed(host):
    host.push("team/kiln", documents("docs/a.md"), "release-1.0")
    host.server.routes["/"] = html("Sign in", head='<meta content="GitLab" property="og:site_name">')
    host.server.publish(
        "kiln", "1.0", documents("README.md"), metadata=f"Project-URL: Code, {host.url}/team/kiln\n"
    )
    assert read("pypi:kiln").pages["docs/a.md"].url == f"{host.url}/team/kiln/-/blob/release-1.0/docs/a.md"


def test_an_outage_is_tried_again(host, shelf):
    host.push(KILN, documents("docs/a.md"), "v1.0")
    host.server.publish("kiln", "1.0", documents("README.md"), metadata=SOURCE)
    host.on_fetch = lambda body: Response(b"", 500)
    assert "Could not follow" in " ".join(shelf.add("pypi:kiln", embed=False).notes)
    host.on_fetch = lambda body: None
    assert shelf.refresh("kiln").added == ("docs/a.md",)


@needs("npm")
def test_one_package_of_many_by_its_commit(host):
    files = documents("README.md", "packages/kiln/README.md", "packages/oven/README.md", "docs/a.md")
    commit = git(host.push(KILN, files), "rev-parse", "HEAD").strip()
    host.push(KILN, documents("docs/next.md"))
    repository = {"url": "git+ssh://git@github.com/acme/kiln.git", "directory": "packages/kiln"}
    readme = {"README.md": files["packages/kiln/README.md"]}
    host.server.publish_npm("kiln", "1.0.0", readme, repository=repository, gitHead=commit)
    start = f"{host.url}/{KILN}/blob/{commit}"
    assert {path: page.url for path, page in read("npm:kiln").pages.items()} == {
        "README.md": f"{start}/packages/kiln/README.md",
        "docs/a.md": f"{start}/docs/a.md",
    }
