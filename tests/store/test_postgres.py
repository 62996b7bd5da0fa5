"""A shelf on PostgreSQL gives what a folder gives, to every machine and role."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docshelf import DocshelfError, Shelf
from docshelf.errors import StoreError
from docshelf.store import arrays, schema
from docshelf.store.postgres import connections
from tests.conftest import TIDEWATER, become_machine, write
from tests.support.models.server import model_server
from tests.support.postgres import sql
from tests.support.projects import project, server
from tests.support.relay import Relay
from tests.support.scenarios import no_repairs, page

__all__ = ["model_server", "project", "server"]

LINES = (TIDEWATER.parent / "questions.jsonl").read_text(encoding="utf-8").splitlines()
QUESTIONS = [json.loads(line)["question"] for line in LINES]
# A language's order would mix the cases and pass over the marks.
ODD_PAGES = {
    "B.md": "# Bisque 100%\n\nFirst firing? See 'a'.\n",
    "a.md": f"# {' '.join(map(str, range(2000)))}\n\nA heading too long for an index.\n",
    "a_b/ç.md": "# Çelik 窯\n\nTab\there, back\\slash, \\N and\n\\.\n",
    "a-b.md": "No heading, and a kiln.\n",
}
CODE = 'class Kiln:\n    def fire(self, {}):\n        """Heat it."""\n'


def url():
    return os.environ["DOCSHELF_HOME"]


def copies():
    return sorted(Path(os.environ["DOCSHELF_CACHE"]).glob("*/*.keywords"))


def everything(shelf):
    sections = [section for each in shelf.libraries() for section in shelf.toc(each.label)]
    return (
        [(each.label, each.pages, each.tokens, each.embedded) for each in shelf.libraries()],
        [shelf.pages(each.label) for each in shelf.libraries()],
        shelf.show([each.ref for each in sections]),
        [shelf.section(each.headings[-1], "odd") for each in shelf.toc("odd") if each.headings],
        [shelf.context(each, also=["retry backoff"] * (n % 2)) for n, each in enumerate(QUESTIONS)],
        shelf.context("Kiln.fire", "kiln@2.0"),
        shelf.changes("kiln", "1.0", "2.0").text,
        shelf.picks.list(),
    )


@pytest.mark.parametrize(
    "options",
    ["LOCALE_PROVIDER icu ICU_LOCALE 'en' TEMPLATE template0", "ENCODING 'SQL_ASCII' TEMPLATE template0"],
    ids=["English order", "no encoding"],
)
def test_both_databases_give_the_same(shelf, postgres, project, server, options):
    for version, parameter in (("1.0", "cone"), ("2.0", "degrees")):
        guides = {
            "docs/upgrading.md": "# Upgrading to 2.0\n\nPass degrees.\n",
            "docs/a.md": "# Firing\n\nHot.\n",
        }
        server.publish("kiln", version, {"kiln/__init__.py": CODE.format(parameter), **guides})
    with Shelf(postgres.new_database(options)) as team:
        for source in (TIDEWATER, write(project / "odd", ODD_PAGES), "pypi:kiln==1.0", "pypi:kiln==2.0"):
            for each in (shelf, team):
                each.add(source)
        for each in (shelf, team):
            each.picks.save("Waits", ["Backoff"], "How long?")
            each.picks.save("bisque", ["odd/B.md"])
        assert everything(team) == everything(shelf)


def test_any_text_is_a_question_or_a_ref_in_both(shelf, team, tmp_path):
    for each in (shelf, team):
        each.add(write(tmp_path / "odd", ODD_PAGES), embed=False)

    def outcome(shelf, text):
        try:
            return shelf.search(text, mode="keyword"), shelf.section(text)
        except DocshelfError as error:
            return type(error)

    @settings(max_examples=60)
    @given(
        st.lists(
            st.sampled_from(["odd/", "B.md", "#", "\0", "%s", "?", "'", "\\", "{", "Bisque 100%", "\ud800"])
        )
    )
    def check(pieces):
        assert outcome(team, "".join(pieces)) == outcome(shelf, "".join(pieces))

    check()


def test_a_warm_search_takes_two_round_trips(team, monkeypatch):
    monkeypatch.setattr(connections, "_LINGER_SECONDS", 60)
    team.add(TIDEWATER, name="tidewater")
    with Relay(url()) as relay, Shelf(relay.url) as remote:
        remote.search("How do I start?")
        # A bare name is no search: its definition is read from the pages.
        for number, question in enumerate(each for each in QUESTIONS if " " in each):
            relay.requests.clear()
            library, also = "tidewater" * (number % 2) or None, ["retry backoff", "queue"][: number % 3]
            assert remote.context(question, library, also=also).passages
            assert len(relay.requests) == 2, (question, [each[:90] for each in relay.requests])


def test_an_inventory_costs_no_round_trip_for_each_library(team, monkeypatch):
    monkeypatch.setattr(connections, "_LINGER_SECONDS", 60)
    team.add(TIDEWATER, name="tidewater", embed=False)
    team.add(TIDEWATER, name="readme", include=["README.md"], embed=False)
    with Relay(url()) as relay, Shelf(relay.url) as remote:
        expected = [(each, remote.details(each.label)) for each in remote.libraries()]
        relay.requests.clear()
        assert remote.inventory() == expected and len(expected) == 2 and len(relay.requests) == 1


def test_an_idle_shelf_holds_no_transaction_and_then_no_connection(team, monkeypatch):
    monkeypatch.setattr(connections, "_IDLE_SECONDS", 1)
    team.add(TIDEWATER, embed=False)
    team.search("retry", mode="keyword")
    query = """SELECT state, pg_sleep(0.05) FROM pg_stat_activity
        WHERE application_name = 'docshelf' AND datname = current_database()"""
    states = []
    while (found := {state for state, _ in sql(url(), query)}) and len(states) < 1000:
        states.append(found)
    assert not found and (not states or states[-1] == {"idle"})


def test_a_new_machine_builds_and_embeds_nothing(team, tmp_path, monkeypatch):
    team.add(TIDEWATER, name="tidewater")
    hits, steps = team.search(QUESTIONS[0]), []
    become_machine(monkeypatch, tmp_path / "laptop")
    with Shelf(progress=steps.append) as laptop, no_repairs():
        assert laptop.search(QUESTIONS[0]) == hits
    assert not steps and len(copies()) == 1
    assert os.name == "nt" or not copies()[0].parent.stat().st_mode & 0o077


def test_the_cache_keeps_to_its_bound(team, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCSHELF_MAX_CACHE_MB", "1")
    for name in "abcd":
        team.add(write(tmp_path / name, {"a.md": page(name, 900, sections=3000)}), embed=False)
    team.close()
    for name in "abcda":
        assert team.search("1000", name, mode="keyword")[0].ref == f"{name}/a.md#step-100"
        assert sum(file.stat().st_size for file in copies()[0].parent.iterdir()) <= 2**20
        assert team.library(name).generation in [file.stem for file in copies()] and len(copies()) < 4


def test_a_damaged_copy_is_fetched_again_and_a_damaged_original_is_rebuilt(team):
    generation = team.add(TIDEWATER, name="tidewater").library.generation
    hits = team.search(QUESTIONS[0])
    os.truncate(*copies(), 100)
    team.close()
    with no_repairs():
        assert team.search(QUESTIONS[0]) == hits and team.library("tidewater").generation == generation
    sql(url(), "UPDATE index_files SET data = 'lost' WHERE kind = 'keywords'")
    assert team.check() == ["Rebuilt the index of tidewater."]
    assert team.search(QUESTIONS[0]) == hits and team.check() == []


def test_an_older_release_leaves_a_newer_index_in_place(team, monkeypatch, caplog):
    with monkeypatch.context() as newer:
        newer.setattr(arrays, "_MAGIC", arrays._MAGIC[:-1] + b"9")
        generation = team.add(TIDEWATER, name="tidewater").library.generation
        hits = team.search(QUESTIONS[0])
    team.close()
    assert team.search(QUESTIONS[0]) == hits and "newer docshelf" in caplog.text
    assert team.library("tidewater").generation == generation


@pytest.mark.parametrize("kind", ["no rights", "read-only transactions"])
def test_a_role_that_only_reads(team, postgres, tmp_path, monkeypatch, cli, model_server, kind):
    team.add(TIDEWATER, name="tidewater")
    team.add(write(tmp_path / "kiln", {"a.md": page("Firing", 900, 2)}), embed=False)
    revision = sql(owner := url(), "SELECT * FROM docshelf, (SELECT count(*) FROM vectors) AS vectors")
    replica = f"{owner}?options=-cdefault_transaction_read_only%3Don"
    monkeypatch.setenv("DOCSHELF_HOME", postgres.reader_of(owner) if kind == "no rights" else replica)
    become_machine(monkeypatch, tmp_path / "laptop")
    assert "tidewater" in cli("list").stdout and "900" in cli("search", "How hot?", "-l", "kiln").stdout
    with Shelf() as reader:
        assert reader.ask(QUESTIONS[0], "tidewater").citations and reader.check() == []
        for change in (
            lambda: reader.add(TIDEWATER, name="again"),
            lambda: reader.remove("tidewater"),
            lambda: reader.picks.save("mine", ["Backoff"]),
        ):
            with pytest.raises(StoreError, match="read-only for this role"):
                change()
    assert sql(owner, "SELECT * FROM docshelf, (SELECT count(*) FROM vectors) AS vectors") == revision


def test_chats_stay_on_their_machine(team, tmp_path, monkeypatch, cli, model_server):
    team.add(TIDEWATER, name="tidewater")
    cli("chat", input="How long are dead letters kept?\n")
    assert len(team.saved_chats.list()) == 1
    become_machine(monkeypatch, tmp_path / "laptop")
    with Shelf() as laptop:
        assert laptop.saved_chats.list() == []


def test_reading_makes_no_table_and_schemas_keep_shelves_apart(team):
    assert team.libraries() == [] and team.check() == []
    assert sql(url(), "SELECT to_regclass('docshelf')") == [(None,)]
    sql(url(), "CREATE SCHEMA docs; CREATE TABLE pages (of_another_program text)")
    with pytest.raises(StoreError, match=r'"pages" already exists\. Give the shelf a database or a schema'):
        team.add(TIDEWATER)
    with Shelf(f"{url()}?options=-csearch_path%3Ddocs") as apart:
        assert apart.add(TIDEWATER, embed=False).added and team.libraries() == []


def test_a_migration_is_whole_and_takes_a_role_that_may_write(team, postgres, monkeypatch):
    team.add(TIDEWATER, embed=False)
    released, reader = schema.TEAM_DATABASE, postgres.reader_of(url())
    monkeypatch.setattr(schema, "TEAM_DATABASE", [*released, ("DELETE FROM libraries", "DROP TABLE missing")])
    with pytest.raises(StoreError):
        Shelf().libraries()
    monkeypatch.setattr(schema, "TEAM_DATABASE", [*released, ("CREATE TABLE more (x TEXT)",)])
    with pytest.raises(StoreError, match="this role cannot migrate it"):
        Shelf(reader).libraries()
    assert Shelf().libraries() == Shelf(reader).libraries() != []
    with pytest.raises(StoreError, match=r"format 2, from a newer docshelf.* Upgrade"):
        team.libraries()  # which has been open all along


def test_the_cache_may_be_deleted_at_any_time(team):
    team.add(TIDEWATER, name="tidewater")
    hits = team.search(QUESTIONS[0])
    shutil.rmtree(os.environ["DOCSHELF_CACHE"])
    with no_repairs():
        assert team.search(QUESTIONS[0]) == hits == Shelf().search(QUESTIONS[0])
