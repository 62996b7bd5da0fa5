"""What a search found, as hits or as candidates for a context."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from math import log
from typing import NamedTuple

from docshelf.advice import Notice
from docshelf.errors import EmbedderError
from docshelf.refs import Ref, section_url
from docshelf.retrieval.context.budget import Candidate
from docshelf.retrieval.search import weights
from docshelf.retrieval.search.fusion import parts_of, spread, with_parts, with_wordings
from docshelf.retrieval.search.query import Query, Searchable
from docshelf.retrieval.search.ranking import Ranked, Ranking, rank
from docshelf.retrieval.search.weak_matches import lacks_keywords
from docshelf.settings import DEFAULT_BUDGET
from docshelf.store.vectors import VectorCache
from docshelf.text import BYTES_PER_TOKEN
from docshelf.types import Hit, Mode

_LABEL_CHARS = 60
_TRUSTED = 0.5


class _RankedQuery(NamedTuple):
    query: Query
    ranking: Ranking

    @property
    def trust(self) -> float:
        """A guess whose names the docs lack is heeded less."""
        return float(self.query.known_share**weights.DOUBT)


class Matches:
    def __init__(
        self,
        question: str,
        libraries: Mapping[str, Searchable],
        mode: Mode,
        depth: int,
        cache: VectorCache,
        preferred: Collection[str] = (),
        also: Sequence[str] = (),
    ) -> None:
        """Ranks the best `depth` passages of the libraries, which are given by label."""
        self.notes: list[str] = []
        self.labels = list(libraries)
        searched = [each._replace(is_preferred=label in preferred) for label, each in libraries.items()]
        try:
            self._query = Query(question, searched, mode)
        except EmbedderError as error:
            if mode == "semantic":
                raise
            mode = "keyword"
            self._query = Query(question, searched, mode)
            self.notes.append(Notice("Searched by keyword alone.", error))
        self.by_meaning = mode != "keyword"

        parts, joined = parts_of(question), [" ".join([question, *also])] * bool(also)
        queries = [self._query, *(Query(text, searched, mode) for text in (*parts, *also, *joined))]
        ranked = map(_RankedQuery, queries, rank(queries, mode, depth, cache))
        self._asked = next(ranked)
        best = self._asked.ranking.best
        if parts:
            best = with_parts(best, [each.ranking.best for each in islice(ranked, len(parts))])
        self._others = list(islice(ranked, len(also)))
        if also:
            trusted = [(each.ranking.best, each.trust) for each in self._others]
            together = next(ranked).ranking.best, max(each.trust for each in self._others)
            best = with_wordings(best, [*trusted, *[together] * weights.TOGETHER])
        self._best = spread(
            best, lambda each: (each.library, searched[each.library].passages.page_of.item(each.row))
        )

    def hits(self) -> Iterator[Hit]:
        """Best first. A docstring that a library's guide and reference both show is given once."""
        seen = set()
        for ranked in self._best:
            hit, _ = self._read(ranked)
            if (key := (ranked.library, hit.headings[-1:], hit.text)) not in seen:
                seen.add(key)
                yield hit

    def candidates(self, budget: int = DEFAULT_BUDGET) -> Iterator[Candidate]:
        """As many as are likely to help: the more has been given, the nearer the best the next must be.

        After the best, a long passage must be likelier to get in: it takes the room of several others.
        """

        def size(ranked: Ranked) -> int:
            return int(self._query.libraries[ranked.library].passages.sizes[ranked.row]) + _LABEL_CHARS

        def worth(ranked: Ranked) -> float:
            return ranked.score - weights.LENGTH * log(size(ranked))

        bar = max((worth(each) - each.bonus for each in self._best), default=0)
        reach = max(budget, DEFAULT_BUDGET) * BYTES_PER_TOKEN
        gap = weights.GAP_WITH_WORDINGS if self._trusted else weights.WIDEST_GAP
        given = 0
        for ranked in self._best[:1] + sorted(self._best[1:], key=worth, reverse=True):
            is_too_far = bar - worth(ranked) > gap * (1 - given / reach / weights.PATIENCE)
            if given and (is_too_far or (self.is_weak and given + size(ranked) > self._room_if_weak)):
                return
            given += size(ranked)
            hit, parts = self._read(ranked)
            yield Candidate(hit, ranked.row, parts)

    @cached_property
    def is_weak(self) -> bool:
        """Under every wording that is to be trusted."""
        return all(self._is_weak(*each) for each in [self._asked, *self._trusted])

    @property
    def _trusted(self) -> list[_RankedQuery]:
        return [each for each in self._others if each.trust > _TRUSTED]

    def _is_weak(self, query: Query, ranking: Ranking) -> bool:
        if ranking.exact:
            return False
        is_far = ranking.closeness is not None and ranking.closeness < weights.LEAST_CLOSENESS
        return is_far or lacks_keywords(query, self.hits(), ranking.closeness)

    @cached_property
    def _room_if_weak(self) -> float:
        """In characters. Most of a README would not be short."""
        whole = sum(int(each.passages.sizes.sum()) for each in self._query.libraries)
        return min(weights.WEAK_TOKENS * BYTES_PER_TOKEN, weights.WEAK_SHARE * whole)

    def _read(self, ranked: Ranked) -> tuple[Hit, Sequence[str]]:
        index, _, _, version, *_ = self._query.libraries[ranked.library]
        page, chunk = index.page(ranked.row), index.chunk(ranked.row)
        ref = str(Ref(self.labels[ranked.library], page.path, chunk.anchor))
        url, lines = section_url(page.url, chunk.anchor), (chunk.first_line, chunk.last_line)
        return Hit(
            ref, page.path, chunk.headings, chunk.text, url, lines, version=version, score=ranked.score
        ), chunk.parts
