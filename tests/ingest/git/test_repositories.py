"""git: and github: sources, against git's own server."""

import os
import shutil
import subprocess

import pytest

from docshelf.errors import LimitError, SourceError
from docshelf.ingest.sources import canonical_spec
from docshelf.specs import parse_spec
from tests.conftest import write
from tests.support.repositories import commit, git
from tests.support.sites import Response, html
from tests.support.sources import documents, read

KILN = "github/acme/kiln"
FILES = documents("README.md", "docs/a.md")
IGNORED = {".gitattributes": "docs export-ignore\n"}


def publish_archive(host, ref, name=None):
    command = ["git", "-C", host.root / KILN, "archive", "--format=tar.gz", "--prefix=kiln-1/", ref]
    host.server.routes[f"/{KILN}/archive/{name or ref}.tar.gz"] = subprocess.check_output(command)


@pytest.mark.parametrize(
    ("text", "target", "ref"),
    [
        ("git:https://Host.example/a/b/c.git@v1.2", "https://host.example/a/b/c.git", "v1.2"),
        ("git:https://ann:pw@host.example/a/@release/2", "https://host.example/a", "release/2"),
        ("git:https://host.example/a@@acme/kiln@1.0", "https://host.example/a", "@acme/kiln@1.0"),
        ("git:ssh://git@host.example:2222/a/b.git@main", "ssh://git@host.example:2222/a/b.git", "main"),
        ("git:git@host.example:a/b.git@main", "git@host.example:a/b.git", "main"),
        ("git:host.example:b", "host.example:b", ""),
        ("git://host.example/a", "git://host.example/a", ""),
        ("git:file:///srv/a%20b@v1", "file:///srv/a%20b", "v1"),
        ("git:/srv/@acme/a b", "file:///srv/%40acme/a%20b", ""),
    ],
)
def test_addresses(text, target, ref):
    spec = parse_spec(text)
    assert (spec.kind, spec.target, spec.version) == ("git", target, ref)
    assert str(parse_spec(str(spec))) == str(spec)


@pytest.mark.parametrize(
    "address",
    [
        "",
        "ext::sh -c x",
        "ftp://host.example/a",
        "ssh://-oProxyCommand=x/a",
        "ssh://ann:hunter2@host.example/a",
        "git@host.example:-a",
        "git@host.example:a/@[other.example]:b",
        "ssh://git@host.example/a%40%5Bother.example%5D/b",
        "https://ann:hunter2@host.example",
        "https://host.example/a?token=hunter2",
        "https://host.example/a@b..c",
        "https://host.example/a\nb",
    ],
)
def test_what_is_no_address_is_refused_without_its_login(address):
    with pytest.raises(SourceError) as error:
        parse_spec(f"git:{address}")
    assert "hunter2" not in str(error.value)


def test_only_the_docs_and_their_includes_are_fetched_and_in_few_requests(host):
    pages = {
        f"docs/p{n}.md": f'# P{n}\n\n--8<-- "samples/s{n}.py"\n\n[Code](../src/big.py)\n' for n in range(30)
    }
    samples = {f"samples/s{n}.py": f"fire({n})\n" for n in range(30)}
    unneeded = {
        "src/big.py": os.urandom(300_000).hex(),
        "docs/photo.png": b"\x89PNG",
        "samples/other.py": "x",
    }
    host.push(KILN, pages | samples | unneeded | IGNORED | documents("tests/a.md"))
    result = read("github:acme/kiln")
    assert result.pages.keys() == pages.keys() and "fire(29)" in result.text
    assert host.fetched_files(KILN) == {*pages, *samples}
    assert len(host.fetches) == 3 and host.sent < 50_000
    assert result.pages["docs/p0.md"].url == f"{host.url}/{KILN}/blob/HEAD/docs/p0.md"


def test_files_that_no_page_names_come_in_growing_batches(host):
    modules = {f"kiln/m{n}.py": f'def fire():\n    """Fires {n}."""\n' for n in range(60)}
    host.push(KILN, modules | {"kiln/__init__.py": "", "docs/a.md": "# A\n\n::: kiln.m59.fire\n"})
    assert "Fires 59." in read("github:acme/kiln").text
    assert len(host.fetches) <= 7


