"""A page's meta description, where it says something of its own."""

import posixpath
import re
from html import unescape
from itertools import pairwise

from docshelf.decoding import declared_charset, decode
from docshelf.errors import FormatError
from docshelf.ingest.file_tree import Readable
from docshelf.ingest.formats import writing
from docshelf.ingest.formats.front_matter import with_description
from docshelf.ingest.formats.html import page as html_page

_LONGEST = 1000
_START_OF_PAGE = 6000  # characters, from which generators cut a description
_COPIED_SHARE = 0.7  # of its pairs of words
_WORD = re.compile(r"[^\W_]+")
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)|\{#[^\s{}]*+\}")
_TAG = re.compile(r"</?[a-z]++>")
_NEIGHBOURS = 3


def is_news(description: str, markdown: str) -> bool:
    """Whether it is more than the start of the page, which may have been cut short or lost its markup."""
    if (
        not (words := _WORD.findall(_TAG.sub("", unescape(description)).casefold()))
        or len(description) > _LONGEST
    ):
        return False
    text = "".join(_WORD.findall(_LINK_TARGET.sub("", markdown[:_START_OF_PAGE]).casefold()))
    pieces = list(map("".join, pairwise(words))) or words
    return sum(piece in text for piece in pieces) < _COPIED_SHARE * len(pieces)


def pattern_of(description: str, title: str) -> str:
    """What it has in common with other pages' if it is a slogan, or a form with a title filled in."""
    own = set(_WORD.findall(title.casefold()))
    return " ".join(word for word in _WORD.findall(description.casefold()) if word not in own)


def described(markdown: str, description: str) -> str:
    return with_description(markdown, {"description": writing.escape(description)})


def is_shared(page: html_page.HtmlPage, path: str, files: Readable) -> bool:
    """Whether the index, or one of the first pages that a file links to, is described in the same words."""
    links = (link.partition("#")[0] for link in ("index.html", *page.links) if ":" not in link)
    names = (link + "index.html" * link.endswith("/") for link in links if not link.startswith("/"))
    others = dict.fromkeys(
        posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names
    )
    near = [each for each in others if each != path and each.endswith(".html") and not each.startswith("..")]
    return any(page.description == _description_in(files.read(other) or b"") for other in near[:_NEIGHBOURS])


def _description_in(data: bytes) -> str:
    head = data.partition(b"</head>")[0]
    try:
        return html_page.read_page(html_page.parse(decode(head, declared_charset(head)))).description
    except FormatError:
        return ""
