"""Over HTTP, only a client with the token is answered."""

import asyncio
import subprocess
import sys

import httpx2
import pytest

from tests.support.agents import call_once, over_http, with_token

CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_libraries"}}


def token_in(advice):
    """What a shell gives the client's command, when the advice is pasted into it."""
    words = subprocess.check_output(
        ["sh", "-c", f"claude() {{ printf '%s\\n' \"$@\"; }}; {advice}"], text=True
    )
    return words.splitlines()[-1].removeprefix("Authorization: Bearer ")


@pytest.mark.skipif(sys.platform == "win32", reason="runs a POSIX shell")
def test_a_client_that_is_set_up_as_advised_works_after_a_restart(tidewater, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "it's my $state"))
    with over_http() as (url, advice):
        token = token_in(advice)
        assert url in advice and token not in advice
        for wrong in ("", "Bearer", token, f"Basic {token}", f"Bearer {token[:-1]}", "Bearer é"):
            for method in ("POST", "GET", "DELETE"):
                headers = {"Authorization": wrong.encode()} if wrong else {}
                refused = httpx2.request(method, f"{url}?key={token}", json=CALL, headers=headers)
                assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
                assert "Authorization: Bearer" in refused.json()["error"]["message"]
    with over_http() as (url, _):
        assert "tidewater" in asyncio.run(call_once(with_token(url, token), "list_libraries"))


@pytest.mark.skipif(sys.platform == "win32", reason="runs a POSIX shell")
def test_a_chosen_token_is_used_and_not_printed(monkeypatch):
    monkeypatch.setenv("DOCSHELF_TOKEN", "s3cret+/=")
    with over_http() as (url, advice):
        assert "s3cret" not in advice
        assert "no libraries" in asyncio.run(call_once(with_token(url, token_in(advice)), "list_libraries"))
