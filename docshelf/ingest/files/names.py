"""Paths within a source: relative, with forward slashes, and a final slash on a folder."""

import re
import unicodedata

DISK_BLOCK = 4096  # A file counts as one at least, which bounds their number too.
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".mp4", ".woff2", ".so", ".pyd", ".dll", ".dylib")


def text_name(name: str) -> str:
    """A file name that can be stored and printed: bytes that are not UTF-8 become %XX."""
    name = name.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff\0-\x1f]", lambda found: f"%{ord(found[0]) & 0xFF:02X}", name)


def is_media(path: str) -> bool:
    """Such a file is no page, and no page can include it."""
    return path.lower().endswith(_MEDIA)


def base_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def parent(path: str) -> str:
    """The folder that holds a file or folder. The top is the empty string."""
    return path[: path.rfind("/", 0, -1) + 1]


def folders_of(path: str) -> list[str]:
    """Each folder on the way to a path, the outermost first. A folder's own path is the last."""
    return [path[: slash.end()] for slash in re.finditer("/", path)]


def composed(name: str) -> str:
    """macOS may store an accent apart from its letter, while people type the two as one."""
    return unicodedata.normalize("NFC", name)
