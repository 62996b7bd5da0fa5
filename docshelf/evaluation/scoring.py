"""How often each way of searching puts the right text in the context."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from docshelf.errors import DocshelfError
from docshelf.evaluation.overlap import word_runs
from docshelf.evaluation.questions import Question, read_questions, saved_questions
from docshelf.evaluation.ranks import RANKED
from docshelf.reading.reader import Reader
from docshelf.text import counted
from docshelf.types import Mode, Progress, Step

BUDGETS = (500, 1000, 2000, 4000)
_MISSES = 10


@dataclass(frozen=True, slots=True)
class Score:
    mode: Mode
    recall: dict[int, float]  # by budget: the mean share of a question's right places that its context holds
    mrr: float  # the mean of 1 / the rank of the first right hit


@dataclass(frozen=True, slots=True)
class Miss:
    question: str
    origin: str  # "line 3" or "@name"
    missing: tuple[str, ...]
    rank: int | None  # of the first right hit; None if it is not among the first 50
    instead: tuple[str, ...]  # the sections that came first


@dataclass(frozen=True, slots=True)
class Evaluation:
    questions: int
    skipped: int  # questions with no right place
    budget: int
    mode: Mode  # what a plain search uses on these libraries
    recall: float  # of that mode at that budget, as are the misses
    passed: bool  # whether it reaches min_recall
    scores: tuple[Score, ...]
    misses: tuple[Miss, ...]  # the worst ten, worst first
    notes: tuple[str, ...]
    min_recall: float

    @property
    def scope(self) -> str:
        skipped = f" ({self.skipped:,} more {'has' if self.skipped == 1 else 'have'} no right place)"
        return counted(self.questions, "question") + skipped * bool(self.skipped)

    @property
    def verdict(self) -> str:
        figure = f"Recall at {self.budget:,} tokens is {self.recall:.3f}"
        if self.passed:
            return f"{figure}, which reaches {self.min_recall}."
        advice = "The worst misses show where the docs need the questions' words."
        return f"{figure}, below {self.min_recall}. {advice}"

    def html(self) -> str:
        """A report that needs no other file."""
        from docshelf.evaluation.reports import plot, render

        return render("eval", evaluation=self, plot=plot([score.recall for score in self.scores], BUDGETS))


class _Trial(NamedTuple):
    question: Question
    missing: dict[int, list[str]]  # by budget
    rank: int | None
    first: tuple[str, ...]

    def recall(self, budget: int) -> float:
        return 1 - len(self.missing[budget]) / len(self.question.targets)


def evaluate(
    reader: Reader, file: Path | None, budget: int, min_recall: float, progress: Progress
) -> Evaluation:
    if not 0 <= min_recall <= 1:
        raise DocshelfError(f"The least recall is {min_recall}. Give a share from 0 to 1, such as 0.8.")
    reader.context(None, (), budget)  # refuses a bad budget before any work
    scope = map(reader.catalog.describe, reader.catalog.scope(reader.labels))
    given = list(read_questions(reader, file) if file else saved_questions(reader))
    questions = [question for question in given if question.targets]
    if not questions:
        raise DocshelfError(
            f"{file} has no question with refs. Add one, as a line of JSON."
            if file
            else "No saved picks have a question. Give a file of questions, "
            "or save some with `docshelf picks save NAME REF --question TEXT`."
        )
    # Without vectors, a semantic search is a keyword search, and its score would mislead.
    bare = [each.label for each in scope if not each.embedded]
    modes: Sequence[Mode] = ("keyword",) if bare else ("keyword", "semantic", "hybrid")
    notes = [
        f"{label} is not embedded, so only keywords are scored. "
        f"`docshelf embed {shlex.quote(label)}` embeds it."
        for label in bare
    ]
    budgets = sorted({*BUDGETS, budget})
    trials: dict[Mode, list[_Trial]] = {mode: [] for mode in modes}
    for done, question in enumerate(questions):
        progress(Step("Scoring", done, len(questions)))
        for mode in modes:
            trials[mode].append(_try(reader, question, mode, budgets))
    scores = tuple(_score(mode, trials[mode], budgets) for mode in modes)
    passed = fmean(trial.recall(budget) for trial in trials[modes[-1]]) >= min_recall - 1e-9
    return Evaluation(
        len(questions),
        len(given) - len(questions),
        budget,
        modes[-1],
        scores[-1].recall[budget],
        passed,
        scores,
        _worst(trials[modes[-1]], budget),
        tuple(notes),
        min_recall,
    )


def _try(reader: Reader, question: Question, mode: Mode, budgets: Sequence[int]) -> _Trial:
    missing = {}
    for budget in budgets:
        context = reader.context(question.text, (), budget, mode=mode)
        runs = word_runs(context.text)
        missing[budget] = [
            each.name for each in question.targets if not each.found_in(context.passages, runs)
        ]
    hits = reader.search(question.text, RANKED, mode)
    right = (n for n, hit in enumerate(hits, 1) if any(target.holds(hit) for target in question.targets))
    return _Trial(question, missing, next(right, None), tuple(dict.fromkeys(hit.ref for hit in hits))[:3])


def _score(mode: Mode, trials: Sequence[_Trial], budgets: Sequence[int]) -> Score:
    recall = {budget: round(fmean(trial.recall(budget) for trial in trials), 3) for budget in budgets}
    return Score(mode, recall, round(fmean(1 / trial.rank if trial.rank else 0 for trial in trials), 3))


def _worst(trials: Sequence[_Trial], budget: int) -> tuple[Miss, ...]:
    missed = [trial for trial in trials if trial.missing[budget]]
    missed.sort(key=lambda trial: (trial.recall(budget), -(trial.rank or RANKED + 1)))
    return tuple(
        Miss(question.text, question.origin, tuple(missing[budget]), rank, first)
        for question, missing, rank, first in missed[:_MISSES]
    )
