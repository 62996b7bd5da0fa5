"""A saved chat about the docs: each question brings its own passages, and none is sent twice."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Protocol

from docshelf import settings
from docshelf.assistant import docs as reading
from docshelf.assistant.answer import SYSTEM, Answer, check_question, quote, reply_to
from docshelf.assistant.chat import Chat
from docshelf.assistant.docs import Docs, logger
from docshelf.assistant.messages import Json, Message, OnText, Reply, Usage
from docshelf.assistant.providers import Model, provider_for
from docshelf.assistant.providers.base import PromptTooLongError, UnavailableError
from docshelf.assistant.suggest import Suggestion, propose
from docshelf.assistant.turns import Turn, edited, forgetting, history_of, passages_of
from docshelf.errors import NotFoundError, StoreError
from docshelf.text import count_tokens, encodable
from docshelf.types import Context, Libraries, Passage, Section

_FOLLOW_UP_TOKENS = 10  # a question this short is unlikely to stand alone
_EARLIER_CHARACTERS = 300


class SavedChats(Protocol):
    def save(self, id: str, title: str, state: str, /) -> None: ...

    def load(self, id: str, /) -> str: ...

    def list(self) -> Sequence[tuple[str, str, float]]: ...


class Conversation:
    """`resume` is a saved chat's id, or "" for the latest. Its settings hold unless others are given."""

    def __init__(
        self,
        docs: Docs,
        store: SavedChats,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = settings.DEFAULT_BUDGET,
        model: Model = None,
        resume: str | None = None,
        *,
        suggest: bool = False,
    ) -> None:
        self._docs, self._store, self._suggest = docs, store, suggest
        self.id = secrets.token_hex(4)
        self.library = reading.names_in(library)
        self.budget = budget
        self.picks: list[str] = []
        self.turns: list[Turn] = []
        self.usage = Usage()
        if resume is None:
            self.provider = provider_for(model)
        else:
            self._resume(resume, model)
        self.provider.warm_up()
        if self.library:  # by label: ./docs would mean something else when resumed from another folder
            self.library = list(dict.fromkeys(map(reading.library_of, self.toc())))
        self.picks = self._picks_with(picks)

    @property
    def passages(self) -> list[Passage]:
        """What the model can see of the docs."""
        return passages_of(self.turns)

    def toc(self) -> list[Section]:
        return reading.contents(self._docs, self.library)

    def pick(self, *refs: str) -> None:
        """Adds sections that go with the next question, and stay for the rest of the chat."""
        self.picks = self._picks_with(refs)
        self._save()

    def drop(self, ref: str | None = None) -> None:
        """Takes one section, or all, out of the picks and out of what the model sees."""
        present = {*self.picks, *(passage.ref for passage in self.passages)}
        if ref is not None and ref not in present:
            ref = self._docs.section(ref, self.library).ref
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
        suggestion = Suggestion()
        if self._suggest and not self.provider.obstacle():
            where = (self.library, self.budget, self.provider, self.picks)
            suggestion = propose(self._docs, self._topic(question), *where, on_step)
            self.usage += suggestion.usage
        picks = suggestion.added_to(self.picks)
        try:
            reply, context, history, turns = self._send(question, picks, on_text)
        except UnavailableError as error:
            answer = quote(self._retrieve(question, picks, ()), str(error), on_text)
            self.turns.append(Turn(question, answer.text, remembered=False))
        else:
            answer = Answer.of(reply, context, self.provider).after(suggestion)
            self.usage += reply.usage
            if reply.text.strip() and reply.stop_reason != "refusal":
                if turns is not self.turns:
                    logger.warning(
                        "The chat outgrew the model's window: it no longer sees all that came before."
                    )
                self.turns = [*turns, Turn(question, history[-1].text, context.passages, history[-1].blocks)]
        self._save()
        return answer

    def _picks_with(self, refs: Sequence[str]) -> list[str]:
        """The picks and these, once they are known to exist and to fit the budget."""
        picked = self._docs.context(None, self.library, [*self.picks, *refs], self.budget)
        return [passage.ref for passage in picked.passages]

    def _send(
        self, question: str, picks: list[str], on_text: OnText | None
    ) -> tuple[Reply, Context, list[Message], list[Turn]]:
        """Makes room by forgetting earlier passages, then earlier turns, then some of the new passages."""
        turns = self.turns
        while True:
            room = reading.room_in(self.provider)
            context = self._retrieve(question, picks, passages_of(turns))
            earlier = sum(turn.tokens for turn in turns)
            chat = Chat(self.provider, SYSTEM, history=history_of(turns))
            send = partial(reply_to, chat, question, on_text)
            try:
                # A little talk is worth more than the last passages: a follow-up makes no sense without it.
                if not passages_of(turns) and earlier <= min(room, self.budget) // 3:
                    return *reading.send_fitted(context, self.provider, send, earlier), chat.history, turns
                if earlier + context.tokens <= room:
                    return send(context), context, chat.history, turns
            except PromptTooLongError:
                if not earlier:
                    raise
            turns = forgetting(turns)

    def _retrieve(self, question: str, picks: Sequence[str], sent: Sequence[Passage]) -> Context:
        """Searches for the question both as a follow-up and alone, in case the subject has changed."""
        topic = self._topic(question)
        if topic == question:
            return self._docs.context(question, self.library, picks, self.budget, exclude=sent)
        picked = self._docs.context(None, self.library, picks, self.budget, exclude=sent).tokens
        first, second = (topic, question) if _is_short(question) else (question, topic)
        share = self.budget - (self.budget - picked) // 3
        context = self._docs.context(first, self.library, picks, share, exclude=sent)
        if (left := self.budget - context.tokens - 1) <= 0:
            return context
        more = self._docs.context(second, self.library, (), left, exclude=[*sent, *context.passages])
        return reading.joined(context, more)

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

    def _resume(self, chat_id: str, model: Model) -> None:
        if not chat_id and not self._store.list():
            raise NotFoundError("There is no saved chat. Start one with `docshelf chat`.")
        self.id = chat_id or self._store.list()[0][0]
        try:
            state = json.loads(self._store.load(self.id))
            self.provider = provider_for(model or state["model"])
            self.library = self.library or state["library"]
            self.budget = state["budget"] if self.budget == settings.DEFAULT_BUDGET else self.budget
            self.picks = list(filter(self._still_there, state["picks"]))
            self.usage = Usage(**state["usage"])
            self.turns = list(map(Turn.restored, state["turns"]))
            if (state["model"], state["system"]) != (self.provider.spec, SYSTEM):
                self.turns = edited(self.turns)
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(f"The saved chat {self.id} is damaged. Start a new one.") from error

    def _still_there(self, ref: str) -> bool:
        try:
            self._docs.section(ref)
        except NotFoundError:
            logger.warning("The pick %s is no longer on the shelf: left out.", ref)
            return False
        return True


def _is_short(question: str) -> bool:
    return count_tokens(question) <= _FOLLOW_UP_TOKENS
