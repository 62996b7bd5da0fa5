"""Question sets on real packages, built from the registries: python -m bench.package_sets FOLDER [NAME...]

The repository holds the questions, and of each answer only where it begins and ends: see questions/README.md.
"""

import argparse
import json
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from docshelf import Shelf

OPEN = {
    "alembic": "pypi:alembic==1.14.1",
    "coverage": "pypi:coverage==7.6.10",
    "fastify": "npm:fastify@5.2.1",
    "pino": "npm:pino@9.6.0",
}
SEALED = {
    "npm": "npm:npm@10.9.2",
    "pymdown-extensions": "pypi:pymdown-extensions==10.14.3",
    "scrapy": "pypi:scrapy==2.12.0",
    "undici": "npm:undici@7.3.0",
}
QUESTIONS = Path(__file__).parent / "questions"
# Well above any labelled passage. A longer match means that its real end is gone, and a later one was found.
MOST_WORDS = 200
_LINK_TARGET_OR_WORD = re.compile(r"(?<=\])(?:\([^)\s]*\)|\[[^\]\s]*\])|([^\W_]+)")


class LocatorError(Exception):
    """A gold passage cannot be told from its first and last words."""


def build(name: str, scratch: Path) -> Path:
    """Write a set to scratch/NAME. Its library is added to scratch/shelf, without embedding."""
    with Shelf(scratch / "shelf") as shelf:
        shelf.add((OPEN | SEALED)[name], name=name, embed=False, follow=False)
        pages = {page.page: shelf.read(page.ref) for page in shelf.pages(name)}
    labels = QUESTIONS / ("open" if name in OPEN else "sealed") / f"{name}.jsonl"
    rows = [json.loads(line) for line in labels.read_bytes().splitlines()]
    questions = [_resolved_question(row, pages) for row in rows]

    folder = scratch / name
    shutil.rmtree(folder / "docs", ignore_errors=True)
    for page, text in pages.items():
        file = folder / "docs" / markdown_path(page)
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as output:
            output.write(text.encode())
    _write_rows(folder / "questions.jsonl", questions)
    _write_rows(folder / "also.jsonl", ({"id": row["id"], "also": row["also"]} for row in rows))
    return folder


def markdown_path(page: str) -> str:
    """A stored page's path in a set's docs/. Every stored page is Markdown, whatever it was made from."""
    return page if page.endswith(".md") else f"{page}.md"


def words(text: str) -> list[re.Match[str]]:
    return [match for match in _LINK_TARGET_OR_WORD.finditer(text) if match[1]]


def locate(text: str, first: str, last: str) -> str:
    """The text from the only place with the words of `first`, through the next with those of `last`."""
    found = words(text)
    folded = [word[0].casefold() for word in found]
    opening, closing = ([word[0].casefold() for word in words(each)] for each in (first, last))
    starts = [at for at in range(len(folded)) if folded[at : at + len(opening)] == opening]
    if len(starts) != 1:
        raise LocatorError(f"{first!r} is in {len(starts)} places")
    start = starts[0]
    for end in range(start + max(len(opening), len(closing)), min(start + MOST_WORDS, len(folded)) + 1):
        if folded[end - len(closing) : end] == closing:
            return text[found[start].start() : found[end - 1].end()]
    raise LocatorError(f"{last!r} is not within {MOST_WORDS} words of {first!r}")


def _resolved_question(row: dict, pages: Mapping[str, str]) -> dict:
    try:
        gold = [_resolved_place(place, pages) for place in row["gold"]]
    except LocatorError as error:
        raise LocatorError(f"{row['id']}: {error}") from None
    return {"id": row["id"], "question": row["question"], "kind": row["kind"], "gold": gold}


def _resolved_place(place: dict, pages: Mapping[str, str]) -> dict:
    page = place["page"]
    if page not in pages:
        raise LocatorError(f"there is no page {page}")
    text = locate(pages[page], place["first"], place["last"])
    others = [_resolved_place(other, pages) for other in place.get("also", [])]
    return {"path": markdown_path(page), "page": page, "text": text} | ({"also": others} if others else {})


def _write_rows(file: Path, rows: Iterable[dict]) -> None:
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.package_sets", description="Build question sets.")
    parser.add_argument("scratch", type=Path, metavar="FOLDER")
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    args = parser.parse_args()
    if unknown := set(args.names) - {*OPEN, *SEALED}:
        parser.error(f"no such set: {', '.join(sorted(unknown))}. There are {', '.join(OPEN | SEALED)}")
    for name in args.names or OPEN | SEALED:
        print(build(name, args.scratch))


if __name__ == "__main__":
    main()
