"""The sections of a library's migration guides that are about one upgrade."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from docshelf.changes.entries import tidied
from docshelf.changes.releases import NUMBER, ReleaseNumber, release_number
from docshelf.store.libraries import LibraryTables
from docshelf.store.library_row import LibraryRow
from docshelf.types import Node

_ABOUT_UPGRADING = re.compile(r"migrat|upgrad|(?<![a-z])porting|breaking.changes|transition", re.I)
_JUST_A_GUIDE = re.compile(
    r"\W*(?:\S+ )??(?:migration|migrating|upgrade|upgrading|porting|breaking.changes)"
    r"(?:.(?:guide|notes))?\W*",
    re.I,
)
_VERSION = re.compile(rf"(?<![\w./<=#-])(?P<v>v)?(?P<number>{NUMBER})(?!\w|\.\d)", re.I)
_LEADS = frozenset(
    {"to", "from", "in", "for", "version", "release", "->", "→", "=>", "-", "upgrading", "and"}
)
_IN_A_PATH = re.compile(r"(?:^|[/_-])(?:v|to[-_]|(?<=ng-)|(?<=ng/))(\d{1,3}(?:[._-]\d{1,3})?)(?=[/_.-])")
_INTRODUCTION = 1500  # characters


class GuidePart(NamedTuple):
    path: str
    node: Node
    text: str


class _GuideStep(NamedTuple):
    number: ReleaseNumber
    is_start: bool = False  # the guide names only the version that it leads away from

    def lies_within(self, since: ReleaseNumber, until: ReleaseNumber) -> bool:
        if self.is_start:
            has_left = self.number < until and not self.number.covers(until)
            return has_left and (since <= self.number or self.number.covers(since))
        return since < self.number and self.number.order[0] <= until.order[0]


def guide_parts(
    store: LibraryTables,
    library: LibraryRow,
    since: ReleaseNumber,
    until: ReleaseNumber,
    told: Collection[tuple[str, int]],
) -> Iterator[GuidePart]:
    """`told` are the path and first line of the sections that count as release notes."""
    names = {library.name.lower(), library.package.lower(), *re.split(r"[/@]", library.package.lower())} - {
        ""
    }
    for path in store.pages_titled(library, ("migrat", "upgrad", "porting", "breaking")):
        page = store.page(library, path)
        assert page
        lines = page.text.split("\n")
        nodes = [row.node for row in store.sections(library, path)]
        title = page.title or next((node.headings[0] for node in nodes if node.headings), "")
        is_guide = bool(_ABOUT_UPGRADING.search(f"{path} {title}"))
        steps = [_step_of(node.headings, names, is_guide) for node in nodes]
        whole = _step_of([title], names, is_guide) if is_guide else None
        if is_guide and not whole and not any(steps):
            whole = _step_of_page(path, title, page.text, names)
        for (node, following), step in zip(pairwise([*nodes, None]), steps, strict=True):
            assert node
            if (step := step or whole) and step.lies_within(since, until) and (path, node.start) not in told:
                own = lines[node.start + bool(node.headings) : following.start if following else len(lines)]
                if text := tidied("\n".join(own)):
                    yield GuidePart(path, node, text)


def _step_of(headings: Collection[str], names: Collection[str], is_guide: bool) -> _GuideStep | None:
    """Within a step, only a heading that speaks of upgrading starts another."""
    step = None
    for title in headings:
        speaks_of_it = bool(_ABOUT_UPGRADING.search(title))
        is_guide = is_guide or bool(_JUST_A_GUIDE.fullmatch(title))
        # In a guide, "1.x -> 2.0" is a step, and "Keep using V1 features" is not.
        words = set(re.findall(r"[a-z][\w@/-]*", _VERSION.sub("", title).lower()))
        is_a_step = is_guide and not step and words <= {*names, *_LEADS, "changes", "breaking"}
        if (speaks_of_it or is_a_step) and (named := list(_versions_in(title, names))):
            number, before = max(named)
            is_start = len(named) == 1 and bool(re.search(r"(?i)\bfrom\b(?!.*\bto\b)", before))
            # "Migration 2: the session" is a chapter.
            step = (
                step
                if step and not re.search(r"(?i)\b(?:to|from)\b|>|→", title)
                else _GuideStep(number, is_start)
            )
    return step


def _versions_in(text: str, names: Collection[str]) -> Iterator[tuple[ReleaseNumber, str]]:
    """Each that is the library's own, with the text before it. In "Python 3.8 to 3.12" neither is."""
    is_anothers = False
    for found in _VERSION.finditer(text):
        start = found.start()
        words = re.findall(r"[\w@/.-]+|→", text[max(0, start - 60) : start].lower().replace(">", "→"))
        word = words[-1] if words else ""
        is_marked = found["v"] or "." in found["number"]
        if word in names or (word in _LEADS and not is_anothers) or (not word and is_marked):
            if number := release_number(found["number"]):
                yield number, text[:start]
        elif found["v"] and _ABOUT_UPGRADING.search(word) and (number := release_number(found["number"])):
            yield number, text[:start]
        else:
            is_anothers = bool(is_marked)


def _step_of_page(path: str, title: str, text: str, names: Collection[str]) -> _GuideStep | None:
    """A guide with no version in its headings has one in its path, or in its opening words."""
    stem = path.rpartition("/")[2].rpartition(".")[0]
    if (found := _IN_A_PATH.findall(path)) and (number := release_number(re.sub("[_-]", ".", found[-1]))):
        return _GuideStep(number, "from" in stem and "to" not in re.split("[_-]", stem))
    if not (_JUST_A_GUIDE.fullmatch(title) or _JUST_A_GUIDE.fullmatch(stem)):
        return None
    named = [number for number, _ in _versions_in(text[:_INTRODUCTION].partition("```")[0], names)]
    return _GuideStep(max(named)) if named else None
