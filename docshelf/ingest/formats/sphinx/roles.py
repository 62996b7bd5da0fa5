"""Sphinx roles, as reStructuredText and MyST both use them."""

import posixpath
import re

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion
from docshelf.ingest.formats.cross_links import cross_link
from docshelf.ingest.formats.front_matter import split_front_matter

_LITERAL = {"code", "literal", "file", "samp", "kbd", "command", "program", "math", "regexp", "mimetype"}
_PROSE = {"ref", "numref", "term", "abbr", "dfn", "guilabel", "menuselection", "sub", "sup", "subscript"}
_PROSE |= {"superscript", "emphasis", "strong", "title-reference", "t", "cite"}
_NUMBERED = {"pep": "PEP ", "rfc": "RFC ", "issue": "#", "pr": "#", "ticket": "#", "cve": "CVE-"}
_ICONS = {"octicon", "fa", "fas", "fab", "far", "material-regular", "material-outlined"}
_ROLE = re.compile(r"[:{]([\w:-]{1,40})[:}]`([^`]{1,500})`")
HEADING = re.compile(
    r"""^(?:#{1,6} +(.{1,300})| *+(?=\W{0,9}\w)(.{1,300}+)\n([=\-~*#^+"'`])\3\3++ *)$""", re.M
)
_TITLE_CELL = re.compile(r'"(# [^"\\]++)')
_ATTRIBUTES = re.compile(r"\{:? ?[#.][^{}]*+\}\s*$")
_TITLE_WITHIN = 4000


def split_title(text: str) -> tuple[str, str]:
    """The two parts of `Title <target>`. The title is empty if there is only a target."""
    title, bracket, target = text.rpartition("<")
    if bracket and text.endswith(">") and title.strip():
        return title.strip(), target[:-1]
    return "", text


def role(name: str, text: str, conversion: Conversion) -> str:
    name, text = name.rpartition(":")[2].lower(), writing.one_line(text)
    if name in _LITERAL:
        return writing.code_span(text)
    if name in _ICONS:
        return ""
    title, target = split_title(text)
    if name == "doc":
        return page_link(title, target, conversion)
    if name in ("ref", "numref", "any"):
        own_title, path, anchor = labelled(target.lower(), conversion)
        if path:
            shown = writing.escape(title) or own_title or writing.escape(target)
            return cross_link(shown, conversion.path, path, anchor)
    if name in _NUMBERED:
        return writing.escape(title or _NUMBERED[name] + target)
    if name in _PROSE or name.startswith("bdg"):
        return writing.escape(title or target)
    if not title:
        title = target.lstrip("!")
        title = title[1:].rpartition(".")[2] if title.startswith("~") else title.removeprefix(".")
        if name in ("func", "meth") and not title.endswith(")"):
            title += "()"
    return writing.code_span(title)


def as_plain_text(text: str) -> str:
    """Text with each role replaced by its words, for a code block that may hold roles."""
    return _ROLE.sub(lambda match: next(filter(None, split_title(match[2])), ""), text)


def page_link(title: str, target: str, conversion: Conversion) -> str:
    """A link to another page of the site, under that page's own title unless one is given."""
    if "://" in target:
        return writing.link(writing.escape(title or target), target)
    own_title, path = linked_page(target, conversion)
    return cross_link(writing.escape(title) or own_title or writing.escape(target), conversion.path, path)


def labelled(name: str, conversion: Conversion) -> tuple[str, str, str]:
    """The title, path and anchor that a name of `Titles` stands for. Each may be empty."""
    conversion.grow(len(found := conversion.titles(name)))
    title, _, place = found.removesuffix(">").rpartition(" <")
    path, _, anchor = place.rpartition("#")
    return title, path, anchor


def linked_page(target: str, conversion: Conversion) -> tuple[str, str]:
    """Its title and path."""
    if target not in conversion.linked_pages:
        conversion.linked_pages[target] = _read_page(target, conversion)
    conversion.grow(sum(map(len, conversion.linked_pages[target])))
    return conversion.linked_pages[target]


def _read_page(target: str, conversion: Conversion) -> tuple[str, str]:
    for suffix in dict.fromkeys(("", posixpath.splitext(conversion.path)[1], ".rst", ".md", ".ipynb")):
        if (suffix or "." in posixpath.basename(target)) and (page := conversion.find(target + suffix)):
            title, body = split_front_matter(page.text[:_TITLE_WITHIN])
            if page.path.endswith(".ipynb"):
                body = cell[1] if (cell := _TITLE_CELL.search(body)) else ""
            return heading_text(found) if (found := HEADING.search(body)) else title, page.path
    return "", ""


def heading_text(heading: re.Match[str]) -> str:
    """The words of a match of HEADING, as Markdown."""
    return _ATTRIBUTES.sub("", as_plain_text(heading[1] or heading[2])).replace("``", "`").strip()


def section_id(title: str) -> str:
    """The anchor that docutils gives a heading, from its Markdown."""
    from docutils.nodes import make_id

    return make_id(re.sub(r"\]\([^()\s]*+\)", "", title))
