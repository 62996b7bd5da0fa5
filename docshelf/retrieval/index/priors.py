"""What a passage is, whatever the question: a guide, a definition, or a note about the project."""

import re
from collections.abc import Iterator, Sequence

from docshelf.retrieval.index.passages import Chunk

GUIDE, CHANGELOG, PROJECT, NEWS, REFERENCE = range(5)  # kinds of page

_CHANGELOG_PATH = re.compile(
    r"change.?logs?\b|release.?notes|what.?s.?new|doc(?:ument)?.?history", re.IGNORECASE
)
_VERSION_HEADING = re.compile(
    r"\W*(?:(?:version|release) |[\w-]+ (?=v))?v?\d+\.\d+(?:\.?\w+){0,3}\W*(?:$|\d{2}|unreleased|\w+ \d)",
    re.IGNORECASE,
)
_VERSIONS_IN_A_CHANGELOG = 5
_PROJECT_PATH = re.compile(r"\bcontribut|code.of.conduct|\b(?:licen[sc]e|authors)(?:\.\w+)?$", re.IGNORECASE)
_NEWS_PATH = re.compile(
    r"(?:^|/)(?:blogs?|_posts|news|announcements?)/|(?:^|/)(?:announc\w+-[^/]*|20\d\d[-/]\d\d[-/]\d\d\b.*)$"
    r"|(?:^|/)releases?/v?\d",
    re.IGNORECASE,
)
_REFERENCE_PATH = re.compile(r"(?:^|/)(?:api|_modules)/")
_ASKS_FOR = {
    CHANGELOG: re.compile(
        r"change ?log|release notes|what.?s new|deprecat|breaking|since when|when (?:was|were|did)"
        r"|(?:which|what|latest) (?:version|release)"
        r"|(?:added|removed|changed|introduced|fixed|new) (?:in|since|between)|\d\.\d+\.\d",
        re.IGNORECASE,
    ),
    PROJECT: re.compile(r"contribut|pull request|licen[sc]e|conduct|maintainer|from source", re.IGNORECASE),
    NEWS: re.compile(r"blog|announc", re.IGNORECASE),
}

_RELEASE = re.compile(
    r"(?<![\w.])v?(\d+\.\d+(?:\.?\w+){0,3}(?:-(?:alpha|beta|rc|next|canary)[.\d]*+)?)", re.IGNORECASE
)
_ABOUT_A_RELEASE = re.compile(
    r"chang|releas|\b(?:new|fix\w*|added|removed|deprecated|breaking)\b", re.IGNORECASE
)
_QUOTES = "\"'`“”‘’„«»"

_NAME = r"[A-Za-z_][\w.\-]*(?:\+\+|#(?!\w))?"
_NAMED_HEADING = re.compile(rf"(?:[a-z]+ )?[-.@]{{0,2}}({_NAME})(?:$|\(|:| [<\[=A-Z]+\b)")
_ENTRY_POINT = re.compile(r"^@?(?:[\w.-]++/)++(?=[\w-]++\.\S++$)")  # the hono/ of hono/jsx.Fragment
_NAMED_LINE = re.compile(
    rf"^ *(?:[-*+|] +)?(?:`-(\w)`, )?(?:`[-.]{{0,2}}|--)({_NAME})[^`\n]{{0,80}}`?(?: *[:|(–—-]|$)",
    re.MULTILINE,
)
_IDENTIFIER = re.compile(
    rf"(?<![\w.\-])(?:--|`){_NAME}|(?<![\w.\-])(?=[\w.\-]{{0,80}}?(?:_|\w\.[A-Za-z]|[a-z][A-Z]|\w\(|\w\+\+|\b\w#)){_NAME}"
)
_SINGLE_NAME = re.compile(rf"[\s\"'`@.\-]*({_NAME})(?:\(.*)?[\s\"'`?]*")


def page_kind(path: str, chunks: Sequence[Chunk]) -> int:
    titles = {title for chunk in chunks for title in chunk.headings}
    versions = sum(bool(_VERSION_HEADING.match(title)) for title in titles)
    if versions >= _VERSIONS_IN_A_CHANGELOG or _CHANGELOG_PATH.search(path):
        return CHANGELOG
    kinds = ((PROJECT, _PROJECT_PATH), (NEWS, _NEWS_PATH), (REFERENCE, _REFERENCE_PATH))
    return next((kind for kind, pattern in kinds if pattern.search(path)), GUIDE)


def beside_the_point(question: str) -> list[bool]:
    """For each kind of page, whether this question is unlikely to be after it."""
    asked = {kind for kind, asks in _ASKS_FOR.items() if asks.search(question)}
    asked |= {GUIDE, REFERENCE, *[NEWS] * (CHANGELOG in asked)}  # announcements tell what is new, too
    return [kind not in asked for kind in range(REFERENCE + 1)]


def defined_names(chunk: Chunk, opens_section: bool) -> Iterator[tuple[str, float]]:
    """The names that a passage is the definition of, and how surely.

    They are its heading's, the number of the release whose notes it is in, its list items', and the
    others under which an API object is exported.
    """
    title = _ENTRY_POINT.sub("", chunk.headings[-1]) if opens_section and chunk.headings else ""
    if named := _NAMED_HEADING.match(title):
        parts = _plain(named[1]).split(".")[-8:]
        # People leave out the module, and sometimes the class.
        yield from ((".".join(parts[n:]), 1.0 if n < 2 else 0.8) for n in range(len(parts)))
    for title in chunk.headings:
        if (_VERSION_HEADING.match(title) or _CHANGELOG_PATH.search(title)) and (
            release := _RELEASE.search(title)
        ):
            yield release[1].lower(), 1.0
    for part in chunk.parts:
        if part.lstrip().startswith("Also exported as `"):
            yield from ((_plain(name), 1.0) for name in part.split("`")[1::2])
        elif "```" not in part:
            yield from ((_plain(name), 0.6) for names in _NAMED_LINE.findall(part) for name in names if name)


def asked_names(question: str) -> tuple[list[str], bool]:
    """The identifiers in a question, and whether it is after nothing but their definitions."""
    releases = [
        release[1].lower()
        for release in _RELEASE.finditer(question)
        if release[0] == question.strip(" ?")
        or (release.start() and question[release.start() - 1] in _QUOTES)
    ]
    if releases := releases or (
        _RELEASE.findall(question.lower()) if _ABOUT_A_RELEASE.search(question) else []
    ):
        return releases, True
    if single := _SINGLE_NAME.fullmatch(question):
        return [_plain(single[1])], True
    return list({_plain(name) for name in _IDENTIFIER.findall(question)}), False


def _plain(name: str) -> str:
    """A single letter keeps its case: -v is not -V."""
    name = name.strip("`-.")
    return name if len(name) == 1 else name.lower()
