"""Reading and searching one state of the shelf. Nothing here changes a library."""

import logging
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar, get_args

from docshelf.advice import Advice, Do, Notice
from docshelf.errors import DocshelfError
from docshelf.ingest.stamps import edited
from docshelf.reading.missing_guides import missing_guides_note
from docshelf.reading.section_links import SectionLinks
from docshelf.reading.successors import successor
from docshelf.refs import Ref
from docshelf.settings import DEFAULT_BUDGET, QUESTION_LENGTH, Limit
from docshelf.store.catalog import Catalog
from docshelf.store.library_row import LibraryRow
from docshelf.store.vectors import VectorCache
from docshelf.text import count_tokens, counted, encodable, listing, several
from docshelf.types import Context, ContextFormat, Hit, Mode, Passage, Section

if TYPE_CHECKING:
    from docshelf.reading.finder import Finder
    from docshelf.reading.scope import LibraryChoice
    from docshelf.retrieval.search.query import Searchable

WORDINGS = Limit("DOCSHELF_MAX_WORDINGS", 8, "wordings", next_step=Do.SEND_LESS)
P = TypeVar("P", bound=Passage)


class Reader:
    def __init__(
        self,
        catalog: Catalog,
        labels: Sequence[str],
        indexes: "Mapping[str, Searchable]",
        cache: VectorCache,
        outdated: Collection[int | None],
        chosen: "LibraryChoice | None" = None,
    ) -> None:
        """`labels` are the libraries given. With none, a search goes to those `chosen` for it.

        `outdated` ones may have edited files.
        """
        self.catalog = catalog
        self.labels = [catalog.label(catalog.library(label)) for label in labels]
        self._chosen = chosen
        self._searched = self.labels or (chosen.labels if chosen else ())
        self._indexes = indexes
        self._cache = cache
        self._outdated = outdated
        self._linked = SectionLinks(catalog).applied

    @property
    def scope(self) -> list[str]:
        """The labels of the libraries that are searched."""
        return list(map(self.catalog.label, self.catalog.scope(self._searched)))

    def toc(self, page: str | None = None) -> list[Section]:
        tables = [self.catalog.toc(label, page) for label in self.scope]
        # Only a library that could not be refreshed needs each of its pages looked at.
        _tell(self.notes_on(each for table in tables for each in (table if self._outdated else table[:1])))
        return [self._linked(section) for table in tables for section in table]

    def section(self, ref: str) -> Section:
        return self._linked(self.catalog.section(self._as_stored(ref), self.labels))

    def show(self, refs: Iterable[str]) -> list[Passage]:
        passages = self._passages(refs)
        _tell(self.notes_on(passages))
        return passages

    def search(
        self,
        question: str,
        limit: int = 10,
        mode: Mode = "hybrid",
        also: Sequence[str] = (),
        *,
        judged: bool = False,
    ) -> list[Hit]:
        """A search that is `judged` says so if its match is weak."""
        if limit < 1:
            raise DocshelfError(f"The limit is {limit}. Ask for 1 hit or more.")
        if not _is_asked(question, mode):
            return []
        found, notes = self._finder.hits(encodable(question), _wordings(also), mode, limit, judged)
        hits = [self._linked(self._marked(hit)) for hit in islice(found, min(limit, sys.maxsize))]
        _tell([*notes, *self.notes_on(hits)])
        return hits

    def context(
        self,
        question: str | None = None,
        picks: Sequence[str] = (),
        budget: int = DEFAULT_BUDGET,
        *,
        format: ContextFormat = "markdown",
        mode: Mode = "hybrid",
        exclude: Sequence[Passage] = (),
        also: Sequence[str] = (),
    ) -> Context:
        from docshelf.retrieval.context.budget import build_context

        self.catalog.scope(self.labels)  # an empty shelf is an error, not an empty context
        picked = self._passages(picks)
        if not _is_asked(question := question or "", mode):
            context = build_context(picked, (), budget, format, exclude)
            return replace(context, notes=self.notes_on(context.passages))
        covered = sum(count_tokens(each.text) for each in (*picked, *exclude))
        found = self._finder.evidence(encodable(question), _wordings(also), mode, budget, covered)
        candidates = (each._replace(passage=self._marked(each.passage)) for each in found.candidates)
        best = list(islice(candidates, 1))
        context = build_context(picked, chain(best, candidates), budget, format, exclude)
        passages, weak = tuple(map(self._linked, context.passages)), found.weak and not picked
        notes = (*found.notes, *self.notes_on(passages), *(found.if_weak if weak else ()))
        if best and not passages and not exclude:
            needs = build_context((), best, format=format).tokens
            advice = Advice(Do.GIVE_BUDGET, f"The best one takes --budget {needs}.", tokens=needs)
            notes = (Notice(f"No passage fits in a budget of {counted(budget, 'token')}.", advice), *notes)
            context = replace(context, needs=needs)
        return replace(context, passages=passages, weak=weak, notes=notes)

    def notes_on(self, found: Iterable[Passage | Section]) -> tuple[str, ...]:
        """Which of these are not of the project's version, lack guides, or are not what their files say."""
        found = list(found)
        labels = dict.fromkeys(Ref.parse(each.ref).label for each in found)
        notes = [_version_note(self.catalog, self.catalog.library(label)) for label in labels]
        # When a library that was asked for gave nothing, its want of guides is the likeliest cause.
        libraries = dict.fromkeys(
            map(self.catalog.library, [*labels, *(self._searched if found else self.scope)])
        )
        notes += [missing_guides_note(self.catalog.store, library) for library in libraries]
        pages = dict.fromkeys(Ref.parse(each.ref).page for each in found) if self._outdated else ()
        if stale := [page.path for page in pages if self._is_stale(page)]:
            notes.append(f"Edited since it was stored, and so stale: {listing(stale)}.")
        return tuple(filter(None, notes))

    def _passages(self, refs: Iterable[str]) -> list[Passage]:
        return [
            self._linked(self._marked(self.catalog.passage(self._as_stored(ref), self.labels)))
            for ref in refs
        ]

    def _as_stored(self, text: str) -> str:
        ref = Ref.parse(encodable(text))
        if not ref.path or not (library := self.catalog.find(ref.label)):
            return text
        return text if (found := successor(self.catalog.store, library, ref)) == ref else str(found)

    @cached_property
    def _finder(self) -> "Finder":
        from docshelf.reading.finder import Finder
        from docshelf.reading.scope import LibraryChoice

        return Finder(
            self.catalog,
            self._indexes,
            self._cache,
            LibraryChoice(self.labels) if self.labels else self._chosen,
        )

    def _marked(self, passage: P) -> P:
        is_stale = self._outdated and self._is_stale(Ref.parse(passage.ref))
        return replace(passage, stale=True) if is_stale else passage

    def _is_stale(self, ref: Ref) -> bool:
        library = self.catalog.library(ref.label)
        return library.id in self._outdated and edited(self.catalog.store.stamp(library, ref.path) or "")


def _is_asked(question: str, mode: Mode) -> bool:
    QUESTION_LENGTH.check(len(question), "The question")
    if mode not in get_args(Mode):
        raise DocshelfError(f"There is no search mode {mode!r}. Use hybrid, keyword or semantic.")
    return bool(question.strip())


def _wordings(also: Sequence[str]) -> list[str]:
    given = list(dict.fromkeys(encodable(each) for each in several(also) if each.strip()))
    WORDINGS.check(len(given), "The number of other wordings")
    QUESTION_LENGTH.check(sum(map(len, given)), "The text of the other wordings")
    return given


def _version_note(catalog: Catalog, library: LibraryRow) -> str:
    # A branch's docs have no number to compare.
    if not library.version[:1].isdecimal():
        return ""
    used = catalog.in_use(library)
    others = [
        f"{where} {version}"
        for where, version in [("docshelf.toml lists", used.listed), ("this project uses", used.had)]
        if version and not library.holds(version)
    ]
    return (
        f"These docs are of {library.name} {library.version}, but {' and '.join(others)}." if others else ""
    )


def _tell(notes: Iterable[str]) -> None:
    for note in notes:
        logging.getLogger("docshelf").warning(note)
