"""Kill add, refresh, remove and picks-save at random moments, and verify the shelf after each kill.

Usage: python scripts/kill_test.py [--kills N] [--seed N] [--sections N] [--postgres]
"""

import argparse
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import nullcontext
from multiprocessing.connection import Connection
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from docshelf import Shelf
from docshelf.retrieval.embedding.loading import load_embedder
from docshelf.settings import DEFAULT_EMBEDDER
from tests.support.postgres import Postgres, running_postgres, wait_for_writers
from tests.support.scenarios import CHANGES, Scenario, apply

# Loaded before the clock starts, so that kills land in the work and not in imports.
PRELOAD = [
    "__main__",
    "filelock",
    "onnxruntime",
    "docshelf.ingest.sources.local",
    "docshelf.retrieval.embedding.minilm",
    "docshelf.picks.saving",
    "docshelf.update.updater",
    "tests.support.scenarios",
]
CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
PROCESSES = multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")


def work(change: str, home: Path | str, source: Path, pipe: Connection) -> None:
    if change in ("add", "refresh"):
        load_embedder(DEFAULT_EMBEDDER)
    pipe.send("started")
    started = time.monotonic()
    with Shelf(home) as shelf:
        apply(change, shelf, source)
    pipe.send(time.monotonic() - started)


def run(scenario: Scenario, seconds: float) -> float | None:
    """How long the change took, or None if it was killed first."""
    scenario.reset().close()
    ours, theirs = PROCESSES.Pipe(duplex=False)
    process = PROCESSES.Process(target=work, args=(scenario.change, scenario.home, scenario.source, theirs))
    process.start()
    theirs.close()
    ours.recv()
    ours.poll(seconds)
    process.kill()
    process.join()
    if isinstance(scenario.home, str):
        wait_for_writers(scenario.home)
    if process.exitcode == 1:
        raise SystemExit(f"{scenario.change} failed by itself.")
    try:
        return float(ours.recv())
    except (EOFError, OSError):
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sections", type=int, default=70, help="on each of the library's three pages")
    parser.add_argument("--postgres", action="store_true", help="keep the shelf in a new PostgreSQL server")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as own,
        running_postgres() if args.postgres else nullcontext() as server,
    ):
        os.environ.update(XDG_DATA_HOME=own, DOCSHELF_CACHE=f"{own}/cache")
        kill_each(args, server)


def kill_each(args: argparse.Namespace, server: Postgres | None) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    PROCESSES.set_forkserver_preload(PRELOAD)
    moments, outcomes = random.Random(args.seed), Counter[tuple[str, str]]()
    for number, change in enumerate(CHANGES):
        with tempfile.TemporaryDirectory() as folder:
            scenario = Scenario(Path(folder), change, args.sections, server and server.new_database())
            seconds = run(scenario, 600) or 600
            for _ in range(number, args.kills, len(CHANGES)):
                while (took := run(scenario, moments.uniform(0, seconds))) is not None:
                    seconds = took  # too late: that was no kill
                with Shelf(scenario.home) as shelf:
                    outcomes[change, scenario.verify(shelf)] += 1
    for change in CHANGES:
        print(f"{change}: {outcomes[change, 'old']} left the old shelf, {outcomes[change, 'new']} the new")
    print(f"Survived {outcomes.total()} kills.")


if __name__ == "__main__":
    main()
