"""Recall beside LlamaIndex and release 0.1.0, on the sets that nothing was tuned to, and on the others."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from statistics import mean

from bench.common import LIBRARY_SETS, Bench, run
from bench.package_sets import SEALED
from bench.quality import BUDGETS, recall, recall_of

COLUMNS = (
    "Set",
    "docshelf at 1,000 / 2,000 / 4,000 tokens",
    "With `also`, at 1,000",
    "0.1.0",
    "LlamaIndex",
    "Lead at 2,000",
)
_CONTEXTS = """\
import json, sys, docshelf
shelf, folder, name = docshelf.Shelf(sys.argv[1]), *sys.argv[2:4]
shelf.add(f"{folder}/docs", name=name)
questions = list(map(json.loads, open(f"{folder}/questions.jsonl", encoding="utf-8")))
for budget in map(int, sys.argv[4:]):
    print(json.dumps({q["id"]: shelf.context(q["question"], name, budget=budget).text for q in questions}))
"""


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    sealed = {name: figures(bench, name) for name in SEALED}
    yield from (row(name, [each]) for name, each in sealed.items())
    yield row("**The four sealed sets**", list(sealed.values()))
    yield row(", ".join(LIBRARY_SETS), [figures(bench, name) for name in LIBRARY_SETS])
    yield row("ray-docs", [figures(bench, "ray-docs")])


def figures(bench: Bench, name: str) -> list[list[float]]:
    shelf = bench.shelf(name)
    ours = [recall(bench, shelf, name, budget) for budget in BUDGETS]
    return [
        ours,
        [recall(bench, shelf, name, 1000, bench.wordings(name))],
        earlier(bench, name),
        peer(bench, name),
    ]


def row(label: str, sets: list[list[list[float]]]) -> tuple[str, ...]:
    columns = [list(map(mean, zip(*column, strict=True))) for column in zip(*sets, strict=True)]
    lead = columns[0][1] - columns[-1][1]
    return label, *(" / ".join(f"{each:.3f}" for each in column) for column in columns), f"{lead:+.3f}"


def earlier(bench: Bench, name: str) -> list[float]:
    contexts = earlier_contexts(bench, name, BUDGETS)
    return [recall_of(bench, name, each, budget) for each, budget in zip(contexts, BUDGETS, strict=True)]


def earlier_contexts(bench: Bench, name: str, budgets: Sequence[int]) -> list[dict[str, str]]:
    """Release 0.1.0 reads the pages as they are stored today, so that only the search differs."""
    given = [bench.scratch / "baseline-shelf", bench.folder(name), name, *map(str, budgets)]
    lines = _finished([bench.baseline, "-P", "-c", _CONTEXTS, *given]).stdout.splitlines()
    return list(map(json.loads, lines))


def peer(bench: Bench, name: str) -> list[float]:
    rows = (json.loads(line) for line in run_peer(bench, name).stdout.splitlines() if line[:1] == b"{")
    contexts = {each["id"]: each["context"] for each in rows}
    return [recall_of(bench, name, contexts, budget) for budget in BUDGETS]


def run_peer(bench: Bench, name: str) -> subprocess.CompletedProcess[bytes]:
    """Put a set's questions to it. Its index is kept, since it is slow to make."""
    command, store = [bench.peer, bench.shared / "eval/peer.py"], bench.scratch / f"{name}-peer"
    if not (store / "bm25").exists():
        run([*command, "index", bench.folder(name) / "docs", store])
    return _finished([*command, "run", store, bench.folder(name) / "questions.jsonl"])


def _finished(command: list[object]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, capture_output=True, check=True)
