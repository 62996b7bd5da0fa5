"""Whether `changes` holds, in 4,000 tokens, the breaking changes that a project's own notes list.

Each case says where its notes list them. The entries are taken from there by a Markdown parser and a search
for two strings, with none of the code that is measured. One is found if the text has its first ten words.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from bench.common import Bench
from docshelf import Shelf

COLUMNS = ("Upgrade", "Breaking changes listed", "Found", "Found whole", "Entries", "From outside the range")
_WORDS = 10


class Case(NamedTuple):
    package: str
    since: str
    until: str
    pages: str  # a pattern for the paths of the notes
    end: str  # the heading at which the notes of the range end, if they are followed by older ones
    listed_under: str  # a pattern for the headings and labels above a breaking change, or its own start


USED_IN_WRITING = (
    Case("pypi:urllib3", "1.26.18", "2.0.7", "docs/changelog.rst", "## 1.26.1", "> Removed >"),
    Case("pypi:pytest", "7.4.4", "8.0.2", "doc/en/changelog.rst", "## pytest 7.4.4", "> Breaking Changes >"),
    Case(
        "pypi:django",
        "4.2.16",
        "5.0.9",
        r"docs/releases/5\.0(\.\d)?\.txt",
        "",
        "> (Backwards incompatible changes|Features removed) in",
    ),
    Case("npm:express", "4.21.2", "5.1.0", "History.md", r"4.21.2 /|4.20.0 /", "> (breaking|remove): >"),
    Case("npm:react-router", "6.28.0", "7.1.0", "CHANGELOG.md", "## 6.28", "> Major Changes >"),
)
CHOSEN_AFTERWARDS = (
    Case("pypi:sphinx", "7.4.7", "8.0.2", "doc/changes.rst", "#+ Release 7.4.7", "> Incompatible changes >"),
    Case("pypi:cryptography", "41.0.7", "43.0.1", "docs/changelog.rst", "## 41.0", "BACKWARDS INCOMPATIBLE"),
    Case("npm:yargs", "15.4.1", "17.0.1", "CHANGELOG.md", r"#+ \[15\.", "BREAKING CHANGES >"),
    Case("npm:helmet", "4.6.0", "7.1.0", "CHANGELOG.md", "## 4.6.0", r"\*\*Breaking"),
    Case("npm:mocha", "7.2.0", "8.1.3", "CHANGELOG.md", "# 7.2.0", "Breaking Changes >"),
)


def measure(bench: Bench) -> Iterator[tuple[str, ...]]:
    with Shelf(bench.scratch / "upgrades") as shelf:
        for title, cases in (
            ("Used in writing it", USED_IN_WRITING),
            ("Chosen afterwards", CHOSEN_AFTERWARDS),
        ):
            counts = []
            for case in cases:
                counts.append(_count(shelf, case))
                yield _row(f"{case.package} {case.since} to {case.until}", *counts[-1])
            if counts:
                yield _row(f"**{title}**", *map(sum, zip(*counts, strict=True)))


def _row(title: str, listed: int, found: int, whole: int, entries: int, outside: int) -> tuple[str, ...]:
    return title, str(listed), f"{found / listed:.0%}", f"{whole / listed:.0%}", str(entries), str(outside)


def _count(shelf: Shelf, case: Case) -> tuple[int, int, int, int, int]:
    for version in (case.since, case.until):
        source = f"{case.package}{'==' if case.package.startswith('pypi:') else '@'}{version}"
        if not any(each.source == source for each in shelf.libraries()):
            shelf.add(source, embed=False, follow=False)
    label = shelf.library(source).label
    pages = [shelf.read(page.ref) for page in shelf.pages(label) if re.fullmatch(case.pages, page.page)]
    notes = "\n\n".join(re.split(f"(?m)^(?:{case.end})", page)[0] if case.end else page for page in pages)
    listed = [
        _words(text) for place, text in _items(notes) if re.search(case.listed_under, f"{place} > {text}")
    ]

    changes = shelf.changes(case.package, case.since, case.until)
    assert changes.tokens <= 4000
    told = _words(changes.text)
    found = [each for each in listed if _holds(told, each[:_WORDS])]
    whole = [each for each in found if _holds(told, each)]
    # With room for all, so that every entry which it would ever give is checked.
    entries = shelf.changes(case.package, case.since, case.until, budget=10**6).changelog
    in_range = _words(notes)
    outside = [
        each for each in entries if not _holds(in_range, _words(each.text.partition("\n")[0])[:_WORDS])
    ]
    return len(listed), len(found), len(whole), len(entries), len(outside)


def _items(markdown: str) -> Iterator[tuple[str, str]]:
    """The first paragraph of each list item, after the headings and labels above it."""
    tokens = MarkdownIt().parse(markdown)
    headings: dict[str, str] = {}
    parents: list[str] = []
    for position, token in enumerate(tokens):
        if token.type == "heading_open":
            headings = {tag: title for tag, title in headings.items() if tag < token.tag}
            headings[token.tag] = tokens[position + 1].content.partition(" {#")[0]
        elif token.type == "list_item_open":
            text = next((each.content for each in tokens[position:] if each.type == "inline"), "")
            is_label = bool(re.fullmatch(r"\w+:", text))
            # What is nested in an entry is a detail of it.
            if not is_label and all(re.fullmatch(r"\w+:", parent) for parent in parents):
                yield " > ".join(["", *headings.values(), *parents]), text
            parents.append(text)
        elif token.type == "list_item_close":
            parents.pop()


def _words(text: str) -> list[str]:
    """Without links' addresses, ticket numbers, commits and credits."""
    text = re.sub(
        r"\]\([^)\s]*\)|https?://\S+|(?:GH-?|#)\d+|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b|by @[\w-]+", " ", text
    )
    return [word for word in re.findall(r"[a-z0-9]+", text.lower()) if word != "closes"]


def _holds(words: list[str], phrase: list[str]) -> bool:
    return f" {' '.join(phrase)} " in f" {' '.join(words)} " or not phrase
