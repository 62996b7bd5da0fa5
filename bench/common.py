"""The evaluation sets, and timing whole commands."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

from bench.package_sets import OPEN, SEALED, build
from docshelf import Shelf

DOCSHELF = shutil.which("docshelf", path=Path(sys.executable).parent)
LIBRARY_SETS = ("httpx", "uv", "fastapi")

# A child starts with its parent's peak memory, so a small process in between does the measuring.
_WATCHER = """\
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(bool(status))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory

    def __str__(self) -> str:
        return f"{self.seconds:.{1 if self.seconds >= 10 else 2}f} s, {self.megabytes:,.0f} MB"


@dataclass(frozen=True)
class Bench:
    shared: Path
    scratch: Path
    peer: Path | None
    fastembed: Path | None
    baseline: Path | None = None  # a Python with an earlier release

    def folder(self, name: str) -> Path:
        """A set's folder. A large one is unpacked first."""
        if (small := self.shared / "eval/sets" / name).exists():
            return small
        if name in OPEN | SEALED:
            built = self.scratch / "packages" / name
            return built if (built / "also.jsonl").exists() else build(name, built.parent)
        if not (self.scratch / name).exists():
            with tarfile.open(self.shared / "eval/large" / f"{name}.tar.xz") as archive:
                archive.extractall(self.scratch, filter="data")
        return self.scratch / name

    def questions(self, name: str) -> list[dict]:
        return list(map(json.loads, (self.folder(name) / "questions.jsonl").read_bytes().splitlines()))

    def wordings(self, name: str) -> dict[str, list[str]]:
        """Each question's rewordings, by its id."""
        file = self.folder(name) / "also.jsonl"
        rows = map(json.loads, file.read_bytes().splitlines() if file.exists() else [])
        return {row["id"]: row["also"] for row in rows}

    def asked(self, name: str) -> list[str]:
        return list(dict.fromkeys(each["question"] for each in self.questions(name)))

    def shelf(self, *names: str) -> Shelf:
        """The shelf that the parts share, with these sets embedded."""
        shelf = Shelf(self.scratch / "shelf")
        for name in names:
            if source := (OPEN | SEALED).get(name):
                shelf.add(source, name=name, follow=False)
            else:
                shelf.add(self.folder(name) / "docs", name=name)
        return shelf

    def empty(self, name: str) -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name


def run(command: Sequence[object], home: Path | str | None = None) -> Run:
    environment = os.environ | ({"DOCSHELF_HOME": str(home)} if home else {})
    with tempfile.TemporaryFile("w+") as errors:
        watcher = [sys.executable, "-S", "-c", _WATCHER, *map(str, command)]
        result = subprocess.run(watcher, env=environment, stdout=subprocess.PIPE, stderr=errors)
        if result.returncode:
            errors.seek(0)
            raise RuntimeError(f"{command} failed: {errors.read()}")
    return Run(*map(float, result.stdout.split()))


def typical(job: Callable[[], Run], times: int) -> Run:
    return Run(*map(median, zip(*(job() for _ in range(times)), strict=True)))


def milliseconds(call: Callable[[str], object], arguments: Iterable[str]) -> float:
    """The median time of a call."""
    times = []
    for argument in arguments:
        start = perf_counter()
        call(argument)
        times.append(perf_counter() - start)
    return 1000 * median(times)


def megabytes_in(folder: Path) -> float:
    return sum(path.lstat().st_size for path in folder.rglob("*")) / 2**20
