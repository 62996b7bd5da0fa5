"""The lines of a document once its includes and conditions are settled."""

import operator
import re
from collections.abc import Mapping
from textwrap import dedent

from docshelf.ingest.formats import excerpts
from docshelf.ingest.formats.asciidoc import antora, syntax
from docshelf.ingest.formats.asciidoc.attributes import ENTRY, Attributes, attribute_list
from docshelf.ingest.formats.conversion import Conversion, Included

_DIRECTIVE = re.compile(r"(\\?)(include|ifdef|ifndef|ifeval|endif)::([^\[]*+)\[(.*)\]")
_TAG = re.compile(r"\b(tag|end)::([^\s\[]{1,200}+)\[\](?= |$)")
_COMPARISON = re.compile(r"([^=!<>]*+)([=!]=|[<>]=?)(.*)")
_OPERATORS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}


class Preprocessor:
    def __init__(self, conversion: Conversion, attributes: Attributes) -> None:
        self._conversion = conversion
        self._attributes = attributes
        self.lines: list[str] = []
        self._conditions: list[bool] = []  # for each that is open, whether its lines are shown
        self._closing = ""  # of the verbatim block that is open

    def read(self, text: str, path: str) -> None:
        lines = (line.rstrip() for line in text.removesuffix("\n").split("\n"))
        for line in lines:
            if line.endswith(" \\") and not self._closing and ENTRY.fullmatch(line):
                parts = [line]
                while parts[-1].endswith(" \\"):
                    parts.append(next(lines, "").lstrip())
                line = "".join(part.removesuffix("\\") for part in parts).rstrip()
            self._take(line, path)

    def _take(self, line: str, path: str) -> None:
        is_shown = not self._conditions or self._conditions[-1]
        directive = _DIRECTIVE.fullmatch(line) if not self._closing.startswith("/") else None
        if not directive or directive[1]:
            if is_shown:
                self._keep(line[1:] if directive else line)
            return
        _, kind, target, content = directive.groups()
        if kind == "endif":
            del self._conditions[-1:]
        elif kind == "include":
            if is_shown:
                self._include(self._attributes.substitute(target), content, path)
        elif kind == "ifeval" or not content:
            self._conditions.append(is_shown and self._holds(kind, target, content))
        elif is_shown and self._holds(kind, target, content):
            with self._conversion.nested():
                self._take(content, path)

    def _keep(self, line: str) -> None:
        self.lines.append(line)
        if self._closing:
            self._closing = "" if line == self._closing else self._closing
        elif line.startswith(":"):
            self._attributes.read_entry(line)
        elif syntax.DELIMITER.fullmatch(line) and syntax.is_verbatim(line):
            title = len(self.lines) > 1 and syntax.section_title(self.lines, len(self.lines) - 2)
            self._closing = "" if title and title[2] == 2 else syntax.closing_of(line)

    def _holds(self, kind: str, names: str, expression: str) -> bool:
        if kind != "ifeval":
            are_set = (name.lower() in self._attributes.values for name in re.split("[,+]", names))
            return (all if "+" in names else any)(are_set) == (kind == "ifdef")
        if not (parts := _COMPARISON.fullmatch(self._attributes.substitute(expression))):
            return False
        left, right = (re.sub(r"\{[\w-]++\}", "", side.strip().strip("\"'")) for side in (parts[1], parts[3]))
        compare = _OPERATORS.get(parts[2], operator.ge)
        try:
            return bool(compare(float(left), float(right)))
        except ValueError:
            return bool(compare(left, right))

    def _include(self, target: str, listed: str, path: str) -> None:
        options = attribute_list(self._attributes.substitute(listed))
        file = antora.resolve(target, path, self._conversion)
        if file is None or (text := _selected(file.text, options)) is None:
            if "%optional" not in options:
                self._keep(
                    f"(Not included: `{target}`)" if self._closing else f"(Not included: `+{target}+`)"
                )
            return
        offset, outer = options.get("leveloffset"), self._attributes.level_offset
        with self._conversion.including(Included(file.path, text)):
            self._set_offset(offset)
            self.read(text, file.path)
            self._set_offset(offset and str(outer))

    def _set_offset(self, offset: str | None) -> None:
        if offset and not self._closing:
            for line in ("", f":leveloffset: {offset}", ""):
                self._keep(line)


def _selected(text: str, options: Mapping[str, str]) -> str | None:
    if ranges := options.get("lines"):
        text = excerpts.numbered_lines(text, ranges.replace(";", ",").replace("..-1", ":").replace("..", ":"))
    elif tags := options.get("tag") or options.get("tags"):
        if not (lines := _tagged(text.split("\n"), re.split(r" *[;,] *", tags))):
            return None
        text = "\n".join(lines)
    return dedent(text) if options.get("indent") == "0" else text


def _tagged(lines: list[str], tags: list[str]) -> list[str]:
    """`*` stands for each tagged region and `**` for every line. `!` leaves one out."""
    wanted = {tag.removeprefix("!"): not tag.startswith("!") for tag in tags}
    any_region, everything = wanted.pop("*", None), wanted.pop("**", None)
    if everything is None:
        everything = not any(wanted.values()) and any_region is not True
    around = [("", everything)]
    chosen = []
    for line in lines:
        if not (mark := "::" in line and _TAG.search(line)):
            chosen += [line] * around[-1][1]
        elif mark[1] == "tag":
            is_within_hidden = len(around) > 1 and not around[-1][1]
            default = around[-1][1] if any_region is None else any_region and not is_within_hidden
            if mark[2] in wanted or any_region is not None:
                around.append((mark[2], wanted.get(mark[2], default)))
        elif mark[2] == around[-1][0]:
            around.pop()
    return chosen
