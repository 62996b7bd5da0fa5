"""The picked, searched and combined contexts for one question, side by side."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from docshelf.advice import Notice
from docshelf.answers.answer import NOT_WRITTEN, Answer, versions_of
from docshelf.answers.ask import answer_from
from docshelf.answers.prompts import check_question
from docshelf.answers.suggest import Suggestion, propose
from docshelf.assistant.messages import OnText
from docshelf.assistant.providers import Model, provider_for
from docshelf.assistant.providers.base import Provider
from docshelf.errors import ModelError
from docshelf.evaluation.overlap import overlaps, share, shared_tokens, tokens_of
from docshelf.evaluation.ranks import RANKED
from docshelf.reading.reader import Reader
from docshelf.types import Context, Passage


@dataclass(frozen=True, slots=True)
class Side:
    name: str  # picked, searched, combined or suggested
    tokens: int
    sections: tuple[str, ...]  # refs, each once
    passages: tuple[Passage, ...]
    overlap: dict[str, float]  # for each other side, the share of this one's text that it holds too
    answer: Answer | None = None  # on the suggested side, its usage and time include the choosing


@dataclass(frozen=True, slots=True)
class PickFound:
    ref: str
    tokens: int
    found: float  # the share of its text that is in the searched context
    rank: int | None  # of its first hit, from 1; None if it is not among the first 50
    found_tokens: int  # `found`, in tokens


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
    found: float  # the share of the picks' tokens that is in the searched context
    picks: tuple[PickFound, ...]
    extras: tuple[Extra, ...]
    weak: bool  # search matched nothing well
    notes: tuple[str, ...]
    versions: tuple[str, ...] = ()  # of the docs on any side, such as "click 8.1.7"

    def html(self) -> str:
        """A report that needs no other file."""
        from docshelf.evaluation.reports import render

        return render("compare", comparison=self)


def compare(
    reader: Reader,
    question: str,
    picks: Sequence[str],
    budget: int,
    model: Model,
    suggest: bool,
    answers: bool,
    *,
    also: Sequence[str] = (),
    suggested: Sequence[str] = (),
    on_text: Callable[[str, str], object] | None = None,
) -> Comparison:
    check_question(question)
    provider = provider_for(model) if answers or suggest else None
    notes = []
    if provider and (obstacle := provider.obstacle()):
        notes.append(Notice("No model was asked.", obstacle))
        provider = None
    elif provider:
        with suppress(Exception):  # the first request meets the same failure, and reports it
            _ = provider.client  # so that the first side is not charged for loading the SDK

    contexts = {"searched": (searched := reader.context(question, (), budget, also=also))}
    picked: Sequence[Passage] = ()
    if picks:
        alone = reader.context(None, picks, budget)
        picked = alone.passages
        combined = reader.context(question, [pick.ref for pick in picked], budget, also=also)
        contexts = {"picked": alone, **contexts, "combined": combined}

    if suggested:
        contexts["suggested"] = reader.context(None, suggested, budget)
    suggestion = Suggestion()
    if provider and suggest:
        try:
            suggestion = propose(reader, question, budget, provider, ())
        except ModelError as error:
            notes.append(Notice("Nothing was suggested.", error))
        else:
            contexts["suggested"] = reader.context(None, suggestion.added_to(()), budget)

    sides = [_side(name, contexts) for name in contexts]
    for number, side in enumerate(sides):
        if provider and answers and side.passages:
            try:
                writing = partial(on_text, side.name) if on_text else None
                answer = _answer(reader, contexts[side.name], question, provider, writing)
            except ModelError as error:
                notes.append(Notice(f"No answer from the {side.name} context on.", error))
                break
            sides[number] = replace(
                side, answer=answer.after(suggestion) if side.name == "suggested" else answer
            )

    hits = reader.search(question, RANKED, also=also)

    def rank(passages: Sequence[Passage]) -> int | None:
        return next((n for n, hit in enumerate(hits, 1) if any(overlaps(hit, p) for p in passages)), None)

    extras: dict[str, list[Passage]] = {}
    for passage in searched.passages:
        if not any(overlaps(passage, pick) for pick in picked):
            extras.setdefault(passage.ref, []).append(passage)
    ranked = [Extra(ref, tokens_of(passages), rank(passages)) for ref, passages in extras.items()]
    shown = [passage for side in sides for passage in side.passages]
    return Comparison(
        question,
        budget,
        tuple(sides),
        share(picked, searched.passages),
        tuple(_pick_found(pick, searched, rank([pick])) for pick in picked),
        tuple(sorted(ranked, key=lambda extra: extra.rank or RANKED + 1)),
        searched.weak,
        tuple(dict.fromkeys([*searched.notes, *reader.notes_on(shown), *notes])),
        versions_of(shown),
    )


def _pick_found(pick: Passage, searched: Context, rank: int | None) -> PickFound:
    found = share([pick], searched.passages)
    return PickFound(pick.ref, tokens_of([pick]), found, rank, shared_tokens(pick, searched.passages))


def _side(name: str, contexts: dict[str, Context]) -> Side:
    own = contexts[name]
    overlap = {other: share(own.passages, contexts[other].passages) for other in contexts if other != name}
    return Side(name, own.tokens, tuple(dict.fromkeys(p.ref for p in own.passages)), own.passages, overlap)


def _answer(
    reader: Reader, context: Context, question: str, provider: Provider, on_text: OnText | None
) -> Answer:
    if on_text:
        on_text("")  # a caller who has left can stop here, before the request is paid for
    noted = replace(context, notes=reader.notes_on(context.passages))
    answer = answer_from(noted, question, provider, on_text)
    if answer.quotations:
        raise ModelError(Notice(answer.notes[-1]).without(NOT_WRITTEN))
    return answer
