"""What the page can ask for. Each action's parameters are the fields of its request."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import ConfigDict, Field, validate_call

from docshelf.assistant.answer import model_available
from docshelf.errors import BudgetError, NotFoundError
from docshelf.retrieval.context import outermost
from docshelf.settings import DEFAULT_BUDGET
from docshelf.shelf import Shelf
from docshelf.text import count_tokens
from docshelf.types import ContextFormat, Mode, Passage
from docshelf.web.markdown import answer_html
from docshelf.web.reader import Reader
from docshelf.web.replies import Job, Json, Report

_NO_BUDGET = 2**62
Budget = Annotated[int, Field(ge=1, le=10**9)]
Limit = Annotated[int, Field(ge=1, le=1000)]
Refs = Annotated[Sequence[str], Field(max_length=1000)]
Scope = str | list[str] | None


class Api:
    def __init__(self, shelf: Shelf, model: str | None) -> None:
        model_available(model)  # a spec that names no model is refused now, not at the first question
        self._shelf = shelf
        self._model = model
        self._reader = Reader(shelf)

    def actions(self) -> dict[str, Callable[..., Any]]:
        """By name. One that returns a Job is streamed."""
        actions: list[Callable[..., Any]] = [
            self.overview,
            self._shelf.pages,
            self._reader.sections,
            self._reader.read,
            self.search,
            self.context,
            self.meter,
            self.compare,
            self.ask,
            self.add,
            self.save_picks,
            self.load_picks,
            self.remove_picks,
        ]
        checked = validate_call(config=ConfigDict(strict=True))
        return {action.__name__: checked(action) for action in actions}

    def overview(self) -> Json:
        return {
            "libraries": self._shelf.libraries(),
            "saved": self._shelf.picks.list(),
            "budget": DEFAULT_BUDGET,
            "has_model": model_available(self._model),
        }

    def search(
        self, question: str, library: Scope = None, limit: Limit = 10, mode: Mode = "hybrid"
    ) -> object:
        return self._shelf.search(question, library, limit, mode)

    def context(
        self,
        question: str = "",
        library: Scope = None,
        picks: Refs = (),
        budget: Budget = DEFAULT_BUDGET,
        format: ContextFormat = "markdown",
    ) -> object:
        return self._shelf.context(question, library, picks, budget, format=format)

    def meter(
        self, question: str = "", library: Scope = None, picks: Refs = (), budget: Budget = DEFAULT_BUDGET
    ) -> Json:
        """What the picks cost, even when some are gone or they do not fit, and the context if they do."""
        found, gone = [], {}
        for ref in picks:
            try:
                found.append(self._shelf.section(ref).ref)
            except NotFoundError as error:
                gone[ref] = str(error)
        picked = self._shelf.context(None, library, found, _NO_BUDGET)
        try:
            context = self._shelf.context(question, library, found, budget)
        except BudgetError:
            context = None
        sizes = list(map(_pick, picked.passages))
        return {"picks": sizes, "gone": gone, "picked_tokens": picked.tokens, "context": context}

    def compare(
        self,
        question: str,
        library: Scope = None,
        picks: Refs = (),
        budget: Budget = DEFAULT_BUDGET,
        suggest: bool = False,
        answers: bool = False,
    ) -> Job:
        def job(report: Report) -> Json:
            made = self._shelf.compare(question, library, picks, budget, self._model, suggest, answers)
            html = {side.name: answer_html(side.answer.text) for side in made.sides if side.answer}
            return {"comparison": made, "html": html}

        return job

    def ask(
        self, question: str, library: Scope = None, picks: Refs = (), budget: Budget = DEFAULT_BUDGET
    ) -> Job:
        def job(report: Report) -> Json:
            pieces: list[str] = []

            def on_text(piece: str) -> None:
                pieces.append(piece)
                report(lambda: {"html": answer_html("".join(pieces))})

            answer = self._shelf.ask(question, library, picks, budget, self._model, on_text=on_text)
            return {"answer": answer, "html": answer_html(answer.text)}

        return job

    def add(self, source: str, name: str | None = None, embed: bool = True) -> Job:
        return lambda report: self._shelf.add(source, name, embed, progress=lambda step: report(lambda: step))

    def save_picks(self, name: str, picks: Refs, question: str | None = None) -> object:
        return self._shelf.picks.save(name, picks, question)

    def load_picks(self, name: str) -> Json:
        saved = self._shelf.picks.get(name)
        return {"picks": list(map(_pick, outermost(self._shelf.show(saved.refs)))), "notes": saved.notes}

    def remove_picks(self, name: str) -> object:
        return self._shelf.picks.remove(name)


def _pick(passage: Passage) -> Json:
    tokens = count_tokens(passage.text)
    return {"ref": passage.ref, "headings": passage.headings, "lines": passage.lines, "tokens": tokens}
