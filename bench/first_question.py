"""How long three large packages take until they can be searched, beside an earlier release."""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.common import DOCSHELF, Bench, run

COLUMNS = ("Until searchable", "Now", "On one core", "0.1.0", "Result")
PACKAGES = ("django==6.1.4", "pandas==3.1.2", "pytest==9.2.0")
TIMES = 3


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    # An installed package has its bytecode, and a checkout may be barred from writing any.
    env = ["env", "-u", "PYTHONDONTWRITEBYTECODE", f"PYTHONPYCACHEPREFIX={bench.scratch / 'bytecode'}"]
    programs = (
        [*env, DOCSHELF],
        [*env, "DOCSHELF_WORKERS=0", DOCSHELF],
        [*env, bench.baseline.with_name("docshelf")],
    )

    def seconds(program: list[str | Path], package: str) -> float:
        command = [*program, "add", f"pypi:{package}", "--no-embed", "--no-follow"]
        return run(command, bench.empty("first-question")).seconds

    for program in programs[1:]:
        seconds(program, PACKAGES[-1])
    for package in PACKAGES:
        turns = [[seconds(program, package) for program in programs] for _ in range(TIMES)]
        now, alone, before = map(median, zip(*turns, strict=True))
        times = (f"{each:.1f} s" for each in (now, alone, before))
        yield (
            package.replace("==", " "),
            *times,
            f"{before / now:.1f} times as fast on {os.cpu_count()} cores",
        )
