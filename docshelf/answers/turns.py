"""The turns of a chat about the docs: what the model still sees of them, and their saved form."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace

from docshelf.answers.prompts import prompt_for
from docshelf.assistant.messages import Json, Message, prompt_parts
from docshelf.retrieval.context.formats import layout_of
from docshelf.text import count_tokens
from docshelf.types import Passage


@dataclass(frozen=True, slots=True)
class Turn:
    question: str
    answer: str
    passages: tuple[Passage, ...] = ()  # those sent with the question, while the model still sees them
    blocks: tuple[Json, ...] = ()
    remembered: bool = True  # False once the model no longer sees the turn

    @property
    def tokens(self) -> int:
        talk = count_tokens(self.question + self.answer)
        return talk + count_tokens(layout_of("markdown").render(self.passages)) if self.remembered else 0

    def saved(self) -> Json:
        passages = [{field.name: getattr(p, field.name) for field in fields(Passage)} for p in self.passages]
        return asdict(self) | {"passages": passages}

    @classmethod
    def restored(cls, saved: Json) -> "Turn":
        passages = tuple(Passage(**_with_tuples(passage)) for passage in saved["passages"])
        return replace(cls(**_with_tuples(saved)), passages=passages)


def passages_of(turns: Sequence[Turn]) -> list[Passage]:
    return [passage for turn in turns for passage in turn.passages]


def history_of(turns: Sequence[Turn]) -> list[Message]:
    messages = []
    for turn in turns:
        if turn.remembered:
            messages.append(Message("user", prompt_parts(prompt_for(turn.question, turn.passages))))
            messages.append(Message("assistant", (turn.answer,), turn.blocks))
    return messages


def edited(turns: Sequence[Turn]) -> list[Turn]:
    """Claude's thinking is tied to all that came before it, so an edited history goes as plain text."""
    return [replace(turn, blocks=()) for turn in turns]


def forgetting(turns: Sequence[Turn]) -> list[Turn]:
    """Less all passages, or else less the older half: much at once, for each edit costs the cached prefix."""
    if passages_of(turns):
        return edited([replace(turn, passages=()) for turn in turns])
    remembered = [position for position, turn in enumerate(turns) if turn.remembered]
    end = remembered[(len(remembered) - 1) // 2] + 1
    return edited([*(replace(turn, remembered=False) for turn in turns[:end]), *turns[end:]])


def _with_tuples(saved: Json) -> Json:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in saved.items()}
