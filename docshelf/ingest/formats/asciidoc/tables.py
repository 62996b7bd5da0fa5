"""Tables, whose cells are divided by bars or written as CSV."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.asciidoc import syntax

# What stands before a cell's bar: `2+` spans columns, `.2+` rows, `3*` repeats, and a letter is a style.
_SPEC = re.compile(r"(?:^|(?<=\s))(?:(\d{0,3})(?:\.(\d{1,3}))?([*+]))?[<^>]?(?:\.[<^>])?([adehlms])?\Z")
_LONGEST_SPEC = 16
_MOST_COLUMNS = 100
_MOST_REPEATS = 10

Render = Callable[[str, str], str]  # from a cell's text and style to Markdown


@dataclass(frozen=True, slots=True)
class _Cell:
    text: str
    style: str = ""
    columns: int = 1
    rows: int = 1


def table(delimiter: str, lines: list[str], attributes: Mapping[str, str], render: Render) -> str:
    lines = [line for line in lines if not syntax.is_comment(line)]
    text = "\n".join(lines).strip("\n")
    format = attributes.get("format") or {",": "csv", ":": "dsv"}.get(delimiter[0], "psv")
    separator = {"csv": ",", "dsv": ":", "tsv": "\t"}.get(format, delimiter[0])
    separator = attributes.get("separator", "").replace("\\t", "\t") or separator
    styles = _column_styles(attributes.get("cols", ""))
    if format == "psv":
        first = _cells(text.partition("\n")[0], separator)
        rows = list(_rows(_cells(text, separator), len(styles) or sum(cell.columns for cell in first)))
    else:
        try:
            values = csv.reader(text.splitlines(keepends=True), delimiter=separator[0], skipinitialspace=True)
            rows = [[_Cell(value) for value in row] for row in values if row]
        except (csv.Error, TypeError, ValueError):
            return writing.fence(text)
    is_implied = len(lines) > 2 and bool(lines[0]) and not lines[1] and "%noheader" not in attributes
    has_header = is_implied or "%header" in attributes

    def written(number: int, column: int, cell: _Cell) -> tuple[str, int, int]:
        style = "" if has_header and not number else cell.style or "".join(styles[column : column + 1])
        return render(cell.text, style), cell.columns, cell.rows

    cells = ((written(number, *each) for each in enumerate(row)) for number, row in enumerate(rows))
    return writing.table(writing.table_rows(cells), has_header)


def _column_styles(specs: str) -> list[str]:
    if re.fullmatch(r"[0-9]{1,2}", specs):
        return [""] * int(specs)
    styles = []
    for spec in re.split(r"[,;]", specs)[:_MOST_COLUMNS] if specs else ():
        times = re.match(r" *([0-9]{1,2})\*", spec)
        styles += [spec.strip()[-1:]] * (int(times[1]) if times else 1)
    return styles


def _cells(text: str, separator: str) -> list[_Cell]:
    cells: list[_Cell] = []
    spec: re.Match[str] | None = None
    parts = re.split(rf"(?<!\\){re.escape(separator)}", text)
    for number, part in enumerate(parts):
        following = _SPEC.search(part, max(len(part) - _LONGEST_SPEC, 0)) if number + 1 < len(parts) else None
        if following and number and not following.start():  # `|a|b` has no room for one
            following = None
        content = (part[: following.start()] if following else part).replace(f"\\{separator}", separator)
        columns, rows, mark, style = spec.groups("") if spec else ("",) * 4
        if mark == "*":
            cells += [_Cell(content, style)] * min(int(columns or 1), _MOST_REPEATS)
        elif number or content.strip():
            cells.append(_Cell(content, style, int(columns or 1), int(rows or 1)))
        spec = following
    return cells


def _rows(cells: list[_Cell], width: int) -> Iterator[list[_Cell]]:
    taken: dict[int, int] = {}  # by row: how many of its columns are filled
    row: list[_Cell] = []
    number = 0
    for cell in cells:
        row.append(cell)
        for below in range(number, number + min(max(cell.rows, 1), _MOST_COLUMNS)):
            taken[below] = taken.get(below, 0) + cell.columns
        if taken[number] >= width:
            yield row
            row, number = [], number + 1
    yield row
