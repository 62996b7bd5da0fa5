"""The size of a new environment with docshelf in it, beside the peer's."""

import sys
from collections.abc import Iterator
from pathlib import Path

from bench.common import Bench, megabytes_in, run

COLUMNS = ("Measure", "docshelf", "LlamaIndex", "Ratio")


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    venv = bench.empty("venv")
    run([sys.executable, "-m", "venv", venv])
    run([venv / "bin/pip", "install", Path(__file__).parents[1]])
    sizes = megabytes_in(venv), megabytes_in(bench.peer.parents[1])
    yield "Installed size", *(f"{size:,.0f} MB" for size in sizes), f"{sizes[0] / sizes[1]:.0%}"
