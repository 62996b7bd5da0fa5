"""A saved chat about the docs: each question brings its own passages, and none is sent twice."""

import json
import logging
import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

from docshelf import settings
from docshelf.answers.answer import Answer, quote
from docshelf.answers.ask import reply_to
from docshelf.answers.model_window import room_in, send_fitted
from docshelf.answers.prompts import SYSTEM, check_question
from docshelf.answers.suggest import Suggestion, propose
from docshelf.answers.turns import Turn, edited, forgetting, history_of, passages_of
from docshelf.assistant.chat import Chat
from docshelf.assistant.messages import Json, Message, OnText, Reply, Usage
from docshelf.assistant.providers import Model, provider_for
from docshelf.assistant.providers.base import PromptTooLongError, UnavailableError
from docshelf.errors import NotFoundError, StoreError
from docshelf.picks.saved_sets import expand
from docshelf.reading.reader import Reader
from docshelf.reading.snapshots import Snapshots
from docshelf.retrieval.context.budget import joined
from docshelf.store.chats import SavedChats
from docshelf.text import count_tokens, encodable
from docshelf.types import Context, Libraries, Passage, Section

_FOLLOW_UP_TOKENS = 10  # a question this short is unlikely to stand alone
_EARLIER_CHARACTERS = 300
_log = logging.getLogger("docshelf")


