"""Conversations: saved on the shelf, or, where the server must keep none, carried by the client."""

from collections.abc import Sequence
from dataclasses import replace

from docshelf.answers.answer import Answer
from docshelf.answers.chat_memory import memory_of, turns_in
from docshelf.answers.turns import Turn
from docshelf.assistant.messages import Usage
from docshelf.errors import DocshelfError
from docshelf.serving import Access
from docshelf.settings import DEFAULT_BUDGET
from docshelf.shelf import Shelf
from docshelf.types import Context, Libraries
from docshelf.web.actions.contexts import measured
from docshelf.web.actions.fields import Budget, Refs
from docshelf.web.answer_display import AnswerSoFar, cited_html
from docshelf.web.replies import Json, Report, StreamedAction

_NO_CONTEXT = Context("", 0, ())


class ChatActions:
    def __init__(self, shelf: Shelf, model: str | None, access: Access) -> None:
        self._shelf, self._model, self._access = shelf, model, access

    @property
    def are_kept(self) -> bool:
        return self._access.keeps_chats and self._shelf.saved_chats.writable

    def chat(
        self,
        question: str,
        library: Libraries = None,
        picks: Refs = (),
        budget: Budget = DEFAULT_BUDGET,
        id: str | None = None,
        memory: str | None = None,
    ) -> StreamedAction:
        """Carries on the saved chat `id`, or the one whose last reply gave this `memory`."""
        if id and memory is not None:
            raise DocshelfError("A chat is saved or carried, not both. Give either id or memory.")
        if id:
            self._access.check_chats()
        is_carried = not id and (memory is not None or not self.are_kept)
        carried = turns_in(memory or "") if is_carried else None

        def job(report: Report) -> Json:
            so_far = AnswerSoFar(report)
            chat = self._shelf.chat(
                library, picks, budget, self._model, resume=id or None, inherit=False, turns=carried
            )
            earlier = len(chat.turns)
            answer = chat.ask(question, so_far.write, so_far.step)
            return {
                "turn": _shown(question, answer, so_far.steps),
                "is_kept": len(chat.turns) > earlier,
                "earlier": earlier,
                "id": chat.id if chat.is_saved else None,
                "memory": memory_of(chat.turns) if is_carried else None,
            }

        return job

    def chats(self) -> list[Json]:
        self._access.check_chats()
        return [
            {"id": id, "title": title, "updated": updated}
            for id, title, updated in self._shelf.saved_chats.list()
        ]

    def open_chat(self, id: str) -> Json:
        self._access.check_chats()
        saved = self._shelf.read_chat(id)
        can_measure = saved.picks and self._shelf.libraries()
        return {
            "turns": [_shown(turn.question, _answer_of(turn), turn.steps) for turn in saved.turns],
            "library": saved.library,
            "picks": list(map(measured, self._shelf.meter(picks=saved.picks).picks)) if can_measure else [],
            "budget": saved.budget,
        }


def _shown(question: str, answer: Answer, steps: Sequence[str]) -> Json:
    brief = replace(answer, context=_NO_CONTEXT)
    return {"question": question, "answer": brief, "html": cited_html(answer), "steps": steps}


def _answer_of(turn: Turn) -> Answer:
    return turn.shown or Answer(turn.answer, (), Usage(), _NO_CONTEXT, None)
