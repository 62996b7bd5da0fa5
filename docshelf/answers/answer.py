"""An answer: a model's reply with its citations or, with no model to ask, the best passages."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from docshelf.advice import Notice
from docshelf.answers.suggest import Suggestion
from docshelf.assistant.messages import Citation, OnText, Reply, Usage, as_markdown, why_incomplete
from docshelf.assistant.prompt_tags import title_of
from docshelf.assistant.providers.base import Provider
from docshelf.reading.reader import Reader
from docshelf.refs import Ref
from docshelf.types import Context, Passage, Section

NOT_WRITTEN = "No written answer."
QUOTED_HITS = 3


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    citations: tuple[Citation, ...]  # the text's [1] is the first
    usage: Usage
    context: Context = field(repr=False)
    model: str | None  # None for quotations
    stop_reason: str | None = None
    complete: bool = True  # False if it was cut off or refused
    quotations: bool = False  # no model was asked: the text is the best passages, verbatim
    suggested: tuple[Section, ...] = ()
    notes: tuple[str, ...] = ()  # what a reader should be told along with the text
    seconds: float = 0.0  # spent on the model
    versions: tuple[str, ...] = ()  # of the docs that it rests on, such as "click 8.1.7"
    markers: tuple[int, ...] = ()  # where each [1] starts in the text; other brackets are mere text

    @classmethod
    def of(
        cls,
        reply: Reply,
        context: Context,
        provider: Provider,
        started: float,
        earlier: Sequence[Passage] = (),
    ) -> "Answer":
        """`earlier` are the passages of a chat's other turns, which the model saw too."""
        notes = list(context.notes)
        if reply.unverified:
            notes.append(f"Left out {reply.unverified} citation(s) that the passages do not bear out.")
        if not reply.complete:
            notes.append(why_incomplete(reply.stop_reason))
        elif not reply.citations:
            notes.append("This answer cites nothing: the docs may not support it.")
        return cls(
            reply.text,
            reply.citations,
            reply.usage,
            context,
            provider.spec,
            reply.stop_reason,
            reply.complete,
            notes=tuple(notes),
            seconds=round(time.perf_counter() - started, 2),
            versions=versions_of([*context.passages, *earlier]),
            markers=reply.markers,
        )

    def after(self, suggestion: Suggestion) -> "Answer":
        seconds = round(self.seconds + suggestion.seconds, 2)
        return replace(
            self, suggested=suggestion.sections, usage=self.usage + suggestion.usage, seconds=seconds
        )

    def __str__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return as_markdown(self.text, self.citations, [*versions_line(self.versions), *self.notes])


def with_notes(reader: Reader, context: Context, earlier: Sequence[Passage] = ()) -> Context:
    """A context that was gathered in several reads, with what must be said of all that the model sees."""
    notes = (*context.notes, *reader.notes_on([*context.passages, *earlier]))
    return replace(context, notes=tuple(dict.fromkeys(notes)))


def quote(context: Context, obstacle: str, on_text: OnText | None) -> Answer:
    """The picks and the best passages, labelled as what they are."""
    picked = sum(passage.picked for passage in context.passages)
    best = context.passages[: picked + QUOTED_HITS]
    text = "Quotations from the docs, not a written answer:" if best else "No passage matches the question."
    markers = []
    for number, passage in enumerate(best, 1):
        quoted = "\n".join(f"> {line}".rstrip() for line in passage.text.strip("\n").split("\n"))
        text += "\n\n"
        markers.append(len(text))
        text += f"[{number}] {title_of(passage)}\n\n{quoted}"
    if on_text:
        on_text(text)
    citations = tuple(Citation(each.ref, each.url, each.text, each.version) for each in best)
    notes = (*context.notes, Notice(NOT_WRITTEN, obstacle))
    answer = Answer(text, citations, Usage(), context, None, quotations=True, notes=notes)
    return replace(answer, versions=versions_of(best), markers=tuple(markers))


def versions_of(passages: Iterable[Passage]) -> tuple[str, ...]:
    named = (f"{Ref.parse(p.ref).label.partition('@')[0]} {p.version}" for p in passages if p.version)
    return tuple(dict.fromkeys(named))


def versions_line(versions: Sequence[str]) -> list[str]:
    """One line, or none for docs that have no version."""
    return [f"Docs: {', '.join(versions)}"] if versions else []
