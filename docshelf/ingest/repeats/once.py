"""The pages of a source, less what they repeat.

A page that was cut or dropped is converted anew after any change, so it gets back what others no longer say.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from docshelf.ingest import stamps
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.headings import parse
from docshelf.ingest.repeats import built_copies
from docshelf.ingest.repeats.borrowed_text import StoredText
from docshelf.ingest.repeats.cutting import WORD, PageCutter, PageSection, page_cutters
from docshelf.ingest.source import LEFT_OUT, Item, Kept, Source
from docshelf.ingest.spool import Spool
from docshelf.types import Page, Problem

_LEAST_COPY = 50  # words: short pages are alike by chance
_OUTPUT = re.compile(r"(^|/)(dist|build|out|public|lib|esm|cjs|static)/")
_OUTDATED = re.compile(r"#.*\n\n\*\*(Legacy|Deprecated)\*\*")


def stored_once(source: Source, known: Mapping[str, str], stored: Callable[[str], Page]) -> Iterator[Item]:
    """`stored` gives a page that the source has kept."""
    files: Spool[str, Page | Kept] = Spool()
    has_new = False
    for item in source.pages(known):
        if isinstance(item, Problem) or '"files":' not in item.stamp:  # a crawl sees to its own
            yield item
        elif item.path not in files:
            files[item.path] = item
            has_new |= isinstance(item, Page)
    if not has_new:
        yield from files.values()
        return
    library = _LibraryPages(files, stored)
    library.drop_same_pages()
    library.cut_borrowed_text(but=library.cut_built_copies())
    yield from library.items()
    for path, original in library.dropped.items():
        source.evidence.absences[path] = LEFT_OUT
        yield Problem("skipped", path, f"it repeats {original or 'other pages'}")


def _without_stats(stamp: str) -> stamps.Stamp:
    """They are most of a local page's stamp, and all stamps are in memory at once."""
    fields = stamps.of_any_release(stamp)
    fields.pop("stats", None)
    return fields


