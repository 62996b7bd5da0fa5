"""Who may call the server, and what a bad request gets."""

import signal
import socket
import subprocess
import sys
import threading

import httpx2
import pytest

from docshelf import DocshelfError
from docshelf.web.server import Server
from tests.conftest import TIDEWATER, assert_no_crash


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "docs.example"}, 403),
        ({"Host": "localhost.docs.example"}, 403),
        ({"Origin": "https://docs.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer é".encode()}, 401),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_a_refused_request_does_nothing(client, shelf, headers, status):
    response = client.post("/api/add", json={"source": str(TIDEWATER), "embed": False}, headers=headers)
    assert response.status_code == status
    assert response.json()["error"]
    assert shelf.libraries() == []


def test_the_key_works_in_the_address_and_through_a_forwarded_port(client, server):
    headers = {"Authorization": "", "Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.post(f"/api/overview?key={server.key}", json={}, headers=headers).status_code == 200


def test_the_page_can_be_linked_to_but_not_framed(client, server):
    linked = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert linked.status_code == 200
    assert server.key not in linked.text
    assert "frame-ancestors 'none'" in linked.headers["Content-Security-Policy"]
    assert "unsafe" not in linked.headers["Content-Security-Policy"]
    framed = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"})
    assert framed.status_code == 403


def test_bad_requests_get_one_line(client, stocked):
    for action, body, status, words in [
        ("search", b"{", 400, "not a JSON object"),
        ("search", b"[]", 400, "not a JSON object"),
        ("search", b'{"question": "\\ud800"}', 400, "not a JSON object"),
        ("search", b"{}", 400, "question: Missing"),
        ("search", b'{"question": "a", "self": 1}', 400, "self: "),
        ("search", b'{"question": "a", "limit": 0}', 400, "limit: "),
        ("search", b'{"question": "%s"}' % (b"a" * 100_001), 400, "past the limit"),
        ("context", b'{"picks": "Backoff"}', 400, "picks: "),
        ("read", b'{"ref": "tidewater/none.md"}', 404, "No section matches"),
        ("close", b"{}", 404, "no such action"),
    ]:
        response = client.post(f"/api/{action}", content=body, headers={"Content-Type": "application/json"})
        assert (response.status_code, words in response.json()["error"]) == (status, True), response.text
    assert client.post("/api/search", json={"question": "a" * 3_000_000}).status_code == 413


def test_a_taken_port_is_named(shelf):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(DocshelfError, match="--port"):
        Server(shelf, taken.getsockname()[1])


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_serves_names_only_and_stops_on_ctrl_c(stocked):
    command = [sys.executable, "-m", "docshelf", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            with httpx2.Client(trust_env=False, timeout=60) as client:
                page = client.get(url)
                by_name, by_path = (
                    client.post(
                        url.replace("/?", "/api/search?"), json={"question": "jitter", "library": one}
                    )
                    for one in ("tidewater", str(TIDEWATER / "guide"))
                )
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
        assert_no_crash(process.stderr.read())
    assert url.startswith("http://127.0.0.1:")
    assert "<title>docshelf" in page.text
    assert (by_name.status_code, by_path.status_code) == (200, 404)
    assert len(stocked.libraries()) == 1


@pytest.mark.parametrize("chosen", ["", "a+b&c=#d"])
def test_the_printed_address_works_after_a_restart(shelf, monkeypatch, chosen):
    monkeypatch.setenv("DOCSHELF_TOKEN", chosen)
    queries = []
    for _ in range(2):
        running = Server(shelf, port=0)
        queries.append(running.url.partition("?")[2])
        thread = threading.Thread(target=running.run)
        thread.start()
        try:
            reply = httpx2.post(f"{running.origin}/api/overview?{queries[0]}", json={}, trust_env=False)
        finally:
            running.stop()
            thread.join()
        assert reply.status_code == 200
        assert not chosen or running.key == chosen
