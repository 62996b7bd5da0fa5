"""What an embedding model gives docshelf, and how one is chosen."""

import threading
from collections.abc import Generator, Sequence
from typing import NamedTuple, Protocol

from docshelf.settings import DEFAULT_EMBEDDER
from docshelf.store.arrays import Array


class PassageVectors(NamedTuple):
    vector: Array  # of length 1
    signs: Array  # a row of packed sign bits for each distinct word piece; none if the model gives none


class QuestionVectors(NamedTuple):
    vector: Array
    pieces: Array  # a unit vector for each word piece; none if the model gives none
    words: list[tuple[str, int]]  # the word that each piece is part of, and how many pieces it has
    floor: float = 0.0  # the model's cosine for unrelated texts

    def calibrated(self, cosines: Array) -> Array:
        scaled: Array = (cosines - self.floor) / (1 - self.floor)
        return scaled


class Embedder(Protocol):
    def embed_question(self, question: str) -> QuestionVectors: ...

    def embed_passages(self, texts: Sequence[str]) -> Generator[PassageVectors]:
        """In the order given."""


_loaded: dict[str, Embedder] = {}
_loading = threading.Lock()


def load_embedder(name: str) -> Embedder:
    """The default model, or any that sentence-transformers knows. Each is loaded once a process."""
    with _loading:
        if name not in _loaded:
            if name == DEFAULT_EMBEDDER:
                from docshelf.retrieval.minilm import MiniLM

                _loaded[name] = MiniLM()
            else:
                from docshelf.retrieval.transformer import Transformer

                _loaded[name] = Transformer(name)
        return _loaded[name]
