"""Which models have turned tools down, kept between runs so that each question need not find out again."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from docshelf.text import encodable

_KEPT_SECONDS = 24 * 60 * 60  # a server may be started again with tools switched on


class ToolRefusal:
    """Where nothing can be written, it lasts as long as this object."""

    def __init__(self, address: str, spec: str) -> None:
        self._name = hashlib.sha256(encodable(f"{address} {spec}").encode()).hexdigest()[:32]
        self._is_known = False

    def __bool__(self) -> bool:
        with suppress(OSError):
            return self._is_known or abs(time.time() - self._path.stat().st_mtime) < _KEPT_SECONDS
        return False

    def remember(self) -> None:
        self._is_known = True
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch()

    def forget(self) -> None:
        self._is_known = False
        with suppress(OSError):
            self._path.unlink()

    @property
    def _path(self) -> Path:
        from platformdirs import user_state_path

        return user_state_path("docshelf", appauthor=False) / "no-tools" / self._name
