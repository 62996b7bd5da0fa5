"""Any other embedding model, through the sentence-transformers extra."""

import re
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from docshelf import settings
from docshelf.errors import EmbedderError
from docshelf.retrieval.embedding.embedder import PassageVectors, QuestionVectors, unit
from docshelf.retrieval.index.trimming import for_embedding
from docshelf.store.arrays import Array

_BATCH = 128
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
        self._width = passages.shape[1]
        # The same holds for word pieces: what all have in common would leave their signs nothing to say.
        read = self._model.encode_document(_UNRELATED_QUESTIONS + _UNRELATED_PASSAGES, output_value=None)
        self._has_pieces = "token_embeddings" in read[0] and not self._width % 8
        self._common = np.concatenate(list(map(self._states, read))).mean(axis=0) if self._has_pieces else 0

    def embed_question(self, question: str) -> QuestionVectors:
        (read,) = self._model.encode_query([question], output_value=None)
        vector = unit(_floats(read["sentence_embedding"]))
        if not self._has_pieces:
            return QuestionVectors(vector, np.zeros((0, self._width), np.float32), [], self._floor)
        places, words = self._words(question, read["input_ids"].tolist())
        return QuestionVectors(vector, unit(self._states(read)[places] - self._common), words, self._floor)

    def embed_passages(
        self, texts: Sequence[str], *, first_recipe: bool = False
    ) -> Generator[PassageVectors]:
        for start in range(0, len(texts), _BATCH):
            batch = list(map(for_embedding, texts[start : start + _BATCH]))
            for read in self._model.encode_document(batch, output_value=None):
                signs = (
                    self._signs(read) if self._has_pieces and not first_recipe else np.zeros((0, 0), np.uint8)
                )
                yield PassageVectors(unit(_floats(read["sentence_embedding"])), signs)

    def _signs(self, read: Mapping[str, Any]) -> Array:
        ids = read["input_ids"][read["attention_mask"].bool()].cpu().numpy()
        order = np.argsort(ids, kind="stable")
        states = (self._states(read) - self._common)[order]
        return np.packbits(
            np.add.reduceat(states, np.flatnonzero(np.diff(ids[order], prepend=-1))) > 0, axis=1
        )

    def _states(self, read: Mapping[str, Any]) -> Array:
        """Of the word pieces, at the width of the pooled vector, which a last layer may have changed."""
        states = _floats(read["token_embeddings"][read["attention_mask"].bool()])
        return states[:, np.arange(self._width) % states.shape[1]]

    def _words(self, question: str, read_ids: list[int]) -> tuple[list[int], list[tuple[str, int]]]:
        """Where the question's own pieces are among those read, after any prompt, and the word of each."""
        pieces = self._model.tokenizer(
            question, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        runs = SequenceMatcher(None, pieces["input_ids"], read_ids, autojunk=False).get_matching_blocks()
        spans = {at: word for word in re.finditer(r"[^\W_]+", question) for at in range(*word.span())}
        offsets = pieces["offset_mapping"]
        words = {
            there + step: word
            for here, there, size in runs
            for step in range(size)
            if (word := spans.get(offsets[here + step][1] - 1))
        }
        counts = Counter(word.start() for word in words.values())
        return list(words), [(word[0].lower(), counts[word.start()]) for word in words.values()]


def _floats(tensor: Any) -> Array:
    return np.asarray(tensor.float().cpu().numpy())
