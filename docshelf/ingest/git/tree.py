"""One commit of a repository as `Files`. A file is fetched only if it is needed, and then with others."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from heapq import nlargest
from pathlib import Path

from docshelf.errors import DocshelfError
from docshelf.ingest.files.names import DISK_BLOCK, folders_of, is_media, text_name
from docshelf.ingest.files.symbolic_links import LONGEST_TARGET, link_target, resolve_links
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.git.program import GitError
from docshelf.ingest.git.remote import Remote, Revision
from docshelf.settings import DOCUMENT_SIZE, UNPACKED_SIZE

# A file's name in a document, unless it is the target of a link.
_MENTION = re.compile(rb"(?<![\w./@~$:-])(?<!\]\()(?<!href=.)[\w./@~$-]{1,300}+")
_SETTINGS_FILES = re.compile(r"conf\.py|mkdocs\.ya?ml|book\.toml|antora\.yml")
_ROUNDS = 3  # of includes within includes
_GROWTH = 4  # of the batch, each time that a file of one kind was not foreseen


class GitTree:
    def __init__(self, remote: Remote, revision: Revision) -> None:
        self._remote, self._revision, self._scratch = remote, revision, remote.scratch
        self._spans: dict[str, tuple[Path, int]] = {}  # by id: where its bytes are, once unpacked
        self._misses: Counter[str] = Counter()
        self._failure: DocshelfError | None = None
        self._symbolic: dict[str, str] = {}
        self.ids: dict[str, str] = {}  # of the regular files, by path
        self.submodules: list[str] = []
        remote.fetch(revision, with_files=False)
        self._sizes = self._fetched_sizes()
        entries = self._scratch.lines("ls-tree", "-r", "-z", "FETCH_HEAD", end=b"\0")
        UNPACKED_SIZE.check(len(entries) * DISK_BLOCK, f"{remote.url}, unpacked,")
        for entry in entries:
            about, _, name = entry.partition("\t")
            (mode, kind, id), path = about.split(), text_name(name)
            if kind == "commit":
                self.submodules.append(path)
            elif not is_media(path) and {"", ".", ".."}.isdisjoint(path.split("/")):
                (self._symbolic if mode == "120000" else self.ids)[path] = id

    @cached_property
    def paths(self) -> Collection[str]:
        return {**self.ids, **self.links}.keys()

    @cached_property
    def links(self) -> Mapping[str, str]:
        self._get(self._symbolic.values())
        written = {
            path: link_target(path, self._bytes(id))
            for path, id in self._symbolic.items()
            if self._sizes[id] <= LONGEST_TARGET
        }
        return resolve_links(self.ids.keys(), written)

    def read(self, path: str) -> bytes | None:
        path = posixpath.normpath(path)
        if not (id := self._id(path)):
            return None
        if id not in self._spans:
            self._get([id, *self._likely_next(path)])
        DOCUMENT_SIZE.check(self._sizes[id], path)
        return self._bytes(id)

    load = read

    def prefetch(self, documents: Collection[str]) -> None:
        """The documents, their builders' settings, and the files that they name and so may include."""
        folders = {folder for path in documents for folder in ("", *folders_of(path))}
        settings = (path for path in self.ids if _SETTINGS_FILES.fullmatch(path.rpartition("/")[2]))
        wanted = {
            *filter(format_of, documents),
            *(path for path in settings if path[: path.rfind("/") + 1] in folders),
        }
        seen: set[str] = set()
        for _ in range(_ROUNDS + 1):
            self._get(map(self._id, wanted))
            seen |= wanted
            wanted = {file for path in filter(format_of, wanted) for file in self._mentioned(path)} - seen

    def check(self) -> None:
        """To a page, an include that cannot be fetched is merely missing. That must not be stored."""
        if self._failure:
            raise self._failure

    def _id(self, path: str) -> str:
        return self.ids.get(self.links.get(path, path), "")

    def _mentioned(self, path: str) -> Iterator[str]:
        if (id := self._id(path)) not in self._spans:
            return
        folders = [*reversed(folders_of(path)), ""]
        for word in {word for word in _MENTION.findall(self._bytes(id)) if b"." in word.strip(b".")}:
            tail = re.sub(r"^(\.*/|[@~$]\w*/)+", "", word.decode().rstrip("."))
            if found := next((folder + tail for folder in folders if folder + tail in self.paths), None):
                yield found

    def _likely_next(self, path: str) -> list[str]:
        """Whatever reads one such file tends to read its neighbours, as autodoc does with modules."""
        suffix = posixpath.splitext(path)[1]
        self._misses[suffix] += 1
        alike = (other for other, id in self.ids.items() if other.endswith(suffix) and id not in self._spans)
        count = _GROWTH ** min(self._misses[suffix] - 1, 10) if suffix else 0
        return [self.ids[each] for each in nlargest(count, alike, lambda other: _shared_start(path, other))]

    def _get(self, ids: Iterable[str]) -> None:
        self.check()
        wanted = sorted(set(ids) - self._spans.keys() - {""})
        try:
            self._fetch([id for id in wanted if id not in self._sizes])
            self._unpack([id for id in wanted if self._sizes[id] <= DOCUMENT_SIZE.value])
        except DocshelfError as error:
            self._failure = error
            raise

    def _fetch(self, ids: list[str]) -> None:
        if not ids:
            return
        try:
            self._remote.fetch_files(ids)
        except GitError:  # Some servers filter, and yet give no file by its id.
            self._remote.fetch(self._revision, with_files=True)
        self._sizes |= self._fetched_sizes()
        if not all(id in self._sizes for id in ids):
            raise GitError("it did not send all the files that it lists")

    def _fetched_sizes(self) -> dict[str, int]:
        objects = map(str.split, self._scratch.lines("cat-file", "--batch-all-objects", "--batch-check"))
        return {id: int(size) for id, kind, size in objects if kind == "blob"}

    def _unpack(self, ids: list[str]) -> None:
        if not ids:
            return
        UNPACKED_SIZE.check(
            sum(map(self._sizes.__getitem__, (*self._spans, *ids))), f"{self._remote.url}, unpacked,"
        )
        file, start = self._scratch.run("cat-file", "--batch=", feed=ids), 0
        for id in ids:  # a line end stands before and after each
            self._spans[id] = (file, start + 1)
            start += self._sizes[id] + 2

    def _bytes(self, id: str) -> bytes:
        file, start = self._spans[id]
        with file.open("rb") as unpacked:
            unpacked.seek(start)
            return unpacked.read(self._sizes[id])


def _shared_start(one: str, other: str) -> int:
    return len(posixpath.commonpath([one, other]))
