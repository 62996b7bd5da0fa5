"""Turning the documents of a folder or archive into pages, reading again only those that changed."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import cast

from docshelf.decoding import decode
from docshelf.errors import FormatError, LimitError
from docshelf.ingest import stamps
from docshelf.ingest.file_tree import FileTree
from docshelf.ingest.files.drafts import Drafts, make_draft
from docshelf.ingest.files.line_links import heading_links, line_link
from docshelf.ingest.files.selection import FileSelection
from docshelf.ingest.files.unread_formats import unread_format
from docshelf.ingest.formats.sphinx.labels import TitleTable, section_titles
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.reference.model import Reference
from docshelf.ingest.reference.python.reader import PythonReference
from docshelf.ingest.reference.writer import write_pages
from docshelf.ingest.source import Item, Kept
from docshelf.ingest.stamps import Stamp
from docshelf.types import Page, Problem, Progress, Step

EMPTIED = "it has no text any more"
# Files that are usually there to be included. One that no page includes is a page like any other.
_FRAGMENT = re.compile(
    r"(^|/)(_?(includes?|snippets|partials|fragments)/|_(?!_|index\.)[^/]+$)|^(changes|changelog|history)\.",
    re.I,
)
_OF_THE_SOURCE = (
    "release",
    "fetched",
    "git",
    "ref",
    "published",
)  # only it can vouch for these, each time anew
_BORROWED = 500  # characters that a page has beyond its own file


class _Without:
    """Files less the documents that no cross-reference should lead to."""

    def __init__(self, tree: FileTree, is_left: Callable[[str], bool]) -> None:
        self.read = tree.read
        self.paths = [path for path in tree.paths if not is_left(path)]


@dataclass
class DocumentReader:
    tree: FileTree
    link: Callable[[str], str]  # from a path to the URL that a person can open
    progress: Progress
    api: PythonReference
    fields: Callable[[Stamp], Stamp] = lambda stamp: {}  # what the source adds to a page's stamp
    is_passed_over: Callable[[str], bool] = lambda path: False  # as a translation, an old version or a test
    _included: set[str] = field(default_factory=set)

    def pages(self, documents: Sequence[str], known: Mapping[str, str]) -> Iterator[Item]:
        """Workers may start on them at once, while the caller does something else."""
        ordered = sorted(documents, key=lambda path: bool(_FRAGMENT.search(path)))
        new = [path for path in ordered if path not in known and not unread_format(path)]
        return self._pages(ordered, known, Drafts(self.tree, new, lambda: self._titles))

    def _pages(self, ordered: Sequence[str], known: Mapping[str, str], drafts: Drafts) -> Iterator[Item]:
        abridged: list[Kept] = []
        has_changed = not known.keys() <= set(ordered)
        for done, path in enumerate(ordered, 1):
            is_spared = path in self._included and _FRAGMENT.search(path)
            items = [] if is_spared else self._items(path, known, drafts, is_reusable=True)
            has_changed |= any(isinstance(item, Page) for item in items)
            has_changed |= path in known and not any(isinstance(item, Kept) for item in items)
            if items and isinstance(kept := items[0], Kept) and stamps.is_abridged(kept.stamp):
                abridged.append(kept)
            else:
                yield from items
            self.progress(Step("Reading", done, len(ordered)))
        for kept in abridged:  # what was cut from it may no longer stand elsewhere
            yield from self._items(kept.path, known, drafts, is_reusable=False) if has_changed else [kept]

    def _items(self, path: str, known: Mapping[str, str], drafts: Drafts, *, is_reusable: bool) -> list[Item]:
        try:
            return [self._page(path, known.get(path, "") if is_reusable else "", drafts)]
        except (OSError, FormatError, LimitError) as error:
            problem = Problem("failed", path, getattr(error, "strerror", None) or str(error))
            return [problem, Kept(path, known[path])] if path in known else [problem]

    def reference(
        self, known: Mapping[str, str], selection: FileSelection, api: Reference | None = None
    ) -> Iterator[Page | Kept]:
        """The API reference, made again only if the source code or the globs have changed.

        `api` reads this reader's tree in some language. The default is Python.
        """
        api = api or self.api
        mark = stamps.digest(repr((api.fingerprint, selection.globs, self._titles)).encode())
        old = {path: stamp for path in known if "reference" in (stamp := stamps.decode(known[path]))}
        if old and all(stamp["reference"] == mark for stamp in old.values()):
            for path, stamp in old.items():
                yield Kept(path, self._encode(stamp))
            return
        for page in write_pages(api.modules(self._titles)):
            if selection.wanted(page.path):
                stamp = Stamp(reference=mark, files={page.file: stamps.digest(_read(self.tree, page.file))})
                stamp["places"] = {
                    anchor: line_link(self._source_link(file), line)
                    for anchor, (file, line) in page.definitions.items()
                }
                yield Page(page.path, self._source_link(page.file), page.text, stamp=self._encode(stamp))

    def _source_link(self, file: str) -> str:
        return file if "://" in file else self.link(file)

    def restamped(self, stamp: str) -> str:
        """With the source's fields as they now are."""
        return self._encode(fields) if (fields := stamps.decode(stamp)) else stamp

    def _encode(self, stamp: Stamp) -> str:
        kept = cast(Stamp, {name: value for name, value in stamp.items() if name not in _OF_THE_SOURCE})
        return stamps.encode(kept | self.fields(stamp))

    def _page(self, path: str, stored: str, drafts: Drafts) -> Item:
        if unread := unread_format(path):
            return Problem(
                "skipped", path, f"docshelf does not read {unread}. Convert it to Markdown or HTML."
            )
        data = drafts.load(path)
        if data is None:
            return Problem("skipped", path, "it is not a regular file")
        own, old = stamps.digest(data), stamps.decode(stored)
        if self._is_current(old, path, own):
            self._included.update(old.get("included", ()))
            return Kept(path, self._encode(old))
        draft = drafts.take(path)
        if not draft or not self._are_unchanged(draft.digests):
            draft = make_draft(data, path, partial(_read, self.tree), self.api, self._title)
        converted, digests, titles = draft
        if not converted.text.strip():
            is_emptied = stored and stamps.content(stored, path) != (own,)
            return Problem("skipped", path, EMPTIED if is_emptied else "it has no text")
        self._included.update(converted.included)
        stamp = Stamp(files={**digests, path: own}, url=self.link(path))
        if converted.included:
            stamp["included"] = sorted(converted.included)
        if titles:
            stamp["titles"] = titles
        if converted.uses_api:
            stamp["api"] = self.api.fingerprint
        reads_documents = any(digest and format_of(name) for name, digest in digests.items())
        if converted.uses_api or (reads_documents and len(converted.text) > len(data) + _BORROWED):
            stamp["borrows"] = True
        if places := self._places(converted.text, [path, *sorted(converted.included)]):
            stamp["places"] = places
        return Page(path, stamp["url"], converted.text, converted.title, self._encode(stamp))

    def _places(self, text: str, files: list[str]) -> dict[str, str]:
        if line_link(url := self.link(files[0]), 1) == url:
            return {}
        sources: dict[str, str] = {}
        for file in filter(format_of, files):
            with suppress(FormatError):  # it was read in a charset that it declares
                sources.setdefault(self.link(file), decode(_read(self.tree, file) or b""))
        return heading_links(text, sources) if url in sources else {}

    def _is_current(self, old: Stamp, path: str, own: str) -> bool:
        files = old.get("files", {})
        return (
            files.get(path) == own
            and old["url"] == self.link(path)
            and self._are_unchanged({name: files[name] for name in files if name != path})
            and all(self._title(label) == title for label, title in old.get("titles", {}).items())
            and ("api" not in old or old["api"] == self.api.fingerprint)
        )

    def _are_unchanged(self, digests: Mapping[str, str]) -> bool:
        return all(stamps.digest(_read(self.tree, name)) == digest for name, digest in digests.items())

    def _title(self, label: str) -> str:
        return self._titles.get(label, "")

    @cached_property
    def _titles(self) -> TitleTable:
        return TitleTable(section_titles(_Without(self.tree, self.is_passed_over)))


def _read(tree: FileTree, path: str) -> bytes | None:
    try:
        return tree.read(path)
    except LimitError:  # To its page, an include past the limit is as good as missing.
        return None
