"""Structured extraction into a plain class, a dataclass and a Pydantic model."""

import datetime
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from docshelf.assistant import Chat

NOTICE = "Version 2.1 came out on 3 March 2026. It adds streaming uploads and removes the `verify` option."


class Version:
    """A version number."""

    def __init__(
        self,
        major: int,  # Before the dot
        minor: int,  # After the dot
    ):
        self.major, self.minor = major, minor


@dataclass
class Change:
    kind: Literal["added", "removed", "fixed"]
    feature: str  # In a few words


class Release(BaseModel):
    """What a release notice announces."""

    date: datetime.date
    changes: list[Change]


chat = Chat()
print(vars(chat.structured(f"Which version is this about?\n\n{NOTICE}", Version)))
print(chat.structured("Which change could break my code?", Change))
print(repr(chat.structured("Now the whole release.", Release)))
