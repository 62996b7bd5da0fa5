import os
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from docshelf import DocshelfError
from docshelf.tokens import server_token

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs file modes and XDG_STATE_HOME")


def test_it_is_kept_for_its_owner_alone_and_outside_the_shelf(shelf):
    mask = os.umask(0)
    try:
        token = server_token(shelf.path, "mcp")
    finally:
        os.umask(mask)
    assert token == server_token(shelf.path, "mcp") and len(token.secret) > 40
    assert (token.file.stat().st_mode & 0o777, token.file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert not shelf.path.exists()


def test_each_server_of_each_shelf_has_its_own(tmp_path):
    tokens = {server_token(tmp_path / shelf, server).secret for shelf in "ab" for server in ("mcp", "page")}
    assert len(tokens) == 4


def test_servers_that_start_at_once_agree(tmp_path):
    together = Barrier(8)

    def start(shelf):
        together.wait()
        return server_token(shelf, "mcp")

    with ThreadPoolExecutor(8) as pool:
        for number in range(5):
            shelf = tmp_path / str(number)
            assert set(pool.map(start, [shelf] * 8)) == {server_token(shelf, "mcp")}


@pytest.mark.parametrize(
    "spoil",
    [lambda file: file.chmod(0o644), lambda file: file.write_text(""), lambda file: file.write_text("a")],
)
def test_one_that_others_could_read_or_that_is_damaged_is_replaced(shelf, spoil):
    first = server_token(shelf.path, "mcp")
    spoil(first.file)
    second = server_token(shelf.path, "mcp")
    assert second.secret != first.secret and len(second.secret) > 40
    assert second.file.stat().st_mode & 0o777 == 0o600


def test_a_user_without_a_home_keeps_it_in_the_shelf(shelf, tmp_path):
    (tmp_path / "state").touch()
    token = server_token(shelf.path, "mcp")
    assert token.file.is_relative_to(shelf.path)
    (tmp_path / "state").unlink()
    assert server_token(shelf.path, "mcp") == token


def test_with_nowhere_to_keep_it_the_advice_works(shelf, tmp_path, monkeypatch):
    (tmp_path / "state").touch()
    shelf.path.touch()
    with pytest.raises(DocshelfError, match="Set DOCSHELF_TOKEN"):
        server_token(shelf.path, "mcp")
    monkeypatch.setenv("DOCSHELF_TOKEN", "pasted\r\n")
    assert server_token(shelf.path, "mcp").admits("bearer pasted")


@pytest.mark.parametrize("command", ["mcp", "serve"])
def test_one_that_no_client_could_send_is_refused(cli, command):
    refused = cli(command, "--port", "0", status=1, env=os.environ | {"DOCSHELF_TOKEN": "two wörds"})
    assert "DOCSHELF_TOKEN" in refused.stderr and "wörds" not in refused.stderr
