"""Bytes to text."""

import codecs
import re

from docshelf.errors import FormatError

_UNICODE = ["utf_8", "utf_16", "utf_32"]
# Browsers read these as their supersets, and pages rely on it.
_SUPERSETS = {"iso8859_1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "gbk": "gb18030"}
_SUPERSETS |= {"euc_kr": "cp949", "iso8859_9": "cp1254"}
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_SAMPLE = 2048
_ASCII = bytes(range(128))
_NOT_WESTERN = re.compile(
    rb"""
    [^\x00-\x7f\x84\x85\x91-\x97\xa0\xab\xb7\xbb]{3,}  # a word with no ASCII letter; quotes and dashes aside
    | (?:[\x82\x83\x88-\x8c].){2,}                     # Shift JIS, whose second bytes may be ASCII
    | (?<=[a-z])[\xa3\xb3\xb9\xbe\xbf][a-z\xe0-\xff]   # a symbol within a word
    | [\xc2\xc3][\x80-\xbf] | \xe2\x80.                # UTF-8, in a file that has stray bytes too
    """,
    re.X,
)


def decode(data: bytes, charset: str = "") -> str:
    """The text of a file, with no byte order mark and with "\\n" line ends.

    A byte order mark decides, then valid UTF-8, then the charset that is declared, or else Windows-1252.
    """
    from charset_normalizer import from_bytes

    legacy = _legacy_codec(charset)
    # With an empty sample nothing is guessed from letter statistics, which misjudge short files.
    match = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=[*_UNICODE, legacy or "cp1252"], preemptive_behaviour=False
    ).best()
    if match is None or _is_binary(text := str(match)):
        raise FormatError(
            "The file is binary, or text in an unknown encoding. If it is text, save it as UTF-8."
        )
    if match.encoding == "cp1252" and not legacy and not _is_western(data):
        raise FormatError("The file's encoding is neither UTF-8 nor Windows-1252. Save it as UTF-8.")
    return unix_lines(text).lstrip("\ufeff").replace("\0", "\ufffd")


def declared_charset(data: bytes) -> str:
    """What the start of an HTML page or a Python module gives as its encoding."""
    from charset_normalizer.utils import any_specified_encoding

    return any_specified_encoding(data) or ""


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _legacy_codec(charset: str) -> str:
    """The codec that a declaration names, if it says anything about bytes that are not UTF-8."""
    from charset_normalizer.constant import IANA_SUPPORTED

    try:
        name = codecs.lookup(charset).name.replace("-", "_")
    except (LookupError, ValueError):
        return ""
    name = _SUPERSETS.get(name, name)
    return name if name in IANA_SUPPORTED and not name.startswith(("ascii", "utf")) else ""


def _is_binary(text: str) -> bool:
    """Text may hold a stray control character. In random bytes, one in ten is such."""
    sample = text[:_SAMPLE]
    return len(_CONTROL.findall(sample)) > max(1, len(sample) // 20)


def _is_western(data: bytes) -> bool:
    """Nearly any bytes are valid Windows-1252, but Western text has its accents among ASCII letters."""
    odd = b"".join(_NOT_WESTERN.findall(data)).translate(None, _ASCII)
    return 4 * len(odd) <= len(data.translate(None, _ASCII))
