"""Docstrings in reStructuredText or Markdown, with Google or NumPy sections."""

import re
from dataclasses import replace
from functools import partial
from textwrap import dedent

from docshelf import fences
from docshelf.errors import FormatError
from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion

_LISTS = "Args|Arguments|Parameters|Params|Keyword Arg(?:ument)?s|Other Parameters|Attributes|Raises|Warns"
_PROSE = "Returns?|Yields?|Examples?|Notes?|Warnings?|See Also|References|Usage|Tip|Todo"
_GOOGLE = re.compile(rf"^({_LISTS}|{_PROSE}): *\n((?:\n*+ +\S.*\n)+)", re.M | re.I)
_NUMPY = re.compile(rf"^({_LISTS}|{_PROSE}) *\n-{{3,}} *\n((?:(?!.+\n-{{3,}} *\n).*\n)*)", re.M | re.I)
_ENTRY = re.compile(r"(\*{0,2}[\w.]++(?:, \*{0,2}\w++)*+)(?: \((.*?)\))?(?: ?:(?: +|$)(.*)|$)")
_RST = re.compile(r"^ *(?::\w[^:\n]*+:(?:\s|$)|\.\. |>>> |[-=~^]{3,}$)|::$|:`|`_|\\[* ]|\x08", re.M)
_FENCE = re.compile(r"^ *(?:```|!!! )", re.M)


def render(docstring: str, conversion: Conversion) -> str:
    inner = replace(conversion, files=None, api=None, in_docstring=True, language="python")
    text = docstring.encode(errors="replace").decode().replace("\0", "").replace("\r", "") + "\n"
    text = _NUMPY.sub(partial(_section, is_numpy=True), text)
    text = _GOOGLE.sub(partial(_section, is_numpy=False), text)
    try:
        if _RST.search(text) and not _FENCE.search(text):
            return inner.render("rst", text.replace("\x08", ""))
        from docshelf.ingest.formats.markdown import dialects

        return fences.close_last(dialects.flatten(text, inner))
    except (FormatError, RecursionError):
        return writing.fence(text)


def is_slow(docstring: str) -> bool:
    return bool(_RST.search(docstring))


def _section(match: re.Match[str], is_numpy: bool) -> str:
    """A section as a label and a list, which read the same in both markups."""
    title, body = match[1], dedent(match[2]).strip("\n")
    if re.fullmatch(_LISTS, title, re.I) or (is_numpy and title.lower().startswith(("return", "yield"))):
        entries = re.split(r"\n+(?=\S)", body)
        if _ENTRY.match(body.partition("\n")[0]) or is_numpy:
            body = writing.bullets(_entry(entry, is_numpy) for entry in entries)
    before = "" if match.string.endswith("\n\n", 0, match.start()) else "\n"
    after = "" if match.string.startswith("\n", match.end()) else "\n"
    return f"{before}**{title}**\n\n{body}\n{after}"


def _entry(text: str, is_numpy: bool) -> str:
    first, _, rest = text.partition("\n")
    if not (match := _ENTRY.fullmatch(first[:1000])) or len(first) > 1000:
        return f"{first}\n{dedent(rest)}".strip()
    kind, start = (match[3], "") if is_numpy else (match[2], match[3] or "")
    name = f"`{match[1]}`" + (f" ({kind})" if kind else "")
    description = f"{start}\n{dedent(rest)}".strip()
    return f"{name}: {description}" if description else name
