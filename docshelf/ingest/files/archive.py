"""A zip or tar archive as `Files`. No member is ever written out under its own name."""

import bz2
import gzip
import io
import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Self, cast

from docshelf.errors import FormatError, SourceError
from docshelf.ingest.files.names import DISK_BLOCK, is_media, text_name
from docshelf.ingest.files.symbolic_links import link_target, resolve_links
from docshelf.settings import DOCUMENT_SIZE, UNPACKED_SIZE

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}
# What the standard library raises on a damaged, encrypted or exotic archive.
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_COMMIT = re.compile(r"[0-9a-f]{40,64}")  # the comment that `git archive` writes


@dataclass(frozen=True, slots=True)
class _Member:
    name: str
    size: int
    read: Callable[[], bytes | None]
    is_link: bool = False  # then its bytes are the target, relative to its folder
    is_hard_link: bool = False
    comment: str = ""  # of the whole archive


class Archive:
    def __init__(self, file: IO[bytes], name: str) -> None:
        """Read the whole archive, and close the file."""
        # A compressed tar cannot be read out of order, so the members go end to end into one nameless file.
        self._spool = SpooledTemporaryFile(DOCUMENT_SIZE.value)  # noqa: SIM115
        self._spans: dict[str, tuple[int, int]] = {}
        self.links: dict[str, str] = {}
        self.hard_links: set[str] = set()
        self.is_from_git = False
        try:
            with file:
                self._take(_members(file, name), name)
        except BaseException as error:
            self._spool.close()
            if isinstance(error, _DAMAGE):
                cause = " ".join(str(error).split())[:200]
                raise SourceError(f"{name} is not a readable archive ({cause}). Get it again.") from error
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._spool.close()

    @property
    def paths(self) -> Collection[str]:
        return self._spans.keys()

    def read(self, path: str) -> bytes | None:
        if not (span := self._spans.get(posixpath.normpath(path))):
            return None
        DOCUMENT_SIZE.check(span[1], path)
        self._spool.seek(span[0])
        return self._spool.read(span[1])

    load = read

    def put(self, path: str, data: bytes) -> None:
        self._spans[path] = (self._spool.seek(0, io.SEEK_END), len(data))
        self._spool.write(data)

    def _take(self, members: Iterator[_Member], name: str) -> None:
        links: dict[str, str] = {}
        total, largest = 0, DOCUMENT_SIZE.value
        for member in members:
            self.is_from_git = bool(_COMMIT.fullmatch(member.comment))
            total += max(member.size, DISK_BLOCK)
            UNPACKED_SIZE.check(total, f"{name}, unpacked,")
            path = posixpath.normpath(text_name(member.name).replace("\\", "/"))
            if path.startswith(("/", "../", "__MACOSX/")) or is_media(path):
                continue
            if member.size > largest:
                self._spans[path] = (0, member.size)  # refused, by name, if it is ever asked for
            elif (data := member.read()) is None:
                continue
            elif member.is_link:
                links[path] = link_target(path, data)
                if member.is_hard_link:
                    self.hard_links.add(path)
            else:
                self.put(path, data)
        self.links = resolve_links(self._spans.keys(), links)
        self._spans |= {path: self._spans[to] for path, to in self.links.items()}
        self.hard_links &= self.links.keys()
        self._drop_wrapper()

    def _drop_wrapper(self) -> None:
        """Take away a single top folder such as click-8.1.7/, which would put the version in every ref."""
        tops = {"".join(path.partition("/")[:2]) for path in self._spans}
        if len(tops) == 1 and (top := tops.pop()).endswith("/") and top.lower() not in ("doc/", "docs/"):
            self._spans = {path.removeprefix(top): span for path, span in self._spans.items()}
            self.links = {path.removeprefix(top): to.removeprefix(top) for path, to in self.links.items()}
            self.hard_links = {path.removeprefix(top) for path in self.hard_links}


def _members(file: IO[bytes], name: str) -> Iterator[_Member]:
    magic = file.read(2)
    file.seek(0)
    if magic == b"PK":
        return _zip_members(file, name)
    return _tar_members(_DECOMPRESSORS[magic](file) if magic in _DECOMPRESSORS else file, name)


def _zip_members(file: IO[bytes], name: str) -> Iterator[_Member]:
    with zipfile.ZipFile(file) as archive:

        def read(info: zipfile.ZipInfo) -> bytes:
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile unpacks the other methods without a bound, whatever size the member claims.
                raise FormatError(f"{name} uses a rare compression method. Unzip it and add the folder.")
            with archive.open(info) as member:
                return member.read(info.file_size + 1)

        UNPACKED_SIZE.check(sum(info.file_size for info in archive.infolist()), f"{name}, unpacked,")
        comment = archive.comment.decode("latin-1")
        for info in archive.infolist():
            if not info.filename.endswith(("/", "\\")):
                is_link = stat.S_ISLNK(info.external_attr >> 16)
                yield _Member(_zip_name(info), info.file_size, partial(read, info), is_link, comment=comment)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 names without setting the flag that says so."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


class _Bounded:
    """A stream that refuses huge reads, since tarfile loads a header of whatever size it claims."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream, self._name = stream, name
        self._position = 0  # a compressed stream is slow to tell it
        self._largest, self._longest = DOCUMENT_SIZE.value, UNPACKED_SIZE.value

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        if position != self._position:
            self._position = self._stream.seek(position)

    def read(self, size: int) -> bytes:
        if size > self._largest:
            raise DOCUMENT_SIZE.exceeded(f"A header in {self._name}")
        if self._position > self._longest:
            raise UNPACKED_SIZE.exceeded(f"{self._name}, unpacked,")
        self._position += len(data := self._stream.read(size))
        return data


def _tar_members(stream: IO[bytes], name: str) -> Iterator[_Member]:
    with tarfile.open(
        fileobj=cast(IO[bytes], _Bounded(stream, name)), mode="r:", encoding="utf-8"
    ) as archive:

        def read(info: tarfile.TarInfo) -> bytes | None:
            if info.issym():
                return info.linkname.encode(errors="surrogateescape")
            if info.islnk():  # A hard link's target is relative to the top.
                return ("../" * posixpath.normpath(info.name).count("/") + info.linkname).encode(
                    errors="surrogateescape"
                )
            member = archive.extractfile(info) if info.isfile() else None
            return member.read() if member else None

        for info in archive:
            is_link, comment = info.issym() or info.islnk(), info.pax_headers.get("comment", "")
            yield _Member(info.name, info.size, partial(read, info), is_link, info.islnk(), comment)
