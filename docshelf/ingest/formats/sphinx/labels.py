"""What cross-references can name, across all pages of a source, and where each name leads."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from docshelf.decoding import decode
from docshelf.errors import DocshelfError
from docshelf.fences import outside_code
from docshelf.ingest.file_tree import Files
from docshelf.ingest.formats.sphinx.roles import HEADING, heading_text, section_id
from docshelf.ingest.formats.suffixes import format_of
from docshelf.text import slug

_LABEL = re.compile(r"\n *+(?:\.\. _`?([^:`\n]{1,200})`?:|\(([^()\n]{1,200})\)=)[ \t]*+(?=\n)")
# What may stand between a label and its heading: blank lines, index entries, markers and an overline.
_GAP = re.compile(
    r"(?:[ \t]*+\n|\.\. (?:index|(?:py:)?(?:current)?module|highlight)::.*+\n(?:[ \t]+\S.*+\n)*+"
    r"|([=\-~*#^+\"'`])\1{2,}+ *+\n)*+"
)
_API_OBJECT = re.compile(r"\n::: +([A-Za-z_][\w.]*+)")
_OWN_ID = re.compile(r"\{:? ?#([^\s{}]+)[^{}]*+\}\s*$")
_LINK_TARGET = re.compile(r"\]\([^()]*+\)")


class TitleTable(dict[str, str]):
    """`Titles` that can be sent to another process."""

    def __call__(self, label: str) -> str:
        return self.get(label, "")


class _Heading(NamedTuple):
    start: int
    title: str
    anchor: str


def section_titles(files: Files) -> dict[str, str]:
    """The table behind `Titles`. A label is in lower case."""
    titles: dict[str, str] = {}
    folders = defaultdict(list)
    is_mkdocs = any(path.endswith(("mkdocs.yml", "mkdocs.yaml")) for path in files.paths)
    for path in sorted(files.paths):
        if (format := format_of(path)) in ("rst", "markdown", "text", "notebook"):
            folders[f"{posixpath.dirname(path)}/"].append(posixpath.basename(path))
        if format in ("rst", "markdown", "text"):
            with suppress(DocshelfError):  # it is reported when it is read as a page
                text = f"\n{decode(files.read(path) or b'')}\n"
                for name, title, anchor in _names(text, format == "markdown", is_mkdocs):
                    titles.setdefault(name, f"{title} <{path}#{anchor}>")
    return titles | {folder: "\n".join(names) for folder, names in folders.items()}


def _names(text: str, is_markdown: bool, is_mkdocs: bool) -> Iterator[tuple[str, str, str]]:
    has_ids = is_markdown and (is_mkdocs or "{#" in text)
    headings = list(_headings(text, is_markdown)) if has_ids or _LABEL.search(text) else []
    yield from _labelled(text, headings)
    if is_markdown:
        yield from ((f"#{name}", "", name) for name in _API_OBJECT.findall(text))
    if has_ids:
        yield from ((f"#{heading.anchor}", heading.title, heading.anchor) for heading in headings)


def _labelled(text: str, headings: list[_Heading]) -> Iterator[tuple[str, str, str]]:
    """A label that marks no heading leads to the section that it is in, and has no title."""
    waiting: list[str] = []
    for label in _LABEL.finditer(text):
        waiting.append((label[1] or label[2]).lower())
        end = gap.end() if (gap := _GAP.match(text, label.end())) else label.end()
        if not _LABEL.match(text, end - 1):
            number = bisect_left(headings, (end,))
            if number < len(headings) and headings[number].start == end:
                _, title, anchor = headings[number]
            else:
                nested = HEADING.match(text, end)  # in a block of the other markup
                title = heading_text(nested) if nested else ""
                anchor = headings[number - 1].anchor if number else ""
            yield from ((name, title, anchor) for name in waiting)
            waiting = []


def _headings(text: str, is_markdown: bool) -> Iterator[_Heading]:
    """Each with the anchor that it has when stored."""
    if is_markdown:
        lines = text.split("\n")
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        marked = (HEADING.match(text, starts[n]) for n, line in outside_code(lines, 0) if line[:1] == "#")
    seen: Counter[str] = Counter()
    for heading in filter(None, marked) if is_markdown else HEADING.finditer(text):
        title, own = heading_text(heading), _OWN_ID.search(heading[0])
        words = _LINK_TARGET.sub("", title)
        anchor = own[1] if own else slug(words) if heading[1] else section_id(words)
        if anchor in seen:
            anchor = slug(words)
        seen[anchor] += 1
        yield _Heading(
            heading.start(), title, anchor if seen[anchor] == 1 else f"{anchor}-{seen[anchor] - 1}"
        )
