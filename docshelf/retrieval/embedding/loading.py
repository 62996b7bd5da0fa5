"""Choosing an embedding model by its name."""

import threading
from importlib.util import find_spec

from docshelf.errors import EmbedderError
from docshelf.retrieval.embedding.embedder import Embedder
from docshelf.settings import DEFAULT_EMBEDDER

NO_RUNTIME = (
    "Search by meaning needs the onnxruntime package, which has no build for some systems and Pythons, "
    "and is not installed. Install it, or install docshelf again with Python 3.13 on Windows, "
    "macOS 13 or later, or a Linux with glibc."
)
_loaded: dict[str, Embedder] = {}
_loading = threading.Lock()


def lacks_runtime(name: str) -> bool:
    """docshelf is installed without ONNX Runtime where that has no wheel, and then goes by keywords."""
    return name == DEFAULT_EMBEDDER and name not in _loaded and not find_spec("onnxruntime")


def load_embedder(name: str) -> Embedder:
    """The default model, or any that sentence-transformers knows. Each is loaded once a process."""
    with _loading:
        if name not in _loaded:
            if lacks_runtime(name):
                raise EmbedderError(NO_RUNTIME)
            if name == DEFAULT_EMBEDDER:
                from docshelf.retrieval.embedding.minilm import MiniLM

                _loaded[name] = MiniLM()
            else:
                from docshelf.retrieval.embedding.other_models import Transformer

                _loaded[name] = Transformer(name)
        return _loaded[name]
