"""A database that is away, refuses or breaks off gives one line, loses nothing, and shows no password."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from docshelf import Shelf
from docshelf.errors import StoreError
from tests.conftest import TIDEWATER, write
from tests.support.postgres import PASSWORD, sql
from tests.support.scenarios import page

QUESTION = "How hot is the kiln?"


def refusal(cli, monkeypatch, url, *command):
    monkeypatch.setenv("DOCSHELF_HOME", url)
    result = cli(*command or ["list"], status=1)
    (line,) = result.stderr.splitlines()
    assert not result.stdout and "s3cret" not in line
    return line


def test_each_refusal_names_its_cause(postgres, team, cli, monkeypatch):
    url = os.environ["DOCSHELF_HOME"]
    team.add(TIDEWATER, embed=False)
    sql(url, f"CREATE ROLE stranger LOGIN PASSWORD '{PASSWORD}'")
    latin = postgres.new_database("ENCODING 'LATIN1' TEMPLATE template0")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent_url = url.replace(f":{postgres.port}/", f":{silent.getsockname()[1]}/") + "?connect_timeout=2"
        for given, cause, next_step in [
            (url.replace(PASSWORD, "s3cret-but-wrong"), "password authentication failed", "Check the user"),
            (url.replace(f":{PASSWORD}", ""), "no password supplied", "PGPASSWORD"),
            (url + "x", "does not exist", "createdb"),
            (url.replace("owner:", "stranger:"), "permission denied", "ask the database's owner"),
            (latin, "LATIN1", "UTF8"),
            (silent_url, "timeout expired", "Check that it is running"),
        ]:
            line = refusal(cli, monkeypatch, given)
            assert cause in line and next_step in line and "postgresql://" in line
    sql(url, "UPDATE docshelf SET format = 1000")
    assert "format 1000, from a newer docshelf" in refusal(cli, monkeypatch, url, "add", TIDEWATER)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:x@s3cret@127.0.0.1:1/db",
        "postgresql://me:x/s3cret@127.0.0.1:1/db",
        "postgresql://me:s3cret%zz@127.0.0.1:1/db",
        "postgresql://me:s3cret",
        "postgresql://127.0.0.1:1/db?pasword=s3cret",
        "postgresql+psycopg://me:s3cret@127.0.0.1:1/db",
        "postgresql:/me:s3cret@127.0.0.1:1/db",
        '"postgresql://me:s3cret@127.0.0.1:1/db"',
        "mysql://me:s3cret@127.0.0.1:1/db",
        "host=127.0.0.1 password=s3cret",
    ],
)
def test_a_mistyped_address_is_not_repeated_or_taken_for_a_folder(url):
    with pytest.raises(StoreError, match="postgresql://USER:PASSWORD@") as refused:
        Shelf(url)
    assert "s3cret" not in str(refused.value) and not refused.value.__context__


def test_no_password_is_kept_or_shown(postgres, tmp_path, cli, monkeypatch):
    url, password = postgres.new_database(), "s3cret @/%?#'ü"
    sql(url, f"CREATE ROLE odd SUPERUSER LOGIN PASSWORD $${password}$$")
    plain = url.replace(f"owner:{PASSWORD}", "odd")
    for given in (
        plain.replace("odd", f"odd:{quote(password, safe='')}"),
        f"{plain}?password={quote(password)}",
    ):
        monkeypatch.setenv("DOCSHELF_HOME", given)
        with Shelf() as shelf:
            shelf.add(TIDEWATER, embed=False)
            shelf.saved_chats.save("a", "A", "{}")
            assert f"{shelf.location}" == repr(shelf.location) == plain
        assert "s3cret" not in cli("copy", "*", "--to", given, status=1).stderr
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert files and not [path for path in files if b"s3cret" in os.fsencode(path) + path.read_bytes()]


def test_without_psycopg_it_names_the_extra():
    program = "import sys, docshelf; sys.modules['psycopg'] = None; docshelf.Shelf('postgresql://a/b')"
    assert (
        "`postgres` extra"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )


def test_a_shelf_carries_on_when_its_database_is_back(postgres, team, tmp_path, cli, monkeypatch):
    source = write(tmp_path / "kiln", {"a.md": page("Firing", 900, 2)})
    team.add(source)
    with ThreadPoolExecutor(4) as pool:  # so that it has several connections to lose
        hits, *_ = pool.map(team.search, [QUESTION] * 8)
    with postgres.down():
        line = refusal(cli, monkeypatch, os.environ["DOCSHELF_HOME"], "search", QUESTION)
        assert "refused" in line and "Check that it is running" in line
    assert team.search(QUESTION) == hits
    with postgres.down(), pytest.raises(StoreError):
        team.ping()
    assert team.refresh("kiln").unchanged == 1


def test_a_writer_that_lost_its_lock_in_a_restart_writes_nothing_more(postgres, team, tmp_path):
    source = write(tmp_path / "kiln", {"a.md": page("Firing", 900, 2)})
    team.add(source)
    write(source, {"a.md": page("Firing", 1000, 2)})
    overtaken = []

    def overtake(step):
        if step.stage == "Embedding" and not overtaken:
            with postgres.down():
                write(source, {"a.md": page("Firing", 1200, 2)})
            with Shelf() as other:
                overtaken.append(other.add(source))

    with pytest.raises(StoreError, match="Nothing was lost"):
        team.add(source, progress=overtake)
    assert team.libraries() == [overtaken[0].library]
    assert "1200" in team.read("kiln/a.md") and team.check() == []


HANGING_WRITER = """
import sys, time, docshelf
docshelf.Shelf().add(sys.argv[1], progress=lambda step: print(step.stage, flush=True) or time.sleep(600))
"""


def test_a_dead_machine_gives_up_its_lock(team, tmp_path):
    source = write(tmp_path / "kiln", {"a.md": page("Firing", 900, 2)})
    held = "SELECT count(*) FROM pg_locks JOIN pg_database ON oid = database WHERE locktype = 'advisory'"
    with subprocess.Popen([sys.executable, "-c", HANGING_WRITER, source], stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        locks = sql(os.environ["DOCSHELF_HOME"], f"{held} AND datname = current_database()")
        writer.kill()
    assert locks == [(1,)] and team.add(source).library.embedded
