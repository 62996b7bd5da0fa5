"""Each command in a new process, and each call in a warm one, on a small library and a large one."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.common import DOCSHELF, Bench, milliseconds, run, typical
from docshelf import Shelf

# Each set, with a package of about its size: two versions of that, and a name in both.
SIZES = {
    "uv": ("click", "8.1.7", "8.2.0", "click.confirm"),
    "ray-docs": ("django", "4.2.16", "5.0.9", "QuerySet.bulk_create"),
}
COLUMNS = ("Measure", "Small", "in 0.1.0", "Large", "in 0.1.0")
TIMES = 7


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    bare = typical(lambda: run([sys.executable, "-c", "pass"]), 25).seconds
    yield "`python -c pass`", *[f"{1000 * bare:.0f} ms", ""] * len(SIZES)
    columns = [
        dict([*commands(bench, name), *on_a_package(bench, *SIZES[name]), *calls(bench, name)])
        for name in SIZES
    ]
    for label in columns[0]:
        yield label, *(cell for column in columns for cell in (*column[label], "")[:2])


def in_turns(arguments: list[object], *programs: tuple[object, Path]) -> list[str]:
    """Each program with its shelf. They take turns, to share any drift."""
    turns = [[run([program, *arguments], home).seconds for program, home in programs] for _ in range(TIMES)]
    return [f"{1000 * median(seconds):,.0f} ms" for seconds in zip(*turns, strict=True)]


def short_section(shelf: Shelf, question: str, name: str) -> str:
    return next(hit.ref for hit in shelf.search(question, name) if shelf.section(hit.ref).tokens < 1000)


def commands(bench: Bench, name: str) -> Iterator[tuple[str, list[str]]]:
    shelf, first = bench.shelf(name), bench.questions(name)[0]
    now, earlier = (
        (DOCSHELF, shelf.path),
        (bench.baseline.with_name("docshelf"), bench.scratch / "baseline-shelf"),
    )
    run([earlier[0], "add", bench.folder(name) / "docs", "--name", name], earlier[1])
    ref, asked = short_section(shelf, first["question"], name), [first["question"], "-l", name]
    in_both = {
        "--help": [],
        "list": [],
        "toc": [name],
        "show": [ref],
        "search": asked,
        "context": [*asked, "--pick", ref],
        "compare": [*asked, "--pick", ref, "--no-answers"],
        "picks save": ["bench", ref],
        "refresh": [name],
    }
    for command, arguments in in_both.items():
        yield f"`docshelf {command}`", in_turns([*command.split(), *arguments], now, earlier)
    yield (
        "`docshelf context --also`",
        in_turns(["context", *asked, "--also", bench.wordings(name)[first["id"]][0]], now),
    )
    yield "`docshelf embed`, with nothing to do", in_turns(["embed", name], now)


def on_a_package(
    bench: Bench, package: str, since: str, until: str, name: str
) -> Iterator[tuple[str, list[str]]]:
    with Shelf(bench.scratch / "commands-shelf") as shelf:
        for version in (since, until):
            shelf.add(f"pypi:{package}=={version}", embed=False, follow=False)
    now = DOCSHELF, shelf.path
    yield "`docshelf context`, for a name", in_turns(["context", name, "-l", f"{package}@{until}"], now)
    yield "`docshelf changes`", in_turns(["changes", package, since, until], now)


def calls(bench: Bench, name: str) -> Iterator[tuple[str, list[str]]]:
    shelf, questions = bench.shelf(name), bench.asked(name)[:40]
    ref = short_section(shelf, questions[0], name)
    jobs = {
        "toc": lambda _: shelf.toc(name),
        "read": lambda _: shelf.read(ref),
        "context": lambda text: shelf.context(text, name),
        "compare": lambda text: shelf.compare(text, name, [ref], answers=False),
    }
    for call, job in jobs.items():
        yield f"`shelf.{call}`", [f"{milliseconds(job, questions):.1f} ms"]
