"""The bearer token that keeps strangers, and the machine's other users, out of a server."""

import hashlib
import os
import re
import secrets
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_state_path

from docshelf.errors import DocshelfError

_HEADER_SAFE = re.compile(r"[!-~]+")
_MADE_HERE = re.compile(r"[\w-]{43}", re.ASCII)


class BearerToken(NamedTuple):
    secret: str
    file: Path | None = None  # where it is kept, unless it is DOCSHELF_TOKEN

    def admits(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(
            given.strip().encode(), self.secret.encode()
        )


def chosen_token() -> str:
    chosen = os.environ.get("DOCSHELF_TOKEN", "").strip()
    if chosen and not _HEADER_SAFE.fullmatch(chosen):
        raise DocshelfError("DOCSHELF_TOKEN cannot be sent in a header. Use ASCII with no spaces.")
    return chosen


def server_token(shelf: Path, server: str) -> BearerToken:
    """DOCSHELF_TOKEN, or one that is made once and kept.

    Each server of each shelf has its own: an agent's token must not open the page, which can add any file.
    """
    if chosen := chosen_token():
        return BearerToken(chosen)
    # Outside the shelf if possible, since a shelf may be read-only, copied, or opened to other users.
    name = f"{server}-{hashlib.sha256(os.fsencode(shelf.resolve())).hexdigest()[:16]}"
    files = [folder / "tokens" / name for folder in (user_state_path("docshelf", appauthor=False), shelf)]
    for find in (_kept, _made):
        for file in files:
            with suppress(OSError):
                if secret := find(file):
                    return BearerToken(secret, file)
    raise DocshelfError(
        f"Cannot keep a private token in {files[0].parent} or {files[1].parent}. "
        "Set DOCSHELF_TOKEN to a long secret of your own."
    )


def _kept(file: Path) -> str:
    """Empty if it is damaged, or if another user could have read or written it."""
    with file.open(encoding="ascii", errors="replace") as stream:
        status, secret = os.fstat(stream.fileno()), stream.read(100).strip()
    is_private = sys.platform == "win32" or (
        status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    )
    return secret if is_private and _MADE_HERE.fullmatch(secret) else ""


def _made(file: Path) -> str:
    for folder in (file.parent.parent, file.parent):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        with suppress(OSError):
            if secret := _kept(file):  # another server started at the same moment
                return secret
        file.unlink(missing_ok=True)
        file.touch(0o600, exist_ok=False)
        file.write_text(secrets.token_urlsafe(32), encoding="ascii")
        return _kept(file)
