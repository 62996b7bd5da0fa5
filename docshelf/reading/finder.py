"""From a question to its evidence: a lookup if one answers it, else a search of the right libraries."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from heapq import merge
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from docshelf.advice import Advice, Do, Notice
from docshelf.reading.definitions import look_up_name
from docshelf.reading.scope import LibraryChoice, Search, choose_scope, searches
from docshelf.reading.upgrades import look_up_upgrade
from docshelf.retrieval.context.budget import Candidate
from docshelf.retrieval.context.direct_answer import DirectAnswer
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.matches import Matches
from docshelf.retrieval.search.query import Searchable
from docshelf.settings import DEFAULT_BUDGET
from docshelf.store.catalog import Catalog
from docshelf.store.vectors import VectorCache
from docshelf.text import listing
from docshelf.types import WEAK_NOTE, Hit, Mode

_SMALL_PASSAGE_TOKENS = 60


class Findings(NamedTuple):
    candidates: Iterable[Candidate]
    notes: Sequence[str]
    weak: bool
    if_weak: Sequence[str]  # the notes that say so, which picks make needless


class Finder:
    def __init__(
        self,
        catalog: Catalog,
        indexes: Mapping[str, Searchable],
        cache: VectorCache,
        scope: LibraryChoice | None,
    ) -> None:
        """With no `scope`, each question chooses its own among the indexes."""
        self._catalog, self._indexes, self._cache, self._scope = catalog, indexes, cache, scope

    def hits(
        self, question: str, also: Sequence[str], mode: Mode, limit: int, judged: bool
    ) -> tuple[Iterator[Hit], list[str]]:
        """Best first, each named library in turn; and the notes on them."""
        scope, asked = self._route(question)
        lookup = self._look_up(question, scope, asked, mode, DEFAULT_BUDGET)
        found = [self._match(each, also, scope, mode, 2 * limit) for each in asked]
        first = _as_hits(lookup, found) if lookup else []
        in_turn = filter(None, chain.from_iterable(zip_longest(*(each.hits() for each in found))))
        rest = (hit for hit in in_turn if not any(_overlap(hit, each) for each in first))
        is_weak = judged and not lookup and all(each.is_weak for each in found)
        notes = [*(lookup.notes if lookup else ()), *self._notes(scope, found), *_if_weak(scope) * is_weak]
        return chain(first, rest), notes

    def evidence(self, question: str, also: Sequence[str], mode: Mode, budget: int, covered: int) -> Findings:
        """`covered` are the tokens of the docs that the reader has already, which a search may find again."""
        scope, asked = self._route(question)
        if lookup := self._look_up(question, scope, asked, mode, budget):
            return Findings(lookup.candidates, [*lookup.notes, *scope.notes], lookup.weak, ())
        reach = max(0, budget + covered)
        found = [self._match(each, also, scope, mode, reach // _SMALL_PASSAGE_TOKENS) for each in asked]
        candidates = _in_equal_shares([each.candidates(reach) for each in found])
        return Findings(
            candidates, self._notes(scope, found), all(each.is_weak for each in found), _if_weak(scope)
        )

    def _route(self, question: str) -> tuple[LibraryChoice, list[Search]]:
        scope = self._scope or choose_scope(self._catalog, question)
        labels = [label for label in scope.labels if label in self._indexes] or list(self._indexes)
        return scope, searches(self._catalog, question, labels)

    def _look_up(
        self, question: str, scope: LibraryChoice, asked: Sequence[Search], mode: Mode, budget: int
    ) -> DirectAnswer | None:
        if mode == "semantic":
            return None
        if upgrade := look_up_upgrade(question, self._catalog, scope.labels, budget):
            return upgrade
        if len(asked) > 1:
            return None
        text, labels, is_error = asked[0]
        return look_up_name(
            question if is_error else text,
            self._catalog,
            {label: self._indexes[label] for label in (*scope.preferred, *labels) if label in labels},
            lambda words: self._match(Search(words, labels), (), scope, mode, 0),
        )

    def _match(
        self, search: Search, also: Sequence[str], scope: LibraryChoice, mode: Mode, wanted: int
    ) -> Matches:
        indexes = {label: self._indexes[label] for label in search.labels}
        depth = weights.SHORTLIST + min(wanted, sum(len(each.passages) for each in indexes.values()))
        others = [searches(self._catalog, each, search.labels) for each in also]
        wordings = [each[0].text if len(each) == 1 else text for each, text in zip(others, also, strict=True)]
        return Matches(search.text, indexes, mode, depth, self._cache, scope.preferred, wordings)

    def _notes(self, scope: LibraryChoice, found: Sequence[Matches]) -> list[str]:
        searched = [label for each in found if each.by_meaning for label in each.labels]
        notes = [*scope.notes, *(note for each in found for note in each.notes), *self._unembedded(searched)]
        return list(dict.fromkeys(notes))

    def _unembedded(self, labels: Sequence[str]) -> list[str]:
        from docshelf.retrieval.embedding.vectors import estimate_missing

        pending = {
            label: each.passages
            for label in labels
            if not (each := self._indexes[label]).vectors and len(each.passages) > weights.ON_THE_SPOT
        }
        if not pending:
            return []
        remaining = sum(estimate_missing(index, self._cache) for index in pending.values())
        amount = f"About {remaining:,}" if remaining else "A few"  # which the sample missed
        return [
            Notice(
                f"{amount} passages of {listing(list(pending))} are not embedded yet, "
                "so only keyword matches were weighed by meaning.",
                _embedding(list(pending)),
            )
        ]


def _embedding(labels: Sequence[str]) -> Advice:
    command = shlex.join(["docshelf", "embed", *(labels if len(labels) == 1 else ())])
    return Advice(Do.EMBED, f"`{command}` embeds them.")


def _as_hits(lookup: DirectAnswer, found: Sequence[Matches]) -> list[Hit]:
    """They come before what search finds, so their score is no lower."""
    score = max((hit.score for each in found for hit in islice(each.hits(), 1)), default=0.0)
    return [replace(Hit(**asdict(each.passage)), score=score) for each in lookup.candidates]


def _if_weak(scope: LibraryChoice) -> list[str]:
    return [WEAK_NOTE, *scope.if_weak]


def _in_equal_shares(lists: Sequence[Iterable[Candidate]]) -> Iterator[Candidate]:
    """The list that has had the least text so far gives the next."""

    def after_so_much(candidates: Iterable[Candidate]) -> Iterator[tuple[int, Candidate]]:
        given = 0
        for each in candidates:
            yield given, each
            given += len(each.passage.text)

    return (each for _, each in merge(*map(after_so_much, lists), key=lambda pair: pair[0]))


def _overlap(one: Hit, other: Hit) -> bool:
    return one.ref == other.ref and one.lines[0] <= other.lines[1] and other.lines[0] <= one.lines[1]
