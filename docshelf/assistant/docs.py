"""What the assistant needs of a shelf, and how much of it a model can take."""

import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Protocol, TypeVar

from docshelf.assistant.citations import citable_blocks
from docshelf.assistant.markup import title_of
from docshelf.assistant.providers.base import PromptTooLongError, Provider
from docshelf.retrieval.context import build_context
from docshelf.text import count_tokens
from docshelf.types import Context, Hit, Libraries, Library, Mode, Passage, Section

T = TypeVar("T")
logger = logging.getLogger("docshelf")

# A model's own tokens run to a quarter more than ours on code, and the reply needs space too.
_PROMPT_SHARE = 0.55
_LARGEST_HISTORY = 120_000  # where the window is unknown: a server with a smaller one says so


class Docs(Protocol):
    def libraries(self) -> list[Library]: ...

    def toc(self, library: str, page: str | None = None) -> list[Section]: ...

    def section(self, ref: str, library: Libraries = None) -> Section: ...

    def search(
        self, question: str, library: Libraries = None, limit: int = 10, mode: Mode = ...
    ) -> list[Hit]: ...

    def context(
        self,
        question: str | None = None,
        library: Libraries = None,
        picks: Sequence[str] = (),
        budget: int = ...,
        *,
        mode: Mode = ...,
        exclude: Iterable[Passage] = (),
    ) -> Context: ...


def names_in(library: Libraries) -> list[str]:
    return [library] if isinstance(library, str) else list(library or ())


def contents(docs: Docs, library: Libraries) -> list[Section]:
    """The sections of the named libraries, or of the current version of each."""
    names = names_in(library) or [each.label for each in docs.libraries() if each.label == each.name]
    return [section for name in names for section in docs.toc(name)]


def library_of(section: Section) -> str:
    return section.ref.partition("/")[0]


def prompt_for(question: str, passages: Sequence[Passage]) -> tuple[str | Passage, ...]:
    return (*passages, f"Question: {question}")


def toc_line(section: Section) -> str:
    return f"{section.ref} | {' > '.join(section.headings[-2:]) or section.page} | {section.tokens} tokens"


def room_in(provider: Provider, if_unknown: int = _LARGEST_HISTORY) -> int:
    """How many of our tokens a prompt should hold at most."""
    window = provider.window()
    return int(window * _PROMPT_SHARE) if window else if_unknown


def assemble(passages: Sequence[Passage]) -> Context:
    return build_context(passages, (), sys.maxsize, "markdown", ())


def joined(context: Context, more: Context) -> Context:
    """Both in one. The match is weak only if the second brought nothing better."""
    better = more if context.weak and more.passages and not more.weak else context
    return replace(assemble((*context.passages, *more.passages)), weak=better.weak, notes=better.notes)


def size_of(passage: Passage) -> int:
    return count_tokens(f"[{passage.ref}] {title_of(passage)}\n{passage.text}\n\n")


def shortened(context: Context, tokens: int) -> Context:
    """The context less its last searched passages. Picks stay whole, whatever their size."""
    if context.tokens <= tokens:
        return context
    kept: list[Passage] = []
    for passage in context.passages:
        if not passage.picked and size_of(passage) > tokens:
            if not kept:  # the start of the best passage is better than nothing
                blocks = citable_blocks(passage.text)
                fitting = sum(size <= tokens for size in accumulate(map(count_tokens, blocks)))
                kept.append(replace(passage, text="".join(blocks[: fitting or 1])))
            break
        kept.append(passage)
        tokens -= size_of(passage)
    if tuple(kept) == context.passages:
        return context
    return replace(assemble(kept), weak=context.weak, notes=context.notes)


def send_fitted(
    context: Context, provider: Provider, send: Callable[[Context], T], taken: int = 0
) -> tuple[T, Context]:
    """Sends as much of the context as the model's window takes, and says if that is not all."""
    fitted = shortened(context, room_in(provider, sys.maxsize) - taken)
    while True:
        try:
            result = send(fitted)
            break
        except PromptTooLongError:
            room = room_in(provider, sys.maxsize) - taken  # the refusal may have stated the window
            smaller = shortened(fitted, min(room, fitted.tokens * 2 // 3))
            if smaller is fitted:
                raise
            fitted = smaller
    if fitted is not context:
        sizes = f"{fitted.tokens:,} of the context's {context.tokens:,} tokens"
        logger.warning("Only %s fit the window of %s: the best were sent.", sizes, provider.spec)
    return result, fitted
