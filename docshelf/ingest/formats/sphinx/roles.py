"""Sphinx roles, as reStructuredText and MyST both use them."""

import posixpath
import re

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion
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
    if name in ("ref", "numref", "any") and not title and (found := section_title(target, conversion)):
        return found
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
    return writing.escape(title) or page_title(target, conversion) or writing.escape(target)


def section_title(label: str, conversion: Conversion) -> str:
    conversion.grow(len(title := conversion.titles(label.lower())))
    return title


def page_title(target: str, conversion: Conversion) -> str:
    if target not in conversion.page_titles:
        conversion.page_titles[target] = _read_title(target, conversion)
    conversion.grow(len(title := conversion.page_titles[target]))
    return title


def _read_title(target: str, conversion: Conversion) -> str:
    suffixes = dict.fromkeys(("", posixpath.splitext(conversion.path)[1], ".rst", ".md"))
    for suffix in suffixes:
        if (suffix or "." in posixpath.basename(target)) and (page := conversion.find(target + suffix)):
            title, body = split_front_matter(page.text[:_TITLE_WITHIN])
            return heading_text(found) if (found := HEADING.search(body)) else title
    return ""


def heading_text(heading: re.Match[str]) -> str:
    """The words of a match of HEADING, as Markdown."""
    return as_plain_text(heading[1] or heading[2]).replace("``", "`").strip()
