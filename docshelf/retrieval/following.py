"""Finding a saved section in the docs as they are now."""

import re
from collections.abc import Iterator
from heapq import nlargest
from posixpath import basename
from typing import NamedTuple

from docshelf.retrieval.catalog import Catalog, make_ref, unescape_path
from docshelf.retrieval.signature import Signature, Wording, make_signature, name_hashes
from docshelf.store.libraries import LibraryRow
from docshelf.store.picks import PicksTable
from docshelf.types import Node

# Likenesses, in percent.
_RELATED = 30  # enough for a section that has kept its title
_ALIKE = 55  # enough for one that has not
_COPY = 80  # enough to leave a heading that still exists but now says something else
_MARGIN = 10  # over the rival, which was there all along and so cannot be the pick

_TELLING_PAIRS = 12  # a shorter text resembles others by chance
_PAGES_READ = 12
_ONLY_CODE = re.compile(r"\s*(```|~~~).*\1\s*", re.DOTALL)


class _Place(NamedTuple):
    ref: str
    path: str
    node: Node
    text: str  # without its heading


class Follower:
    def __init__(self, catalog: Catalog, table: PicksTable, library: LibraryRow) -> None:
        self._catalog = catalog
        self._table = table
        self._library = library
        self._label = catalog.label(library)

    def sign(self, ref: str) -> Signature:
        path, whole = _page_of(ref)
        page = list(self._places(path, whole))
        own = next(place for place in page if place.ref == ref)
        signature = make_signature(own.text, own.node.headings, [place.node.headings for place in page])
        others = (place for place in self._candidates(signature, path, whole) if not _nested(place, own))
        alike = [(_likeness(signature, place), _trail(place) == signature.trail) for place in others]
        return signature._replace(
            rival=max((likeness for likeness, _ in alike), default=0),
            twin=max((likeness for likeness, same_trail in alike if same_trail), default=0),
        )

    def follow(self, ref: str, saved: Signature) -> str | None:
        """The section's ref today, or None if it is gone."""
        path, whole = _page_of(ref)
        path = self._in_another_format(path) if not self._catalog.store.page(self._library, path) else path
        ref = make_ref(self._label, path, ref.partition("#")[2])
        page = list(self._places(path, whole))
        named = _by_name(saved, ref, page)
        if named and _likeness(saved, named) >= _RELATED:
            return named.ref
        at_ref = next((place for place in page if place.ref == ref), None)
        if at_ref and _likeness(saved, at_ref) == 100 and _trail(at_ref) == saved.trail:
            return ref
        matches = [
            (likeness, _trail(place) == saved.trail, place.path == path, place.ref)
            for place in self._candidates(saved, path, whole)
            if _is_match(saved, path, place, likeness := _likeness(saved, place))
            and (not named or (likeness >= _COPY and saved.rival < _COPY))
        ]
        return max(matches, key=lambda match: match[:-1])[-1] if matches else named.ref if named else None

    def _in_another_format(self, path: str) -> str:
        """A page that was converted, say from .rst to .md, is still the same page."""
        stem = path.rpartition(".")[0]
        paths = self._catalog.store.paths(self._library)
        return next((each for each in paths if stem and each.rpartition(".")[0] == stem), path)

    def _candidates(self, saved: Signature, path: str, whole: bool) -> Iterator[_Place]:
        held = self._table.pages_holding(self._library, saved.clues)
        likely = nlargest(_PAGES_READ, held, lambda each: (held[each], basename(each) == basename(path)))
        for each in dict.fromkeys([path, *likely]):
            yield from self._places(each, whole)

    def _places(self, path: str, whole: bool) -> Iterator[_Place]:
        if not (page := self._catalog.store.page(self._library, path)):
            return
        lines = page.text.split("\n")
        if whole:
            yield _Place(make_ref(self._label, path, ""), path, Node("", (), 0, len(lines), 0), page.text)
            return
        for *_, node in self._catalog.store.sections(self._library, path):
            if node.anchor:
                text = "\n".join(lines[node.start + 1 : node.end])
                yield _Place(make_ref(self._label, path, node.anchor), path, node, text)


def _page_of(ref: str) -> tuple[str, bool]:
    """The ref's page, and whether the ref means all of it."""
    page, _, anchor = ref.partition("/")[2].partition("#")
    return unescape_path(page), not anchor


def _by_name(saved: Signature, ref: str, page: list[_Place]) -> _Place | None:
    """The section that the headings or the anchor single out. A repeated title's anchor is only a number."""
    same_trail = [place for place in page if _trail(place) == saved.trail]
    if saved.same_trail == len(same_trail) == 1:
        return same_trail[0]
    at_ref = [place for place in page if place.ref == ref]
    namesakes = [place for place in page for own in at_ref if _title(place) == _title(own)]
    return at_ref[0] if saved.same_title == len(namesakes) == 1 else None


def _is_match(saved: Signature, path: str, place: _Place, likeness: int) -> bool:
    if _title(place) == saved.title:
        rival = saved.twin if _trail(place) == saved.trail else saved.rival
        return likeness == 100 or likeness >= max(rival + _MARGIN, _RELATED)
    telling = saved.size >= _TELLING_PAIRS
    if likeness == 100:
        # A bare line of code, such as `def flush()`, may be all that an unrelated entry says too.
        return saved.rival < 100 and (telling or place.path == path or not _ONLY_CODE.fullmatch(place.text))
    # When a section is split up, a lesser piece of it is much like it, and yet no substitute.
    holds_most = 2 * saved.shared(Wording.of(place.text)) > saved.size
    return telling and holds_most and likeness >= max(saved.rival + _MARGIN, _ALIKE)


def _likeness(saved: Signature, place: _Place) -> int:
    return saved.likeness(Wording.of(place.text))


def _title(place: _Place) -> int:
    return name_hashes(place.node.headings)[0]


def _trail(place: _Place) -> int:
    return name_hashes(place.node.headings)[1]


def _nested(one: _Place, other: _Place) -> bool:
    return one.path == other.path and one.node.start < other.node.end and other.node.start < one.node.end
