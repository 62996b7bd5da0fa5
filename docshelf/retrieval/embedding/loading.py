"""Choosing an embedding model by its name."""

import threading
import time
from importlib.util import find_spec

from docshelf.errors import EmbedderError
from docshelf.retrieval.embedding.embedder import Embedder
from docshelf.retrieval.index.recipes import model_of
from docshelf.settings import DEFAULT_EMBEDDER

NO_RUNTIME = (
    "Search by meaning needs the onnxruntime package, which has no build for some systems and Pythons, "
    "and is not installed. Install it, or install docshelf again with Python 3.13 on Windows, "
    "macOS 13 or later, or a Linux with glibc."
)
SLOW_SECONDS = 5
_RETRY_SECONDS = 300
_loaded: dict[str, Embedder] = {}
# For a model that failed slowly: when it may be tried again, and why it failed.
_failed: dict[str, tuple[float, str]] = {}
_loading = threading.Lock()


def lacks_runtime(name: str) -> bool:
    """docshelf is installed without ONNX Runtime where that has no wheel, and then goes by keywords."""
    return (
        model_of(name) == DEFAULT_EMBEDDER
        and DEFAULT_EMBEDDER not in _loaded
        and not find_spec("onnxruntime")
    )


def load_embedder(name: str) -> Embedder:
    """The default model, or any that sentence-transformers knows. Each is loaded once a process."""
    name = model_of(name)
    with _loading:
        if name not in _loaded:
            retry_at, cause = _failed.get(name, (0, ""))
            if (started := time.monotonic()) < retry_at:
                raise EmbedderError(cause)
            try:
                _loaded[name] = _load(name)
            except EmbedderError as error:
                # Or each of a server's questions would wait for a stalled download anew.
                if time.monotonic() - started > SLOW_SECONDS:
                    _failed[name] = time.monotonic() + _RETRY_SECONDS, str(error)
                raise
        return _loaded[name]


def _load(name: str) -> Embedder:
    if lacks_runtime(name):
        raise EmbedderError(NO_RUNTIME)
    if name == DEFAULT_EMBEDDER:
        from docshelf.retrieval.embedding.minilm import MiniLM

        return MiniLM()
    from docshelf.retrieval.embedding.other_models import Transformer

    return Transformer(name)
