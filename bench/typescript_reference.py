"""The share of npm packages' exports, by the compiler's list, that have a section with a signature.

A section counts if it has the export's name, as its heading or as another name, and either links to the very
line that the compiler gives or is on the page of that entry point. Exports that are marked internal, or that
only a wildcard over a folder of the build reaches, are counted apart. Misses are printed to stderr.
"""

import json
import logging
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from bench.common import DOCSHELF, Bench
from docshelf import Shelf
from docshelf.ingest.headings import parse

COLUMNS = ("Package", "Entry points", "Exports", "With a section", "Private", "Tokens", "CPU: docshelf + npm")
COMPILER = "typescript@5.9.3"
# Each with what a project installs beside it.
KNOWN = {
    "react@19.3.1": ["@types/react@19.3"],
    "hono@4.13.28": [],
    "vitest@4.1.12": [],
    "@tanstack/react-query@5.109.0": ["react@19", "@types/react@19"],
    "zod@4.6.7": [],
    "express@5.3.0": ["@types/express@5"],
    "vue@3.5.49": [],
    "axios@1.23.0": [],
    "lodash@4.18.1": ["@types/lodash@4"],
    "date-fns@4.4.0": [],
}
CHOSEN_LATER = {
    "next@16.5.3": ["react", "react-dom", "@types/react", "@types/react-dom"],
    "@playwright/test@1.66.1": [],
    "mongoose@9.14.2": [],
    "d3@7.9.2": ["@types/d3"],
    "@reduxjs/toolkit@2.17.0": ["react", "react-redux", "@types/react"],
}

_SECTION = re.compile(
    r"#+ .*\n\n(`{3,})ts\n(?s:.+?)\n\1\n(?:\n\*\*(?:Deprecated|Legacy).*\n)?(?:\nAlso exported as (.*))?"
)
_LINK = re.compile(r"/((?:@[^/]+/)?[^/@]+)@[^/]+/files/(.+)#L(\d+)")
_TIMED = "import atexit, os, sys; atexit.register(lambda: print(*os.times()[:4], file=sys.stderr)); "


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    logging.getLogger("docshelf").setLevel(logging.ERROR)  # every read would say that there are no guides
    for title, packages in (("The first ten", KNOWN), ("The five chosen afterwards", CHOSEN_LATER)):
        found = wanted = 0
        for spec, beside in packages.items():
            exports = compilers_list(bench, spec, beside)
            public = [each for each in exports if not each["private"]]
            home = bench.empty(f"typescript/shelves/{spec.replace('/', '-')}")
            own, children = _add(spec, home)
            with Shelf(home) as shelf:
                (library,) = shelf.libraries()
                missed = _missed(public, shelf, library.name)
            print(
                *(f"{spec}: no {each['name']} in {each['entry']}\n" for each in missed[:30]),
                sep="",
                end="",
                file=sys.stderr,
            )
            found, wanted = found + len(public) - len(missed), wanted + len(public)
            yield (
                spec,
                f"{len({each['entry'] for each in public}):,}",
                f"{len(public):,}",
                f"{1 - len(missed) / len(public):.1%}",
                f"{len(exports) - len(public):,}",
                f"{library.tokens:,}",
                f"{own:.1f} + {children:.1f} s",
            )
        if wanted:
            yield f"**{title}**", "", f"{wanted:,}", f"**{found / wanted:.1%}**", "", "", ""


def compilers_list(bench: Bench, spec: str, beside: list[str]) -> list[dict]:
    project = bench.scratch / "typescript/projects" / spec.replace("/", "-")
    if not (listing := project / "exports.json").exists():
        project.mkdir(parents=True, exist_ok=True)
        (project / "package.json").write_text("{}")
        install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", COMPILER, spec, *beside]
        subprocess.run(install, cwd=project, stdout=2, check=True)
        script = Path(__file__).with_name("typescript_exports.cjs")
        listing.write_bytes(subprocess.check_output(["node", script, project, spec.rpartition("@")[0]]))
    return json.loads(listing.read_bytes())


def _add(spec: str, home: Path) -> tuple[float, float]:
    """From the registry, outside any project. The seconds of CPU in docshelf, and in the npm that it ran."""
    home.mkdir(parents=True)
    (home / ".git").mkdir()
    program = f"{_TIMED}import runpy; runpy.run_path({DOCSHELF!r}, run_name='__main__')"
    command = [sys.executable, "-c", program, "add", f"npm:{spec}", "--no-embed", "--no-follow"]
    environment = os.environ | {"DOCSHELF_HOME": str(home)}
    done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True, check=True)
    user, system, *children = map(float, done.stderr.splitlines()[-1].split())
    return user + system, sum(children)


def _missed(exports: list[dict], shelf: Shelf, library: str) -> list[dict]:
    names_at: dict[object, set[str]] = defaultdict(set)  # by a file and line, and by a page
    for page in (page for page in shelf.pages(library) if page.page.startswith("api/")):
        lines = shelf.read(f"{library}/{page.page}").split("\n")
        starts = [node.start for node in parse("\n".join(lines)).nodes]
        texts = ["\n".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]
        for section, text in zip(shelf.toc(library, page.page), texts, strict=True):
            if parts := _SECTION.match(text):
                names = [section.headings[-1], *re.findall(r"`(.+?)`", parts[2] or "")]
                short = {name.rpartition(".")[2] for name in names} | set(names)
                if link := _LINK.search(section.url):
                    names_at[f"{link[1]}/{link[2]}", int(link[3])] |= short
                if len(section.headings) == 2 or section.headings[1:-1] == (library,):  # as express.json is
                    names_at[page.page] |= short | ({"default"} if "`import " in text else set())

    def has_section(export: dict) -> bool:
        at_line = set().union(*(names_at[tuple(place)] for place in export["places"]))
        is_nameless = export["name"] == "default" and at_line
        return bool(is_nameless) or export["name"] in at_line | names_at[f"api/{export['entry']}.md"]

    return [export for export in exports if not has_section(export)]
