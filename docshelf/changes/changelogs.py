"""Finding the notes of each release among a library's pages, in whatever form they are kept."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from docshelf.changes.entries import NoteItem, pieces
from docshelf.changes.releases import NUMBER, ReleaseNumber, release_number
from docshelf.changes.wording import is_category
from docshelf.fences import outside_code
from docshelf.store.libraries import LibraryTables
from docshelf.store.library_row import LibraryRow
from docshelf.types import Node

_NOTES = r"change.?logs?|changes|history|news|releases?(?:.?notes?)?|rel.?notes|what.?s.?new|versions"
_PATH = re.compile(rf"(?<![a-z])(?:{_NOTES})(?![a-z])", re.I)
_HEADING = re.compile(rf"\W*(?:\w+ ){{0,2}}(?:{_NOTES})\W*", re.I)
_ANNOUNCEMENT = re.compile(r"(^|/)(announce\w*|blog|_?posts)/", re.I)
_OF_A_PACKAGE = re.compile(r"(?:^|/)(?:packages|libs|crates|plugins|examples)/(?:@[^/]+/)?([^/]+)/")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = rf"\d{{4}}[-/]\d\d?[-/]\d\d?|{_MONTH} \d\d?,? \d{{4}}"
_TITLE = re.compile(
    rf"\W*(?:(?:{_DATE})\W+)?"
    r"(?P<lead>(?:what.s new|new|changes|changed|changelog|release notes)(?: in| for)?:? )?"
    r"(?:(?P<name>[a-z@][\w./-]*?)(?:[ @-]|: ))??(?:(?:version|release)s?:? )?\[?(?:v\.? ?)?"
    rf"(?P<number>(?=\d+\.[\dx]){NUMBER})(?![\w]|\.\w)(?P<rest>.*)",
    re.I,
)
_SAYS_NOTES = re.compile(r"\W*(?:release|change.?log|changes)", re.I)
_AFTER_A_NUMBER = re.compile(rf"$|\s*[^\w\s]|\s+(?:\d|{_MONTH}|on |unreleased|yanked|final|lts)", re.I)
_NAMESAKES = 3  # headings with the same word before their number, which is then the project's name


class ReleaseSection(NamedTuple):
    """The lines below one heading, as far as the next."""

    release: ReleaseNumber
    path: str
    node: Node
    headings: tuple[str, ...]  # those below the release's own
    lines: tuple[int, int]


@dataclass
class Changelog:
    store: LibraryTables
    library: LibraryRow

    @cached_property
    def sections(self) -> list[ReleaseSection]:
        paths = self.store.written_pages(self.library)
        paths = [path for path in paths if _PATH.search(path) or re.match(r"(?i)(readme|index)\.", path)]
        paths = [path for path in paths if not _ANNOUNCEMENT.search(path)]
        packages = {path: found[1] for path in paths if (found := _OF_A_PACKAGE.search(path))}
        if len(set(packages.values())) > 1 or not self.library.package:
            paths = [path for path in paths if path not in packages or self._is_own_name(packages[path])]
        return [section for path in sorted(paths) for section in self._on_page(path)]

    @cached_property
    def releases(self) -> set[ReleaseNumber]:
        return {section.release for section in self.sections}

    def entries(
        self, is_wanted: Callable[[ReleaseSection], bool]
    ) -> Iterator[tuple[ReleaseSection, NoteItem]]:
        """The newest release first."""
        pages: dict[str, list[str]] = {}
        for section in sorted(filter(is_wanted, self.sections), key=lambda each: each.release, reverse=True):
            if section.path not in pages:
                pages[section.path] = self._lines(section.path)
            start, end = section.lines
            yield from ((section, piece) for piece in pieces(pages[section.path][start:end], start))

    def _lines(self, path: str) -> list[str]:
        page = self.store.page(self.library, path)
        return page.text.split("\n") if page else []

    def _is_own_name(self, word: str) -> bool:
        names = (self.library.name, self.library.package, self.library.package.rpartition("/")[2])
        return _letters(word) in {_letters(name) for name in names}

    def _on_page(self, path: str) -> list[ReleaseSection]:
        nodes = [row.node for row in self.store.sections(self.library, path)]
        is_changelog = bool(_PATH.search(path))
        titles = [node.headings[-1] if node.headings else "" for node in nodes]
        numbers = self._numbers(titles)
        if is_changelog and not any(numbers):
            return self._without_headings(path, nodes)
        releases = {title: number for title, number in zip(titles, numbers, strict=True) if number}
        found: list[ReleaseSection] = []
        current: ReleaseNumber | None = None
        for position, (node, title, number) in enumerate(zip(nodes, titles, numbers, strict=True)):
            if number and (is_changelog or any(map(_HEADING.fullmatch, node.headings))):
                current = number
            elif releases.keys().isdisjoint(node.headings) and not (is_changelog and is_category(title)):
                # Some tools give a patch release the level of its own "Bug Fixes".
                current = None
            elif re.match(r"(?i)\W*unreleased", title):
                current = None
            if current:
                outer = [n for n, each in enumerate(node.headings) if releases.get(each) == current]
                below = node.headings[outer[0] + 1 :] if outer else node.headings[-1:]
                end = nodes[position + 1].start if position + 1 < len(nodes) else node.end
                found.append(ReleaseSection(current, path, node, below, (node.start + 1, end)))
        return found

    def _numbers(self, titles: Sequence[str]) -> list[ReleaseNumber | None]:
        """Which of the titles are those of releases. "Python 3.8" and "1.2 Installing" are not."""
        matches = [_TITLE.fullmatch(title) for title in titles]
        names = Counter(match["name"] or "" for match in matches if match)
        usual = max(names, key=names.__getitem__, default="")

        def is_release(match: re.Match[str]) -> bool:
            name = match["name"] or ""
            if _SAYS_NOTES.match(match["rest"]) and not names[""]:
                return True
            is_usual = name == usual and names[name] >= _NAMESAKES
            if name and not is_usual and not self._is_own_name(name):
                return False
            is_whole = match["number"].count(".") > 1
            return is_whole or bool(_AFTER_A_NUMBER.match(match["rest"]) or _SAYS_NOTES.match(match["rest"]))

        return [release_number(match["number"]) if match and is_release(match) else None for match in matches]

    def _without_headings(self, path: str, nodes: Sequence[Node]) -> list[ReleaseSection]:
        """Each release is a line of plain text, or else the page's name is its number."""
        if not nodes:
            return []
        lines = self._lines(path)
        short = [(n, line) for n, line in outside_code(lines, 0) if 0 < len(line) < 80 and line[0] != " "]
        numbers = self._numbers([line.strip() for _, line in short])
        starts = [(n, number) for (n, _), number in zip(short, numbers, strict=True) if number]
        named = re.search(rf"(?:^|[/_-])v?((?=\d+\.\d){NUMBER})(?:/index)?\.[a-z]+$", path)
        if named and (number := release_number(named[1])):
            ends = [*(node.start for node in nodes[1:]), len(lines)]
            return [
                ReleaseSection(number, path, node, node.headings, (node.start + bool(node.headings), end))
                for node, end in zip(nodes, ends, strict=True)
            ]
        if not _HEADING.fullmatch(path.rpartition("/")[2].partition(".")[0]):
            return []
        ends = [*(start for start, _ in starts[1:]), len(lines)]
        return [
            ReleaseSection(number, path, _node_at(nodes, start), (), (start + 1, end))
            for (start, number), end in zip(starts, ends, strict=False)
        ]


def _node_at(nodes: Sequence[Node], line: int) -> Node:
    return next((node for node in reversed(nodes) if node.start <= line), nodes[0])


def _letters(name: str) -> str:
    return re.sub(r"[\W_]|^py(?:thon)?|\.?js$", "", name.lower())
