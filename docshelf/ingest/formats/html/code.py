"""The text of a code block, as a reader would copy it, however the highlighter has laid it out."""

import re
from textwrap import dedent

from selectolax.lexbor import LexborNode

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.html.page import attribute

_LANGUAGE = re.compile(r"(?:^|\s)(?:language|lang|highlight-source|highlight)-([\w+#-]+)")
_SIGNATURES = {"member-signature": "java", "type-signature": "java", "tsd-signature": "ts", "memproto": ""}
_LINE_HOLDERS = ("fragment", "cm-content", "view-lines", "highlight", "code", "code-block")
MAY_BE_CODE = re.compile(rf"(?<!\S)(?:{'|'.join((*_SIGNATURES, *_LINE_HOLDERS))})(?!\S)")
_LINE = re.compile(r"(?<!\S)(?:(?:ec|code|token|cm|view)-)?line(?!\S)")
_UNWRAPPED = re.compile(r"white-space: *pre *(;|$)")
_NUMBERING = re.compile(r"(?<![a-z])line-?(no|num)|gutter|(?<!\S)lnt?(?!\S)", re.I)
_UNSELECTABLE = re.compile(r"user-select: *none")
_ON_DEMAND = re.compile(
    r"(?<!\S)(ttc|boring|tooltiptext)(?!\S)|(popup|popover|tooltip)-(container|content|box)"
)
_NOT_JUST_TEXT = """br, div, p, [class*=line], [class*=gutter], .ln, .lnt, [class*=pop], [class*=tooltip],
    .boring, [data-line], [data-nosnippet], [style*=user-select], [popover]"""
# Characters that no text may hold, for where a line or some other block starts and ends.
_START, _END, _EDGE = "\ufdd0", "\ufdd1", "\ufdd2"
_MARKS = re.compile(f"([{_START}{_END}{_EDGE}])")


def is_code_block(node: LexborNode) -> bool:
    """Whether an element other than <pre> holds a signature, or lines of code."""
    classes = attribute(node, "class").split()
    is_holder = node.tag == "code" or any(name in _LINE_HOLDERS for name in classes)
    lines = (child.tag == "div" and _LINE.search(attribute(child, "class")) for child in node.iter())
    is_marked = any(name in _SIGNATURES for name in classes) or _UNWRAPPED.search(attribute(node, "style"))
    return bool(is_marked or (is_holder and any(lines))) and node.css_first("pre, h1, h2, h3, h4") is None


def fenced(node: LexborNode) -> str:
    classes = attribute(node, "class").split()
    if "memproto" in classes:  # Doxygen sets each part of a signature in a cell
        parts = node.css("td:not(:has(td)), .memtemplate") or [node]
        return writing.fence(writing.one_line(" ".join(part.text() for part in parts)))
    own = next((_SIGNATURES[name] for name in classes if name in _SIGNATURES), "")
    text = _text(node).replace("\xa0", " ")
    return writing.fence(dedent(text) if text[:1].isspace() else text, own or _language(node))


def _text(block: LexborNode) -> str:
    if not (nodes := block.css(_NOT_JUST_TEXT)):
        return block.text()
    for node in reversed({node.mem_id: node for node in nodes if node.mem_id != block.mem_id}.values()):
        attributes = node.attributes
        classes = attributes.get("class") or ""
        if node.tag == "br":
            node.replace_with("\n")
        elif _ON_DEMAND.search(classes) or "popover" in attributes or _is_line_number(node, attributes):
            node.decompose(recursive=False)
        elif _LINE.search(classes) or "data-line" in attributes:
            node.insert_before(_START)
            node.insert_after(_END)
        elif node.tag in ("div", "p") and "v-popper" not in classes:
            node.insert_before(_EDGE)
            node.insert_after(_EDGE)
    return _in_lines(block.text())


def _is_line_number(node: LexborNode, attributes: dict[str, str | None]) -> bool:
    is_marked = (
        "data-nosnippet" in attributes
        or _NUMBERING.search(attributes.get("class") or "")
        or _UNSELECTABLE.search(attributes.get("style") or "")
    )
    return bool(is_marked) and node.tag != "code" and not node.text().strip(" \n\t\xa00123456789")


def _in_lines(marked: str) -> str:
    """A line ends once, whether by its element, by a line feed within it, or by one after it."""
    pieces = ["\n"]
    is_empty = has_just_ended = False
    for piece in filter(None, _MARKS.split(marked)):
        if piece not in (_START, _END, _EDGE):
            if text := piece.removeprefix("\n") if has_just_ended else piece:
                pieces.append(text)
            is_empty = has_just_ended = False
            continue
        if not pieces[-1].endswith("\n") or (piece == _END and is_empty):
            pieces.append("\n")
            is_empty, has_just_ended = False, True
        if piece == _START:
            is_empty, has_just_ended = True, False
    return "".join(pieces[1:])


def _language(pre: LexborNode) -> str:
    parent = pre.parent
    for node in filter(None, (pre.css_first("code"), pre, parent, parent and parent.parent)):
        attributes = node.attributes
        if match := _LANGUAGE.search(attributes.get("class") or ""):
            return match[1]
        if language := attributes.get("data-language") or attributes.get("data-lang"):
            return language
    return "rust" if "rust" in attribute(pre, "class").split() else ""
