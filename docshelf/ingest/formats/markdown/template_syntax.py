"""Finding Hugo's shortcodes and the tags of Liquid and Markdoc in Markdown, and pairing them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from docshelf import fences
from docshelf.ingest.placeholders import CODE_SPAN

# A tag's inside stops at the next opening, so that no text is searched twice.
TAG = (
    r"\{\{[<%](?!/\*)(?P<shortcode>(?:(?!\{\{[<%]|[>%]\}\})[\s\S])*+)[>%]\}\}"
    r"|\{%-?(?P<statement>(?:(?!\{%|-?%\})[\s\S])*+)-?%\}"
    r"|(?<![{$])\{\{-?(?![<%#])(?P<variable>[^{}\n]{1,300}?)-?\}\}"
    r"|(?P<escaped>\{\{[<%]/\*(?:(?!\{\{[<%]/\*|\*/[>%]\}\})[\s\S])*+\*/[>%]\}\})"
)
_TOKEN = re.compile(rf"(?=[{{`~])(?:{TAG}|(?P<fence>`{{3,}}+(?![^\n`]*+`)|~{{3,}}+)|(?P<span>{CODE_SPAN}))")
_NAME = re.compile(r"\s*+(/\s*+|end(?=[a-z_]))?([A-Za-z_][\w./-]*+)(?![=(])")
_ATTRIBUTE = re.compile(
    r"""(?:([\w-]++)(?: ?= ?|:(?=\s*+["'\w])(?!//)\s*+))?"""
    r"""(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|`([^`]*+)`|(\S++))"""
)
_NEAR = 200


@dataclass(frozen=True, slots=True)
class CodeText:
    text: str


@dataclass(slots=True)
class TemplateTag:
    source: str
    kind: str  # the name of its group in TAG
    inside: str
    name: str = ""
    attributes: dict[str, str] = field(default_factory=dict)  # those with no name by number, from "0"
    is_closing: bool = False
    is_self_closing: bool = False
    before: str = ""  # on its line
    is_alone: bool = False  # on its line
    children: "list[Piece] | None" = None
    closing: str = ""  # the source of its closing tag


Piece = str | CodeText | TemplateTag


def read_tag(match: re.Match[str]) -> TemplateTag:
    """From a match of TAG."""
    kind, text = match.lastgroup or "", match.string
    inside = match[kind].strip()
    tag = TemplateTag(match[0], kind, inside, is_self_closing=inside.endswith("/"))
    tag.before = _line_before(text, match.start())
    tag.is_alone = not (tag.before + text[match.end() : match.end() + _NEAR].partition("\n")[0]).strip()
    if kind in ("shortcode", "statement") and (name := _NAME.match(inside := inside.removesuffix("/"))):
        tag.name, tag.is_closing = name[2], bool(name[1])
        if kind == "shortcode" and name[1] == "end":
            tag.name, tag.is_closing = name[0], False
        unnamed = 0
        for key, quoted, *others in _ATTRIBUTE.findall(inside.replace("variables={", ""), name.end()):
            tag.attributes[key or str(unnamed)] = quoted.replace('\\"', '"') + "".join(others)
            unnamed += not key
    return tag


def parse(text: str, is_verbatim: Callable[[TemplateTag], bool]) -> list[Piece]:
    """A tag that is closed has what it encloses as its children: one piece of code, if it `is_verbatim`."""
    pieces: list[Piece] = []
    unclosed: list[tuple[TemplateTag, int]] = []  # each with the place after it
    counts: defaultdict[str, int] = defaultdict(int)
    for piece in _pieces(text, is_verbatim):
        if isinstance(piece, TemplateTag) and piece.is_closing and counts[piece.name]:
            while True:
                tag, start = unclosed.pop()
                counts[tag.name] -= 1
                if tag.name == piece.name:
                    break
            tag.children, tag.closing, pieces[start:] = pieces[start:], piece.source, []
            continue
        pieces.append(piece)
        if isinstance(piece, TemplateTag) and _may_enclose(piece):
            unclosed.append((piece, len(pieces)))
            counts[piece.name] += 1
    return pieces


def _may_enclose(tag: TemplateTag) -> bool:
    return bool(tag.name) and not (tag.is_closing or tag.is_self_closing) and tag.children is None


def _pieces(text: str, is_verbatim: Callable[[TemplateTag], bool]) -> Iterator[Piece]:
    done = position = 0
    while match := _TOKEN.search(text, position):
        start, position = match.span()
        piece: Piece
        if match["fence"]:
            before = _line_before(text, start)
            if not (
                fences.OPENING.fullmatch(before + match[0]) or before.rstrip().endswith(("%}", ">}}", "%}}"))
            ):
                continue
            marker = match[0][:_NEAR]
            closing = re.compile(rf"\n[ \t>]*+{marker}{marker[0]}*+[ \t]*+(?=\n|\Z|\{{[{{%])")
            position = found.end() if (found := closing.search(text, position)) else len(text)
            piece = CodeText(text[start:position])
        elif match["span"]:
            if "\n\n" in match[0] or "\n```" in match[0]:  # a stray backtick
                position = match.end("ticks")
                continue
            piece = CodeText(match[0])
        else:
            piece = read_tag(match)
            if _may_enclose(piece) and is_verbatim(piece):
                position = _take_verbatim(piece, text, position)
        yield from (text[done:start], piece)
        done = position
    yield text[done:]


def _take_verbatim(tag: TemplateTag, text: str, start: int) -> int:
    same = rf"\{{(?:\{{[<%]|%-?)\s*+(/\s*+|end)?{re.escape(tag.name)}(?![\w/-])(?:\s*+-?[>%]\}}\}}?)?"
    found = re.compile(same).search(text, start)
    if not found or not found[1]:
        return start
    tag.children, tag.closing = [CodeText(text[start : found.start()])], found[0]
    return found.end()


def _line_before(text: str, position: int) -> str:
    return text[max(0, position - _NEAR) : position].rpartition("\n")[2]
