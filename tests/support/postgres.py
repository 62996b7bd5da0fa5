"""A real PostgreSQL server in a temporary folder, on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

PASSWORD = "s3cret-of-the-team"


def find_programs():
    """The folder of the server's programs. Debian keeps them off the PATH."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    return Path(found[-1]).resolve().parent if found else None


class Postgres:
    def __init__(self, folder, durable):
        self._data, self._names = folder / "data", itertools.count()
        self.log = folder / "log"
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        (folder / "password").write_text(PASSWORD)
        # The server refuses to run as root.
        self._user = (
            {"user": "nobody", "extra_groups": []} if os.name == "posix" and os.geteuid() == 0 else {}
        )
        if self._user:
            shutil.chown(folder, "nobody")
        options = ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync", "--username=owner"]
        self._run("initdb", *options, f"--pwfile={folder / 'password'}")
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
            )
            settings.write("" if durable else "fsync = off\n")

    def start(self):
        self._run("pg_ctl", "start", f"--log={self.log}")

    def stop(self, mode="immediate"):
        """An immediate stop is a crash: the next start recovers from the log."""
        self._run("pg_ctl", "stop", f"--mode={mode}")

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def url(self, database, user="owner", password=PASSWORD):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        name = f"shelf{next(self._names)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def reader_of(self, url):
        """The URL of a new role that can only read."""
        role = f"reader{next(self._names)}"
        sql(url, f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
        sql(url, f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
        return url.replace("owner:", f"{role}:")

    def _run(self, program, *arguments):
        command = [find_programs() / program, f"--pgdata={self._data}", *arguments]
        result = subprocess.run(command, cwd=self._data.parent, capture_output=True, text=True, **self._user)
        assert not result.returncode, result.stderr + (self.log.read_text() if self.log.exists() else "")


@contextmanager
def running_postgres(durable=False):
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = Postgres(Path(folder), durable)
        server.start()
        try:
            yield server
        finally:
            server.stop()


def sql(url, statement, values=None):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values)
        return cursor.fetchall() if cursor.description else []


def wait_for_writers(url):
    """A commit may still land after its client is gone."""
    busy = "SELECT pg_sleep(0.01) FROM pg_locks WHERE mode <> 'AccessShareLock' AND database = %s"
    ((database,),) = sql(url, "SELECT oid FROM pg_database WHERE datname = current_database()")
    while sql(url, busy, [database]):
        pass
