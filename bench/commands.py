"""Each command in a new process, and each call in a warm one, on a small library and a large one."""

import sys
from collections.abc import Iterator

from bench.common import DOCSHELF, Bench, milliseconds, run, typical

NAMES = ("uv", "ray-docs")
COLUMNS = ("Measure", *NAMES)


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    bare = typical(lambda: run([sys.executable, "-c", "pass"]), 25).seconds
    yield "`python -c pass`", *[f"{1000 * bare:.0f} ms"] * len(NAMES)
    columns = [dict(timings(bench, name, bare)) for name in NAMES]
    for label in columns[0]:
        yield label, *(column[label] for column in columns)


def timings(bench: Bench, name: str, bare: float) -> Iterator[tuple[str, str]]:
    shelf, questions = bench.shelf(name), bench.asked(name)[:40]
    question = questions[0]
    ref = next(hit.ref for hit in shelf.search(question, name) if shelf.section(hit.ref).tokens < 1000)
    commands = {
        "--help": [],
        "list": [],
        "toc": [name],
        "show": [ref],
        "search": [question, "-l", name],
        "context": [question, "-l", name, "--pick", ref],
        "compare": [question, "-l", name, "--pick", ref, "--no-answers"],
        "picks save": ["bench", ref],
        "refresh": [name],
    }
    for command, arguments in commands.items():
        seconds = typical(lambda: run([DOCSHELF, *command.split(), *arguments], shelf.path), 9).seconds  # noqa: B023
        yield f"`docshelf {command}`", f"{1000 * seconds:.0f} ms ({seconds / bare:.1f}×)"
    calls = {
        "toc": lambda _: shelf.toc(name),
        "read": lambda _: shelf.read(ref),
        "search": lambda text: shelf.search(text, name),
        "context": lambda text: shelf.context(text, name),
        "compare": lambda text: shelf.compare(text, name, [ref], answers=False),
    }
    for call, job in calls.items():
        yield f"`shelf.{call}`", f"{milliseconds(job, questions):.1f} ms"