def test_an_unchanged_ref_costs_one_listing(host):
    host.push(KILN, FILES)
    first = read("github:acme/kiln")
    host.server.requests.clear(), host.fetches.clear()
    assert len(read("github:acme/kiln", first).kept) == 2
    assert not host.fetches and len(host.server.requests) == 2  # its two halves
    host.push(KILN, {"docs/a.md": "# New\n"})
    second = read("github:acme/kiln", first)
    assert (list(second.pages), list(second.kept)) == (["docs/a.md"], ["README.md"])


@pytest.mark.parametrize("server_kind", ["no filter", "version 0", "version 0 with no filter"])
def test_older_servers(host, server_kind):
    host.push(KILN, FILES | {"docs/b.md": '--8<-- "x.py"\n', "x.py": "fire()\n"}, "v1")
    host.speaks_version_2 = "version 0" not in server_kind
    host.settings["uploadpack.allowFilter"] = str("no filter" not in server_kind)
    result = read(f"git:{host.url}/{KILN}@v1")
    assert len(result.pages) == 3 and "fire()" in result.text


def test_a_plain_web_server(host, other):
    folder = host.push(KILN, FILES) / ".git"
    git(folder, "update-server-info")
    files = (file for file in folder.rglob("*") if file.is_file())
    other.routes |= {f"/kiln.git/{file.relative_to(folder)}": file.read_bytes() for file in files}
    other.routes["/kiln.git/info/refs?service=git-upload-pack"] = other.routes["/kiln.git/info/refs"]
    assert read(f"git:{other.url}/kiln.git").pages.keys() == FILES.keys()


def test_tags_branches_and_commits(host):
    folder = host.push(KILN, {"README.md": "tag"}, "v1")
    tagged = git(folder, "rev-parse", "HEAD").strip()
    host.push(KILN, {"README.md": "branch"})
    git(folder, "branch", "v1")
    git(folder, "branch", "release/2")
    by_tag = read("github:acme/kiln@v1")
    assert by_tag.text.strip() == "tag" and "heads/v1" in by_tag.notes
    assert f"/blob/{tagged}/" in by_tag.pages["README.md"].url
    by_branch = read("github:acme/kiln@heads/v1")
    assert by_branch.text.strip() == "branch" and "/blob/v1/" not in by_branch.pages["README.md"].url
    assert read(f"github:acme/kiln@{tagged}").text.strip() == "tag"
    assert read(f"{host.url}/{KILN}/blob/release/2/README.md").text.strip() == "branch"
    with pytest.raises(SourceError, match="has no branch or tag v9"):
        read("github:acme/kiln@v9")
    publish_archive(host, tagged, tagged[:7])
    assert read(f"github:acme/kiln@{tagged[:7]}").text.strip() == "tag"


@pytest.mark.parametrize("through_git", [True, False])
def test_links_to_folders(host, through_git):
    files = {"site/content/a.md": '# A\n\n--8<-- "code/x.py"\n', "src/x.py": "fire()\n", "src/b.md": "# B"}
    links = {
        "docs": "site/content",
        "site/content/code": "../../src",
        "src/up": "..",
        "out": "/etc",
        "o": "o",
    }
    host.push(KILN, files, links=links)
    if not through_git:
        publish_archive(host, "HEAD")
        shutil.rmtree(host.root)
    result = read("github:acme/kiln")
    assert sorted(result.pages) == ["docs/a.md", "docs/code/b.md"] and "fire()" in result.text
    assert result.pages["docs/a.md"].url.endswith("/blob/HEAD/site/content/a.md")


def test_without_git_the_archive_serves_and_its_advice_works(host, monkeypatch, shelf):
    host.push(KILN, FILES | IGNORED)
    publish_archive(host, "HEAD")
    with monkeypatch.context() as without:
        without.setenv("PATH", "")
        update = shelf.add("github:acme/kiln", embed=False)
        with pytest.raises(SourceError, match="git is not installed"):
            read(f"git:{host.root}/{KILN}")
    assert update.added == ("README.md",)
    assert "export-ignore (docs)" in update.notes[0] and "install git" in update.notes[0]
    assert shelf.refresh("kiln").added == ("docs/a.md",)


