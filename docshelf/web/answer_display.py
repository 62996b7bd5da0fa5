"""An answer as HTML: while it is written, and when it is whole."""

import re
from collections.abc import Callable

from docshelf.answers.answer import Answer
from docshelf.web.markdown import answer_html
from docshelf.web.replies import Json, Report

# Characters for private use carry a marker through the Markdown parser, which reads brackets as links.
_OPEN, _CLOSE = "\U0010fffc", "\U0010fffd"
_NOT_FORGED = str.maketrans(dict.fromkeys(_OPEN + _CLOSE, "\N{REPLACEMENT CHARACTER}"))
_CARRIED = re.compile(rf"{_OPEN}(\d+){_CLOSE}")


def cited_html(answer: Answer) -> str:
    """Each citation's marker is in a <cite>, which no text of a model or a document can give."""
    characters = list(answer.text.translate(_NOT_FORGED))
    for start in answer.markers:
        characters[start], characters[answer.text.index("]", start)] = _OPEN, _CLOSE
    return _CARRIED.sub(r"<cite>[\1]</cite>", answer_html("".join(characters)))


class AnswerSoFar:
    """Gathers a model's words and searches, and reports each new state."""

    def __init__(self, report: Report) -> None:
        self.steps: list[str] = []
        self._pieces: list[str] = []
        self._report = report

    def write(self, text: str) -> None:
        self._pieces.append(text)
        self._report(self._new_state())

    def step(self, line: str) -> None:
        self.steps.append(line)
        self._report(self._new_state())

    def _new_state(self) -> Callable[[], Json]:
        return lambda: {"html": answer_html("".join(self._pieces)), "steps": list(self.steps)}
