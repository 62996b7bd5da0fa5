"""Named arrays in one checksummed file, which is there whole or not at all.

One file rather than one .npy an array: a mapping holds a descriptor, and a shelf holds hundreds of libraries.
"""

import json
import mmap
import os
import struct
import zlib
from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docshelf.store.database import disk_errors
from docshelf.store.generations import damaged_index

Array = NDArray[Any]

# Raise the number whenever passages, terms or vectors are made differently: old indexes are then rebuilt.
_MAGIC = b"docshelf index 4"
_HEAD = struct.Struct("<16sQII")  # magic, file size, checksum of the rest, size of the layout
_ALIGNMENT = 64
_READ_WHOLE = 4 * 1024 * 1024  # smaller files are read and checksummed; larger ones are mapped


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    layout = json.dumps([(name, array.dtype.str, array.shape) for name, array in arrays.items()]).encode()
    draft = path.with_name(f"{path.name}.draft")
    with disk_errors(path):
        with draft.open("wb") as file:
            file.seek(_HEAD.size)
            checksum = 0
            for part in (np.frombuffer(layout, np.uint8), *arrays.values()):
                data = np.ascontiguousarray(part).ravel().view(np.uint8).data
                for piece in (data, memoryview(bytes(-(file.tell() + len(data)) % _ALIGNMENT))):
                    file.write(piece)
                    checksum = zlib.crc32(piece, checksum)
            size = file.tell()
            file.seek(0)
            file.write(_HEAD.pack(_MAGIC, size, checksum, len(layout)))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def read_arrays(path: Path, *, verify: bool = False) -> dict[str, Array]:
    with disk_errors(path):
        try:
            with path.open("rb") as file:
                small = os.fstat(file.fileno()).st_size <= _READ_WHOLE
                data = file.read() if small else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            return _unpack(memoryview(data), verify or small)
        except (FileNotFoundError, ValueError, TypeError, struct.error) as error:
            raise damaged_index(path) from error


def _unpack(data: memoryview, verify: bool) -> dict[str, Array]:
    magic, size, checksum, layout_size = _HEAD.unpack_from(data)
    if magic != _MAGIC or size != len(data) or (verify and zlib.crc32(data[_HEAD.size :]) != checksum):
        raise ValueError("the header does not match the file")
    arrays, offset = {}, _HEAD.size + layout_size
    for name, dtype, shape in json.loads(bytes(data[_HEAD.size : offset])):
        offset += -offset % _ALIGNMENT
        arrays[name] = np.frombuffer(data, dtype, prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    return arrays
