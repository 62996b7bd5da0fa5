"""The picked, searched and combined contexts for one question, side by side."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from docshelf.assistant.answer import answer_from, check_question
from docshelf.assistant.messages import Citation, Usage
from docshelf.assistant.providers import Model, provider_for
from docshelf.assistant.providers.base import Provider
from docshelf.assistant.suggest import propose
from docshelf.errors import ModelError
from docshelf.evaluation.docs import RANKED, Docs
from docshelf.evaluation.overlap import overlaps, share
from docshelf.text import count_tokens
from docshelf.types import Context, Libraries, Passage


@dataclass(frozen=True, slots=True)
class SideAnswer:
    text: str
    citations: tuple[Citation, ...]  # the text's [1] is the first
    usage: Usage  # on the suggested side, choosing the sections is included, as it is in the time
    seconds: float
    model: str
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Side:
    name: str  # picked, searched, combined or suggested
    tokens: int
    sections: tuple[str, ...]  # refs, each once
    passages: tuple[Passage, ...]
    overlap: dict[str, float]  # for each other side, the share of this one's text that it holds too
    answer: SideAnswer | None = None


@dataclass(frozen=True, slots=True)
class PickFound:
    ref: str
    tokens: int
    found: float  # the share of its text that is in the searched context
    rank: int | None  # of its first hit, from 1; None if it is not among the first 50


@dataclass(frozen=True, slots=True)
class Extra:
    """A section in the searched context that no pick holds."""

    ref: str
    tokens: int
    rank: int | None


@dataclass(frozen=True, slots=True)
class Comparison:
    question: str
    budget: int
    sides: tuple[Side, ...]
    found: float  # the share of the picks' text that is in the searched context
    picks: tuple[PickFound, ...]
    extras: tuple[Extra, ...]
    weak: bool  # search matched nothing well
    notes: tuple[str, ...]

    def html(self) -> str:
        """A report that needs no other file."""
        from docshelf.evaluation.reports import render

        return render("compare", comparison=self)


def compare(
    docs: Docs,
    question: str,
    library: Libraries,
    picks: Sequence[str],
    budget: int,
    model: Model,
    suggest: bool,
    answers: bool,
) -> Comparison:
    check_question(question)
    provider = provider_for(model) if answers or suggest else None
    notes = []
    if provider and (obstacle := provider.obstacle()):
        notes.append(f"No model was asked. {obstacle}")
        provider = None
    elif provider:
        provider.warm_up()

    # Searching comes first: it refreshes edited files, and so may move the picks.
    contexts = {"searched": (searched := docs.context(question, library, (), budget))}
    picked: Sequence[Passage] = ()
    if picks:
        alone = docs.context(None, library, picks, budget)
        picked = alone.passages
        combined = docs.context(question, library, [pick.ref for pick in picked], budget)
        contexts = {"picked": alone, **contexts, "combined": combined}

    choosing = Usage(), 0.0
    if provider and suggest:
        started = time.perf_counter()
        try:
            suggestion = propose(docs, question, library, budget, provider, ())
        except ModelError as error:
            notes.append(f"Nothing was suggested. {error}")
        else:
            choosing = suggestion.usage, time.perf_counter() - started
            contexts["suggested"] = docs.context(None, library, suggestion.added_to(()), budget)

    sides = [_side(name, contexts) for name in contexts]
    for number, side in enumerate(sides):
        if provider and answers and side.passages:
            before = choosing if side.name == "suggested" else (Usage(), 0.0)
            try:
                sides[number] = replace(
                    side, answer=_answer(contexts[side.name], question, provider, *before)
                )
            except ModelError as error:
                notes.append(f"No answer from the {side.name} context on. {error}")
                break

    hits = docs.search(question, library, RANKED)

    def rank(passages: Sequence[Passage]) -> int | None:
        return next((n for n, hit in enumerate(hits, 1) if any(overlaps(hit, p) for p in passages)), None)

    extras: dict[str, list[Passage]] = {}
    for passage in searched.passages:
        if not any(overlaps(passage, pick) for pick in picked):
            extras.setdefault(passage.ref, []).append(passage)
    ranked = [Extra(ref, _tokens(passages), rank(passages)) for ref, passages in extras.items()]
    return Comparison(
        question,
        budget,
        tuple(sides),
        share(picked, searched.passages),
        tuple(PickFound(p.ref, _tokens([p]), share([p], searched.passages), rank([p])) for p in picked),
        tuple(sorted(ranked, key=lambda extra: extra.rank or RANKED + 1)),
        searched.weak,
        (*searched.notes, *notes),
    )


def _side(name: str, contexts: dict[str, Context]) -> Side:
    own = contexts[name]
    overlap = {other: share(own.passages, contexts[other].passages) for other in contexts if other != name}
    return Side(name, own.tokens, tuple(dict.fromkeys(p.ref for p in own.passages)), own.passages, overlap)


def _answer(context: Context, question: str, provider: Provider, usage: Usage, seconds: float) -> SideAnswer:
    _ = provider.client  # the first side must not be charged for loading the SDK
    started = time.perf_counter()
    answer = answer_from(replace(context, notes=()), question, provider)
    if answer.quotations:
        raise ModelError(answer.notes[-1].removeprefix("No written answer. "))
    seconds += time.perf_counter() - started
    return SideAnswer(
        answer.text, answer.citations, usage + answer.usage, round(seconds, 2), provider.spec, answer.notes
    )


def _tokens(passages: Sequence[Passage]) -> int:
    return sum(count_tokens(passage.text) for passage in passages)
