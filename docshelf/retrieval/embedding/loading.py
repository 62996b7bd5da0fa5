"""Choosing an embedding model by its name."""

import threading

from docshelf.retrieval.embedding.embedder import Embedder
from docshelf.settings import DEFAULT_EMBEDDER

_loaded: dict[str, Embedder] = {}
_loading = threading.Lock()


def load_embedder(name: str) -> Embedder:
    """The default model, or any that sentence-transformers knows. Each is loaded once a process."""
    with _loading:
        if name not in _loaded:
            if name == DEFAULT_EMBEDDER:
                from docshelf.retrieval.embedding.minilm import MiniLM

                _loaded[name] = MiniLM()
            else:
                from docshelf.retrieval.embedding.other_models import Transformer

                _loaded[name] = Transformer(name)
        return _loaded[name]
