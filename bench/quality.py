"""Evidence recall on the sets that ranking was tuned on: alone, with other wordings, and with wrong ones."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from runpy import run_path
from statistics import mean

from bench.common import LIBRARY_SETS, Bench
from bench.package_sets import OPEN
from docshelf import Shelf

BUDGETS = (1000, 2000, 4000)
COLUMNS = (
    "Set",
    "Recall at 1,000 / 2,000 / 4,000 tokens",
    "At 1,000 with `also`",
    "with a wrong `also`",
    "Flagged weak: unanswerable",
    "answerable",
)
Wordings = Mapping[str, Sequence[str]]


@cache
def _scorer(bench: Bench):
    return run_path(str(bench.shared / "eval/score.py"))["score"]


def recall_of(bench: Bench, name: str, contexts: Mapping[str, str], budget: int) -> float:
    """By the evaluation's own scorer, from each question's context."""
    rows = [{"id": question, "context": text, "pages": []} for question, text in contexts.items()]
    return _scorer(bench)(bench.questions(name), rows, budget)["recall"]


def contexts_of(
    bench: Bench, shelf: Shelf, name: str, budget: int, also: Wordings | None = None, **options: str
) -> dict[str, str]:
    return {
        each["id"]: shelf.context(
            each["question"], name, budget=budget, also=(also or {}).get(each["id"], ()), **options
        ).text
        for each in bench.questions(name)
    }


def recall(
    bench: Bench, shelf: Shelf, name: str, budget: int, also: Wordings | None = None, **options: str
) -> float:
    return recall_of(bench, name, contexts_of(bench, shelf, name, budget, also, **options), budget)


def mean_recalls(bench: Bench, shelf: Shelf, names: tuple[str, ...], **options: str) -> str:
    means = (mean(recall(bench, shelf, name, budget, **options) for name in names) for budget in BUDGETS)
    return " / ".join(f"{each:.3f}" for each in means)


def invented_names(bench: Bench, name: str) -> Wordings:
    """A class and an option that do not exist, made of each question's own words, as a model would."""
    chance = random.Random(name)

    def guess(question: str) -> str:
        one, two, three = chance.choices(re.findall("[a-z]{4,}", question.lower()) or ["thing"], k=3)
        kind, verb = chance.choice(["Policy", "Manager", "Handler"]), chance.choice(["enable", "auto", "set"])
        return f"{one.title()}{kind} {verb}_{two}_mode {three} configuration"

    return {each["id"]: [guess(each["question"])] for each in bench.questions(name)}


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    groups = [*((name,) for name in LIBRARY_SETS), LIBRARY_SETS, tuple(OPEN)]
    for names in [*groups, ("ray-docs",), ("ray-rst",), ("ray-html",)]:
        yield row(bench, names)


def row(bench: Bench, names: tuple[str, ...]) -> tuple[str, ...]:
    shelf = bench.shelf(*names)
    asked = [(name, each) for name in names for each in bench.questions(name)]
    contexts = [(bool(each["gold"]), shelf.context(each["question"], name)) for name, each in asked]
    flags = (
        [context.weak for has_answer, context in contexts if has_answer == kind] for kind in (False, True)
    )
    wordings = {name: bench.wordings(name) for name in names}
    with_also = ""
    if all(wordings.values()):
        with_also = f"{mean(recall(bench, shelf, name, 1000, wordings[name]) for name in names):.3f}"
    return (
        ", ".join(names),
        mean_recalls(bench, shelf, names),
        with_also,
        f"{mean(recall(bench, shelf, name, 1000, invented_names(bench, name)) for name in names):.3f}",
        *(f"{sum(group)} of {len(group)}" if group else "" for group in flags),
    )
