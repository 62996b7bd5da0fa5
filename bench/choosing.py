"""Recall on a shelf of 20 libraries, when the question names its library and no -l is given."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from itertools import cycle
from statistics import mean

from bench.common import LIBRARY_SETS, Bench
from bench.package_sets import OPEN, SEALED
from bench.quality import recall, recall_of
from docshelf import Shelf

COLUMNS = ("Sets", "Recall at 2,000 tokens: with `-l`", "Named in the question", "Not named")
# Several have the names of everyday words, which the questions use as words.
OTHERS = (
    "pypi:click==8.1.7",
    "pypi:flask==3.0.3",
    "pypi:requests==2.32.3",
    "pypi:rich==13.9.4",
    "pypi:pydantic==2.9.2",
    "npm:cors@2.8.5",
    "npm:debug@4.4.0",
    "npm:express@4.21.2",
    "npm:hono@4.6.16",
)
FORMS = (
    "{question} in {name}",
    "In {name}, {question}",
    "{name}: {question}",
    "{name} {question}",
    "{question} ({name})",
)


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    groups = (LIBRARY_SETS, tuple(OPEN), tuple(SEALED))
    names = [name for group in groups for name in group]
    shutil.copytree(bench.shelf(*names).path, bench.empty("twenty"))
    with (
        Shelf(bench.scratch / "twenty") as shelf,
        tempfile.TemporaryDirectory() as no_project,
        chdir(no_project),
    ):
        kept = {*names, *(shelf.add(source, follow=False).library.name for source in OTHERS)}
        for library in shelf.libraries():
            if library.name not in kept:
                shelf.remove(library.label)
        figures = {name: recalls(bench, shelf, name) for name in names}
    for label, group in [*((", ".join(group), group) for group in groups), ("**All eleven**", names)]:
        yield label, *(f"{mean(column):.3f}" for column in zip(*map(figures.get, group), strict=True))


def recalls(bench: Bench, shelf: Shelf, name: str) -> list[float]:
    def without_option(forms: tuple[str, ...]) -> float:
        contexts = {
            each["id"]: shelf.context(
                form.format(question=each["question"].rstrip("?"), name=name), budget=2000
            ).text
            for each, form in zip(bench.questions(name), cycle(forms))
        }
        return recall_of(bench, name, contexts, 2000)

    return [recall(bench, shelf, name, 2000), without_option(FORMS), without_option(("{question}",))]
