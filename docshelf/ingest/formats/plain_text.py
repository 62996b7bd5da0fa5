"""Plain text, which may be Markdown or reStructuredText under another suffix."""

import re
from collections.abc import Iterator

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion, Converted

# Each pattern starts with a fixed character, which makes a search many times as fast.
_RST_BLOCK = re.compile(r"\n\.\. (?:[\w:-]+::|_[\w -]+:)")
_RST_ROLE = re.compile(r":(?:ref|doc|class|func|meth|mod):`")
_RST_LITERAL = re.compile(r"``(?<![`\w]``)[^`\s][^`\n]{0,200}+``(?!`)")
_UNDERLINE = re.compile(r"\n(?:={3,}+|-{3,}+|~{3,}+)\n")
_FENCE = re.compile(r"\n```[^`\n]*+\n")
_HEADING = re.compile(r"#(?<=\n\n#)#{1,5} \w.*\n\n")
_TITLE = re.compile(r"# \w.*\n\n(?!#)")
_ASCIIDOC_TITLE = re.compile(r"= \w.*(?<!=)\n")
_ASCIIDOC_CODE = re.compile(r"\[(?<=\n\[)source\b.*\]\n----")
_READS_TEXT_FILES = re.compile(r"^source_suffix\b[^#]{0,100}?['\"]\.txt['\"]", re.M)

# Underlined titles stay headings. A comment sign does not start one, and nothing starts a hidden block.
_BLOCK_START = re.compile(
    r"^((?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t])*+)"
    r"(?=#{1,6}(?:\s|$)|<[A-Za-z/!?]|~~~|`{3,}+[^`\n]*+$|\[[^\[\]]{1,999}+\]:)",
    re.M,
)
_MAY_START_BLOCK = re.compile(r"\n[-*+>\d.) \t]*+[#<~`\[]")
_SUSPECTS = {
    # Not a plain <placeholder> that follows a word, as most do: it stays as it is.
    "<": re.compile(
        r"<(?!(?:(?<=[a-z]<)|(?<=[a-z][ =]<)|(?<=[a-z] \[<)|(?<=[a-z]\[=<))(?![bh]r|wbr)[a-z][\w-]*+>"
        r"(?![\w<*`\[]|[^<>\n]*+>))"
    ),
    "\\": re.compile(r"\\(?![^\W_]| )"),
    "&": re.compile(r"&#?\w{2,8};"),
    "]": re.compile(r"\](?:[(:]|\[\w++\.)"),
    "#": re.compile(r"#(?!\S)"),
    "*": re.compile(r"\*\*/"),
    "~": re.compile(r"~~~"),
    "`": re.compile(r"```"),
}
_ANY_SUSPECT = re.compile("|".join(pattern.pattern for pattern in _SUSPECTS.values()))
_AT_THE_MARGIN = re.compile(r"\n\n(?=[^ \t\n])")  # where every list, quotation and code block has ended
_STRUCTURE = re.compile(r"\n(?:[ \t]*+(?:[>\n]|[-*+=_|:][-*=_|: \t\n]|[-*+=]\Z|\d{1,9}[.)]\s))")
_MARKER = re.compile(r" {0,3}(?:> ?|([-*+]|\d{1,9}[.)])(?: {1,4}(?! )| |$))")
_RULE = re.compile(r" {0,3}([-*_])(?: *+\1){2,}+ *+")
_SETEXT = re.compile(r" {0,3}(?:=++|-++) *+")
_DEEPEST = 20


def convert(text: str, conversion: Conversion) -> Converted:
    if format := _real_format(f"\n{text}", conversion):
        return conversion.formats(format).convert(text, conversion)
    parts, done = [], 0
    for start, end in _suspect_stretches(text):
        parts += [text[done:start], _escaped(text[start:end])]
        done = end
    return conversion.result("".join(parts) + text[done:])


