"""`docshelf serve` as a command, and its clients."""

import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from tempfile import TemporaryFile

import httpx2

from tests.conftest import assert_no_crash
from tests.support.agents import call_once, with_token

TOKEN = "the-whole-team-knows-this"


class Served:
    def __init__(self, origin, token=TOKEN):
        self.origin, self.token, self.log = origin, token, ""
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx2.Client(base_url=origin, headers=headers, trust_env=False, timeout=60)

    def post(self, action, **fields):
        """The last line of the reply, which has a `result` or an `error`."""
        return json.loads(self.http.post(f"/api/{action}", json=fields).text.splitlines()[-1])

    def transport(self):
        return with_token(f"{self.origin}/mcp", self.token)

    def tool(self, tool, **arguments):
        return asyncio.run(call_once(self.transport(), tool, **arguments))


@contextmanager
def serving(*options, host="0.0.0.0", token=TOKEN, **variables):
    """With no `host` it is one user's. Its `log` is there once it has stopped."""
    command = [sys.executable, "-m", "docshelf", "serve", "--port", "0", *options]
    command += ["--host", host] if host else []
    environment = os.environ | {"DOCSHELF_TOKEN": token} | variables
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, env=environment) as process,
    ):
        try:
            url = process.stdout.readline().replace("0.0.0.0", "127.0.0.1")
            assert url, (log.seek(0), log.read())
            origin, key = re.match(r"(http://[^/]+)/(?:\?key=(\S+))?", url).groups()
            served = Served(origin, key or token)
            with served.http:
                yield served
        finally:
            process.terminate()
        process.wait(30)
        log.seek(0)
        served.log = url + log.read()
        assert_no_crash(served.log)
