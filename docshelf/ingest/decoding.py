"""Bytes to text."""

import re

from docshelf.errors import FormatError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_SAMPLE = 2048


def decode(data: bytes) -> str:
    """The text of a file, with no byte order mark and with "\\n" line ends."""
    from charset_normalizer import from_bytes

    # With an empty sample nothing is guessed from letter statistics, which misjudge short files: a byte order
    # mark decides, then valid UTF-8, then Windows-1252.
    match = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or _is_binary(text := str(match)):
        raise FormatError(
            "The file is binary, or text in an unknown encoding. If it is text, save it as UTF-8."
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").replace("\0", "\ufffd")


def _is_binary(text: str) -> bool:
    """Text may hold a stray control character. In random bytes, one in ten is such."""
    sample = text[:_SAMPLE]
    return len(_CONTROL.findall(sample)) > max(1, len(sample) // 20)
