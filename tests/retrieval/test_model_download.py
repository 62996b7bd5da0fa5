"""The hub's own client fetches the model, here from loopback."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from docshelf.retrieval.embedding.model_files import REPOSITORY, REVISION, model_files
from tests.conftest import TIDEWATER


@pytest.fixture
def hub():
    snapshot = model_files()[1].parent

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            file = snapshot / self.path.removeprefix(f"/{REPOSITORY}/resolve/{REVISION}/").lstrip("/")
            if not file.is_file():
                return self.send_error(404)
            data = file.read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return self.wfile.write(data if self.command == "GET" else b"")

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_first_add_downloads_the_model_and_later_commands_find_it(hub, cli, tmp_path):
    environment = os.environ | {"HF_ENDPOINT": hub, "HF_HUB_CACHE": str(tmp_path / "hub")}
    cli("add", TIDEWATER, env=environment)
    found = cli("search", "jitter", "--mode", "semantic", env=environment | {"DOCSHELF_OFFLINE": "1"})
    assert "retries.md" in found.stdout
