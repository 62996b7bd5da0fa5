"""How often a name that is drawn at random gets its definition first.

The names come from importing each Python package, and from the TypeScript compiler's list of exports, so one
that the reference lacks is a miss. Each is asked in the shortest form that fits no other.
Misses are printed to stderr.
"""

import logging
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import NamedTuple

from bench.common import Bench
from bench.python_reference import imported_names
from bench.typescript_reference import CHOSEN_LATER, KNOWN, compilers_list
from docshelf import Passage, Shelf

COLUMNS = ("Library", "Names", "Definition first", "Median tokens", "Under 800")
DRAWN = 20  # from each library
FIRST = ("httpx==0.29.0", "pydantic==2.14.4", "zod@4.6.7", "hono@4.13.28", "lodash@4.18.1")
CHOSEN_AFTERWARDS = (
    "requests==2.34.2",
    "aiohttp==3.14.5",
    "paramiko==5.1.0",
    "vue@3.5.49",
    "mongoose@9.14.2",
)


class Name(NamedTuple):
    asked: str
    is_definition: Callable[[Passage], bool]


def python_names(bench: Bench, pin: str) -> list[Name]:
    public = imported_names(bench, pin)
    spellings = [[name] for name, is_made in public["names"].items() if not is_made]
    spellings += [
        [f"{owner}.{key}" for owner in sorted(owners, key=len)]
        for owners, key, is_made in public["members"]
        if not is_made
    ]

    def short(name: str) -> str:
        return name.rpartition(".")[2] if name in public["names"] else ".".join(name.split(".")[-2:])

    uses = Counter([*(short(each[0]) for each in spellings), *(key for _, key, _ in public["members"])])
    return [
        Name(short(each[0]) if uses[short(each[0])] == 1 else each[0], partial(_defines_in_python, each))
        for each in spellings
    ]


def _defines_in_python(spellings: list[str], first: Passage) -> bool:
    aliases = re.search(r"^Also exported as (.*)", first.text, re.MULTILINE)
    names = {first.headings[-1], *re.findall(r"`(.+?)`", aliases[1] if aliases else "")}
    if field := re.match(r"```python\n(\w+).*\n```\n\nAn attribute of", first.text):
        names = {f"{name}.{field[1]}" for name in names}
    return not names.isdisjoint(spellings)


def npm_names(bench: Bench, spec: str) -> list[Name]:
    exports = compilers_list(bench, spec, (KNOWN | CHOSEN_LATER)[spec])
    objects: dict[str, dict] = {}
    for export in sorted(exports, key=lambda each: len(each["entry"])):
        if not export["private"] and export["name"] != "default":
            objects.setdefault(f"{export['name']} {export['places']}", export)
    uses = Counter(each["name"] for each in objects.values())
    return [
        Name(
            each["name"] if uses[each["name"]] == 1 else f"{each['entry']}.{each['name']}",
            partial(_defines_in_typescript, each),
        )
        for each in objects.values()
    ]


def _defines_in_typescript(export: dict, first: Passage) -> bool:
    """It links to the compiler's own line, or has the name on the page of its entry point."""
    link = re.search(r"/((?:@[^/]+/)?[^/@]+)@[^/]+/files/(.+)#L(\d+)", first.url)
    is_at_line = bool(link and [f"{link[1]}/{link[2]}", int(link[3])] in export["places"])
    is_named = first.headings[-1].rpartition(".")[2] == export["name"]
    is_exported = len(first.headings) <= 3 and first.page == f"api/{export['entry']}.md"
    return is_at_line or (is_named and is_exported)


def asked(bench: Bench, shelf: Shelf, pin: str, count: int = DRAWN) -> list[tuple[bool, int]]:
    """For each name, whether its definition came first, and the tokens of the context."""
    is_python = "==" in pin
    names = python_names(bench, pin) if is_python else npm_names(bench, pin)
    label = shelf.add(f"{'pypi' if is_python else 'npm'}:{pin}", follow=False, embed=False).library.label
    results = []
    for name in random.Random(pin).sample(sorted(names, key=lambda each: each.asked), min(count, len(names))):
        context = shelf.context(name.asked, label)
        first = context.passages[0] if context.passages else None
        is_first = bool(first and first.headings and name.is_definition(first))
        if not is_first:
            print(f"{pin}: {name.asked} gave {first and first.ref}", file=sys.stderr)
        results.append((is_first, context.tokens))
    return results


def row(title: str, results: list[tuple[bool, int]]) -> tuple[str, ...]:
    firsts, tokens = zip(*results, strict=True)
    short = sum(each < 800 for each in tokens) / len(tokens)
    return (
        title,
        str(len(results)),
        f"{sum(firsts) / len(firsts):.1%}",
        f"{median(tokens):,.0f}",
        f"{short:.0%}",
    )


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    logging.getLogger("docshelf").setLevel(logging.ERROR)
    with Shelf(bench.scratch / "names-shelf") as shelf:
        for title, pins in (("Used in writing the lookup", FIRST), ("Chosen afterwards", CHOSEN_AFTERWARDS)):
            total = []
            for pin in pins:
                total += (results := asked(bench, shelf, pin))
                yield row(pin.replace("==", " "), results)
            yield row(f"**{title}**", total)
