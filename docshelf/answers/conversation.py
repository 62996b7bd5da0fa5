"""A saved chat about the docs: each question brings its own passages, and none is sent twice."""

import logging
import secrets
import time
from collections.abc import Sequence

from docshelf import settings
from docshelf.advice import Advice, Do
from docshelf.answers.answer import Answer, quote, with_notes
from docshelf.answers.chat_record import ChatRecord, ChatState
from docshelf.answers.doc_tools import DocTools
from docshelf.answers.earlier_passages import EarlierPassages
from docshelf.answers.inquiry import Inquiry
from docshelf.answers.prompts import check_question
from docshelf.answers.suggest import Suggestion, propose
from docshelf.answers.turns import OUTGROWN, Turn, edited, forgetting, passages_of, revised
from docshelf.assistant.messages import OnText, Usage
from docshelf.assistant.providers import Model, provider_for
from docshelf.assistant.providers.base import UnavailableError
from docshelf.errors import NotFoundError
from docshelf.picks.saved_sets import expand
from docshelf.reading.reader import Reader
from docshelf.reading.snapshots import Snapshots
from docshelf.retrieval.context.budget import joined
from docshelf.store.chats import SavedChats
from docshelf.text import count_tokens
from docshelf.types import Context, Libraries, Passage, Section

_FOLLOW_UP_TOKENS = 10  # a question this short is unlikely to stand alone
_LEANED_ON = 3  # earlier questions
_EARLIER_CHARACTERS = 300
_KEPT_BUDGETS = 10  # of earlier passages: each question sends them all again, and each search must pass them
_log = logging.getLogger("docshelf")


