"""The pieces of Markdown that every format is written in."""

import re
from collections.abc import Iterable, Sequence

from docshelf.ingest.placeholders import CODE_SPAN, Placeholders
from docshelf.text import slug

_BACKTICKS = re.compile(r"`+")
_MAY_BE_MARKUP = re.compile(r"[<\\&\]]|\*\*/")
# Each but a code span is where a tag, escape, entity, link or bold glob would start. A URL may be a link.
_MARKUP = re.compile(
    rf"{CODE_SPAN}|<(?=[A-Za-z/!?])|\\(?=[!-/:-@\[-`{{-~]|$)|&(?=#?\w{{2,8}};)"
    r"|(?<=\])(?:\((?!https?://)|\[(?=\w++\.\w))|\*(?=\*/[^*\n]{0,300}+\*\*)"
)
_ADDRESS = re.compile(r"<(?:https?://|[\w.+-]++@)[^\s<>]++>")
_BLOCK_START = re.compile(r"^(?=#{1,6}(?:\s|$)|>|`{3,}+[^`\n]*$|~~~|[-=]+ *$|\[[^\[\]]{1,999}+\]:)", re.M)
_EMPHASIS = re.compile(r"(`++[^`]*+`+)|(?<![\w\\])_+(?=\w)")
_EMPHASIS_END = re.compile(r"_(?!\w)")
_FENCE_OR_HEADING = re.compile(r"^ *(?:```|#{1,6} )", re.M)
_NOT_PROSE = re.compile(r"```|[-*] |\d+\. |[#|]|\*\*")
_USABLE_ANCHOR = re.compile(r"[^\s{}]+")
_MAX_SPAN = 30
_PLAIN_LANGUAGES = {"default", "none", "text", "plaintext", "txt"}


def join(blocks: Iterable[str]) -> str:
    return "\n\n".join(block for block in blocks if block)


def one_line(text: str) -> str:
    return " ".join(text.split())


def indent(text: str, prefix: str) -> str:
    return "\n".join(line and prefix + line for line in text.split("\n")) if prefix else text


def escape(text: str, *, is_whole: bool = False) -> str:
    """Prose of which nothing is taken for markup, and so hidden.

    If it `is_whole`, a block and not a piece of one, its placeholders can be told and stay as they are.
    """
    if not _MAY_BE_MARKUP.search(text):
        return text
    placeholders = Placeholders(text)

    def escaped(mark: re.Match[str]) -> str:
        is_safe = is_whole and (placeholders.has_one_at(mark.start()) or _ADDRESS.match(text, mark.start()))
        return mark[0] if is_safe or mark["ticks"] else "\\" + mark[0]

    return _MARKUP.sub(escaped, text)


def paragraph(text: str) -> str:
    """Lines of which none starts a heading, quotation or code block."""
    if "\n" not in text and not _BLOCK_START.match(text):  # far quicker than a search
        return text
    return _BLOCK_START.sub(r"\\", text)


def code_span(code: str) -> str:
    code = one_line(code)
    if "`" not in code:
        return code and f"`{code}`"
    marker = _longer_than_backticks(code)
    return f"{marker} {code} {marker}"


def fence(code: str, language: str = "") -> str:
    if not code.strip():
        return ""
    marker = _longer_than_backticks(code) if "```" in code else "```"
    language = "" if language.lower() in _PLAIN_LANGUAGES else re.sub(r"[\s`]", "", language)
    body = code.lstrip("\n").rstrip()
    return f"{marker}{language}\n{body}\n{marker}"


def _longer_than_backticks(text: str) -> str:
    return "`" * (max(map(len, _BACKTICKS.findall(text))) + 1)


def label(text: str) -> str:
    """The title of an admonition, tab or card: set off, but not a heading."""
    text = one_line(text)
    return text if not text or "**" in text else f"**{text}**"


def titled(kind: str, title: str) -> str:
    """The label of an admonition of some kind, such as "warning", that may have its own title."""
    kind = kind.capitalize()
    if kind and title and not title.lower().startswith(kind.lower()):
        return label(f"{kind}: {title}")
    return label(title or kind)


def definition(term: str, description: str) -> str:
    """A term, and on the same line its description if that starts with prose."""
    if term and description and not _NOT_PROSE.match(description):
        return f"{label(term.rstrip(': '))}: {description}"
    return join([label(term), description])


def link(text: str, target: str) -> str:
    target = one_line(target)
    if not text or not target or text == target or target.lower().startswith(("#", "data:", "javascript:")):
        return text
    if " " in target or target.count("(") != target.count(")"):
        target = target.replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    return f"[{text}]({target})"


def image(description: str, source: str) -> str:
    """A picture with no description has nothing to read."""
    description = one_line(description)
    if not description or description == source or source.endswith("/" + description.rpartition("/")[2]):
        return ""
    linked = link(description := escape(description), source)
    return linked if linked == description else "!" + linked


def heading(level: int, text: str, anchor: str = "") -> str:
    text = one_line(text)
    if not text:
        return ""
    if _USABLE_ANCHOR.fullmatch(anchor) and anchor != slug(text):
        suffix = f" {{#{anchor}}}"
    else:
        suffix = " #" if text.endswith(" #") else ""  # a last "#" would be read as a closing mark
    if _EMPHASIS_END.search(text):  # as in __init__
        text = _EMPHASIS.sub(lambda match: match[1] or match[0].replace("_", r"\_"), text)
    return f"{'#' * min(level, 6)} {text}{suffix}"


def bullets(items: Iterable[str], start: int | None = None) -> str:
    """A list, numbered from `start` if there is one."""
    written = []
    for number, item in enumerate(filter(None, items), start or 0):
        marker = "- " if start is None else f"{number}. "
        written.append(marker + indent(item, " " * len(marker)).lstrip(" "))
    return ("\n\n" if any("\n\n" in item for item in written) else "\n").join(written)


def table(rows: Sequence[Sequence[str]], has_header: bool = True) -> str:
    rows = [row for row in rows if any(row)]
    width = max(map(len, rows), default=0)
    if width < 2 or any(_FENCE_OR_HEADING.search(cell) for row in rows for cell in row):
        return _table_as_blocks(rows, has_header and len(rows) > 1 and width > 1)
    header, body = (rows[0], rows[1:]) if has_header else ((), rows)
    lines = [[*header, *[""] * (width - len(header))], ["-"] * width, *body]
    return "\n".join("|" + "|".join(map(_cell, line)) + "|" for line in lines)


def _cell(text: str) -> str:
    text = one_line(text).replace("|", r"\|")
    return text + " " if text.endswith("\\") else text


def _table_as_blocks(rows: Sequence[Sequence[str]], has_header: bool) -> str:
    """A pipe table cannot hold code blocks, so the cells follow each other."""
    if has_header:
        return join([label(" / ".join(rows[0])), *(cell for row in rows[1:] for cell in row)])
    return join(cell for row in rows for cell in row)


def table_rows(rows: Iterable[Iterable[tuple[str, int, int]]]) -> list[list[str]]:
    """Cells, each with the columns and rows that it spans, laid out so that each stays in its column."""
    grid = []
    covered: dict[int, int] = {}  # by column: the last row that a cell above reaches down to
    for number, cells in enumerate(rows):
        row: list[str] = []
        for text, columns, height in cells:
            while covered.get(len(row), -1) >= number and len(row) < _MAX_SPAN:
                row.append("")
            for offset in range(min(max(columns, 1), _MAX_SPAN)):
                covered[len(row)] = number + height - 1
                row.append("" if offset else text)
        grid.append(row)
    return grid
