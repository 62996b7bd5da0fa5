"""A PDF as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from docshelf.errors import FormatError
from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.pdf.extraction import BROKEN_WORD, PrintedDocument, PrintedLine, extract
from docshelf.ingest.formats.pdf.outline import Entry, title_key, with_headings
from docshelf.ingest.formats.pdf.running import without_running_lines

_LEADER = re.compile(r" ?(?:\. ?){5,}+ *+(\w*+)")
_BULLET = re.compile(r"[•◦▪●■∙‣\uf0b7] *")
_BREAK = re.compile(rf"(?<!\w)(\w*+){BROKEN_WORD}\n?(\w*+)")
_COMPOUND = re.compile(r"(?<!\w)(?=(\w++-\w++))")
_FILE_NAME = re.compile(r".*\.\w{2,4}|untitled.*|about:blank", re.I)
_DEEPEST_INDENT = 60


def convert(data: bytes, conversion: Conversion) -> Converted:
    document = extract(data, conversion)
    if document.scanned and not any(document.sheets):
        raise FormatError("The PDF is scanned: it has pictures and no text. Run OCR on it, as with OCRmyPDF.")
    sheets = with_headings(_without_contents(document), document.bookmarks)
    for number in document.scanned:
        sheets[number].append(f"(Not included: page {number + 1} is a picture with no text)")
    text = _with_whole_words(writing.join(map(_written, _blocks(sheets))))
    return Converted(text and text + "\n", "" if _FILE_NAME.fullmatch(document.title) else document.title)


def _without_contents(document: PrintedDocument) -> list[list[PrintedLine]]:
    """A printed table of contents only repeats the outline. Other rows of dots are shortened."""
    titles = {title_key(bookmark.title) for bookmark in document.bookmarks}

    def kept(lines: list[PrintedLine]) -> Iterator[PrintedLine]:
        for line in lines:
            if line.is_code or not (leader := _LEADER.search(line.text)):
                yield line
            elif title_key(line.text[: leader.start()]) not in titles:
                yield replace(line, text=_LEADER.sub(r" … \1", line.text))

    return [list(kept(lines)) for lines in without_running_lines(document.sheets)]


def _blocks(sheets: list[list[Entry]]) -> Iterator[list[PrintedLine] | str]:
    lines = [[entry for entry in entries if not isinstance(entry, str)] for entries in sheets]
    steps = [(a.y - b.y) / a.size for each in lines for a, b in pairwise(each) if a.y - b.y > a.size / 2]
    spacing = min(sorted(steps)[len(steps) // 4], 2.4) if steps else 1.2  # of the lines of a paragraph
    block: list[PrintedLine] = []
    for entries in sheets:
        for entry in entries:
            if block and (
                isinstance(entry, str) or not _continues(block[-1], entry, block[0].is_code, spacing)
            ):
                yield block
                block = []
            if isinstance(entry, str):
                yield entry
            else:
                block.append(entry)
    if block:
        yield block


def _continues(last: PrintedLine, line: PrintedLine, is_code: bool, spacing: float) -> bool:
    step = (last.y - line.y) / last.size
    if is_code:
        return line.is_code
    if _BULLET.match(line.text) or abs(line.size - last.size) > 0.15 * last.size:
        return last.text.endswith(BROKEN_WORD)
    is_unfinished = not last.text.endswith((".", ":", "!", "?"))
    if step < -1:  # the next sheet or column
        return is_unfinished and line.text[0].islower() and not line.is_code
    is_indented = line.left > last.left + line.size / 2
    return step < 1.15 * spacing and (is_unfinished or not (is_indented or line.is_code))


def _written(block: list[PrintedLine] | str) -> str:
    if isinstance(block, str):
        return block
    if block[0].is_code:
        return writing.fence(_code(block))
    text = writing.paragraph(writing.escape("\n".join(line.text for line in block)).replace("`", "\\`"))
    return f"- {text[bullet.end() :]}" if (bullet := _BULLET.match(text)) else text


def _code(lines: list[PrintedLine]) -> str:
    """With the indentation and blank lines that its places show."""
    width = max(median((line.right - line.left) / len(line.text) for line in lines), 1)
    margin, rows = min(line.left for line in lines), []
    for last, line in pairwise([lines[0], *lines]):
        rows += [""] * (last.y - line.y > 1.8 * line.size)
        rows.append(" " * min(round((line.left - margin) / width), _DEEPEST_INDENT) + line.text)
    return "\n".join(rows).replace(BROKEN_WORD, "-")


def _with_whole_words(text: str) -> str:
    """A hyphen at the end of a line stays if the word has it elsewhere too."""
    compounds = set(_COMPOUND.findall(text.lower()))

    def whole(word: re.Match[str]) -> str:
        is_compound = (
            f"{word[1]}-{word[2]}".lower() in compounds or word[2][:1].isupper() != word[1].isupper()
        )
        return word[1] + "-" * is_compound + word[2]

    return _BREAK.sub(whole, text).replace(BROKEN_WORD, "-")
