"""How often a pasted error gets the section that explains it within 1,000 tokens.

Each program is run, and all that it prints is asked of a shelf of all the libraries, with none named. Beside
that, its error line alone is asked of the right library. Misses are printed to stderr.
"""

import logging
import re
import subprocess
import sys
import venv
from collections.abc import Iterator
from pathlib import Path

from bench.common import Bench
from bench.typescript_reference import COMPILER
from bench.wrong_programs import CHOSEN_AFTERWARDS, FIRST, NPM, PYTHON, WrongProgram
from docshelf import Shelf

COLUMNS = (
    "Errors",
    "Cases",
    "The whole output, no library named",
    "The error line and `-l`",
    "Right library",
)
BUDGET = 1000
_ERROR_LINE = re.compile(
    r"(?:^(?:E +)?|error )((?:[\w.$]*(?:Error|Exception|NotFound|Failed|\.exc\.\w+)|TS\d+)"
    r"(?: \[\w+\])?(?:: .*|$))",
    re.MULTILINE,
)


def project_with_packages(bench: Bench) -> Path:
    project = bench.scratch / "errors-project"
    if not (done := project / "installed").exists():
        venv.create(project / ".venv", symlinks=True)
        (project / "package.json").write_text('{"type": "module"}')
    if not done.exists() or done.read_text() != str(PYTHON + NPM):
        pip = [
            sys.executable,
            "-m",
            "pip",
            "--python",
            project / ".venv/bin/python",
            "install",
            "--no-compile",
        ]
        npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", COMPILER, "@types/node@20"]
        for command in ([*pip, *PYTHON], [*npm, *NPM]):
            subprocess.run(command, cwd=project, check=True, capture_output=True)
        done.write_text(str(PYTHON + NPM))
    return project


def output_of(program: WrongProgram, project: Path) -> str:
    path = project / program.file
    path.parent.mkdir(exist_ok=True)
    path.write_text(program.code + "\n")
    if path.suffix == ".py":
        command = [".venv/bin/python", *["-m", "pytest"] * path.name.startswith("test_")]
    elif path.suffix == ".ts":
        options = ["--noEmit", "--skipLibCheck", "--strict", "--module", "nodenext"]
        command = ["node", "node_modules/typescript/bin/tsc", *options, *["--pretty"] * ("-" in path.name)]
    else:
        command = ["node"]
    done = subprocess.run([*command, program.file], cwd=project, capture_output=True, text=True, timeout=120)
    return done.stdout + done.stderr


def error_line(program: WrongProgram, output: str) -> str:
    lines = _ERROR_LINE.findall(re.sub(r"\x1b\[[\d;]*m", "", output))
    return lines[-1 if program.file.endswith(".py") else 0]


def outcome(shelf: Shelf, program: WrongProgram, output: str) -> tuple[bool, bool, bool]:
    whole = shelf.context(output, budget=BUDGET)
    alone = shelf.context(error_line(program, output), program.package, budget=BUDGET)
    found = [
        any(re.search(program.explained_in, each.ref) for each in got.passages) for got in (whole, alone)
    ]
    for title, is_found, got in zip(("whole", "line"), found, (whole, alone), strict=True):
        if not is_found:
            print(f"{program.file}, {title}: {[each.ref for each in got.passages]}", file=sys.stderr)
    return found[0], found[1], {each.ref.partition("/")[0] for each in whole.passages} == {program.package}


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    logging.getLogger("docshelf").setLevel(logging.ERROR)
    project = project_with_packages(bench)
    with Shelf(bench.scratch / "errors-shelf") as shelf:
        for spec in [*(f"pypi:{pin}" for pin in PYTHON), *(f"npm:{pin}" for pin in NPM)]:
            shelf.add(spec, follow=False, embed=False)
        for title, programs in (
            ("Used in writing the reader", FIRST),
            ("Chosen afterwards", CHOSEN_AFTERWARDS),
        ):
            outcomes = [outcome(shelf, each, output_of(each, project)) for each in programs]
            yield title, str(len(outcomes)), *(str(sum(column)) for column in zip(*outcomes, strict=True))
