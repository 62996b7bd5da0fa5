"""A search in a process that is already running, beside LlamaIndex and release 0.1.0."""

import json
import subprocess
import sys
from collections.abc import Iterator
from statistics import median

from bench.common import Bench
from bench.peers import run_peer

COLUMNS = ("Warm search", "docshelf", "0.1.0", "LlamaIndex")
TIMES = 3
_WARM = """\
import json, statistics, sys, timeit, docshelf
shelf, folder, name = docshelf.Shelf(sys.argv[1]), *sys.argv[2:]
shelf.add(f"{folder}/docs", name=name)
asked = [json.loads(line)["question"] for line in open(f"{folder}/questions.jsonl", encoding="utf-8")]
seconds = [timeit.timeit(lambda: shelf.search(each, name), number=1) for each in asked * 3]
print(1000 * statistics.median(seconds))
"""


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    return (row(bench, name) for name in ("uv", "ray-docs"))


def row(bench: Bench, name: str) -> tuple[str, ...]:
    def milliseconds(python: object, shelf: str) -> float:
        command = [python, "-P", "-c", _WARM, bench.scratch / shelf, bench.folder(name), name]
        return float(subprocess.run(command, capture_output=True, check=True).stdout)

    programs = (sys.executable, "shelf"), (bench.baseline, "baseline-shelf")
    turns = [[milliseconds(*program) for program in programs] for _ in range(TIMES)]
    own, before = map(median, zip(*turns, strict=True))
    peer = json.loads(run_peer(bench, name).stderr.splitlines()[-1])["search_ms"]
    return name, f"{own:.2f} ms", *(f"{each:.2f} ms ({each / own:.1f}×)" for each in (before, peer))
