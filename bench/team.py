"""A shelf on PostgreSQL beside one in a folder. The server is on loopback, and writes to disk as usual."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest.mock import patch

from bench.common import DOCSHELF, LIBRARY_SETS, Bench, Run, megabytes_in, run, typical
from docshelf import Shelf
from docshelf.store.postgres import connections
from tests.support.postgres import Postgres, running_postgres, sql
from tests.support.relay import Relay

SETS = (*LIBRARY_SETS, "ray-docs", "ray-rst", "ray-html")
LIBRARIES = 1000
COLUMNS = ("Measure", "Result", "Against", "Ratio")


def own_folders(machine: Path) -> dict[str, str]:
    return {"XDG_DATA_HOME": str(machine), "DOCSHELF_CACHE": str(machine / "cache")}


@contextmanager
def as_machine(folder: Path) -> Iterator[None]:
    with patch.dict(os.environ, own_folders(folder)):
        yield


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    logging.getLogger("docshelf").setLevel(logging.ERROR)  # each weak match would be told
    local = bench.shelf(*SETS)
    with running_postgres(durable=True) as server, as_machine(bench.empty("first")), chdir(bench.scratch):
        team = Shelf(url := server.new_database())
        for name in SETS[:3]:
            team.add(bench.folder(name) / "docs", name=name)
        local.copy(SETS[3:], team)
        yield sameness(bench, local, team)
        # Neither has files to watch, as on a teammate's machine.
        with as_machine(bench.empty("second")):
            team, offline = Shelf(url), Shelf(bench.empty("offline"))
            team.copy(["uv", "ray-docs"], offline)
            for name in ("uv", "ray-docs"):
                asked = bench.asked(name)
                ours, theirs = side_by_side(
                    [lambda q, s=s, n=name: s.search(q, n) for s in (team, offline)], asked
                )
                yield f"Warm search, {name}", *slowdown(ours, theirs, "in a folder")
            yield round_trips(bench, url)
        yield from moving(bench, server, local)
        yield from many_libraries(bench, server, local)


def sameness(bench: Bench, local: Shelf, team: Shelf) -> tuple[str, ...]:
    same = [
        local.context(each["question"], name, also=also) == team.context(each["question"], name, also=also)
        for name in SETS
        for wordings in [bench.wordings(name)]
        for each in bench.questions(name)
        for also in {(), tuple(wordings.get(each["id"], ()))}
    ]
    return (
        "Contexts that equal a folder's, with and without `also`",
        f"{sum(same):,}",
        f"of {len(same):,}",
        "",
    )


def side_by_side(searches: Sequence[Callable[[str], object]], questions: list[str]) -> list[float]:
    """Median milliseconds. They take turns, so that a change in the machine's load touches each."""
    times: list[list[float]] = [[] for _ in searches]
    for round in range(4):
        for search, own in zip(searches, times, strict=True):
            for question in questions:
                start = perf_counter()
                search(question)
                own += [1000 * (perf_counter() - start)] * bool(round)
    return list(map(median, times))


def slowdown(ours: float, theirs: float, other: str) -> tuple[str, ...]:
    return f"{ours:.2f} ms", f"{theirs:.2f} ms {other}", f"{ours / theirs:.2f} times as long"


def round_trips(bench: Bench, url: str) -> tuple[str, ...]:
    counts = []
    with patch.object(connections, "_LINGER_SECONDS", 60), Relay(url) as relay, Shelf(relay.url) as shelf:
        for name in SETS[:4]:
            shelf.search("How do I begin?", name)
            wordings = bench.wordings(name)
            for each in bench.questions(name):
                relay.requests.clear()
                shelf.context(each["question"], name, also=wordings.get(each["id"], ()))
                counts.append(len(relay.requests))
    within = sum(count <= 2 for count in counts)
    return (
        "Warm searches with `also` in two round trips",
        f"{within}",
        f"of {len(counts)}",
        f"at most {max(counts)}",
    )


def moving(bench: Bench, server: Postgres, local: Shelf) -> Iterator[tuple[str, ...]]:
    name, url = "ray-docs", server.new_database()
    adding = run([DOCSHELF, "add", bench.folder(name) / "docs", "--name", name], url)

    def on_new_machine(*command: object) -> Run:
        with as_machine(bench.empty("new")):
            return run([DOCSHELF, *command], url)

    jobs = {
        "A new machine's first search of ray-docs": lambda: on_new_machine("search", bench.asked(name)[0]),
        "`copy` of it from a folder to PostgreSQL": lambda: on_new_machine(
            "copy", name, "--from", local.path, "--to", server.new_database()
        ),
        "From PostgreSQL to a folder": lambda: on_new_machine("copy", name, "--to", bench.empty("copied")),
        "From a folder to a folder": lambda: on_new_machine(
            "copy", name, "--from", local.path, "--to", bench.empty("copied")
        ),
    }
    for label, job in jobs.items():
        seconds = typical(job, 5).seconds
        speed = f"{adding.seconds / seconds:.0f} times as fast"
        yield label, f"{seconds:.2f} s", f"{adding.seconds:.1f} s to add it", speed
    on_new_machine("search", "start")
    size, cached = database_megabytes(url), megabytes_in(bench.scratch / "new")
    yield "Its size in the database", f"{size:.0f} MB", f"{cached:.0f} MB in a machine's cache", ""


def many_libraries(bench: Bench, server: Postgres, local: Shelf) -> Iterator[tuple[str, ...]]:
    """uv, beside libraries that each hold a few pages of ray-docs."""
    alone, crowded = Shelf(server.new_database()), Shelf(server.new_database())
    local.copy("uv", alone)
    local.copy(["uv", "ray-docs"], crowded)
    pages, folder = sorted((bench.folder("ray-docs") / "docs").rglob("*.md")), bench.empty("small")
    for number in range(LIBRARIES - 2):
        (source := folder / f"part{number}").mkdir(parents=True)
        for place, page in enumerate(pages[number::LIBRARIES]):
            (source / f"{place}.md").write_bytes(page.read_bytes())
        crowded.add(source)
    with as_machine(bench.empty("new")):
        shelves, asked = [Shelf(each.location) for each in (crowded, alone)], bench.asked("uv")
        for label, search in (
            (f"Warm search, {LIBRARIES:,} libraries, one given with `-l`", lambda s, q: s.search(q, "uv")),
            ("One named in the question", lambda s, q: s.search(f"In uv, {q}")),
        ):
            times = side_by_side([lambda q, s=s, f=search: f(s, q) for s in shelves], asked)
            yield label, *slowdown(*times, "with one")


def database_megabytes(url: str) -> float:
    query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
    return float(sql(url, query)[0][0]) / 2**20
