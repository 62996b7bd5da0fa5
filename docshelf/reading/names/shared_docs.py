"""Getting back the docs that a section leaves to another, because the shelf stores shared text once."""

import re
from collections.abc import Iterator

from docshelf.reading.names.reference import Definition

MARKS = ("Also exported as", "**Deprecated**", "**Legacy**", "Attributes: `", "Not exported.")

# As ingest/repeats/borrowed_text.py writes it: the start of each piece that was cut, and where they are.
_POINTER = re.compile(r"^(?:- )?(?P<leads>.*): see \[`[^`]+`\]\([^()\s]+\)\.$", re.MULTILINE)
_LEAD = re.compile(r"\s*(?:\*\*(?P<label>[^*\n]{1,40})\*\*$|[-*] +(?P<item>`[^`\n]{1,60}`))")
_NEXT_ITEM = re.compile(r"(?=\n[-*] )")
_TARGET = re.compile(r"\]\([^()\s]*\)")
_NOT_LETTERS = re.compile(r"[\W_]+")


def whole_blocks(found: Definition) -> list[str]:
    """Its blocks, with the docs themselves in place of the link to a section that has the very same."""
    if not (holder := next(found.linked("Documented at"), None)):
        return found.blocks
    own = [block for block in found.blocks if block.startswith(("```", *MARKS))]
    docs = [block for block in holder.blocks[1:] if not block.startswith(MARKS)]
    return sorted([*own, *docs], key=lambda block: block.startswith("Attributes: `"))


def left_to_others(found: Definition) -> dict[Definition, list[str]]:
    """The pieces of other sections that it points to, each with the line breaks before it."""
    found = next(found.linked("Documented at"), found)
    wanted: dict[Definition, list[str]] = {}
    for pointer in _POINTER.finditer("\n".join(found.blocks)):
        if holder := next(found.links_in(pointer[0]), None):
            wanted.setdefault(holder, []).extend(_run(pointer["leads"], holder))
    return {holder: pieces for holder, pieces in wanted.items() if pieces}


def _run(leads: str, holder: Definition) -> Iterator[str]:
    pieces = []
    for block in (each for each in holder.blocks[1:] if not each.startswith(MARKS)):
        first, *items = [block] if block.startswith("```") else _NEXT_ITEM.split(block)
        pieces += [f"\n\n{first}", *items]
    opening = re.match(r"“(.*)…”", leads)
    named = {*leads.split(", ")}
    is_in = leads.startswith("The code")
    for piece in pieces:
        lead = _LEAD.match(piece)
        if opening and _letters(piece).startswith(_letters(opening[1])):
            is_in = True
        elif lead:
            is_in = (lead["label"] or lead["item"]) in named
        if is_in and (not leads.startswith("The code") or lead or "```" in piece):
            yield piece


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", _TARGET.sub("", text))
