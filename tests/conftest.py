import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from docshelf import Shelf

ROOT = Path(__file__).parent.parent
TIDEWATER = ROOT / "data" / "tidewater" / "docs"
USERS_SETTINGS = ("ANTHROPIC_", "OPENAI_", "OLLAMA_", "GITHUB_TOKEN", "DOCSHELF_", "PG")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))


def _refuse_skip(report):
    """CI installs all that the tests need, so a skip there means that something went untested."""
    if report.skipped and os.environ.get("DOCSHELF_TEST_NO_SKIPS") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"{report.longrepr[2]} (DOCSHELF_TEST_NO_SKIPS allows no skip)"
    return report


def assert_no_crash(output):
    """The command and the servers turn an error that they did not foresee into a "Failed with" line."""
    assert "Traceback" not in output and not re.search(r"[Ff]ailed with [\w.]+\(", output), output


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test sees the user's shelf, keys or settings."""
    for name in list(os.environ):
        if name.startswith(USERS_SETTINGS) and "_TEST_" not in name:
            monkeypatch.delenv(name)
    monkeypatch.setenv("DOCSHELF_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))  # where servers keep their tokens
    become_machine(monkeypatch, tmp_path / "machine")


def become_machine(monkeypatch, folder):
    """All that tells one machine of a team from another lies in these two folders."""
    monkeypatch.setattr("docshelf.settings.data_folder", lambda: folder / "docshelf")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))  # the same, for a new process
    monkeypatch.setenv("DOCSHELF_CACHE", str(folder / "cache"))


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import find_programs, running_postgres

    if not find_programs():
        pytest.skip("PostgreSQL's server is not installed")
    with running_postgres() as server:
        yield server


@pytest.fixture
def team(postgres, monkeypatch):
    """An empty shelf on PostgreSQL: the one that the `cli` fixture uses too."""
    monkeypatch.setenv("DOCSHELF_HOME", postgres.new_database())
    with Shelf() as empty:
        yield empty


@pytest.fixture(params=["shelf", "team"], ids=["SQLite", "PostgreSQL"])
def either_shelf(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def shelf(tmp_path):
    """An empty shelf: the one that the `cli` fixture uses too."""
    with Shelf(tmp_path / "home") as empty:
        yield empty


@pytest.fixture
def tidewater(shelf):
    shelf.add(TIDEWATER, name="tidewater")
    return shelf


@pytest.fixture
def cli():
    """Runs the command in a new process."""

    def run(*args, status=0, **options):
        command = [sys.executable, "-m", "docshelf", *map(str, args)]
        options.setdefault("input", "")
        result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
        assert result.returncode == status, result.stderr
        assert_no_crash(result.stderr)
        return result

    return run


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
