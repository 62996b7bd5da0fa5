"""Real repositories, served on loopback by git's own `http-backend`."""

import gzip
import os
import re
import shutil
import subprocess
from base64 import b64encode

import pytest

from tests.conftest import write
from tests.support.repositories import commit, git
from tests.support.sites import Request, Response

_GIT = shutil.which("git")  # found now, since some tests take it off the PATH
_GIT_PATH = re.compile(r"(.*?)(?:\.git)?(/info/refs|/git-upload-pack)(?:\?(.*))?")


class GitHost:
    """Adds git's protocol to a `Server`. The repository at /a/b is the folder a/b below `root`."""

    def __init__(self, server, root):
        self.server, self.root, self.url = server, root, server.url
        self.settings = {"uploadpack.allowFilter": "true"}
        self.speaks_version_2 = True
        self.login = None  # USER:PASSWORD, if one is needed
        self.on_fetch = lambda body: None  # may give a Response in place of git's
        self.fetches = []  # the ids that each one wanted
        self.sent = 0  # bytes
        host = self

        class Handler(server.RequestHandlerClass):
            def do_GET(self):
                if self.path in server.routes or not host.answer(self):
                    super().do_GET()

            do_POST = do_GET

        server.RequestHandlerClass = Handler

    def push(self, name, files, *tags, links=None):
        folder = self.root / name
        if not folder.exists():
            folder.mkdir(parents=True)
            git(folder, "init", "--initial-branch=main")
        write(folder, files)
        for path, target in (links or {}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).symlink_to(target)
        commit(folder)
        for tag in tags:
            git(folder, "tag", "--annotate", "--message=Release", tag)
        return folder

    def answer(self, handler):
        if not (found := _GIT_PATH.fullmatch(handler.path)):
            return False
        headers = {name.lower(): value for name, value in handler.headers.items()}
        body = handler.rfile.read(int(headers.get("content-length", 0)))
        response = self._response(handler.command, found, headers, body)
        self.server.requests.append(Request(handler.path, headers, response.status))
        handler.send_response(response.status)
        for name, value in {**response.headers, "Content-Length": len(response.body)}.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(response.body)
        self.sent += len(response.body)
        return True

    def _response(self, method, found, headers, body):
        if self.login and headers.get("authorization") != f"Basic {b64encode(self.login.encode()).decode()}":
            return Response(b"", 401, {"WWW-Authenticate": 'Basic realm="git"'})
        if headers.get("content-encoding") == "gzip":
            body = gzip.decompress(body)
        if wanted := re.findall(rb"want ([0-9a-f]{40,64})", body):
            self.fetches.append({each.decode() for each in wanted})
            if instead := self.on_fetch(body):
                return instead
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("git-protocol", "") * self.speaks_version_2,
            "REQUEST_METHOD": method,
            "PATH_INFO": found[1] + found[2],
            "QUERY_STRING": found[3] or "",
            "CONTENT_TYPE": headers.get("content-type", ""),
        }
        settings = [word for each in self.settings.items() for word in ("-c", "=".join(each))]
        done = subprocess.run(
            [_GIT, *settings, "http-backend"], input=body, env=variables, capture_output=True
        )
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Response(content, int(fields.pop("Status", "200")[:3]), fields)

    def fetched_files(self, name):
        """The paths of the files that were asked for by their ids."""
        entries = (
            line.split(None, 3) for line in git(self.root / name, "ls-tree", "-r", "HEAD").splitlines()
        )
        return {path for _, _, id, path in entries if any(id in ids for ids in self.fetches)}


@pytest.fixture
def host(server, tmp_path):
    """The GitHub server in use has its repositories under github/."""
    return GitHost(server, tmp_path / "hosted")
