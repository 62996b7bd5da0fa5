"""Counting, decoding and displaying text."""

import re

BYTES_PER_TOKEN = 4

# Control characters but tab and newline, bidirectional overrides, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def count_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)


def printable(text: str) -> str:
    """The text with nothing that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", text)
