"""Any other embedding model, through the sentence-transformers extra."""

from collections.abc import Generator, Sequence

import numpy as np

from docshelf import settings
from docshelf.errors import EmbedderError
from docshelf.retrieval.embedding.embedder import PassageVectors, QuestionVectors

_BATCH = 256
_UNRELATED_QUESTIONS = ["how long should rice simmer", "when do swallows migrate", "who built this bridge"]
_UNRELATED_PASSAGES = [
    "Set the port in the config file.",
    "The function returns a list.",
    "Install it with pip.",
]


class Transformer:
    def __init__(self, name: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise EmbedderError(
                f"The embedding model {name} needs docshelf's sentence-transformers extra. "
                "In docshelf's clone, install it again as `'.[sentence-transformers]'` in place of `.`."
            ) from error
        try:
            self._model = SentenceTransformer(name, local_files_only=settings.offline())
        except Exception as error:  # the hub, torch and transformers each raise their own kinds
            cause = str(error).partition("\n")[0]
            raise EmbedderError(
                f"Cannot load the embedding model {name}: {cause} Check its name and the network."
            ) from error
        # The cosine that means "unrelated" is 0 for MiniLM and 0.7 for E5, and fusion needs one scale.
        questions = self._model.encode_query(_UNRELATED_QUESTIONS, normalize_embeddings=True)
        passages = self._model.encode_document(_UNRELATED_PASSAGES, normalize_embeddings=True)
        self._floor = float(np.mean(questions @ passages.T))

    def embed_question(self, question: str) -> QuestionVectors:
        vector = self._model.encode_query(question, normalize_embeddings=True).astype(np.float32)
        return QuestionVectors(vector, np.zeros((0, len(vector)), np.float32), [], self._floor)

    def embed_passages(self, texts: Sequence[str]) -> Generator[PassageVectors]:
        for start in range(0, len(texts), _BATCH):
            for vector in self._model.encode_document(
                texts[start : start + _BATCH], normalize_embeddings=True
            ):
                yield PassageVectors(vector, np.zeros((0, 0), np.uint8))
