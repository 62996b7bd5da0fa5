"""Workers change nothing but the time, whatever program calls docshelf and whatever befalls them."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from docshelf import DocshelfError, Shelf
from docshelf.ingest import workers
from docshelf.ingest.workers import WorkerJob, in_order, working_ahead
from tests.conftest import write

PID = "__import__('os').getpid()"


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    monkeypatch.setenv("DOCSHELF_WORKERS", "1")


def elsewhere(expression):
    job = WorkerJob(eval, expression, {}, seconds=1)
    job.future.result(timeout=60)
    return job


def is_running(pid):
    with suppress(FileNotFoundError):
        if Path("/proc/self").exists():  # an orphan may wait there for a parent that never asks
            return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
        return not subprocess.run(["ps", "-p", str(pid)], capture_output=True).returncode
    return False


DOCSTRING = '"""Fires it.\n\n    :param heat: See :ref:`top`, and ``{0}``.\n    """'
PACKAGE = {
    "kiln/__init__.py": "".join(f"def fire{n}(heat):\n    {DOCSTRING.format(n)}\n" for n in range(5)),
    "docs/conf.py": "project = 'kiln'",
    "docs/index.rst": ".. _top:\n\nKiln\n====\n\nSee :doc:`/use`.\n\n.. include:: _part.rst\n",
    "docs/_part.rst": "A part that is *included*.\n",
    "docs/use.rst": "Use\n===\n\n- Go :ref:`up <top>`.\n\n.. literalinclude:: ../kiln/__init__.py\n",
    "docs/api.rst": "API\n===\n\n..  autofunction:: kiln.fire1\n",
    "docs/empty.md": " ",
    "docs/broken.ipynb": "{",
    "docs/page.html": "<main><h1>Page</h1><p>Its words.</p></main>",
}


def test_the_same_shelf_with_and_without_them(tmp_path, server, monkeypatch):
    server.publish("kiln", "1.0", PACKAGE)

    def added(name):
        with Shelf(tmp_path / name) as shelf:
            update = shelf.add("pypi:kiln", embed=False)
            pages = {page.ref: (page.url, shelf.read(page.ref)) for page in shelf.pages("kiln")}
        return update.problems, update.notes, pages, next((tmp_path / name).rglob("*.keywords")).read_bytes()

    alone, done = added("alone"), {}

    def always_wait(job):
        done.setdefault(job.call[0].__name__, []).append(result := job.future.result(timeout=60))
        return result

    monkeypatch.setattr(WorkerJob, "taken", always_wait)
    monkeypatch.setattr(workers, "_WORKER_SECONDS", 1e-9)
    for module in ("workers", "reference.python.docstring_cache"):
        monkeypatch.setattr(f"docshelf.ingest.{module}.JOB_SECONDS", 1e-9)
    assert added("shared") == alone
    assert len(done) == 4 and all(result is not None for results in done.values() for result in results)
    assert len(alone[0]) == 2 and "def fire4" in alone[2]["kiln/docs/use.rst"][1]


def test_a_small_library_starts_none(shelf, tmp_path, monkeypatch):
    monkeypatch.setattr(workers._Pool, "_start", lambda pool: pytest.fail("started"))
    assert shelf.add(write(tmp_path / "kiln", PACKAGE), embed=False).added


def test_errors_and_deaths_leave_the_job_to_the_caller():
    with working_ahead():
        assert (pid := elsewhere(f"print('noise') or {PID}").result()) != os.getpid()
        with pytest.raises(ZeroDivisionError):
            elsewhere("1 / 0").result()
        assert elsewhere(f"{PID} == {pid} and __import__('os')._exit(1) or 'here'").result() == "here"
        assert list(in_order(pow, 2, range(100))) == [2**n for n in range(100)]


@pytest.mark.parametrize("program", ["python-missing", "uwsgi"])
def test_where_python_cannot_be_started(program, monkeypatch):
    monkeypatch.setattr(sys, "executable", program)
    with working_ahead():
        assert WorkerJob(eval, PID, {}, seconds=1).result() == os.getpid()


def test_an_interruption_ends_a_busy_worker():
    with pytest.raises(KeyboardInterrupt), working_ahead():
        pid = elsewhere(PID).result()
        WorkerJob(eval, "__import__('time').sleep(600)", {}, seconds=1)
        assert is_running(pid) or sys.platform == "win32"
        raise KeyboardInterrupt
    assert not is_running(pid)


def test_a_script_without_a_guard_runs_once_and_its_death_ends_the_worker(tmp_path):
    script = f"""
import multiprocessing, os, time
from docshelf.ingest.workers import WorkerJob, working_ahead
multiprocessing.current_process().daemon = True
print("once", file=open({str(tmp_path / "runs")!r}, "a"), flush=True)
with working_ahead():
    print(WorkerJob(eval, {PID!r}, {{}}, 1).future.result(), flush=True)
    busy = WorkerJob(eval, "__import__('time').sleep(600)", {{}}, 1)
    while not busy.future.running():
        time.sleep(0.01)
    os._exit(0)
"""
    write(tmp_path, {"scripts/script.py": script, "pickle.py": "raise SystemExit"})
    pid = int(subprocess.check_output([sys.executable, "scripts/script.py"], cwd=tmp_path, timeout=60))
    deadline = time.monotonic() + 30
    while is_running(pid):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert (tmp_path / "runs").read_text() == "once\n"


def test_a_wrong_setting(shelf, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCSHELF_WORKERS", "many")
    with pytest.raises(DocshelfError, match="DOCSHELF_WORKERS is 'many'"):
        shelf.add(write(tmp_path / "kiln", PACKAGE), embed=False)
