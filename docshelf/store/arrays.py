"""Named arrays in one checksummed file, which is there whole or not at all.

One file rather than one .npy an array: a mapping holds a descriptor, and a shelf holds hundreds of libraries.
"""

import json
import mmap
import os
import struct
from collections.abc import Iterable, Mapping
from io import BufferedReader
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from docshelf.advice import Advice, Do, Notice
from docshelf.errors import DamagedIndexError
from docshelf.store.disk import disk_errors, whole_file

Array = NDArray[Any]

# Raise the number whenever passages, terms or vectors are made differently: old indexes are then rebuilt.
_MAGIC = b"docshelf index 8"
_HEAD = struct.Struct("<16sQQI")  # magic, file size, checksum of the rest, size of the layout
_ALIGNMENT = 64
_READ_WHOLE = 4 * 1024 * 1024  # larger files are mapped, so that only what a search touches takes memory
_BLOCK = 256 * 1024


class LongArray(NamedTuple):
    """An array that is written a stretch of rows at a time, and is never in memory whole."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    stretches: Iterable[Array]


def write_arrays(path: Path, arrays: Mapping[str, Array | LongArray]) -> None:
    layout = json.dumps([(name, array.dtype.str, array.shape) for name, array in arrays.items()]).encode()
    with whole_file(path) as file:
        file.seek(_HEAD.size)
        checksum = xxh3_64()

        def write(data: memoryview | bytes) -> None:
            file.write(data)
            checksum.update(data)

        for array in (np.frombuffer(layout, np.uint8), *arrays.values()):
            for stretch in array.stretches if isinstance(array, LongArray) else [array]:
                write(np.ascontiguousarray(stretch).ravel().view(np.uint8).data)
            write(bytes(-file.tell() % _ALIGNMENT))
        size = file.tell()
        file.seek(0)
        file.write(_HEAD.pack(_MAGIC, size, checksum.intdigest(), len(layout)))


def read_arrays(path: Path) -> dict[str, Array]:
    with disk_errors(path):
        try:
            with path.open("rb") as file:
                magic, size, expected, layout_size = _HEAD.unpack(file.read(_HEAD.size))
                if magic != _MAGIC or size != os.fstat(file.fileno()).st_size or _checksum(file) != expected:
                    raise _damaged(path, magic)
                file.seek(0)
                data = (
                    file.read()
                    if size <= _READ_WHOLE
                    else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                )
            return _unpack(memoryview(data), layout_size)
        except (FileNotFoundError, ValueError, struct.error) as error:
            raise _damaged(path) from error


def _damaged(path: Path, magic: bytes = b"") -> DamagedIndexError:
    cause = "damaged or outdated" if path.exists() else "missing"
    message = Notice(f"The index {path} is {cause}.", Advice(Do.REPAIR, "Rebuild it with `docshelf check`."))
    return DamagedIndexError(message, path.stem, is_newer=magic[:-2] == _MAGIC[:-2] and magic > _MAGIC)


def _checksum(file: BufferedReader) -> int:
    checksum, block = xxh3_64(), memoryview(bytearray(_BLOCK))
    while size := file.readinto(block):
        checksum.update(block[:size])
    return checksum.intdigest()


def _unpack(data: memoryview, layout_size: int) -> dict[str, Array]:
    arrays, offset = {}, _HEAD.size + layout_size
    for name, dtype, shape in json.loads(bytes(data[_HEAD.size : offset])):
        offset += -offset % _ALIGNMENT
        arrays[name] = np.frombuffer(data, dtype, prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    return arrays
