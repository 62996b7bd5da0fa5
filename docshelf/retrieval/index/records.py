"""JSON values end to end in an index's arrays. A large library's are compressed, in blocks of equal size."""

import json
import sys
from array import array
from collections.abc import Iterable, Mapping
from itertools import accumulate
from types import ModuleType
from typing import Any

import numpy as np

from docshelf.ingest.spool import Spool
from docshelf.store.arrays import Array, LongArray

_LARGEST_PLAIN = 16 * 1024 * 1024  # up to here, a search is so quick that unpacking would show
_BLOCK = 8 * 1024
_encode = json.JSONEncoder(ensure_ascii=False).encode


def encoded(values: Iterable[object]) -> list[bytes]:
    return [_encode(value).encode() for value in values]


class RecordWriter:
    def __init__(self, name: str) -> None:
        self._name = name
        self._plain, self._offsets = bytearray(), array("q", [0])
        self._packed: Spool[int, bytes] = Spool()
        self._blocks = array("q", [0])

    def extend(self, records: list[bytes]) -> None:
        self._offsets.extend(accumulate(map(len, records), initial=self._offsets.pop()))
        self._plain += b"".join(records)
        if self._offsets[-1] > _LARGEST_PLAIN:
            self._pack(len(self._plain) - len(self._plain) % _BLOCK)

    def arrays(self) -> dict[str, Array | LongArray]:
        name, offsets = self._name, np.frombuffer(self._offsets, np.int64)
        if not self._packed:
            return {name: np.frombuffer(self._plain, np.uint8), f"{name}_offsets": offsets}
        self._pack(len(self._plain))
        blocks = (np.frombuffer(block, np.uint8) for block in self._packed.values())
        return {
            name: LongArray(np.dtype(np.uint8), (self._blocks[-1],), blocks),
            f"{name}_offsets": offsets,
            f"{name}_blocks": np.frombuffer(self._blocks, np.int64),
        }

    def _pack(self, size: int) -> None:
        for start in range(0, size, _BLOCK):
            self._packed[len(self._packed)] = block = _zstd().compress(self._plain[start : start + _BLOCK])
            self._blocks.append(self._blocks[-1] + len(block))
        del self._plain[:size]


def read_record(arrays: Mapping[str, Array], name: str, number: int) -> Any:
    start, end = arrays[f"{name}_offsets"][number : number + 2].tolist()
    data: Any = arrays[name].data
    if (blocks := arrays.get(f"{name}_blocks")) is not None:
        first = start // _BLOCK
        data = _zstd().decompress(data[blocks[first] : blocks[(end - 1) // _BLOCK + 1]])
        start, end = start - first * _BLOCK, end - first * _BLOCK
    return json.loads(str(data[start:end], "utf-8"))


def _zstd() -> ModuleType:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd
