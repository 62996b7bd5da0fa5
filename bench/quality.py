"""Evidence recall on every set, by the evaluation's own scorer, and how often a weak match is flagged."""

from collections.abc import Iterator
from functools import cache
from runpy import run_path
from statistics import mean

from bench.common import LIBRARY_SETS, Bench
from docshelf import Shelf

BUDGETS = (1000, 2000, 4000)
COLUMNS = ("Set", "Recall at 1,000 / 2,000 / 4,000 tokens", "Flagged weak: unanswerable", "answerable")


@cache
def scorer(bench: Bench):
    return run_path(str(bench.shared / "eval/score.py"))["score"]


def recalls(bench: Bench, shelf: Shelf, name: str, **options: str) -> list[float]:
    questions = [each for each in bench.questions(name) if each["gold"]]

    def at(budget: int) -> float:
        texts = (shelf.context(each["question"], name, budget=budget, **options).text for each in questions)
        rows = [
            {"id": each["id"], "context": text, "pages": []}
            for each, text in zip(questions, texts, strict=True)
        ]
        return scorer(bench)(questions, rows, budget)["recall"]

    return list(map(at, BUDGETS))


def mean_recalls(bench: Bench, shelf: Shelf, names: tuple[str, ...], **options: str) -> str:
    by_set = [recalls(bench, shelf, name, **options) for name in names]
    return " / ".join(f"{mean(column):.3f}" for column in zip(*by_set, strict=True))


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    groups = [*((name,) for name in LIBRARY_SETS), LIBRARY_SETS, ("ray-docs",), ("ray-rst",), ("ray-html",)]
    for names in groups:
        shelf = bench.shelf(*names)
        flags: dict[bool, list[bool]] = {False: [], True: []}
        for name in names:
            for each in bench.questions(name):
                flags[bool(each["gold"])].append(shelf.context(each["question"], name).weak)
        flagged = (f"{sum(group)} of {len(group)}" if group else "" for group in flags.values())
        yield ", ".join(names), mean_recalls(bench, shelf, names), *flagged