class _LibraryPages:
    def __init__(self, items: Spool[str, Page | Kept], stored: Callable[[str], Page]) -> None:
        self._items, self._stored = items, cache(stored)
        self._stamps = {path: _without_stats(item.stamp) for path, item in items.items()}
        self._restamped = {path for path, stamp in self._stamps.items() if stamp.pop("copies", None)}
        self.dropped: dict[str, str] = {}  # each with the page that it repeats, if that is a single one

    def items(self) -> Iterator[Page | Kept]:
        for path, original in sorted(self.dropped.items()):
            if original in self._items:
                self._stamps[original].setdefault("copies", []).append(path)
                self._restamped.add(original)
        for path, item in self._items.items():
            stamp = self._stamps.pop(path)
            if path in self._restamped:
                if (stats := stamps.of_any_release(item.stamp).get("stats")) is not None:
                    stamp["stats"] = stats
                item = replace(item, stamp=stamps.encode(stamp))
            yield item

    def drop_same_pages(self) -> None:
        groups = defaultdict(list)
        for path in sorted(self._items, key=lambda path: (bool(_OUTPUT.search(path)), path.count("/"), path)):
            if digest := self._stamps[path]["files"].get(path):
                groups[digest].append(path)
        for first, *others in (group for group in groups.values() if len(group) > 1):
            if len(WORD.findall(text := self._page(first).text)) >= _LEAST_COPY:
                for path in others:
                    # A copy that the user made among their own files is there to be edited.
                    is_own = "source" in self._stamps[path] and not _OUTPUT.search(path)
                    if not is_own and self._page(path).text == text:
                        self._drop(path, first)

    def cut_built_copies(self) -> set[str]:
        """Gives those that stay, because they say something of their own."""
        named = built_copies.suspects([path for path in self._items if not self._is_reference(path)])
        staying = self._cut_copies(named)
        if others := self._built_pages() - staying:
            built, guides = (
                {path: self._page(path).text for path in sorted(each)} for each in (others, self._guides())
            )
            staying |= self._cut_copies(built_copies.renamed(built, guides))
        return staying

    def _cut_copies(self, suspects: dict[str, str]) -> set[str]:
        if not suspects:
            return set()
        phrases = built_copies.KnownPhrases(self._page(path).text for path in self._items.keys() - suspects)
        staying = set()
        for path, source in suspects.items():
            text = self._page(path).text
            if self._is_whole(path) and phrases.is_copy(text, source and self._page(source).text):
                if not phrases.cut_known(cutter := PageCutter(path, text)):
                    self._drop(path, source)
                elif cutter.is_cut:
                    rest = (
                        PageSection(source, "", "", range(0), 0, []).link_from(path) if source else "others"
                    )
                    cutter.add(cutter.sections[0].heading.stop, f"The rest of this page is in {rest}.")
                    self._abridge(cutter, {})
                    staying.add(path)
        return staying

    def cut_borrowed_text(self, but: set[str]) -> None:
        borrowers = {path for path, stamp in self._stamps.items() if stamp.get("borrows")}
        borrowers = (borrowers | self._built_pages()) - but
        reference = [path for path in self._items if self._is_reference(path)]
        lenders = {file for path in borrowers for file in self._stamps[path]["files"]} - borrowers - but
        reference.sort(
            key=lambda path: (
                bool(_OUTDATED.match(self._page(path).text)),
                path.count(".") + path.count("/"),
                path,
            )
        )
        turns = [
            *((path, isinstance(self._items[path], Page)) for path in reference),
            *((path, False) for path in sorted(lenders.intersection(self._items).difference(reference))),
        ]
        # A page that is included is shorter than one that includes it.
        for path in sorted(borrowers, key=lambda path: (len(self._page(path).text), path)):
            turns.append((path, self._is_whole(path)))
        held = StoredText()
        cutters = page_cutters((path, self._page(path).text) for path, _ in turns)
        for cutter, (_, may_cut) in zip(cutters, turns, strict=True):
            self._take(held, cutter, may_cut=may_cut)

    def _take(self, held: StoredText, cutter: PageCutter, *, may_cut: bool) -> None:
        if not may_cut:
            held.hold(cutter)
            return
        moved = held.abridge(cutter, is_reference=self._is_reference(cutter.path))
        if cutter.is_cut:
            self._abridge(cutter, moved)

    def _abridge(self, cutter: PageCutter, moved: dict[str, PageSection]) -> None:
        path, text, stamp = cutter.path, cutter.text, self._stamps[cutter.path]
        self._items[path] = replace(self._page(path), text=text)
        self._restamped.add(path)
        stamp["abridged"] = True
        if moved:
            stamp["moved"] = {anchor: (holder.path, holder.anchor) for anchor, holder in moved.items()}
            # A repeated title's anchor is a number, which may now be a lower one.
            left = [section for section in cutter.sections if section.anchor and section.anchor not in moved]
            anchors = [node.anchor for node in parse(text).nodes if node.anchor]
            places, stamp["places"] = stamp.get("places", {}), {}
            for section, anchor in zip(left, anchors, strict=False):
                if section.anchor in places:
                    stamp["places"][anchor] = places[section.anchor]
                section.anchor = anchor

    def _drop(self, path: str, original: str) -> None:
        self.dropped[path] = original
        del self._items[path], self._stamps[path]

    def _page(self, path: str) -> Page:
        item = self._items[path]
        return item if isinstance(item, Page) else self._stored(path)

    def _is_reference(self, path: str) -> bool:
        return "reference" in self._stamps[path]

    def _built_pages(self) -> set[str]:
        """HTML that comes with a package's code was mostly made from that code, or from its guides."""
        has_code = any(map(self._is_reference, self._items))
        return {path for path in self._items if has_code and format_of(path) == "html"}

    def _guides(self) -> set[str]:
        return {path for path in self._items if not self._is_reference(path) and format_of(path) != "html"}

    def _is_whole(self, path: str) -> bool:
        """One that was cut before is kept only if it cannot be read now."""
        return not self._stamps[path].get("abridged")
