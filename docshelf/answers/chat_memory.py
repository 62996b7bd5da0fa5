"""A chat's turns as text that a client carries between questions, so that a server need keep nothing."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace

from docshelf.answers.turns import OUTGROWN, Turn, edited, forgetting
from docshelf.errors import DocshelfError
from docshelf.settings import MB

_LONGEST = MB // 2  # so that it fits a request even when it is escaped again
_LAST_QUESTIONS = 3  # a follow-up's search leans on them, even if the model does not see them


def memory_of(turns: Sequence[Turn]) -> str:
    turns = edited(turns)
    while len(memory := _written(turns)) > _LONGEST:
        logging.getLogger("docshelf").warning(OUTGROWN)
        turns = forgetting(turns) if any(turn.remembered for turn in turns) else []
    return memory


def turns_in(memory: str) -> list[Turn]:
    try:
        return [Turn.restored(turn) for turn in json.loads(memory or "[]")]
    except (ValueError, TypeError, RecursionError) as error:
        raise DocshelfError("The memory of this chat is damaged. Start a new chat.") from error


def _written(turns: Sequence[Turn]) -> str:
    needed = [
        replace(turn, answer=turn.answer if turn.remembered else "", shown=None, steps=())
        for position, turn in enumerate(turns)
        if turn.remembered or position >= len(turns) - _LAST_QUESTIONS
    ]
    return json.dumps([turn.saved() for turn in needed])
