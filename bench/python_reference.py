"""The share of a Python package's public names, found by importing it, that have a stored signature."""

import json
import re
import subprocess
import sys
import venv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench.common import Bench
from docshelf import Shelf

KNOWN = (
    "boto3==1.45.11",
    "click==8.5.1",
    "django==5.2.20",
    "httpx==0.29.0",
    "numpy==2.4.6",
    "psutil==7.2.2",
    "pydantic==2.14.4",
    "pyyaml==6.0.5",
    "requests==2.34.2",
    "sqlalchemy==2.1.10",
)
# Drawn by lot from 15 that had not been looked at.
CHOSEN_AFTERWARDS = (
    "aiohttp==3.14.5",
    "beautifulsoup4==4.15.0",
    "lxml==6.2.1",
    "paramiko==5.1.0",
    "python-dateutil==4.0.0",
)
# Names with no underscore that are still not for users. Listed by hand, so that no fault can hide here.
INTERNALS = re.compile(r"boto3\.(docs|compat|crt)\.|django\.conf\.locale\.\w+\.formats\.")
COLUMNS = (
    "Package",
    "Names",
    "With a signature",
    "Internals aside",
    "Methods and properties",
    "With a signature",
    "Made at run time",
)
_SECTION = re.compile(
    r"^#+ .* \{#(\S+)\}\n\n`{3,}python\n(?s:(.*?))\n`{3,}\n(?:\n\*\*.*\n)?(?:\nAlso exported as (.*))?", re.M
)


def imported_names(bench: Bench, pin: str) -> dict:
    """By a script that runs in an environment with only that package and what it needs."""
    folder = bench.scratch / "python-reference" / pin
    python = folder / "bin/python"
    if not (folder / "installed").exists():
        venv.create(folder, symlinks=True)
        install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile", pin]
        subprocess.run(install, check=True, capture_output=True)
        (folder / "installed").touch()
    script = [python, "-I", Path(__file__).with_name("public_names.py"), pin.partition("==")[0]]
    done = subprocess.run(script, check=True, capture_output=True, cwd=folder, stdin=subprocess.DEVNULL)
    return json.loads(done.stdout)


def stored_names(shelf: Shelf, pin: str) -> dict[str, str]:
    """Each name that has a signature, with the name of its section."""
    label = shelf.add(f"pypi:{pin}", follow=False, embed=False, include=["api/**"]).library.label
    pages = [page.ref for page in shelf.pages(label) if re.fullmatch(r"api/[\w.]+\.md", page.page)]
    names = {}
    for page in shelf.show(pages):
        for name, code, others in _SECTION.findall(page.text):
            if not code.startswith(("from ", "import ")):  # that only says where it comes from
                names |= dict.fromkeys([name, *re.findall(r"`(\S+?)`", others)], name)
    return names


def count(bench: Bench, shelf: Shelf, pin: str) -> Counter[str]:
    public, stored = imported_names(bench, pin), stored_names(shelf, pin)
    counts, missed = Counter[str](), []
    for name, is_made in public["names"].items():
        if is_made:
            counts["made"] += 1
        elif INTERNALS.match(name):
            counts.update(names=1, found=name in stored)
        else:
            counts.update(names=1, found=name in stored, for_users=1, for_users_found=name in stored)
            missed += [name] * (name not in stored)
    for owners, key, is_made in public["members"]:
        if is_made:
            counts["made"] += 1
        elif not INTERNALS.match(owners[0]):
            is_found = any(f"{stored.get(owner)}.{key}" in stored for owner in owners)
            counts.update(members=1, members_found=is_found)
            missed += [f"{owners[0]}.{key}"] * (not is_found)
    (bench.scratch / "python-reference" / pin / "missed.txt").write_text("\n".join(missed))
    return counts


def row(title: str, counts: Counter[str]) -> tuple[str, ...]:
    def share(part: str, whole: str) -> str:
        return f"{counts[part] / counts[whole]:.1%}" if counts[whole] else ""

    return (
        title,
        f"{counts['names']:,}",
        share("found", "names"),
        share("for_users_found", "for_users"),
        f"{counts['members']:,}",
        share("members_found", "members"),
        f"{counts['made']:,}",
    )


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    with Shelf(bench.empty("python-reference-shelf")) as shelf:
        for title, pins in (("Used in writing the reader", KNOWN), ("Chosen afterwards", CHOSEN_AFTERWARDS)):
            total = Counter[str]()
            for pin in pins:
                total.update(counts := count(bench, shelf, pin))
                yield row(pin.replace("==", " "), counts)
            yield row(f"**{title}**", total)