class Conversation:
    """`resume` is a saved chat's id, or "" for the latest. Its settings hold unless others are given."""

    def __init__(
        self,
        snapshots: Snapshots,
        store: SavedChats,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int | None = None,
        model: Model = None,
        resume: str | None = None,
        *,
        suggest: bool = False,
    ) -> None:
        self._snapshots, self._store, self._suggest = snapshots, store, suggest
        self.id = secrets.token_hex(4)
        self.library = snapshots.labels(
            library
        )  # ./docs would mean something else when resumed from another folder
        self.budget = settings.DEFAULT_BUDGET if budget is None else budget
        self.picks: list[str] = []
        self.turns: list[Turn] = []
        self.usage = Usage()
        if resume is None:
            self.provider = provider_for(model)
        else:
            self._resume(resume, model, budget)
        self.picks = self._picks_with(picks)

    @property
    def passages(self) -> list[Passage]:
        """What the model can see of the docs."""
        return passages_of(self.turns)

    def toc(self) -> list[Section]:
        with self._snapshots.reader(self.library) as reader:
            return reader.toc()

    def pick(self, *refs: str) -> None:
        """Adds sections that go with the next question, and stay for the rest of the chat."""
        self.picks = self._picks_with(refs)
        self._save()

    def drop(self, ref: str | None = None) -> None:
        """Takes one section, or all, out of the picks and out of what the model sees."""
        present = {*self.picks, *(passage.ref for passage in self.passages)}
        if ref is not None and ref not in present:
            with self._snapshots.reader(self.library, [ref]) as reader:
                ref = reader.section(ref).ref
            if ref not in present:
                raise NotFoundError(f"{ref} is not in this chat. /context lists what is.")
        gone = present if ref is None else {ref}
        self.picks = [pick for pick in self.picks if pick not in gone]
        kept = [replace(t, passages=tuple(p for p in t.passages if p.ref not in gone)) for t in self.turns]
        self.turns = edited(kept) if kept != self.turns else kept
        self._save()

    def ask(self, question: str, on_text: OnText | None = None, on_step: OnText | None = None) -> Answer:
        """A question that fails, is interrupted or is refused leaves the chat as it was."""
        check_question(question)
        with self._snapshots.reader(self.library, self.picks, search=True) as reader:
            answer = self._answer(reader, question, on_text, on_step)
        self._save()
        return answer

    def _answer(
        self, reader: Reader, question: str, on_text: OnText | None, on_step: OnText | None
    ) -> Answer:
        suggestion = Suggestion()
        if self._suggest and not self.provider.obstacle():
            suggestion = propose(
                reader, self._topic(question), self.budget, self.provider, self.picks, on_step
            )
            self.usage += suggestion.usage
        picks = suggestion.added_to(self.picks)
        started = time.perf_counter()
        try:
            reply, context, history, turns = self._send(reader, question, picks, on_text)
        except UnavailableError as error:
            answer = quote(self._retrieve(reader, question, picks, ()), str(error), on_text)
            self.turns.append(Turn(question, answer.text, remembered=False))
        else:
            answer = Answer.of(reply, context, self.provider, started).after(suggestion)
            self.usage += reply.usage
            if reply.text.strip() and reply.stop_reason != "refusal":
                if turns is not self.turns:
                    _log.warning(
                        "The chat outgrew the model's window: it no longer sees all that came before."
                    )
                self.turns = [*turns, Turn(question, history[-1].text, context.passages, history[-1].blocks)]
        return answer

    def _picks_with(self, refs: Sequence[str]) -> list[str]:
        """The picks and these, once they are known to exist and to fit the budget."""
        wanted = [*self.picks, *refs]
        with self._snapshots.reader(self.library, wanted) as reader:
            picked = reader.context(None, expand(reader.catalog, wanted), self.budget)
        return [passage.ref for passage in picked.passages]

    def _send(
        self, reader: Reader, question: str, picks: list[str], on_text: OnText | None
    ) -> tuple[Reply, Context, list[Message], list[Turn]]:
        """Makes room by forgetting earlier passages, then earlier turns, then some of the new passages."""
        turns = self.turns
        while True:
            room = room_in(self.provider)
            context = self._retrieve(reader, question, picks, passages_of(turns))
            earlier = sum(turn.tokens for turn in turns)
            chat = Chat(self.provider, SYSTEM, history=history_of(turns))
            send = partial(reply_to, chat, question, on_text)
            try:
                # A little talk is worth more than the last passages: a follow-up makes no sense without it.
                if not passages_of(turns) and earlier <= min(room, self.budget) // 3:
                    return *send_fitted(context, self.provider, send, earlier), chat.history, turns
                if earlier + context.tokens <= room:
                    return send(context), context, chat.history, turns
            except PromptTooLongError:
                if not earlier:
                    raise
            turns = forgetting(turns)

    def _retrieve(
        self, reader: Reader, question: str, picks: Sequence[str], sent: Sequence[Passage]
    ) -> Context:
        """Searches for the question both as a follow-up and alone, in case the subject has changed."""
        topic = self._topic(question)
        if topic == question:
            return reader.context(question, picks, self.budget, exclude=sent)
        picked = reader.context(None, picks, self.budget, exclude=sent).tokens
        first, second = (topic, question) if _is_short(question) else (question, topic)
        share = self.budget - (self.budget - picked) // 3
        context = reader.context(first, picks, share, exclude=sent)
        if (left := self.budget - context.tokens - 1) <= 0:
            return context
        more = reader.context(second, (), left, exclude=[*sent, *context.passages])
        return joined(context, more)

    def _topic(self, question: str) -> str:
        """The question after those it may lean on: back to the last one long enough to stand alone."""
        parts = [question]
        for turn in reversed(self.turns[-3:]):
            parts.insert(0, turn.question[:_EARLIER_CHARACTERS])
            if not _is_short(turn.question):
                break
        return " ".join(parts)[-settings.QUESTION_LENGTH.value :]

    def _save(self) -> None:
        if self.turns:
            state: Json = {"model": self.provider.spec, "system": SYSTEM, "usage": asdict(self.usage)}
            state |= {"library": self.library, "picks": self.picks, "budget": self.budget}
            state["turns"] = [turn.saved() for turn in self.turns]
            title = encodable(" ".join(self.turns[0].question.split())[:80])
            self._store.save(self.id, title, json.dumps(state))

    def _resume(self, chat_id: str, model: Model, budget: int | None) -> None:
        if not chat_id and not self._store.list():
            raise NotFoundError("There is no saved chat. Start one with `docshelf chat`.")
        self.id = chat_id or self._store.list()[0][0]
        try:
            state = json.loads(self._store.load(self.id))
            self.provider = provider_for(model or state["model"])
            self.library = self.library or state["library"]
            self.budget = state["budget"] if budget is None else budget
            self.picks = list(filter(self._still_there, state["picks"]))
            self.usage = Usage(**state["usage"])
            self.turns = list(map(Turn.restored, state["turns"]))
            if (state["model"], state["system"]) != (self.provider.spec, SYSTEM):
                self.turns = edited(self.turns)
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(f"The saved chat {self.id} is damaged. Start a new one.") from error

    def _still_there(self, ref: str) -> bool:
        try:
            with self._snapshots.reader(None, [ref]) as reader:
                reader.section(ref)
        except NotFoundError:
            _log.warning("The pick %s is no longer on the shelf: left out.", ref)
            return False
        return True


def _is_short(question: str) -> bool:
    return count_tokens(question) <= _FOLLOW_UP_TOKENS
