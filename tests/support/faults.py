"""Makes the nth write fail: to a file, a folder or a database."""

import errno
import os
import sqlite3
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

KINDS = ("one write fails", "the disk fills", "Ctrl-C after the write")


def disk_full():
    return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def database_full():
    error = sqlite3.OperationalError("database or disk is full")
    error.sqlite_errorcode = sqlite3.SQLITE_FULL
    return error


class Fault:
    def __init__(self, kind, at):
        self.kind, self.at = kind, at
        self.writes = []
        self._armed = False

    @property
    def struck(self):
        return len(self.writes) >= self.at

    def write(self, name, action, error=disk_full):
        if not self._armed:
            return action()
        self.writes.append(name)
        now = len(self.writes) == self.at
        if (self.kind == "one write fails" and now) or (self.kind == "the disk fills" and self.struck):
            raise error()
        result = action()
        if now:
            raise KeyboardInterrupt
        return result

    @contextmanager
    def armed(self):
        fault, connect, open_path = self, sqlite3.connect, Path.open

        class Connection(sqlite3.Connection):
            def execute(self, sql, *values):
                run = partial(super().execute, sql, *values)
                only_reads = sql == "BEGIN" or sql.startswith(("SELECT", "PRAGMA"))
                return run() if only_reads else fault.write(sql.split()[0], run, database_full)

            def executemany(self, sql, values):
                return fault.write(sql.split()[0], partial(super().executemany, sql, values), database_full)

        def opening(path, mode="r", *rest, **options):
            if "w" not in mode:
                return open_path(path, mode, *rest, **options)
            return _File(self, self.write("create", lambda: open_path(path, mode, *rest, **options)))

        def failing(name):
            real = getattr(os, name)
            return patch.object(os, name, lambda *a, **k: self.write(name, partial(real, *a, **k)))

        with (
            patch.object(sqlite3, "connect", partial(connect, factory=Connection)),
            patch.object(Path, "open", opening),
            failing("fsync"),
            failing("replace"),
            failing("unlink"),
        ):
            self._armed = True
            try:
                yield
            finally:
                self._armed = False


class _File:
    """Fails at its first write and after each 4 KB, as a buffered file would."""

    def __init__(self, fault, file):
        self._fault, self._file, self._due = fault, file, 0

    def __getattr__(self, name):
        return getattr(self._file, name)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._file.close()

    def write(self, data):
        if self._file.tell() < self._due:
            return self._file.write(data)
        self._due = self._file.tell() + 4096
        return self._fault.write("write", partial(self._file.write, data))

    def flush(self):
        self._fault.write("flush", self._file.flush)
