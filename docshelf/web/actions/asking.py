"""One answer, or one from each context of a comparison."""

from collections import defaultdict

from docshelf.settings import DEFAULT_BUDGET
from docshelf.shelf import Shelf
from docshelf.types import Libraries
from docshelf.web.actions.fields import Budget, Refs
from docshelf.web.answer_display import AnswerSoFar, cited_html
from docshelf.web.markdown import answer_html
from docshelf.web.replies import Json, Report, StreamedAction


class AskingActions:
    def __init__(self, shelf: Shelf, model: str | None) -> None:
        self._shelf, self._model = shelf, model

    def compare(
        self,
        question: str,
        library: Libraries = None,
        picks: Refs = (),
        budget: Budget = DEFAULT_BUDGET,
        suggest: bool = False,
        answers: bool = False,
        suggested: Refs = (),
    ) -> StreamedAction:
        def job(report: Report) -> Json:
            written: defaultdict[str, str] = defaultdict(str)

            def write(side: str, text: str) -> None:
                written[side] += text
                so_far = dict(written)
                report(lambda: {"html": {name: answer_html(each) for name, each in so_far.items()}})

            made = self._shelf.compare(
                question,
                library,
                picks,
                budget,
                self._model,
                suggest,
                answers,
                suggested=suggested,
                on_text=write,
            )
            html = {side.name: cited_html(side.answer) for side in made.sides if side.answer}
            return {"comparison": made, "html": html}

        return job

    def ask(
        self, question: str, library: Libraries = None, picks: Refs = (), budget: Budget = DEFAULT_BUDGET
    ) -> StreamedAction:
        def job(report: Report) -> Json:
            so_far = AnswerSoFar(report)
            answer = self._shelf.ask(
                question, library, picks, budget, self._model, on_text=so_far.write, on_step=so_far.step
            )
            return {"answer": answer, "html": cited_html(answer), "steps": so_far.steps}

        return job
