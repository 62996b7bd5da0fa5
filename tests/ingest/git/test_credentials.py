"""Whose credentials git uses, where they go, and what it never runs."""

import pytest

from docshelf.errors import SourceError
from tests.conftest import write
from tests.support.git_hosts import GitHost
from tests.support.repositories import git
from tests.support.sites import redirect
from tests.support.sources import documents, read

KILN = "github/acme/kiln"
FILES = documents("README.md", "docs/a.md")
REFS = "/info/refs?service=git-upload-pack"


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def private(host):
    host.push(KILN, FILES, "v1.0")
    host.login = "ann:hunter2"
    return f"{host.url}/{KILN}"


@pytest.fixture
def store(git_home):
    git(git_home, "config", "--global", "credential.helper", f"store --file={git_home}/logins")
    return git_home / "logins"


def logins_sent(server):
    return [request for request in server.requests if "authorization" in request.headers]


def test_the_users_helper_serves_also_when_the_token_has_expired(host, private, store, monkeypatch):
    store.write_text(host.url.replace("//", "//ann:hunter2@") + "\n")
    monkeypatch.setenv("GITHUB_TOKEN", "expired")
    assert read(f"git:{private}").pages.keys() == read("github:acme/kiln").pages.keys() == FILES.keys()


def test_a_login_or_token_is_neither_stored_nor_logged(
    host, private, store, shelf, monkeypatch, tmp_path, cli
):
    for name in ("GIT_TRACE", "GIT_TRACE_CURL", "GIT_TRACE2"):
        monkeypatch.setenv(name, str(tmp_path / "trace"))
    results = [cli("add", f"git:{private.replace('//', '//ann:hunter2@')}", "--no-embed", "--name=one")]
    host.login = "x-access-token:hunter2"
    monkeypatch.setenv("GITHUB_TOKEN", "hunter2")
    results.append(cli("add", "github:acme/kiln", "--no-embed"))
    host.login = "ann:other"
    results.append(cli("add", f"git:{private.replace('//', '//ann:hunter2@')}", status=1))
    assert "hunter2" not in repr([(each.stdout, each.stderr) for each in results])
    assert not store.exists() and not (tmp_path / "trace").exists()
    assert not any(b"hunter2" in file.read_bytes() for file in shelf.path.rglob("*") if file.is_file())


def test_the_token_goes_to_no_other_host_even_by_a_redirect(host, other, monkeypatch):
    elsewhere = GitHost(other, host.root)
    elsewhere.login = "x-access-token:hunter2"
    host.push(KILN, FILES)
    host.server.routes[f"/{KILN}.git{REFS}"] = redirect(f"{other.url}/{KILN}.git{REFS}")
    monkeypatch.setenv("GITHUB_TOKEN", "hunter2")
    for spec in ("github:acme/kiln", f"git:{other.url}/{KILN}"):
        with pytest.raises(SourceError):
            read(spec)
    assert other.requests and not logins_sent(other)


def test_nothing_asks_for_a_password(private, git_home, monkeypatch):
    asker = script(git_home / "ask", f"touch {git_home}/asked")
    git(git_home, "config", "--global", "core.askPass", asker)
    monkeypatch.setenv("GIT_ASKPASS", str(asker))
    monkeypatch.setenv("SSH_ASKPASS", str(asker))
    with pytest.raises(SourceError, match="needs a login"):
        read(f"git:{private}")
    assert not (git_home / "asked").exists()


@pytest.mark.parametrize("address", ["git@kilns.invalid:{}", "ssh://git@kilns.invalid{}"])
def test_ssh_is_the_users_own_and_has_no_terminal(host, git_home, monkeypatch, address):
    folder = host.push("kiln", FILES)
    remote_command = 'for last; do :; done; (: </dev/tty) 2>/dev/null || exec sh -c "$last"'
    monkeypatch.setenv("GIT_SSH_COMMAND", str(script(git_home / "ssh", remote_command)))
    assert read(f"git:{address.format(folder)}").pages.keys() == FILES.keys()


