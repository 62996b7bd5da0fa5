"""Searching the libraries of a catalog, with their indexes kept open between questions."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import log
from typing import NamedTuple, get_args

from docshelf.errors import DocshelfError, EmbedderError
from docshelf.retrieval import weights
from docshelf.retrieval.catalog import Catalog, listing, make_ref, make_url
from docshelf.retrieval.context import Candidate, build_context
from docshelf.retrieval.doubt import doubt
from docshelf.retrieval.index import Index
from docshelf.retrieval.query import Query, Searchable
from docshelf.retrieval.ranking import Ranked, rank
from docshelf.retrieval.vectors import Vectors, estimate_missing
from docshelf.settings import QUESTION_LENGTH
from docshelf.store.arrays import read_arrays
from docshelf.store.generations import Generations
from docshelf.store.libraries import LibraryRow
from docshelf.store.vectors import VectorCache
from docshelf.text import count_tokens, encodable
from docshelf.types import Context, ContextFormat, Hit, Mode, Passage

_WEAK_NOTE = "The match is weak: the docs may not answer this question."
_LABEL_CHARS = 60
_SMALL_PASSAGE_TOKENS = 60


class _Found(NamedTuple):
    best: list[Ranked]
    indexes: list[Index]
    labels: list[str]
    query: Query | None  # None if there is no call to doubt the matches
    notes: list[str]

    def read(self, ranked: Ranked) -> tuple[Hit, Sequence[str]]:
        index = self.indexes[ranked.library]
        page, chunk = index.page(ranked.row), index.chunk(ranked.row)
        ref, url = (
            make_ref(self.labels[ranked.library], page.path, chunk.anchor),
            make_url(page.url, chunk.anchor),
        )
        lines = chunk.first_line, chunk.last_line
        hit = Hit(ref, page.path, chunk.headings, chunk.text, url, lines, score=ranked.score)
        return hit, chunk.parts

    def hits(self) -> Iterator[Hit]:
        """Best first. A docstring that a library's guide and reference both show is given once."""
        seen = set()
        for ranked in self.best:
            hit, _ = self.read(ranked)
            if (key := (ranked.library, hit.headings[-1:], hit.text)) not in seen:
                seen.add(key)
                yield hit

    def by_worth(self) -> list[Ranked]:
        """After the best, a long passage must be likelier to get in: it takes the room of several others."""

        def worth(ranked: Ranked) -> float:
            size = self.indexes[ranked.library].sizes[ranked.row]
            return ranked.score - weights.LENGTH * log(size + _LABEL_CHARS)

        return self.best[:1] + sorted(self.best[1:], key=worth, reverse=True)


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
        found = self._find(catalog, labels, question, mode, weights.SHORTLIST + 2 * limit)
        for note in found.notes:
            logging.getLogger("docshelf").warning(note)
        return list(islice(found.hits(), limit))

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
        covered = sum(count_tokens(each.text) for each in (*picks, *exclude))
        depth = weights.SHORTLIST + max(0, budget + covered) // _SMALL_PASSAGE_TOKENS
        found = self._find(catalog, labels, question, mode, depth)

        def candidate(ranked: Ranked) -> Candidate:
            hit, parts = found.read(ranked)
            return Candidate(watch(hit), ranked.row, parts)

        context = build_context(picks, map(candidate, found.by_worth()), budget, format, exclude)
        weak = not picks and found.query is not None and doubt(found.query, found.hits()) > 0
        return replace(context, weak=weak, notes=(*found.notes, *[_WEAK_NOTE] * weak))

    def _find(self, catalog: Catalog, labels: Sequence[str], question: str, mode: Mode, depth: int) -> _Found:
        QUESTION_LENGTH.check(len(question), "The question")
        if mode not in get_args(Mode):
            raise DocshelfError(f"There is no search mode {mode!r}. Use hybrid, keyword or semantic.")
        scope = catalog.scope(labels)
        if not question.strip():
            return _Found([], [], [], None, [])
        libraries = self._searchables(catalog, scope)
        try:
            query = Query(encodable(question), libraries, mode)
        except EmbedderError as error:
            if mode == "semantic":
                raise
            found = self._find(catalog, labels, question, "keyword", depth)
            return found._replace(notes=[f"Searched by keyword alone. {error}"])
        ranking = rank(query, mode, depth, self._cache)
        names = [catalog.label(library) for library in scope]
        indexes = [each.passages for each in libraries]
        notes = [] if mode == "keyword" else self._pending_notes(scope, names, libraries)
        return _Found(ranking.best, indexes, names, None if ranking.exact else query, notes)

    def _pending_notes(
        self, scope: Sequence[LibraryRow], names: Sequence[str], libraries: Sequence[Searchable]
    ) -> list[str]:
        pending = [
            n
            for n, each in enumerate(libraries)
            if not each.vectors and len(each.passages) > weights.SHORTLIST
        ]
        if not pending:
            return []
        remaining = sum(estimate_missing(libraries[n].passages, self._cache) for n in pending)
        first = scope[pending[0]]
        command = f"refresh {names[pending[0]]}" if first.embed else f"add {first.source} --name {first.name}"
        return [
            f"About {remaining:,} passages of {listing([names[n] for n in pending])} are not embedded yet, "
            f"so only keyword matches were weighed by meaning. `docshelf {command}` embeds them."
        ]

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
        path = self._files.vectors(library.generation)
        if opened.vectors is None and len(opened.passages) and path.exists():
            opened = opened._replace(vectors=Vectors(read_arrays(path)))
        return opened
