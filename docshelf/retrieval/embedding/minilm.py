"""The default embedder: all-MiniLM-L6-v2, in int8, on ONNX Runtime."""

import os
import re
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

from docshelf.errors import EmbedderError
from docshelf.retrieval.embedding.embedder import PassageVectors, QuestionVectors, unit
from docshelf.retrieval.embedding.model_files import model_files, or_keywords
from docshelf.retrieval.embedding.thinning import WordPiece, thin
from docshelf.retrieval.index.terms import STOP_WORDS
from docshelf.retrieval.index.trimming import for_embedding
from docshelf.store.arrays import Array

_MAX_TOKENS = 256
_MAX_CHARS = 12 * _MAX_TOKENS  # spares the tokenizer what the model would not read
_PUNCTUATION = re.compile(r"[\W_]+")  # it takes the model's time, and adds nothing to recall
_WORDS_REMEMBERED = 50_000


class MiniLM:
    def __init__(self) -> None:
        # ONNX Runtime reports its use to its makers unless this is set before it loads.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        network_file, tokenizer_file = model_files()
        with ThreadPoolExecutor(1) as background:
            tokenizer = background.submit(load_tokenizer, tokenizer_file)
            try:
                import onnxruntime
            except ImportError as error:  # on Windows, as a rule, for want of the Visual C++ runtime
                raise EmbedderError(
                    f"onnxruntime is installed, but does not load ({error}).", or_keywords("Install it again")
                ) from error
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # a passage a core is faster than all cores on one passage
            try:
                self._session = onnxruntime.InferenceSession(network_file, options, ["CPUExecutionProvider"])
                self._tokenizer = tokenizer.result()
            except Exception as error:  # both libraries raise direct subclasses of it
                raise EmbedderError(
                    f"The embedding model in {tokenizer_file.parents[2]} is damaged. "
                    "Delete that folder to fetch it anew."
                ) from error
        self._marks = self._ids("")
        self._pieces_of = lru_cache(_WORDS_REMEMBERED)(lambda word: tuple(self._ids(word)[1:-1]))

    def embed_question(self, question: str) -> QuestionVectors:
        ids = np.array(self._ids(_PUNCTUATION.sub(" ", question).strip() or question))
        states = self._run(ids)
        pieces = [self._tokenizer.id_to_token(piece) or "" for piece in ids[1:-1].tolist()]
        words: list[list[str]] = []
        for piece in pieces:
            if piece.startswith("##"):
                words[-1].append(piece[2:])
            else:
                words.append([piece])
        of_piece = [("".join(word), len(word)) for word in words for _ in word]
        return QuestionVectors(unit(states.sum(axis=0)), unit(states[1:-1]), of_piece)

    def embed_passages(
        self, texts: Sequence[str], *, first_recipe: bool = False
    ) -> Generator[PassageVectors]:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        pool = ThreadPoolExecutor(cores)
        try:
            yield from pool.map(self._embed_whole if first_recipe else self._embed_thinned, texts)
        finally:
            pool.shutdown(cancel_futures=True)

    def _embed_whole(self, text: str) -> PassageVectors:
        return self._vectors([WordPiece(each) for each in self._ids(for_embedding(text))])

    def _embed_thinned(self, text: str) -> PassageVectors:
        start, end = self._marks
        return self._vectors([WordPiece(start), *thin(text, self._pieces_of), WordPiece(end)])

    def _vectors(self, pieces: Sequence[WordPiece]) -> PassageVectors:
        ids, weights = np.array(pieces, np.int64).T
        states = self._run(ids)
        telling = np.flatnonzero(self._tells[ids])
        telling = telling[np.argsort(ids[telling], kind="stable")]
        distinct = np.add.reduceat(states[telling], np.flatnonzero(np.diff(ids[telling], prepend=-1)))
        pooled = np.einsum("i,ij->j", weights.astype(np.float32), states)
        return PassageVectors(unit(pooled), np.packbits(distinct > 0, axis=1))

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text[:_MAX_CHARS]).ids)

    def _run(self, ids: Array) -> Array:
        """One text a run, unpadded, so that a vector does not depend on its batch."""
        row = np.array([ids], np.int64)
        inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        return np.asarray(self._session.run(None, inputs)[0][0])

    @cached_property
    def _tells(self) -> Array:
        """The word pieces worth keeping. [CLS] is one, so that every passage has at least one."""
        vocabulary = self._tokenizer.get_vocab()
        tells = np.zeros(len(vocabulary), bool)
        tells[
            [n for piece, n in vocabulary.items() if piece.lstrip("#").isalnum() and piece not in STOP_WORDS]
        ] = 1
        tells[vocabulary["[CLS]"]] = True
        return tells


def load_tokenizer(file: Path) -> Any:
    """The file pads and cuts to 128 tokens, which is half of what the model reads."""
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=_MAX_TOKENS)
        return tokenizer.compile()
    # tokenizers 0.x, which the sentence-transformers extra holds back to.
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return tokenizer
