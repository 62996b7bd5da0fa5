"""The include lines of Markdown dialects."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from textwrap import dedent

from docshelf.ingest.formats import excerpts
from docshelf.ingest.formats.conversion import Conversion, Included
from docshelf.ingest.formats.fields import read_fields

_LONGEST_LINE = 1000
_SNIPPET = re.compile(r"""-+8<-+ +(["'])([^:"']+)(?::([^"']*))?\1""")
_MARKDOWN_INCLUDE = re.compile(r"\{!>? *+([^!\[]+)(?:\[ln:([\d,-]+)\] *)?!(?: *lines=([\d ,-]+))?\}")
_CODE_INCLUDE = re.compile(r"\{\* +(\S+) (.*)\*\}")
_VITEPRESS_CODE = re.compile(r"<<< +@?([^\s#{\[]*[./][^\s#{\[]*+)(?:#([\w-]+))?(?: ?\{.*?\})?(?: *\[.*\])?")
_VITEPRESS_INCLUDE = re.compile(r"<!-- *@include: *@?([^\s#{]+?)(?:#([\w-]+))?(?:\{(\d*),(\d*)\})? *-->")
_MDBOOK = re.compile(r"\{\{ *#(?:rustdoc_)?include +([^\s:}]+)(?::([^\s}]*))? *\}\}")
_PLAYGROUND = re.compile(r"\{\{ *#playground +([^\s:}]+)(?::([^\s}]*))?[^}]*\}\}")
_FUMADOCS = re.compile(r"<include\b[^<>]*+>([^<>#]+)(?:#([\w-]+))?</include>")
_FENCE_FILE = re.compile(r"""\sfile=["']?(?:<rootDir>)?([./][^\s"'#]++)(?:#L(\d+)(-L?\d*)?)?""")
_TEMPLATE = re.compile(r"""\{%-?\s*include(?:-markdown)?\s+(["'])(.+?)\1(.*)%\}""", re.S)
_HIGHLIGHT_MARK = re.compile(r"\s*+(?://|#|\{?/\*|<!--) ?highlight-(?:next-line|start|end)\W*")
# The escape of a snippet, and a comment that only colours its line. `[!code --]` says more, and stays.
_UNSEEN_IN_CODE = re.compile(
    r"(?<![^ \t]);(?=;*+-+8<-)|(?<! ) *+(?://|#) \[!code (?:highlight|focus|hl)\b[^\]]*+\]$"
)
_SNIPPET_FOLDER = re.compile(r"markdown_extensions\.\d+\.pymdownx\.snippets\.base_path(\.\d+)?")
_ARGUMENT = re.compile(r"""\b(start|end)=(["'])(.*?)\2""")


@dataclass(frozen=True, slots=True)
class Include:
    target: str
    select: Callable[[str], str | None] = str
    is_code: bool = False  # the line stands for a whole code block

    def read(self, conversion: Conversion) -> Included | None:
        file = conversion.site_file(self.target) or _in_snippet_folder(self.target, conversion)
        if file is None or (text := self.select(file.text)) is None:
            return None
        return Included(file.path, excerpts.without_markers(text).strip("\n"))


def _in_snippet_folder(target: str, conversion: Conversion) -> Included | None:
    settings = conversion.site_file("mkdocs.yml")
    fields = read_fields(settings.text) if settings else {}
    folders = [value for name, value in fields.items() if value and _SNIPPET_FOLDER.fullmatch(name)]
    return conversion.site_file(*(f"{folder}/{target}" for folder in folders))


def parse_include(line: str) -> Include | None:
    if not line.startswith(("-", "{", "<")) or len(line) > _LONGEST_LINE:
        return None
    if match := _SNIPPET.fullmatch(line):
        return _part(match[2], match[3])
    if match := _MDBOOK.fullmatch(line):
        return _part(match[1], match[2])
    if match := _PLAYGROUND.fullmatch(line):
        return _part(match[1], match[2], is_code=True)
    if match := _FUMADOCS.fullmatch(line):
        return _part(match[1], match[2])
    if match := _MARKDOWN_INCLUDE.fullmatch(line):
        return _part(match[1].strip(), match[2] or (match[3] or "").strip().replace(" ", ","))
    if match := _CODE_INCLUDE.fullmatch(line):
        lines = re.search(r"\bln\[([\d:, ]+)\]", match[2])
        return _part(match[1], lines[1] if lines else "", is_code=True)
    if match := _VITEPRESS_CODE.fullmatch(line):
        return _part(match[1], match[2], is_code=True)
    if match := _VITEPRESS_INCLUDE.fullmatch(line):
        return _part(match[1], match[2] if match[3] is None else f"{match[3]}:{match[4]}")
    if match := _TEMPLATE.fullmatch(line):
        marks = {name: value for name, _, value in _ARGUMENT.findall(match[3])}
        return Include(
            match[2], lambda text: excerpts.between(text, marks.get("start", ""), marks.get("end", ""))
        )
    return None


def named_by_fence(info: str) -> Include | None:
    """What remark-code-import fills an empty code block with."""
    match = _FENCE_FILE.search(info)
    return match and _part(match[1], (match[2] or "") + (match[3] or "").replace("L", ""), is_code=True)


def _part(target: str, part: str | None, is_code: bool = False) -> Include:
    """An include of the whole file, of numbered lines or of a named region."""
    if not part:
        return Include(target, is_code=is_code)
    if re.fullmatch(r"[\d:, -]+", part):
        return Include(target, lambda text: dedent(excerpts.numbered_lines(text, part)), is_code)
    return Include(target, lambda text: excerpts.region(text, part), is_code)


def expand_in_code(lines: list[str], conversion: Conversion) -> list[str]:
    """Code with its includes filled in. An unresolved one stays: it may be an example of the syntax."""
    expanded = []
    for line in lines:
        include = parse_include(line.strip())
        if include and not include.is_code and (file := include.read(conversion)):
            margin = line[: len(line) - len(line.lstrip())]
            with conversion.including(file):
                expanded += [
                    row and margin + row for row in expand_in_code(file.text.split("\n"), conversion)
                ]
        elif not (
            (conversion.fields or conversion.path.endswith(".mdx")) and _HIGHLIGHT_MARK.fullmatch(line)
        ):
            expanded.append(_UNSEEN_IN_CODE.sub("", line) if "8<" in line or "[!" in line else line)
    return expanded
