"""The turns of a chat about the docs: what the model still sees of them, and their saved form."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property

import msgspec

from docshelf.advice import Notice
from docshelf.answers.answer import Answer
from docshelf.answers.prompts import prompt_for
from docshelf.assistant.messages import Dialect, Json, Message, prompt_parts
from docshelf.retrieval.context.formats import layout_of
from docshelf.text import count_tokens
from docshelf.types import Context, Passage

OUTGROWN = "The chat outgrew its room: the model no longer sees all that came before."


@dataclass(frozen=True)
class Turn:
    question: str
    answer: str
    passages: tuple[Passage, ...] = ()  # those sent with the question, while the model still sees them
    blocks: tuple[Json, ...] = ()
    remembered: bool = True  # False once the model no longer sees the turn
    dialect: Dialect = "claude"
    weak: bool = False  # the model was told that the passages match weakly
    shown: Answer | None = None  # as its reader saw it, less its context; release 0.1 kept none
    steps: tuple[str, ...] = ()  # the searches that the model made

    def showing(self, answer: Answer, steps: Sequence[str]) -> "Turn":
        return replace(self, shown=replace(answer, context=Context("", 0, ())), steps=tuple(steps))

    @cached_property
    def tokens(self) -> int:
        talk = count_tokens(self.question + self.answer)
        return talk + count_tokens(layout_of("markdown").render(self.passages)) if self.remembered else 0

    @cached_property
    def messages(self) -> tuple[Message, Message]:
        asked = Message("user", prompt_parts(prompt_for(self.question, self.passages, self.weak)))
        return asked, Message("assistant", (self.answer,), self.blocks, self.dialect)

    def saved(self) -> Json:
        passages = [_fields(passage, Passage) for passage in self.passages]
        shown = self.shown and asdict(self.shown)
        # With their advice, since the chat may be resumed in another front end.
        notes = [Notice(note).saved() for note in self.shown.notes] if self.shown else []
        return _fields(self, Turn) | {"passages": passages, "shown": shown, "notes": notes}

    @classmethod
    def restored(cls, saved: Json) -> "Turn":
        """Raises ValueError if it is not what `saved` gives."""
        turn = msgspec.convert(saved, cls)
        if turn.shown and (notes := saved.get("notes")):
            return replace(turn, shown=replace(turn.shown, notes=tuple(map(Notice.restored, notes))))
        return turn


def passages_of(turns: Sequence[Turn]) -> list[Passage]:
    return [passage for turn in turns for passage in turn.passages]


def history_of(turns: Sequence[Turn]) -> list[Message]:
    return [message for turn in turns if turn.remembered for message in turn.messages]


def edited(turns: Sequence[Turn]) -> list[Turn]:
    """Claude's thinking is tied to all that came before it, so an edited history goes as plain text."""
    return [replace(turn, blocks=()) if turn.blocks else turn for turn in turns]


def revised(turns: Sequence[Turn], revise: Callable[[Passage], Passage | None]) -> list[Turn]:
    """With each passage as `revise` gives it, or without it. A turn that is left alone is not copied."""
    result = []
    for turn in turns:
        passages = tuple(filter(None, map(revise, turn.passages)))
        result.append(turn if passages == turn.passages else replace(turn, passages=passages))
    return result if result == list(turns) else edited(result)


def without_repeats(turns: Sequence[Turn]) -> list[Turn]:
    """One history from the turns of two who carried on the same chat, and were sent the same passages."""
    seen = set()

    def once(passage: Passage) -> Passage | None:
        if (passage.ref, passage.text) in seen:
            return None
        seen.add((passage.ref, passage.text))
        return passage

    return edited(revised(turns, once))


def forgetting(turns: Sequence[Turn]) -> list[Turn]:
    """Less all passages, or else less the older half: much at once, for each edit costs the cached prefix."""
    if passages_of(turns):
        return revised(turns, lambda passage: None)
    remembered = [position for position, turn in enumerate(turns) if turn.remembered]
    end = remembered[(len(remembered) - 1) // 2] + 1
    return edited([*(replace(t, remembered=False) if t.remembered else t for t in turns[:end]), *turns[end:]])


def _fields(value: object, cls: type) -> Json:
    return {field.name: getattr(value, field.name) for field in fields(cls)}
