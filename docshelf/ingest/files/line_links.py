"""Links to a line of a file, in the words of the host that shows it."""

import re
from collections.abc import Iterator, Mapping

from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.headings import parse
from docshelf.text import slug

# By the shape of a file's address: what asks for the source of a document, and what names a line.
_VIEWS = (
    (re.compile(r"https?://bitbucket\.org/[^/]+/[^/]+/src/"), "?mode=view", "#lines-"),
    (re.compile(r"https?://git\.sr\.ht/.+/item/"), "?view-source", "#L"),
    (re.compile(r"https?://[^/]+/.+/src/(tag|branch|commit)/"), "?display=source", "#L"),  # Gitea, Forgejo
    (re.compile(r"https?://[^/]+/.+/blob/"), "?plain=1", "#L"),  # GitHub, GitLab
    (re.compile(r"https://app\.unpkg\.com/.+/files/"), "", "#L"),
    (re.compile(r"file:.*\.(pyi?|[cm]?ts)$"), "", "#L"),
)
_RENDERED = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".rst", ".rest", ".adoc", ".asciidoc")
_NO_LINES = (".ipynb", ".pdf")
_RULE = re.compile(r"([=\-~*#^+\"'`:._])\1+\s*")
_MARKED = re.compile(r" {0,3}(?:#{1,6}|={1,6})[ \t]+(\S.*)")
_MARKUP = re.compile(r"\{[^{}]*\}\s*$|\]\([^()]*\)|:[\w:]+:(?=`)|\{[\w:]+\}(?=`)|<[^<>]*>(?=`)")


def line_link(url: str, line: int) -> str:
    """Lines count from 1. An address that is no view of a file, such as a release's page, stays as it is."""
    for shape, source, mark in _VIEWS:
        if shape.match(url) and line and not url.lower().endswith(_NO_LINES):
            return f"{url}{source if url.lower().endswith(_RENDERED) else ''}{mark}{line}"
    return url


def heading_links(text: str, sources: Mapping[str, str]) -> dict[str, str]:
    """By anchor, the sections of a page that its own address with that anchor would not lead to.

    `sources` has the text of the page's file, then of those that it includes, by their addresses.
    """
    own = next(iter(sources))
    written: dict[str, list[tuple[str, int, str]]] = {}
    for url, source in sources.items():
        for number, title in _headings_in(source):
            written.setdefault(_words(_MARKUP.sub("", title)), []).append((url, number, title))
    links, above = {}, own
    for node in parse(text).nodes:
        if not node.anchor:
            continue
        if not (found := written.get(_words(node.headings[-1]))):
            links[node.anchor] = above  # a directive made it, somewhere below the last heading
            continue
        url, number, title = found.pop(0)
        above = line_link(url, number)
        if url != own or not _has_anchors(url) or slug(title) != node.anchor:
            links[node.anchor] = above
    return links


def _has_anchors(url: str) -> bool:
    """Only these views are sure to make a heading's anchor as docshelf does."""
    is_slugged = url.lower().endswith(_RENDERED) and format_of(url) in ("markdown", "mdx", "rst")
    return is_slugged and ("/blob/" in url or "/src/tag/" in url or "/src/branch/" in url)


def _headings_in(source: str) -> Iterator[tuple[int, str]]:
    """What looks like a heading in any of the markups, with its line."""
    lines = source.split("\n")
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if marked := _MARKED.match(line[:500]):
            yield number, marked[1].rstrip().rstrip("#").rstrip()
        elif line.strip() and _RULE.fullmatch(below) and not _RULE.fullmatch(line):
            yield number, line[:500].strip()


def _words(title: str) -> str:
    return re.sub(r"[\W_]+", "", title).casefold()
