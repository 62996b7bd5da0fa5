"""A chat on the shelf. A save writes only what has changed, so two who resume it both keep their turns."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace

from docshelf.advice import Advice, Do
from docshelf.answers.doc_tools import SEARCH
from docshelf.answers.prompts import system_for
from docshelf.answers.turns import Turn, edited, without_repeats
from docshelf.assistant.messages import Usage
from docshelf.errors import StoreError
from docshelf.store.chats import SavedChats
from docshelf.text import encodable

# Saved thinking holds only while all that was sent before it is the same.
_SETUP = json.dumps([system_for(has_tools=True), SEARCH])


@dataclass(frozen=True, slots=True)
class ChatState:
    model: str = ""
    library: Sequence[str] = ()
    picks: Sequence[str] = ()
    budget: int = 0
    usage: Usage = field(default_factory=Usage)
    turns: Sequence[Turn] = ()


class ChatRecord:
    def __init__(self, store: SavedChats, id: str) -> None:
        self._store, self.id = store, id
        self._saved = ChatState()  # as this record last read or wrote it
        self._numbers: list[int] = []  # of its turns, among everybody's
        self._revision = 0
        self._is_alone = True  # nobody else has saved since this record was read

    @property
    def exists(self) -> bool:
        return bool(self._saved.turns)

    def load(self) -> ChatState:
        head_json, turn_jsons = self._store.load_with_turns(self.id)
        with self._intact():
            head = json.loads(head_json)
            turns = list(map(Turn.restored, head.get("turns") or map(json.loads, turn_jsons)))
            usage = Usage(**head["usage"])
            self._saved = ChatState(
                head["model"], head["library"], head["picks"], head["budget"], usage, turns
            )
            self._numbers, self._revision = list(range(len(turns))), head.get("revision", 0)
            if head.get("interleaved"):
                return replace(self._saved, turns=without_repeats(turns))
            return self._saved if head["system"] == _SETUP else replace(self._saved, turns=edited(turns))

    def save(self, state: ChatState) -> None:
        before = self._saved
        with self._store.changing(self.id) as rows, self._intact():
            head = json.loads(rows.state() or "{}")
            count = head.get("count", 0)
            for turn in head.get("turns", ()):  # format 1 kept them all in the one row
                rows.put_turn(count, json.dumps(turn))
                count += 1
            added = len(state.turns) - len(self._numbers)
            numbers = [*self._numbers, *range(count, count + added)]
            for position, turn in enumerate(state.turns):
                if position >= len(before.turns) or turn is not before.turns[position]:
                    rows.put_turn(numbers[position], json.dumps(turn.saved()))
            is_alone = self._is_alone and head.get("revision", 0) == self._revision
            kept = [ref for ref in head.get("picks", ()) if ref in state.picks or ref not in before.picks]
            head = {
                "model": state.model,
                "system": _SETUP,
                "library": state.library,
                "budget": state.budget,
                "picks": list(dict.fromkeys(kept + [ref for ref in state.picks if ref not in before.picks])),
                "usage": asdict(Usage(**head.get("usage", {})) + state.usage - before.usage),
                "count": count + added,
                "revision": head.get("revision", 0) + 1,
                "interleaved": not is_alone,
            }
            rows.put_state(encodable(" ".join(state.turns[0].question.split())[:80]), json.dumps(head))
        self._saved, self._numbers, self._revision, self._is_alone = (
            state,
            numbers,
            head["revision"],
            is_alone,
        )

    @contextmanager
    def _intact(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise StoreError(
                f"The saved chat {self.id} is damaged.",
                Advice(Do.START_CHAT, "Start a new one with `docshelf chat`."),
            ) from error
