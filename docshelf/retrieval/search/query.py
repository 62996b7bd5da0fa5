"""A question as the libraries being searched understand it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from docshelf.retrieval.embedding.embedder import QuestionVectors
from docshelf.retrieval.embedding.guide_vectors import GuideVectors
from docshelf.retrieval.embedding.loading import load_embedder
from docshelf.retrieval.embedding.vectors import Vectors
from docshelf.retrieval.index.bm25 import Postings, hashed, rarity
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.retrieval.index.recipes import model_of
from docshelf.retrieval.index.terms import is_operator, question_terms, terms, words
from docshelf.retrieval.index.trimming import for_embedding
from docshelf.retrieval.search.spelling import repair
from docshelf.settings import DEFAULT_EMBEDDER
from docshelf.store.arrays import Array
from docshelf.types import Mode


class Searchable(NamedTuple):
    passages: PassageIndex
    vectors: Vectors | None  # None until the library is fully embedded
    embedder: str
    version: str
    is_preferred: bool = False
    guides: GuideVectors | None = None  # until there are `vectors`


class Query:
    def __init__(self, text: str, libraries: Sequence[Searchable], mode: Mode) -> None:
        self.libraries = libraries
        self._models = [] if mode == "keyword" else list(dict.fromkeys(each.embedder for each in libraries))
        self.vectors = self._embed(text)
        # The words that the model has no entry for: names, jargon and slips.
        self.unfamiliar = {
            word
            for model, each in self.vectors.items()
            for word, pieces in each.words
            if pieces > 1 and model_of(model) == DEFAULT_EMBEDDER  # a model of many languages splits any word
        }
        self.text = repair(text, self.unfamiliar, self._frequencies)
        if self.text != text:
            self.vectors = self._embed(self.text)
        self.terms = question_terms(self.text)
        hashes = hashed(self.terms)
        passages, pages = self._postings("passage", hashes), self._postings("page", hashes)
        self._passages = passages
        self.is_all_known = bool(np.all(sum(each.frequencies for each in passages)))
        self.rarities, page_rarities = rarity(passages), rarity(pages)
        # BM25 for every passage and page of each library.
        self.passage_scores = [each.scores(self.rarities) for each in passages]
        self.page_scores = [each.scores(page_rarities) for each in pages]
        self.best_passage_score = _highest(self.passage_scores)
        self.best_page_score = _highest(self.page_scores)

    @cached_property
    def operator_shares(self) -> list[Array] | None:
        """For each passage, how much of the question it holds in operators, to which the model is blind."""
        shares = self.rarities * [is_operator(term) for term in self.terms] / (self.rarities.sum() or 1)
        return [each.scores(shares) for each in self._passages] if shares.any() else None

    @cached_property
    def known_share(self) -> float:
        """Of its words and identifiers, the share that the docs have whole."""
        whole = [found[-1] for word in words(self.text) if (found := terms(word))]
        return float(np.mean(self._frequencies(whole) > 0)) if whole else 0.0

    def piece_weights(self, model: str) -> Array:
        """How much each of the model's word pieces matters: as much as its word is rare."""
        read = self.vectors[model].words
        stems = [next(iter(terms(word)), "") if word.isalnum() else "" for word, _ in read]
        # A word that the model cuts into many pieces should not outweigh the others by their number.
        shares = [bool(stem) / pieces**0.5 for stem, (_, pieces) in zip(stems, read, strict=True)]
        return np.asarray(rarity(self._postings("passage", hashed(stems))) * shares)

    def _embed(self, text: str) -> dict[str, QuestionVectors]:
        models = dict.fromkeys(map(model_of, self._models))
        vectors = {model: load_embedder(model).embed_question(for_embedding(text)) for model in models}
        return {embedder: vectors[model_of(embedder)] for embedder in self._models}

    def _postings(self, level: str, hashes: Array) -> list[Postings]:
        return [Postings(each.passages.arrays, level, hashes) for each in self.libraries]

    def _frequencies(self, stems: Sequence[str]) -> Array:
        return np.asarray(sum(each.frequencies for each in self._postings("passage", hashed(stems))))


def _highest(scores: Sequence[Array]) -> float:
    return float(max(each.max(initial=1e-9) for each in scores))
