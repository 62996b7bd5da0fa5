"""What an embedding model gives docshelf."""

from collections.abc import Generator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from docshelf.store.arrays import Array


class PassageVectors(NamedTuple):
    vector: Array  # of length 1
    signs: Array  # a row of packed sign bits for each distinct word piece; none if there are none


class QuestionVectors(NamedTuple):
    vector: Array
    pieces: Array  # a unit vector for each word piece; none if there are none
    words: list[tuple[str, int]]  # the word that each piece is part of, and how many pieces it has
    floor: float = 0.0  # the model's cosine for unrelated texts

    def calibrated(self, cosines: Array) -> Array:
        scaled: Array = (cosines - self.floor) / (1 - self.floor)
        return scaled


class Embedder(Protocol):
    def embed_question(self, question: str) -> QuestionVectors: ...

    def embed_passages(
        self, texts: Sequence[str], *, first_recipe: bool = False
    ) -> Generator[PassageVectors]:
        """In the order given. A text's first line is its headings. See index/recipes.py."""


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors))[..., None])
