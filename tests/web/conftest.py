import json
import threading
from contextlib import contextmanager

import httpx2
import pytest

from docshelf.serving import Access
from docshelf.web.server import Server
from tests.conftest import TIDEWATER
from tests.support.models.server import model_server

__all__ = ["model_server"]

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture
def stocked(shelf):
    shelf.add(TIDEWATER, name="tidewater", embed=False)
    return shelf


@contextmanager
def serving(shelf, port=0, model=None, host=None, is_read_only=False):
    access = Access(is_remote=host is not None, is_read_only=is_read_only)
    with access.open(shelf.location, adds_packages=access.is_remote) as served:
        running = Server(served, port, model, host=host, is_read_only=is_read_only)
        thread = threading.Thread(target=running.run)
        thread.start()
        try:
            yield running
        finally:
            running.stop()
            thread.join()


@pytest.fixture
def server(shelf):
    with serving(shelf) as running:
        yield running


@pytest.fixture
def client(server):
    headers = {"Authorization": f"Bearer {server.key}"}
    with httpx2.Client(base_url=server.origin, headers=headers, trust_env=False, timeout=60) as keyed:
        yield keyed


@pytest.fixture
def call(client):
    def post(action, **fields):
        response = client.post(f"/api/{action}", json=fields)
        assert response.status_code == 200, response.text
        last = json.loads(response.text.splitlines()[-1])
        assert "result" in last, last
        return last["result"]

    return post
