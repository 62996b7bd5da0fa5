"""What the page can ask for. Each action's parameters are the fields of its request."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import ConfigDict, Field, validate_call

from docshelf.assistant.messages import OnText
from docshelf.assistant.providers import provider_for
from docshelf.settings import DEFAULT_BUDGET
from docshelf.shelf import Shelf
from docshelf.text import count_tokens
from docshelf.types import ContextFormat, Libraries, Mode, Passage
from docshelf.web.markdown import answer_html
from docshelf.web.reading_pane import ReadingPane
from docshelf.web.replies import Json, Report, StreamedAction

Budget = Annotated[int, Field(ge=1, le=10**9)]
HitCount = Annotated[int, Field(ge=1, le=1000)]
Refs = Annotated[Sequence[str], Field(max_length=1000)]


class Actions:
    def __init__(self, shelf: Shelf, model: str | None) -> None:
        provider_for(model)  # a spec that names no model is refused now, not at the first question
        self._shelf = shelf
        self._model = model
        self._pane = ReadingPane(shelf)

    def by_name(self) -> dict[str, Callable[..., Any]]:
        """One that returns a StreamedAction is streamed."""
        actions: list[Callable[..., Any]] = [
            self.overview,
            self._shelf.pages,
            self._pane.sections,
            self._pane.read,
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
            "has_model": not provider_for(self._model).obstacle(),
        }

    def search(
        self, question: str, library: Libraries = None, limit: HitCount = 10, mode: Mode = "hybrid"
    ) -> object:
        return self._shelf.search(question, library, limit, mode)

    def context(
        self,
        question: str = "",
        library: Libraries = None,
        picks: Refs = (),
        budget: Budget = DEFAULT_BUDGET,
        format: ContextFormat = "markdown",
    ) -> object:
        return self._shelf.context(question, library, picks, budget, format=format)

    def meter(
        self, question: str = "", library: Libraries = None, picks: Refs = (), budget: Budget = DEFAULT_BUDGET
    ) -> Json:
        meter = self._shelf.meter(question, library, picks, budget)
        sizes = list(map(_pick, meter.picks))
        return {
            "picks": sizes,
            "gone": meter.gone,
            "picked_tokens": meter.picked_tokens,
            "context": meter.context,
        }

    def compare(
        self,
        question: str,
        library: Libraries = None,
        picks: Refs = (),
        budget: Budget = DEFAULT_BUDGET,
        suggest: bool = False,
        answers: bool = False,
    ) -> StreamedAction:
        def job(report: Report) -> Json:
            made = self._shelf.compare(question, library, picks, budget, self._model, suggest, answers)
            html = {side.name: answer_html(side.answer.text) for side in made.sides if side.answer}
            return {"comparison": made, "html": html}

        return job

    def ask(
        self, question: str, library: Libraries = None, picks: Refs = (), budget: Budget = DEFAULT_BUDGET
    ) -> StreamedAction:
        def job(report: Report) -> Json:
            pieces: list[str] = []
            steps: list[str] = []

            def state() -> Json:
                return {"html": answer_html("".join(pieces)), "steps": list(steps)}

            def adding_to(seen: list[str]) -> OnText:
                def add(text: str) -> None:
                    seen.append(text)
                    report(lambda: state())  # a new function is a new state

                return add

            answer = self._shelf.ask(
                question,
                library,
                picks,
                budget,
                self._model,
                on_text=adding_to(pieces),
                on_step=adding_to(steps),
            )
            return {"answer": answer, "html": answer_html(answer.text), "steps": steps}

        return job

    def add(self, source: str, name: str | None = None, embed: bool = True) -> StreamedAction:
        return lambda report: self._shelf.add(source, name, embed, progress=lambda step: report(lambda: step))

    def save_picks(self, name: str, picks: Refs, question: str | None = None) -> object:
        return self._shelf.picks.save(name, picks, question)

    def load_picks(self, name: str) -> Json:
        saved = self._shelf.picks.get(name)
        return {
            "picks": list(map(_pick, self._shelf.meter(picks=saved.refs).picks if saved.refs else ())),
            "notes": saved.notes,
        }

    def remove_picks(self, name: str) -> object:
        return self._shelf.picks.remove(name)


def _pick(passage: Passage) -> Json:
    tokens = count_tokens(passage.text)
    return {"ref": passage.ref, "headings": passage.headings, "lines": passage.lines, "tokens": tokens}
