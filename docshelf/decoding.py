"""Bytes to text."""

import re

from docshelf.errors import FormatError

# What documents are saved in. The rarer code pages would only add wrong guesses.
_USUAL = """utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874
cp866 iso8859-2 iso8859-5 iso8859-7 koi8-r koi8-u mac-roman cp932 euc-jp iso2022_jp_2 gb18030 big5 cp949"""
_WESTERN_BONUS = 0.015  # a lone accent or apostrophe fits many code pages, and Windows-1252 is the likeliest
_LEAST_CONFIDENCE = 0.001  # below it, the guess is merely the first code page that has all the bytes
_DECLARATION = re.compile(rb"""(?im)(?:<meta\s[^<>]*charset|^(?:<\?xml|#).*?coding)\s*[:=]\s*["']?([\w-]+)""")
_CONTROL = re.compile(rb"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_PLAIN = bytes(range(128)) + b"\xa0"


def decode(data: bytes, charset: str = "") -> str:
    """The text of a file, with no byte order mark and with "\\n" line ends."""
    try:
        text = data.decode(_encoding(data, charset))
    except (UnicodeError, LookupError):
        raise FormatError(
            "The file is binary, or text in an unknown or mixed encoding. If it is text, save it as UTF-8."
        ) from None
    return unix_lines(text).lstrip("\ufeff").replace("\0", "\ufffd")


def declared_charset(data: bytes) -> str:
    """What the start of an HTML page or a Python module gives as its encoding."""
    return found[1].decode() if (found := _DECLARATION.search(data, 0, 8192)) else ""


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _encoding(data: bytes, charset: str) -> str:
    """A byte order mark decides, then UTF-8, then the charset that is declared, or else chardet's guess."""
    head = data[:2048]
    controls = len(_CONTROL.findall(head))
    if not head.startswith((b"\xff\xfe", b"\xfe\xff")) and controls <= max(1, len(head) // 20):
        stray = len(data) - len(data.decode(errors="ignore").encode())
        is_iso_2022 = b"\x1b$" in data and data.isascii()
        # UTF-8 with a few stray bytes would pass for a code page, and be garbled throughout.
        if not is_iso_2022 and (not stray or 4 * stray <= len(data.translate(None, _PLAIN))):
            return "utf-8"
        # Among pages of English and code, the few lines that show the encoding would be outvoted.
        telling = b"\n".join(line for line in data.split(b"\n") if len(line.translate(None, _PLAIN)) > 1)
        data = f'<meta charset="{charset}">'.encode() * bool(charset) + (telling or data) + b"\n"
    import chardet

    usual = None if charset else _USUAL.split()
    guesses = chardet.detect_all(
        data, True, max_bytes=len(data), prefer_superset=True, include_encodings=usual
    )
    scores = {each["encoding"] or "": each["confidence"] for each in guesses}
    if "Windows-1252" in scores:
        scores["Windows-1252"] += _WESTERN_BONUS
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= _LEAST_CONFIDENCE else ""  # which no codec is called
