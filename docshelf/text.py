"""Counting, decoding and displaying text."""

import re

BYTES_PER_TOKEN = 4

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
    return _NOT_IN_SLUG.sub("", title.lower()).replace(" ", "-")


def heading_key(text: str) -> str:
    """A heading or heading path in the form in which two spellings of it are equal."""
    return " ".join(text.replace("`", "").replace(">", " > ").casefold().split())


def encodable(text: str) -> str:
    """The text without the lone surrogates that undecodable arguments leave in it."""
    return text.encode(errors="replace").decode()