class Conversation:
    """`resume` is a saved chat's id, or "" for the latest. Its settings hold unless others are given.

    With `inherit` off, only its turns are taken. Given `turns`, the caller keeps the chat: nothing is saved.
    """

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
        inherit: bool = True,
        turns: Sequence[Turn] | None = None,
    ) -> None:
        self._snapshots, self._suggest = snapshots, suggest
        self.id = secrets.token_hex(4) if resume is None else resume or _latest(store)
        self._record = ChatRecord(store, self.id)
        self._earlier = EarlierPassages()
        # Labels, for ./docs would mean something else when resumed from another folder.
        self.library = snapshots.labels(library)
        self.budget = settings.DEFAULT_BUDGET if budget is None else budget
        self.picks: list[str] = []
        self.turns = edited(turns or ())
        self.usage = Usage()
        if resume is None:
            self.provider = provider_for(model)
        else:
            self._resume(model, budget, inherit)
        self.picks = self._picks_with(picks)
        self._can_save = turns is None and store.writable
        if turns is None and not self._can_save:
            _log.warning("The shelf is read-only, so this chat will not be saved.")

    @property
    def passages(self) -> list[Passage]:
        """What the model can see of the docs."""
        return passages_of(self.turns)

    @property
    def is_saved(self) -> bool:
        return self._can_save and self._record.exists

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
                raise NotFoundError(
                    f"{ref} is not in this chat.", Advice(Do.LIST_PASSAGES, "/context lists what is.")
                )
        gone = present if ref is None else {ref}
        self.picks = [pick for pick in self.picks if pick not in gone]
        self.turns = revised(self.turns, lambda passage: None if passage.ref in gone else passage)
        self._save()

    def ask(self, question: str, on_text: OnText | None = None, on_step: OnText | None = None) -> Answer:
        """A question that fails, is interrupted or is refused changes nothing in the chat but its usage."""
        check_question(question)
        spent = self.usage
        try:
            with self._snapshots.reader(
                self.library, self.picks, search=True, question=self._naming(question)
            ) as reader:
                self.turns = self._earlier.up_to_date(reader.catalog, self.turns)
                answer = self._answer(reader, question, on_text, on_step)
        except BaseException:
            if self.usage != spent:
                self._save()
            raise
        self._save()
        return answer

    def _answer(
        self, reader: Reader, question: str, on_text: OnText | None, on_step: OnText | None
    ) -> Answer:
        steps: list[str] = []

        def step(line: str) -> None:
            steps.append(line)
            if on_step:
                on_step(line)

        suggestion = Suggestion()
        if self._suggest and not self.provider.obstacle():
            suggestion = propose(reader, self._topic(question), self.budget, self.provider, self.picks, step)
            self.usage += suggestion.usage
        picks = suggestion.added_to(self.picks)
        turns = self.turns
        if sum(count_tokens(passage.text) for passage in passages_of(turns)) > _KEPT_BUDGETS * self.budget:
            turns = forgetting(turns)
        tools = DocTools(reader, self.budget, step)
        inquiry = Inquiry(question, self.provider, tools, on_text, turns=turns, budget=self.budget)
        started = time.perf_counter()
        try:
            reply = inquiry.answer(lambda sent: self._retrieve(reader, question, picks, sent))
        except UnavailableError as error:
            context = with_notes(reader, self._retrieve(reader, question, picks, ()))
            answer = quote(context, str(error), on_text)
            self.turns.append(Turn(question, answer.text, remembered=False).showing(answer, steps))
            return answer
        finally:
            self.usage += inquiry.usage
        earlier = passages_of(inquiry.turns)
        context = with_notes(reader, inquiry.context, earlier)
        answer = Answer.of(reply, context, self.provider, started, earlier).after(suggestion)
        if turn := inquiry.turn:
            if inquiry.turns is not self.turns:
                _log.warning(OUTGROWN)
            self.turns = [*inquiry.turns, turn.showing(answer, steps)]
        return answer

    def _picks_with(self, refs: Sequence[str]) -> list[str]:
        """The picks and these, once they are known to exist and to fit the budget."""
        wanted = [*self.picks, *refs]
        with self._snapshots.reader(self.library, wanted) as reader:
            picked = reader.context(None, expand(reader.catalog, wanted), self.budget)
        return [passage.ref for passage in picked.passages]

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

    def _naming(self, question: str) -> str:
        """The question that chooses the libraries: a follow-up stays with those that were named last."""
        recent = [question, *(turn.question for turn in reversed(self.turns[-_LEANED_ON:]))]
        return next(
            (each for each in recent if not self.library and self._snapshots.choose(each).is_named), question
        )

    def _topic(self, question: str) -> str:
        """The question after those it may lean on: back to the last one long enough to stand alone."""
        parts = [question]
        for turn in reversed(self.turns[-_LEANED_ON:]):
            parts.insert(0, turn.question[:_EARLIER_CHARACTERS])
            if not _is_short(turn.question):
                break
        return " ".join(parts)[-settings.QUESTION_LENGTH.value :]

    def _save(self) -> None:
        if self.turns and self._can_save:
            picks, turns = tuple(self.picks), tuple(self.turns)
            self._record.save(
                ChatState(self.provider.spec, self.library, picks, self.budget, self.usage, turns)
            )

    def _resume(self, model: Model, budget: int | None, inherit: bool) -> None:
        saved = self._record.load()
        if inherit:
            model = model or saved.model
            self.library = self.library or list(saved.library)
            self.budget = saved.budget if budget is None else budget
            self.picks = list(filter(self._still_there, saved.picks))
        self.provider = provider_for(model)
        self.usage = saved.usage
        self.turns = list(saved.turns) if saved.model == self.provider.spec else edited(saved.turns)

    def _still_there(self, ref: str) -> bool:
        try:
            with self._snapshots.reader(None, [ref]) as reader:
                reader.section(ref)
        except NotFoundError:
            _log.warning("The pick %s is no longer on the shelf: left out.", ref)
            return False
        return True


def _latest(store: SavedChats) -> str:
    if not (saved := store.list()):
        raise NotFoundError(
            "There is no saved chat.", Advice(Do.START_CHAT, "Start one with `docshelf chat`.")
        )
    return saved[0][0]


def _is_short(question: str) -> bool:
    return count_tokens(question) <= _FOLLOW_UP_TOKENS
