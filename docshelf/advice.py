"""The next step that an error or a note carries, so that each front end can word it for itself."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, Self


class Do(Enum):
    """A kind of next step. The comments name the values that go with it."""

    ADD = auto()  # whatever library is wanted
    ADD_MISSING = auto()  # the libraries that the cause names
    ADD_PACKAGE = auto()  # source
    ADD_SOURCE = auto()  # source, which need not be a package
    INSTALL_AND_ADD = auto()  # source
    ADD_NON_PACKAGE = auto()
    ADD_UNLISTED = auto()  # in place of an entry that docshelf.toml may not have
    ADD_SITE = auto()
    ADD_WITH_LINKS = auto()  # source, name
    ADD_WITH_LOGIN = auto()  # source, name
    ADD_EDITION = auto()  # glob
    KEEP_APART = auto()
    ADD_AS_WELL = auto()
    RENAME_OR_REMOVE = auto()  # library
    REMOVE_AND_ADD = auto()
    INCLUDE = auto()  # globs
    INCLUDE_PARTS = auto()  # globs
    EXCLUDE = auto()
    CHECK_GLOBS = auto()  # source
    CLEAR_OPTIONS = auto()  # kept
    FORCE_ADD = auto()
    FORCE_REFRESH = auto()  # library
    REFRESH = auto()  # library
    EMBED = auto()
    REPAIR = auto()
    USE_KEYWORDS = auto()  # remedy
    USE_LOCAL_MODEL = auto()  # remedy
    RAISE_LIMIT = auto()  # variable
    SEND_LESS = auto()  # variable
    GO_ONLINE = auto()
    FIND_REFS = auto()
    BROWSE = auto()
    SEARCH_ALL = auto()
    RAISE_BUDGET = auto()  # tokens
    GIVE_BUDGET = auto()  # tokens
    COMPARE_PACKAGE = auto()
    SAVE_PICKS = auto()
    SAVE_PICKS_AGAIN = auto()  # name
    RENAME_PICKS = auto()
    START_CHAT = auto()
    LIST_CHATS = auto()
    LIST_PASSAGES = auto()


class Advice:
    """A next step. `text` is for the command line and Python; other front ends go by `do` and `values`."""

    def __init__(self, do: Do, text: str, **values: str | int) -> None:
        self.do, self.text, self.values = do, text, values


class Notice(str):
    """An error's message or a note: its parts, joined by spaces, as the command line shows them.

    It remembers which parts are advice. An f-string forgets that, so build one notice from another
    with `Notice("Could not get it.", error)`.
    """

    parts: tuple[str | Advice, ...]

    def __new__(cls, *given: str | Advice | BaseException) -> Self:
        parts: list[str | Advice] = []
        for each in given:
            part = each if isinstance(each, Advice) else str(each)
            parts += part.parts if isinstance(part, Notice) else [part]
        texts = (part.text if isinstance(part, Advice) else part for part in parts)
        notice = super().__new__(cls, " ".join(filter(None, texts)))
        notice.parts = tuple(parts)
        return notice

    def __str__(self) -> Self:
        """So that the advice survives `str(error)` and logging."""
        return self

    @property
    def cause(self) -> str:
        return " ".join(part for part in self.parts if part and isinstance(part, str))

    @property
    def advice(self) -> list[Advice]:
        return [part for part in self.parts if isinstance(part, Advice)]

    def saved(self) -> list[Any]:
        """As JSON can hold it."""
        return [[p.do.name, p.text, p.values] if isinstance(p, Advice) else p for p in self.parts]

    @classmethod
    def restored(cls, saved: list[Any]) -> Self:
        return cls(*(part if isinstance(part, str) else _restored_advice(*part) for part in saved))

    def without(self, part: str) -> "Notice":
        return Notice(*(each for each in self.parts if each != part))

    def worded(self, table: Mapping[Do, str]) -> str:
        """In a front end's words. Advice that several causes share is given once."""
        words, given = [], set()
        for part in self.parts:
            if isinstance(part, str):
                words.append(part)
            elif (step := table[part.do].format_map(part.values)) not in given:
                words.append(step)
                given.add(step)
        return " ".join(filter(None, words))


class Aside(Notice):
    """A note on which files an add took. It is of no use to an agent, which cannot choose them."""


def _restored_advice(name: str, text: str, values: dict[str, str | int]) -> Advice | str:
    """Another release may have saved a kind that this one lacks."""
    return Advice(Do[name], text, **values) if name in Do.__members__ else text