def test_an_archive_in_an_outage_of_git_removes_no_page(host, shelf):
    host.push(KILN, FILES | IGNORED | documents("A.md", "B.md", "C.md"))
    publish_archive(host, "HEAD")
    shelf.add("github:acme/kiln", embed=False)
    host.server.routes[f"/{KILN}.git/info/refs?service=git-upload-pack"] = Response(status=503)
    update = shelf.refresh("kiln")
    assert not update.removed and [problem.path for problem in update.problems] == ["docs/a.md"]


def test_an_archive_of_a_name_that_is_both_tag_and_branch(server):
    server.routes[f"/{KILN}/archive/v1.tar.gz"] = Response("multiple possibilities", 300)
    server.push("acme/kiln", "refs/tags/v1", FILES)
    assert read("github:acme/kiln@v1").pages.keys() == FILES.keys()


def test_an_include_that_cannot_be_fetched_fails_the_add(host):
    host.push(KILN, {"docs/a.md": "# A\n\n::: kiln.fire\n", "kiln.py": "def fire(): ..."})
    host.on_fetch = lambda body: len(host.fetches) > 2 and Response(b"", 500)
    with pytest.raises(SourceError, match="500"):
        read("github:acme/kiln")


@pytest.mark.parametrize(
    ("head", "view"),
    [
        ('<meta content="GitLab" property="og:site_name">', "/-/blob/v1/docs/a.md"),
        ('<meta name="keywords" content="git,forge,forgejo">', "/src/tag/v1/docs/a.md"),
        ("", ".git"),
    ],
)
def test_other_hosts_link_in_their_own_way(host, head, view):
    host.push("team/sub/kiln", FILES, "v1")
    host.server.routes["/"] = html("Home", head=head)
    result = read(f"git:{host.url}/team/sub/kiln.git@v1")
    assert (result.source.name, result.source.version) == ("kiln", "1")
    assert result.pages["docs/a.md"].url == f"{host.url}/team/sub/kiln{view}"


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_a_repository_on_this_computer_gives_what_is_committed_also_offline(project, monkeypatch, hash_name):
    git(project, "init", f"--object-format={hash_name}")
    commit(write(project, FILES))
    write(project, documents("docs/draft.md"))
    monkeypatch.setenv("DOCSHELF_OFFLINE", "1")
    assert read("git:.").pages.keys() == FILES.keys()
    assert canonical_spec("git:.") == f"git:{project.as_uri()}"


def test_offline_asks_no_host(host, monkeypatch):
    monkeypatch.setenv("DOCSHELF_OFFLINE", "1")
    for spec in ("github:acme/kiln", f"git:{host.url}/{KILN}"):
        with pytest.raises(SourceError, match="DOCSHELF_OFFLINE"):
            read(spec)
    assert not host.server.requests


def test_limits_of_size_and_time(host, other, monkeypatch):
    host.push(KILN, FILES | {"docs/big.md": "word " * 300_000, "data.bin": os.urandom(3_000_000)})
    monkeypatch.setenv("DOCSHELF_MAX_DOCUMENT_MB", "1")
    monkeypatch.setenv("DOCSHELF_MAX_UNPACKED_MB", "2")
    assert "DOCSHELF_MAX_DOCUMENT_MB" in read("github:acme/kiln").problems["docs/big.md"].reason
    host.settings.clear()
    with pytest.raises(LimitError, match="DOCSHELF_MAX_UNPACKED_MB"):
        read("github:acme/kiln")
    monkeypatch.setenv("DOCSHELF_MAX_FETCH_SECONDS", "1")
    other.fallback = lambda handler: other.stopping.wait(30) and None
    with pytest.raises(LimitError, match="DOCSHELF_MAX_FETCH_SECONDS"):
        read(f"git:{other.url}/kiln")
