"""Searching the libraries of a catalog, with their indexes kept open between questions."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import log
from typing import get_args

from docshelf.errors import DocshelfError
from docshelf.retrieval.catalog import Catalog, make_ref, make_url
from docshelf.retrieval.context import Candidate, build_context
from docshelf.retrieval.index import Index
from docshelf.retrieval.ranking import SHORTLIST, Ranked, Searchable, rank
from docshelf.retrieval.vectors import Vectors
from docshelf.settings import QUESTION_LENGTH
from docshelf.store.arrays import read_arrays
from docshelf.store.generations import Generations
from docshelf.store.libraries import LibraryRow
from docshelf.store.vectors import VectorCache
from docshelf.text import encodable
from docshelf.types import Context, ContextFormat, Hit, Mode, Passage

LENGTH = 0.05  # what a doubling in length costs a passage's score, over ln 2, when a budget is being filled
_LABEL_CHARS = 60
_SMALL_PASSAGE_TOKENS = 60


class Searcher:
    def __init__(self, files: Generations, cache: VectorCache) -> None:
        self._files = files
        self._cache = cache
        self._open: dict[str, Searchable] = {}

    def search(
        self, catalog: Catalog, labels: Sequence[str], question: str, limit: int, mode: Mode
    ) -> list[Hit]:
        if limit < 1:
            raise DocshelfError(f"The limit is {limit}. Ask for 1 hit or more.")
        candidates, _, notes = self._find(catalog, labels, question, mode, limit)
        for note in notes:
            logging.getLogger("docshelf").warning(note)
        return [hit for hit, *_ in candidates]

    def context(
        self,
        catalog: Catalog,
        labels: Sequence[str],
        question: str,
        picks: Sequence[Passage],
        budget: int,
        format: ContextFormat,
        exclude: Sequence[Passage],
        mode: Mode,
        watch: Callable[[Passage], Passage],
    ) -> Context:
        covered = sum(len(each.text) for each in (*picks, *exclude)) // 4
        depth = SHORTLIST + (budget + covered) // _SMALL_PASSAGE_TOKENS
        candidates, weak, notes = self._find(catalog, labels, question, mode, depth)
        by_worth = sorted(candidates, key=lambda each: LENGTH * log(len(each.passage.text) + _LABEL_CHARS) - each.score)
        watched = (each._replace(passage=watch(each.passage)) for each in by_worth)
        context = build_context(picks, watched, budget, format, exclude)
        return replace(context, weak=weak and not picks, notes=tuple(notes))

    def _find(
        self, catalog: Catalog, labels: Sequence[str], question: str, mode: Mode, depth: int
    ) -> tuple[Iterator[Candidate], bool, list[str]]:
        QUESTION_LENGTH.check(len(question), "The question")
        if mode not in get_args(Mode):
            raise DocshelfError(f"There is no search mode {mode!r}. Use hybrid, keyword or semantic.")
        scope = catalog.scope(labels)
        if not question.strip():
            return iter(()), False, []
        libraries = self._searchables(catalog, scope)
        ranking = rank(libraries, encodable(question), mode, depth, self._cache)

        def candidate(ranked: Ranked) -> Candidate:
            index = libraries[ranked.library].passages
            page, chunk = index.page(ranked.row), index.chunk(ranked.row)
            hit = Hit(
                make_ref(catalog.label(scope[ranked.library]), page.path, chunk.anchor),
                page.path,
                chunk.headings,
                chunk.text,
                make_url(page.url, chunk.anchor),
                (chunk.first_line, chunk.last_line),
                score=round(ranked.score, 4),
            )
            return Candidate(hit, ranked.row, chunk.parts, ranked.score)

        return map(candidate, ranking.best), ranking.weak, []

    def _searchables(self, catalog: Catalog, scope: Sequence[LibraryRow]) -> list[Searchable]:
        wanted = {library.generation: self._searchable(library) for library in scope}
        live = {library.generation for library in catalog.libraries}
        # Replaced, never changed in place: other threads may be reading it.
        self._open = {name: each for name, each in self._open.items() if name in live} | wanted
        return list(wanted.values())

    def _searchable(self, library: LibraryRow) -> Searchable:
        opened = self._open.get(library.generation)
        if opened is None:
            opened = Searchable(Index(self._files, library.generation), None, library.embedder)
        if opened.vectors is None and (path := self._files.vectors(library.generation)).exists():
            opened = opened._replace(vectors=Vectors(read_arrays(path)))
        return opened
