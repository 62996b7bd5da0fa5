"""Values that wait in a nameless temporary file, so that a library need not fit in memory."""

import io
import pickle
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, TypeVar
from weakref import finalize

from docshelf.errors import StoreError

Key = TypeVar("Key")
Value = TypeVar("Value")

_IN_MEMORY = 12 * 1024 * 1024  # bytes: most libraries never touch the disk


class Spool(MutableMapping[Key, Value]):
    """Each look-up gives a new copy."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._spans: dict[Key, tuple[int, int]] = {}
        finalize(self, _discard, self._file)

    def __setitem__(self, key: Key, value: Value) -> None:
        try:
            start = self._file.seek(0, io.SEEK_END)
            size = self._file.write(pickle.dumps(value))
            self._file.flush()
        except OSError as error:
            raise StoreError(
                f"Cannot write a temporary file: {error.strerror}. Make room, or point TMPDIR elsewhere."
            ) from error
        self._spans[key] = start, size

    def __getitem__(self, key: Key) -> Value:
        start, size = self._spans[key]
        self._file.seek(start)
        value: Value = pickle.loads(self._file.read(size))
        return value

    def __delitem__(self, key: Key) -> None:
        del self._spans[key]

    def __contains__(self, key: object) -> bool:
        return key in self._spans

    def __iter__(self) -> Iterator[Key]:
        return iter(self._spans)

    def __len__(self) -> int:
        return len(self._spans)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # a full disk refuses the last bytes once more
        file.close()
