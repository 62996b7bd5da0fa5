"""Counting, comparing and displaying text."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

BYTES_PER_TOKEN = 4
_LISTED = 8

# Control characters but tab and newline, bidirectional overrides, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")


def count_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)


def printable(text: str) -> str:
    """The text with nothing that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", text)


def slug(title: str) -> str:
    """The anchor that GitHub gives a heading."""
    return _NOT_IN_SLUG.sub("", normalize("NFC", title).lower()).replace(" ", "-")


def folded(text: str) -> str:
    """The same whatever the letter case, and however accents were typed."""
    return normalize("NFC", text).casefold()


def heading_key(text: str) -> str:
    """A heading or heading path in the form in which two spellings of it are equal."""
    return " ".join(folded(text).replace("`", "").replace(">", " > ").split())


def encodable(text: str) -> str:
    """The text without the lone surrogates that undecodable arguments leave in it."""
    return text.encode(errors="replace").decode()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def several(texts: str | Iterable[str]) -> tuple[str, ...]:
    """Where a list is expected, a lone string is one item, not its letters."""
    return (texts,) if isinstance(texts, str) else tuple(texts)