def test_no_hook_filter_or_submodule_runs(host, git_home, other):
    trap = script(git_home / "trap", f"touch {git_home}/ran")
    modules = f'[submodule "more"]\npath = docs/more\nurl = {other.url}/more\n'
    folder = host.push(
        "kiln", FILES | {".gitattributes": "* filter=trap diff=trap\n", ".gitmodules": modules}
    )
    git(folder, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},docs/more")
    git(folder, "commit", "-m", "Add")
    for name in ("reference-transaction", "post-checkout", "post-index-change"):
        for hooks in (git_home / "hooks", folder / ".git/hooks"):
            hooks.mkdir(exist_ok=True)
            (hooks / name).symlink_to(trap)
    for key in ("filter.trap.smudge", "diff.trap.textconv", "core.fsmonitor"):
        git(folder, "config", "--global", key, trap)
    git(folder, "config", "uploadpack.packObjectsHook", trap)
    git(folder, "config", "--global", "core.hooksPath", git_home / "hooks")
    git(folder, "config", "--global", "submodule.recurse", "true")
    for spec in (f"git:{folder}", f"git:{host.url}/kiln"):
        result = read(spec)
        assert result.pages.keys() == FILES.keys() and "submodule" in result.problems["docs/more/"].reason
    assert not (git_home / "ran").exists() and not other.requests


class TestAPackagesLink:
    def publish(self, server, link):
        server.publish("kiln", "1.0", documents("README.md"), metadata=f"Project-URL: Source, {link}\n")
        return read("pypi:kiln")

    def test_gets_none_of_the_users_credentials(self, host, private, store, git_home, monkeypatch):
        store.write_text(host.url.replace("//", "//ann:hunter2@") + "\n")
        git(git_home, "config", "--global", "http.extraHeader", "Authorization: Basic YW5uOmh1bnRlcjI=")
        write(git_home, {".netrc": "default login ann password hunter2\n"})
        monkeypatch.setenv("HOME", str(git_home))
        monkeypatch.setenv("GITHUB_TOKEN", "hunter2")
        assert list(self.publish(host.server, "https://github.com/acme/kiln").pages) == ["README.md"]
        assert host.server.paths(401) and not logins_sent(host.server)

    def test_is_never_a_file_or_a_private_host(self, host, other):
        folder = GitHost(other, host.root).push("kiln", FILES, "v1.0")
        assert list(self.publish(host.server, folder.as_uri()).pages) == ["README.md"]
        host.server.routes.clear()
        result = self.publish(host.server, f"http://localhost:{other.server_port}/kiln.git")
        assert "private address" in result.notes and not other.requests

    @pytest.mark.parametrize(("name", "is_followed"), [("localhost", False), ("127.0.0.1", True)])
    def test_redirects_only_where_a_link_may_lead(self, host, other, name, is_followed):
        GitHost(other, host.root).push("moved", FILES, "v1.0")
        host.server.routes[f"/{KILN}.git{REFS}"] = redirect(
            f"http://{name}:{other.server_port}/moved{REFS}", 301
        )
        result = self.publish(host.server, "https://github.com/acme/kiln")
        assert ("docs/a.md" in result.pages) == bool(other.requests) == is_followed
        assert ("private address" in result.notes) != is_followed


class TestAProjectsFile:
    def sync(self, shelf, project, source):
        write(project, {"docshelf.toml": f'[libraries]\nkiln = "{source}"\n'})
        return shelf.sync(embed=False)

    def test_gets_credentials_only_for_a_trusted_host(self, shelf, project, host, other, store, monkeypatch):
        elsewhere = GitHost(other, host.root)
        elsewhere.push("kiln", FILES)
        store.write_text(other.url.replace("//", "//ann:hunter2@") + "\n")
        assert self.sync(shelf, project, f"git:{other.url}/kiln").updates
        elsewhere.login = "ann:hunter2"
        with pytest.raises(SourceError, match="DOCSHELF_TRUSTED_HOSTS"):
            shelf.refresh("kiln")
        advice = shelf.sync(embed=False).failures[0].reason
        assert not logins_sent(other)
        monkeypatch.setenv("DOCSHELF_TRUSTED_HOSTS", advice.rpartition("=")[2].rstrip("."))
        assert shelf.sync(embed=False).updates

    def test_starts_no_ssh_to_a_host_of_its_choice(self, shelf, project, git_home, monkeypatch):
        monkeypatch.setenv("GIT_SSH_COMMAND", str(script(git_home / "ssh", f"touch {git_home}/ran")))
        (failure,) = self.sync(shelf, project, "git:git@kilns.invalid:kiln.git").failures
        assert "DOCSHELF_TRUSTED_HOSTS=kilns.invalid" in failure.reason and not (git_home / "ran").exists()

    def test_names_no_repository_on_this_computer(self, shelf, project, host):
        with pytest.raises(SourceError, match="docshelf add"):
            self.sync(shelf, project, f"git:{host.push('kiln', FILES)}")
