"""Settings and limits, read from the environment at each use."""

import os
from dataclasses import dataclass
from pathlib import Path

from docshelf.advice import Advice, Do, Notice
from docshelf.errors import DocshelfError, LimitError

DEFAULT_BUDGET = 4000
DEFAULT_EMBEDDER = "all-MiniLM-L6-v2-int8"
MB = 1024 * 1024


def home() -> str | Path:
    """The user's shelf: a folder, or a database's URL."""
    return os.environ.get("DOCSHELF_HOME") or data_folder()


def data_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("docshelf", appauthor=False)


def cache_folder() -> Path:
    if chosen := os.environ.get("DOCSHELF_CACHE"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("docshelf", appauthor=False)


def offline() -> bool:
    return os.environ.get("DOCSHELF_OFFLINE", "").lower() not in ("", "0", "false", "no")


def while_offline(subject: object) -> Notice:
    advice = Advice(Do.GO_ONLINE, "Unset it to go online.")
    return Notice(f"Cannot fetch {subject} while DOCSHELF_OFFLINE is set.", advice)


def follow() -> bool:
    """Whether a package's links to its repository and its site may be followed."""
    return os.environ.get("DOCSHELF_FOLLOW", "").strip().lower() not in ("0", "false", "no", "off")


@dataclass(frozen=True, slots=True)
class Limit:
    variable: str
    default: int
    unit: str
    scale: int = 1
    next_step: Do = Do.RAISE_LIMIT

    @property
    def value(self) -> int:
        """The limit in bytes, pages, characters or seconds."""
        setting = os.environ.get(self.variable) or str(self.default)
        if not setting.isdecimal() or not int(setting):
            raise DocshelfError(f"{self.variable} is {setting!r}. Set it to a whole number of {self.unit}.")
        return int(setting) * self.scale

    def exceeded(self, subject: str) -> LimitError:
        amount = f"{self.value // self.scale:,} {self.unit}"
        return LimitError(
            f"{subject} is past the limit of {amount}.",
            Advice(self.next_step, f"Set {self.variable} to raise it.", variable=self.variable),
        )

    def check(self, amount: float, subject: str) -> None:
        if amount > self.value:
            raise self.exceeded(subject)


DOCUMENT_SIZE = Limit("DOCSHELF_MAX_DOCUMENT_MB", 32, "MB", MB)
UNPACKED_SIZE = Limit("DOCSHELF_MAX_UNPACKED_MB", 2048, "MB", MB)
CRAWL_PAGES = Limit("DOCSHELF_MAX_CRAWL_PAGES", 5000, "pages")
FETCH_TIME = Limit("DOCSHELF_MAX_FETCH_SECONDS", 30, "seconds")
QUESTION_LENGTH = Limit("DOCSHELF_MAX_QUESTION_CHARS", 100_000, "characters", next_step=Do.SEND_LESS)
REQUEST_SIZE = Limit("DOCSHELF_MAX_REQUEST_MB", 2, "MB", MB)
ADDS_AT_ONCE = Limit("DOCSHELF_MAX_ADDS", 2, "adds")
WAITING_ADDS = Limit("DOCSHELF_MAX_WAITING_ADDS", 20, "adds")
CACHE_SIZE = Limit("DOCSHELF_MAX_CACHE_MB", 2048, "MB", MB)
