"""Sections, paragraphs, lists and delimited blocks."""

import re
from itertools import count
from textwrap import dedent

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.asciidoc import syntax, tables
from docshelf.ingest.formats.asciidoc.attributes import ENTRY, Attributes, attribute_list, block_attributes
from docshelf.ingest.formats.asciidoc.inline import Inline
from docshelf.ingest.formats.asciidoc.xrefs import split_id
from docshelf.ingest.formats.conversion import Conversion

_ADMONITIONS = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")
_ADMONITION = re.compile(rf"({'|'.join(_ADMONITIONS)}):[ \t]+")
_STYLE_OF = {"-": "listing", "`": "source", ".": "literal", "+": "pass", "/": "comment"}
_CODE_STYLES = {"source", "listing", "literal"}
_DIAGRAMS = {"plantuml", "mermaid", "ditaa", "graphviz"}
_MATH = {"stem", "latexmath", "asciimath"}
_MACRO = re.compile(r"(image|video|audio|toc)::([^\[]*+)\[(.*)\]")
_ITEM = re.compile(
    r"[ \t]*+(-|\*{1,5}|•|\.{1,5}|\d{1,9}\.|[a-zA-Z]\.|[ivxIVX]{1,9}\)|<(?:\d{1,9}|\.)>)[ \t]++(.+)"
)
_TERM_END = re.compile(r"(?<!:)(:{2,4}|;;)(?:$|[ \t]+)")
_CALLOUT = re.compile(r"(\\?)<(!--)?(\d{1,3}|\.)(?(2)--)>(?=(?: ?\\?<[!\d.-]{1,8}>){0,9}$)", re.M)
_RULE = re.compile(r"'{3,}|<{3,}|([-*_])( ?)\1\2\1")


