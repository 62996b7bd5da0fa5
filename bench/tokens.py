"""How much of the default budget a context uses, and its recall there, beside release 0.1.0."""

from collections.abc import Iterator, Mapping
from statistics import mean

from bench.common import LIBRARY_SETS, Bench
from bench.package_sets import OPEN, SEALED
from bench.peers import earlier_contexts
from bench.quality import contexts_of, recall_of
from docshelf.settings import DEFAULT_BUDGET
from docshelf.text import count_tokens

COLUMNS = ("Sets", "0.1.0: tokens", "recall", "Now: tokens", "recall", "With `also`: tokens", "recall")


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    for label, names in (
        (", ".join(LIBRARY_SETS), LIBRARY_SETS),
        ("ray-docs", ("ray-docs",)),
        ("The four open sets", OPEN),
        ("The four sealed sets", SEALED),
    ):
        means = list(map(mean, zip(*(figures(bench, name) for name in names), strict=True)))
        yield label, *(f"{each:.3f}" if place % 2 else f"{each:,.0f}" for place, each in enumerate(means))


def figures(bench: Bench, name: str) -> tuple[float, ...]:
    def tokens_and_recall(contexts: Mapping[str, str]) -> tuple[float, float]:
        return mean(map(count_tokens, contexts.values())), recall_of(bench, name, contexts, DEFAULT_BUDGET)

    shelf = bench.shelf(name)
    return (
        *tokens_and_recall(*earlier_contexts(bench, name, [DEFAULT_BUDGET])),
        *tokens_and_recall(contexts_of(bench, shelf, name, DEFAULT_BUDGET)),
        *tokens_and_recall(contexts_of(bench, shelf, name, DEFAULT_BUDGET, bench.wordings(name))),
    )