def _real_format(text: str, conversion: Conversion) -> str:
    """A page in one markup may show another, so the marks are counted."""
    fences = len(_FENCE.findall(text)) if "```" in text else 0
    if _RST_BLOCK.search(text) or _RST_ROLE.search(text):
        marks = len(_RST_BLOCK.findall(text)) + len(_RST_ROLE.findall(text)) if fences else 1
        return "rst" if marks > 2 * fences else "markdown"
    if _ASCIIDOC_TITLE.match(text, 1) or _ASCIIDOC_CODE.search(text):
        return "asciidoc"
    if fences or _HEADING.search(text) or _TITLE.match(text, 1):
        return "markdown"
    if _RST_LITERAL.search(text) and 8 * len(_RST_LITERAL.findall(text)) > text.count("`"):
        return "rst" if _UNDERLINE.search(text) else ""
    settings = conversion.site_file("conf.py", "asciidoc.conf")
    if settings and settings.path.endswith(".conf"):
        return "asciidoc"
    return "rst" if settings and _READS_TEXT_FILES.search(settings.text) else ""


def _suspect_stretches(text: str) -> Iterator[tuple[int, int]]:
    """The parts that may hold markup. Each can be read without what comes before it."""
    found = (pattern.finditer(text) for mark, pattern in _SUSPECTS.items() if mark in text)
    end = 0
    for position in sorted(match.start() for matches in found for match in matches):
        if position >= end:
            start = position
            while (start := text.rfind("\n\n", end, start + 1)) >= 0 and text[start + 2] in " \t\n":
                pass
            start = max(start + 2, end) if start >= 0 else end
            end = following.start() if (following := _AT_THE_MARGIN.search(text, position)) else len(text)
            yield start, end


def _escaped(stretch: str) -> str:
    if not stretch[0].isspace() and not _STRUCTURE.search(f"\n{stretch}"):
        return _escaped_paragraph(stretch)
    lines = stretch.split("\n")
    for start, end in _paragraphs(stretch.expandtabs(4).split("\n")):
        if _ANY_SUSPECT.search(paragraph := "\n".join(lines[start:end])):
            lines[start:end] = _escaped_paragraph(paragraph).split("\n")
    return "\n".join(lines)


def _escaped_paragraph(text: str) -> str:
    text = writing.escape(text, is_whole=True)
    return _BLOCK_START.sub(r"\1\\", text) if _MAY_START_BLOCK.search(f"\n{text}") else text


def _paragraphs(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The lines of each, as in CommonMark. What is indented is code, in which a backslash would show."""
    around: list[int] = []  # the width of each open list item, or 0 for a quotation
    start: int | None = None
    was_empty_item = False
    for number, line in enumerate(lines):
        if was_empty_item and not line.strip(" "):
            around.pop()
        depth, line = _within(around, line) if around else (0, line)
        opened: list[int] = []
        goes_on = start is not None and depth == len(around)
        is_underline = goes_on and _SETEXT.fullmatch(line)
        while not (is_rule := is_underline or _RULE.fullmatch(line)) and (marker := _MARKER.match(line)):
            line_rest = line[marker.end() :]
            is_empty = not line_rest.strip(" ")
            cannot_interrupt = marker[1] and (is_empty or marker[1][:-1] not in ("", "1"))
            if (goes_on and not opened and cannot_interrupt) or depth + len(opened) >= _DEEPEST:
                break
            opened.append(0 if not marker[1] else marker.end(1) + 1 if is_empty else marker.end())
            line = line_rest
        is_text = bool(line.strip(" ")) and not is_rule
        was_empty_item = bool(opened and opened[-1] and not line.strip(" "))
        if start is not None:
            if is_text and not opened:
                continue
            yield start, number
        around[depth:] = opened
        start = number if is_text and not line.startswith("    ") else None
    if start is not None:
        yield start, len(lines)


def _within(around: list[int], line: str) -> tuple[int, str]:
    """How many of the open items and quotations a line is in, and the rest of it."""
    for depth, width in enumerate(around):
        if width and not line[:width].strip(" "):
            line = line[width:]
        elif not width and (bare := line.lstrip(" ")).startswith(">"):
            line = bare[1:].removeprefix(" ")
        else:
            return depth, line
    return len(around), line