class BlockReader:
    def __init__(
        self, lines: list[str], conversion: Conversion, attributes: Attributes, inline: Inline
    ) -> None:
        self.lines = lines
        self.conversion = conversion
        self.attributes = attributes
        self.inline = inline
        self.at = 0
        self.lists: list[str] = []  # the marker of each that is open

    def read(self) -> str:
        blocks = []
        while self.skip_blank_lines():
            blocks.append(self.block())
        return writing.join(blocks)

    def nested(self, lines: list[str]) -> str:
        with self.conversion.nested():
            return BlockReader(lines, self.conversion, self.attributes, self.inline).read()

    @property
    def line(self) -> str:
        return self.lines[self.at] if self.at < len(self.lines) else ""

    def skip_blank_lines(self) -> bool:
        while self.at < len(self.lines) and not self.lines[self.at]:
            self.at += 1
        return self.at < len(self.lines)

    def block(self) -> str:
        listed = self.metadata()
        if self.at >= len(self.lines):
            return ""
        if not self.lists and (section := syntax.section_title(self.lines, self.at)):
            return self.section(*section, listed)
        title = self.inline.markdown(listed.get("title", ""))
        style = listed.get("style", "")
        if syntax.DELIMITER.fullmatch(self.line):
            content = self.delimited(listed)
        elif macro := _MACRO.fullmatch(self.line):
            self.at += 1
            options = attribute_list(self.attributes.substitute(macro[3]))
            content = writing.image(
                options.get("alt", options.get("1", "")), self.attributes.substitute(macro[2])
            )
        elif _RULE.fullmatch(self.line):
            self.at += 1
            content = ""
        elif style not in _CODE_STYLES and (item := _item(self.line)):
            content = self.items(item[0])
        else:
            lines = self.paragraph_lines(is_code=style in _CODE_STYLES)
            if not style and (admonition := _ADMONITION.match(lines[0])):
                style, lines[0] = admonition[1], lines[0][admonition.end() :]
            styled = self.styled(style or ("literal" if lines[0][:1].isspace() else ""), lines, listed)
            content = self.prose(lines) if styled is None else styled
        if style in ("quote", "verse") and (source := ", ".join(listed[n] for n in "23" if n in listed)):
            content = writing.join([content, f"— {self.inline.markdown(source)}"])
        return writing.join([writing.titled(style if style in _ADMONITIONS else "", title), content])

    def metadata(self) -> dict[str, str]:
        """Move past the lines that describe the next block, and those that show nothing."""
        listed: dict[str, str] = {}
        while self.skip_blank_lines():
            if found := syntax.BLOCK_ATTRIBUTES.fullmatch(line := self.line):
                listed |= block_attributes(self.attributes.substitute(found[1]))
            elif found := syntax.BLOCK_TITLE.fullmatch(line):
                listed["title"] = found[1]
            elif line.startswith("////") and not line.strip("/"):
                self.take_delimited()
                continue
            elif not (syntax.is_comment(line) or self.attributes.read_entry(line)):
                break
            self.at += 1
        return listed

    def section(self, level: int, text: str, size: int, listed: dict[str, str]) -> str:
        self.at += size
        own_id, text = split_id(text)
        details = []  # the authors and revision, and the attributes that the title may use
        while not level and self.line and not self.ends_paragraph():
            if not (self.attributes.read_entry(self.line) or syntax.is_comment(self.line)):
                details.append(self.line)
            self.at += 1
        if not level:
            self.attributes.values.setdefault("doctitle", text)
            if size == 2:  # an underlined title marks the old syntax, in which 'this' is emphasis
                self.attributes.values["compat-mode"] = ""
        level = max(level + self.attributes.level_offset, 0) + 1
        heading = writing.heading(level, self.inline.markdown(text), listed.get("id", own_id))
        return writing.join([heading, self.prose(details)])

    def ends_paragraph(self) -> bool:
        line = self.line
        if not line or syntax.DELIMITER.fullmatch(line) or syntax.BLOCK_ATTRIBUTES.fullmatch(line):
            return True
        return bool(self.lists) and (line == "+" or _item(line) is not None)

    def paragraph_lines(self, is_code: bool = False) -> list[str]:
        start = self.at
        self.at += 1
        while self.line not in ("", "+") if is_code else not self.ends_paragraph():
            self.at += 1
        return self.lines[start : self.at]

    def prose(self, lines: list[str]) -> str:
        text = "\n".join(line.lstrip().removeprefix("> ") for line in lines if not syntax.is_comment(line))
        return writing.paragraph(self.inline.markdown(text.removesuffix(" +")).strip())

    def take_delimited(self) -> list[str]:
        start = self.at + 1
        try:
            end = self.lines.index(syntax.closing_of(self.line), start)
        except ValueError:
            end = len(self.lines)
        self.at = end + 1
        return self.lines[start:end]

    def delimited(self, listed: dict[str, str]) -> str:
        delimiter, lines, style = self.line, self.take_delimited(), listed.get("style", "")
        if delimiter[1] == "=" and delimiter[0] != "=":
            return tables.table(delimiter, lines, listed, self.cell)
        if delimiter.startswith("`"):
            listed["2"] = delimiter[3:].partition(",")[0].strip()
        if syntax.is_verbatim(delimiter) and style not in _CODE_STYLES | _DIAGRAMS | _MATH:
            style = _STYLE_OF[delimiter[0]]
        content = self.styled(style, lines, listed)
        return self.nested(lines) if content is None else content

    def styled(self, style: str, lines: list[str], listed: dict[str, str]) -> str | None:
        """For a style whose lines are not read as markup."""
        text = "\n".join(lines)
        if style == "comment":
            return ""
        if style == "pass":
            return self.conversion.render("html", text).strip("\n")
        if style in _DIAGRAMS | _MATH:
            return writing.fence(text, "math" if style in _MATH else style)
        if style == "verse":  # its lines and their indentation are shown
            return writing.fence(self.inline.words(text))
        if style not in _CODE_STYLES:
            return None
        substitutions = listed.get("subs", "")
        if re.search(r"(?<!-)\b(?:quotes|macros|normal)", substitutions):
            text = self.inline.words(text)
        elif re.search(r"(?<!-)\battributes", substitutions):
            text = self.attributes.substitute(text)
        if "<" in text and not re.search(r"-callouts|^specialchar\w+$", substitutions):
            text = _with_callouts(text)
        default = self.attributes.values.get("source-language", "") if style != "literal" else ""
        is_indented = "indent" in listed or (style == "literal" and "style" not in listed)
        return writing.fence(dedent(text) if is_indented else text, listed.get("2", default))

    def cell(self, text: str, style: str) -> str:
        if style == "a":
            return self.nested([line.rstrip() for line in text.lstrip(" ").split("\n")])
        if style in ("l", "m"):
            code = text.strip("\n").rstrip() if style == "l" else self.inline.words(text.strip())
            return writing.fence(code) if "\n" in code and style == "l" else writing.code_span(code)
        return writing.paragraph(self.inline.markdown(text.strip()))

    def items(self, marker: str) -> str:
        items = []
        self.lists.append(marker)
        with self.conversion.nested():
            while (item := _item(self.line)) and item[0] == marker:
                items.append(self.item(*item[1:]))
                end = self.at
                if not (
                    self.skip_blank_lines() and (following := _item(self.line)) and following[0] == marker
                ):
                    self.at = end
        self.lists.pop()
        if marker[0] in ":;":
            return writing.join(items)
        return writing.bullets(items, None if marker[0] in "-*•" else 1)

    def item(self, term: str, text: str) -> str:
        self.at += 1
        if term and not text:  # its description may come after blank lines
            end = self.at
            if not self.skip_blank_lines() or self.ends_paragraph() or _starts_block(self.lines, self.at):
                self.at = end
        lines = [text]
        while not self.ends_paragraph() and not (
            term and not any(lines[:2]) and _starts_block(self.lines, self.at)
        ):
            lines.append(self.line)
            self.at += 1
        blocks = [self.prose(lines)]
        while (
            block := self.attached_block(is_bare=bool(term) and not blocks[-1] and len(blocks) == 1)
        ) is not None:
            blocks.append(block)
        description = writing.join(blocks)
        return writing.definition(self.inline.markdown(term), description) if term else description

    def attached_block(self, is_bare: bool) -> str | None:
        """The next block, if it belongs to the item. One that `is_bare` has a term and no text so far."""
        start = self.at
        if not self.skip_blank_lines():
            return None
        is_adjacent = self.at == start
        if self.line == "+":
            self.at += 1
            item = _item(self.line) if self.skip_blank_lines() else None
            return "" if item and item[0] in self.lists else self.block()
        first = self.at
        while is_adjacent and (syntax.BLOCK_ATTRIBUTES.fullmatch(self.line) or syntax.is_comment(self.line)):
            self.at += 1
        item, self.at = _item(self.line), first
        if item[0] not in self.lists if item else self.line[0].isspace() or (is_bare and is_adjacent):
            return self.block()
        self.at = start
        return None


def _item(line: str) -> tuple[str, str, str] | None:
    """The marker that the items of one list share, the term if there is one, and the text."""
    if found := _ITEM.fullmatch(line):
        marker = re.sub(r"[a-zA-Z]+", "a", re.sub(r"\d+|(?<=<)\.", "1", found[1]))
        return marker, "", found[2]
    if ("::" in line or ";;" in line) and not syntax.is_comment(line) and (end := _TERM_END.search(line)):
        return (end[1], term, line[end.end() :]) if (term := line[: end.start()].strip()) else None
    return None


def _starts_block(lines: list[str], number: int) -> bool:
    line = lines[number]
    return bool(syntax.section_title(lines, number) or _MACRO.fullmatch(line) or ENTRY.fullmatch(line))


def _with_callouts(code: str) -> str:
    numbers = count(1)

    def shown(callout: re.Match[str]) -> str:
        number = f"({next(numbers) if callout[3] == '.' else callout[3]})"
        return callout[0][1:] if callout[1] else f"<!--{number}-->" if callout[2] else number

    return _CALLOUT.sub(shown, code)
