"""Embedding an index's passages, and finding those near a question."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import reduce
from operator import iadd
from pathlib import Path

import numpy as np

from docshelf.errors import StoreError
from docshelf.ingest.spool import Spool
from docshelf.retrieval.embedding.embedder import PassageVectors
from docshelf.retrieval.embedding.loading import load_embedder
from docshelf.retrieval.index.passage_index import PassageIndex
from docshelf.retrieval.index.priors import GUIDE
from docshelf.retrieval.index.recipes import is_first_recipe
from docshelf.store.arrays import Array, LongArray, write_arrays
from docshelf.store.vectors import VectorCache
from docshelf.types import Progress, Step

_SAVE_EVERY = 128  # passages: the most work that an interruption loses
_BATCH = 4096  # passages held in memory at a time
_SAMPLE = 250
_WIDTH_BYTES = 2
_TYPICAL = 0.23
_SIGNS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) * 2 - 1


def missing_rows(index: PassageIndex, cache: VectorCache) -> list[int]:
    """One row for each distinct text that has no vector yet. Guides come first, as they answer most."""
    order = np.argsort(index.page_kinds[index.page_of] != GUIDE, kind="stable")
    rows = dict(zip(index.keys[order].tolist(), order.tolist(), strict=True))
    known = cache.known(list(rows))
    return [row for key, row in rows.items() if key not in known]


def estimate_missing(index: PassageIndex, cache: VectorCache) -> int:
    """From a sample, since every question to an unfinished library asks."""
    sample = set(index.keys[:: 1 + len(index) // _SAMPLE].tolist())
    return round(len(index) * (1 - len(cache.known(list(sample))) / max(1, len(sample))))


def embed_rows(index: PassageIndex, rows: Sequence[int], embedder: str) -> Iterator[tuple[int, bytes]]:
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        texts = list(map(index.searched_text, batch))
        with closing(
            load_embedder(embedder).embed_passages(texts, first_recipe=is_first_recipe(embedder))
        ) as results:
            yield from zip(index.keys[batch].tolist(), map(_pack, results), strict=True)


def embed_and_save(
    index: PassageIndex, rows: Sequence[int], embedder: str, cache: VectorCache, progress: Progress
) -> None:
    unsaved: dict[int, bytes] = {}
    for done, (key, packed) in enumerate(embed_rows(index, rows, embedder), 1):
        unsaved[key] = packed
        if len(unsaved) == _SAVE_EVERY or done == len(rows):
            cache.put(unsaved)
            unsaved = {}
        progress(Step("Embedding", done, len(rows)))


def packed_vectors(
    index: PassageIndex, rows: Sequence[int], embedder: str, cache: VectorCache, found: dict[int, bytes]
) -> list[bytes]:
    """The rows' vectors among those `found` in the cache. Any other is embedded on the spot, and added."""
    keys = index.keys[rows].tolist()
    missing = [row for row, key in zip(rows, keys, strict=True) if key not in found]
    if fresh := dict(embed_rows(index, missing, embedder)):
        found |= fresh
        with suppress(StoreError):  # a read-only or full disk costs only the next question's time
            cache.put(fresh)
    return [found[key] for key in keys]


def _pack(vectors: PassageVectors) -> bytes:
    scaled = np.rint(vectors.vector * (127 / np.abs(vectors.vector).max())).astype(np.int8)
    return b"".join([len(scaled).to_bytes(_WIDTH_BYTES), scaled.tobytes(), vectors.signs.tobytes()])


def _width(packed: bytes) -> int:
    return int.from_bytes(packed[:_WIDTH_BYTES])


def pooled(packed: Sequence[bytes]) -> Array:
    """The passages' own vectors, in int8."""
    width = _width(packed[0])
    return np.frombuffer(
        b"".join(each[_WIDTH_BYTES : _WIDTH_BYTES + width] for each in packed), np.int8
    ).reshape(-1, width)


def unit_rows(matrix: Array) -> Array:
    floats = matrix.astype(np.float32)
    return np.asarray(floats / np.sqrt(np.einsum("ij,ij->i", floats, floats))[:, None])


def has_pieces(packed: bytes) -> bool:
    return len(packed) > _WIDTH_BYTES + _width(packed)


def late_matches(packed: Sequence[bytes], pieces: Array) -> Array:
    """For each passage and each of the question's word pieces, the cosine of the passage's nearest piece."""
    width = _width(packed[0])
    signs = [each[_WIDTH_BYTES + width :] for each in packed]
    starts = np.cumsum([0, *map(len, signs[:-1])]) // (width // 8)
    # Each byte of signs looks up its share of the products. A matrix product would need the bits as floats,
    # and would wake BLAS's threads, which on a busy machine takes ten times as long as the arithmetic.
    tables = _SIGNS_OF_BYTE @ np.ascontiguousarray(pieces.T).reshape(width // 8, 8, -1)
    columns = np.frombuffer(b"".join(signs), np.uint8).reshape(-1, width // 8).T
    products = reduce(
        iadd, (table.take(column, axis=0) for table, column in zip(tables, columns, strict=True))
    )
    # Signs of a random vector keep sqrt(2 / pi) of its direction; dividing by that restores the cosine.
    return np.asarray(np.maximum.reduceat(products, starts) / np.sqrt(width * 2 / np.pi))


def write_vectors(path: Path, index: PassageIndex, cache: VectorCache, embedder: str) -> None:
    spool: Spool[int, Array] = Spool()
    for start in range(0, len(index), _BATCH):
        rows = range(len(index))[start : start + _BATCH]
        found = cache.get(index.keys[rows].tolist())
        spool[start] = pooled(packed_vectors(index, rows, embedder, cache, found))
    width = spool.setdefault(0, np.zeros((0, 64), np.int8)).shape[1]
    batches = spool.values()
    centre = sum(unit_rows(each).sum(axis=0) for each in batches) / max(1, len(index))
    arrays: dict[str, Array | LongArray] = {
        "matrix": LongArray(np.dtype(np.int8), (len(index), width), batches),
        "lengths": np.concatenate([np.linalg.norm(each.astype(np.float32), axis=1) for each in batches]),
        "centre": np.asarray(centre),
        "sketches": np.concatenate([_sketch(unit_rows(each) - centre) for each in batches]).T,
    }
    write_arrays(path, arrays)


def _sketch(vectors: Array) -> Array:
    """A bit for each dimension's sign, in 64-bit words."""
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), bool)
    bits[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(bits, axis=1).view(np.uint64)


class Vectors:
    """A library's vectors. Sign sketches, a 32nd of the bytes of floats, tell which are worth comparing."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        self._matrix, self._lengths = arrays["matrix"], arrays["lengths"]
        self._centre, self._sketches = arrays["centre"], arrays["sketches"]

    def closeness(self, question: Array) -> Array:
        """For every passage, how many signs it shares with the question."""
        shared = np.zeros(len(self._matrix), np.int16)
        for column, word in zip(self._sketches, ~_sketch((question - self._centre)[None])[0], strict=True):
            shared += np.bitwise_count(column ^ word)
        return shared

    def cosines(self, rows: Array, question: Array) -> Array:
        """What a passage shares with all its library counts by a fixed amount, whatever the question."""
        length = max(float(np.sqrt(self._centre @ self._centre)), 1e-9)
        shift = _TYPICAL - question @ self._centre / length
        leaning = (question + shift / length * self._centre).astype(np.float32)
        return np.asarray(
            np.vecdot(self._matrix[rows].astype(np.float32), leaning) / self._lengths[rows] - shift * length
        )
