"""Where a server listens, who gets in, and the health check."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import httpx2
import pytest

from tests.conftest import TIDEWATER
from tests.hosting.conftest import publish
from tests.support.postgres import PASSWORD
from tests.support.teams import TOKEN, Served, serving

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.mark.parametrize(
    ("command", "host", "token", "words"),
    [
        ("serve", "0.0.0.0", "", "Set DOCSHELF_TOKEN"),
        ("mcp", "0.0.0.0", " ", "Set DOCSHELF_TOKEN"),
        ("serve", "0", "", "Set DOCSHELF_TOKEN"),
        ("serve", "[::]", "", "Set DOCSHELF_TOKEN"),
        ("serve", "0.0.0.0", "hunter2", "under 16 characters"),
        ("mcp", "127.0.0.1", "hunter2", "under 16 characters"),
        ("serve", "", TOKEN, "no address or name"),
        ("serve", "a..b", TOKEN, "no address or name"),
    ],
)
def test_an_unsafe_or_wrong_start_is_refused(cli, monkeypatch, command, host, token, words):
    monkeypatch.setenv("DOCSHELF_TOKEN", token)
    (line,) = cli(command, "--host", host, "--port", 0, status=1).stderr.splitlines()
    assert words in line and "hunter2" not in line


def test_one_token_opens_a_teams_page_and_mcp(tidewater):
    with serving() as served:
        assert "dead letter" in served.tool("search_docs", question="How long are dead letters kept?")
        assert served.post("search", question="jitter")["result"]
        for path in ("/mcp", "/api/overview"):

            def status(path=path, **headers):
                headers = {name.replace("_", "-"): value for name, value in headers.items()}
                body = LIST if path == "/mcp" else {}
                return served.http.post(path, json=body, headers=ACCEPT | headers).status_code

            assert status(Host="docs.example", Origin="https://docs.example:8443") == 200
            assert status(X_Forwarded_Host="docs.example", Origin="https://docs.example") == 200
            assert status(Origin="https://docs.example", Sec_Fetch_Site="same-origin") == 200
            assert status(Origin="https://other.example") == status(Origin="null") == 403
            assert status(Origin="http://[") == status(Sec_Fetch_Site="same-site") == 403
            assert status(Authorization="") == status(Authorization=f"Bearer {TOKEN[:-1]}") == 401
        assert "<title>docshelf" in served.http.get("/", headers={"Authorization": ""}).text
    assert TOKEN not in served.log


@pytest.mark.parametrize("host", ["localhost", "::1"])
def test_on_loopback_a_host_needs_no_token_but_makes_a_teams_server(host, tmp_path):
    try:
        socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError:
        host = "127.0.0.1"  # this machine has no IPv6
    with serving(host=host, token="") as started:
        (file,) = (each for each in (tmp_path / "state").rglob("team-*") if not each.suffix)
        served = Served(started.origin, file.read_text())
        with served.http:
            assert "Only pypi: and npm:" in served.post("add", source=str(TIDEWATER))["error"]
    assert served.token not in started.log


def test_one_users_server_has_mcp_and_the_agents_token_opens_no_more(tidewater, tmp_path):
    with serving(host=None, token="") as own:
        (file,) = (each for each in (tmp_path / "state").rglob("mcp-*") if not each.suffix)
        agent = Served(own.origin, file.read_text())
        with agent.http:
            assert "tidewater" in agent.tool("list_libraries")
            assert agent.http.post("/api/overview", json={}).status_code == 401
        assert "tidewater" in own.tool("list_libraries")


def test_one_users_server_takes_no_proxy():
    with serving(host=None) as own:
        for header in ("Forwarded", "Via", "X-Forwarded-For", "X-Real-IP"):
            refused = own.http.post("/api/overview", json={}, headers={header: "x"})
            assert (refused.status_code, "--host 127.0.0.1" in refused.text) == (403, True)


def test_one_users_page_does_not_wait_for_mcp():
    script = "import sys, docshelf.cli.serve; print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_a_large_request_is_refused_until_the_limit_is_raised(served):
    body = b'{"jsonrpc": "2.0", "id": 1, "method": "tools/list"' + b" " * 5_000_000 + b"}"
    headers = ACCEPT | {"Content-Type": "application/json"}
    for path in ("/mcp", "/api/search"):
        for content in (body, iter([body])):  # the second gives no length
            refused = served.http.post(path, content=content, headers=headers)
            assert (refused.status_code, "DOCSHELF_MAX_REQUEST_MB" in refused.text) == (413, True)
    with serving(DOCSHELF_MAX_REQUEST_MB="6") as roomy:
        assert "search_docs" in roomy.http.post("/mcp", content=body, headers=headers).text


def test_a_server_starts_with_no_database_and_carries_on_when_it_is_back(tidewater):
    tidewater.close()
    database = next(file for file in tidewater.path.glob("shelf.*") if "-" not in file.name)
    whole = database.read_bytes()
    database.write_bytes(b"not a database" * 100)
    with serving() as served:

        def health():
            reply = httpx2.get(f"{served.origin}/health", trust_env=False)
            return reply.status_code, reply.json()

        assert health() == health() == (503, {"status": "unavailable"})
        assert served.post("search", question="jitter")["error"]
        served.tool("search_docs", error=True, question="jitter", library="tidewater")
        database.write_bytes(whole)
        assert health() == (200, {"status": "ok"})
        assert served.post("search", question="jitter")["result"]
        assert "jitter" in served.tool("search_docs", question="jitter", library="tidewater")
    assert (served.log.count("does not answer"), served.log.count("answers again")) == (1, 1)


def test_the_same_on_postgresql_with_two_servers(team, postgres, server):
    publish(server, "1.0", 10)
    asked = {"question": "cool", "library": "pypi:glaze==1.0"}
    with ExitStack() as stack:
        with postgres.down():
            one, two = stack.enter_context(serving()), stack.enter_context(serving("--read-only"))
            assert one.http.get("/health").status_code == 503
            assert one.http.post("/api/search", json=asked).status_code == 503
            assert PASSWORD not in one.tool("search_docs", error=True, **asked)
        for _ in range(2):
            for each in (one, two):
                assert each.http.get("/health").status_code == 200
                assert "[glaze@1.0/docs/firing.md#cooling]" in each.tool("search_docs", **asked)
            with postgres.down():  # which cuts the connections that they keep
                assert two.http.get("/health").status_code == 503
    assert PASSWORD not in one.log + two.log and two.log.count("does not answer") == 2
