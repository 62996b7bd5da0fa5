"""Finding a saved section in the docs as they are now.

Its heading is trusted while the text under it is still related. Otherwise its text is looked for elsewhere.
"""

import re
from heapq import nlargest
from posixpath import basename
from typing import NamedTuple

from docshelf.picks.signature import Signature, Wording, make_signature, title_hash, trail_hash
from docshelf.reading.successors import successor
from docshelf.refs import Ref
from docshelf.store.catalog import Catalog
from docshelf.store.library_row import LibraryRow
from docshelf.types import Node

# Likenesses, in percent.
_SAME = 100
_RELATED = 30  # enough for a section that has kept its title
_ALIKE = 55  # enough for one that has not
_COPY = 80  # enough to leave a heading that still exists but now says something else
_MARGIN = 10  # over the rival, which was there all along and so cannot be the pick

_TELLING_PAIRS = 12  # a shorter text resembles others by chance
_PAGES_READ = 12
_SECTIONS_READ = 60
_ONLY_CODE = re.compile(r"\s*(```|~~~).*\1\s*", re.DOTALL)


class _StoredSection(NamedTuple):
    ref: Ref
    node: Node
    text: str  # without its heading

    @property
    def wording(self) -> Wording:
        return Wording.of(self.text)

    @property
    def title(self) -> int:
        return title_hash(self.node.headings)

    @property
    def trail(self) -> int:
        return trail_hash(self.node.headings)

    def overlaps(self, other: "_StoredSection") -> bool:
        same_page = self.ref.path == other.ref.path
        return same_page and self.node.start < other.node.end and other.node.start < self.node.end


class SectionFinder:
    """A pick of a whole page is compared with pages, and any other with sections."""

    def __init__(self, catalog: Catalog, library: LibraryRow) -> None:
        self._store = catalog.store
        self._library = library
        self._label = catalog.label(library)

    def sign(self, ref: Ref) -> Signature:
        """What to know a section by later, which includes how much others resemble it already."""
        page = self._on_page(ref)
        own = next(section for section in page if section.ref == ref)
        signature = make_signature(own.text, own.node.headings, [section.node.headings for section in page])
        rival = twin = 0
        for other in self._likeliest(ref, signature, page):
            if not other.overlaps(own):
                likeness = signature.likeness(other.wording)
                rival = max(rival, likeness)
                twin = max(twin, likeness) if other.trail == signature.trail else twin
        return signature._replace(rival=rival, twin=twin)

    def find(self, ref: Ref, saved: Signature) -> Ref | None:
        """The section's ref today, or None if it is gone."""
        ref, before = successor(self._store, self._library, ref._replace(label=self._label)), ref
        if ref.path != before.path and any(section.ref == ref for section in self._on_page(ref)):
            return ref  # it is stored only there, so its text need not be as it was
        ref = Ref(self._label, self._path_today(ref.path), ref.anchor)
        page = self._on_page(ref)
        at_ref = next((section for section in page if section.ref == ref), None)
        by_name = _singled_out_by_name(saved, at_ref, page)

        if by_name and saved.likeness(by_name.wording) >= _RELATED:
            return by_name.ref
        if at_ref and at_ref.trail == saved.trail and saved.likeness(at_ref.wording) == _SAME:
            return ref

        by_text = max(
            (each for each in self._likeliest(ref, saved, page) if _has_its_text(saved, ref, each)),
            key=lambda each: (
                saved.likeness(each.wording),
                each.trail == saved.trail,
                each.ref.path == ref.path,
            ),
            default=None,
        )
        if not by_name:
            return by_text.ref if by_text else None
        # Its heading now says something else: it was rewritten, unless a clear copy has turned up.
        if by_text and saved.likeness(by_text.wording) >= _COPY > saved.rival:
            return by_text.ref
        return by_name.ref

    def _path_today(self, path: str) -> str:
        """A page that was converted, say from .rst to .md, is still the same page."""
        stem = path.rpartition(".")[0]
        if not stem or self._store.page(self._library, path):
            return path
        return next(
            (each for each in self._store.paths(self._library) if each.rpartition(".")[0] == stem), path
        )

    def _likeliest(self, ref: Ref, saved: Signature, page: list[_StoredSection]) -> list[_StoredSection]:
        """The sections worth comparing word by word: those with its name or most of its phrases."""
        held = self._store.pages_holding(self._library, saved.clues)
        paths = nlargest(_PAGES_READ, held, lambda each: (held[each], basename(each) == basename(ref.path)))
        elsewhere = [
            each for path in paths if path != ref.path for each in self._on_page(ref._replace(path=path))
        ]
        sections = [*page, *elsewhere]
        signs = [
            (each.trail == saved.trail) + sum(map(each.text.__contains__, saved.clues)) for each in sections
        ]
        # Ties go to the shorter: a parent holds all its children's phrases.
        chosen = nlargest(_SECTIONS_READ, range(len(sections)), lambda n: (signs[n], -len(sections[n].text)))
        return [sections[n] for n in sorted(chosen)]

    def _on_page(self, ref: Ref) -> list[_StoredSection]:
        if not (page := self._store.page(self._library, ref.path)):
            return []
        lines = page.text.split("\n")
        if not ref.anchor:
            return [_StoredSection(ref, Node("", (), 0, len(lines), 0), page.text)]
        return [
            _StoredSection(
                Ref(ref.label, ref.path, node.anchor), node, "\n".join(lines[node.start + 1 : node.end])
            )
            for *_, node in self._store.sections(self._library, ref.path)
            if node.anchor
        ]


def _singled_out_by_name(
    saved: Signature, at_ref: _StoredSection | None, page: list[_StoredSection]
) -> _StoredSection | None:
    """A name counts only if it was and is unique on its page. A repeated title's anchor is just a number."""
    same_trail = [section for section in page if section.trail == saved.trail]
    if saved.same_trail == len(same_trail) == 1:
        return same_trail[0]
    if at_ref and saved.same_title == sum(section.title == at_ref.title for section in page) == 1:
        return at_ref
    return None


def _has_its_text(saved: Signature, ref: Ref, section: _StoredSection) -> bool:
    likeness = saved.likeness(section.wording)
    if section.title == saved.title:
        rival = saved.twin if section.trail == saved.trail else saved.rival
        return likeness == _SAME or likeness >= max(rival + _MARGIN, _RELATED)
    is_telling = saved.size >= _TELLING_PAIRS
    if likeness == _SAME:
        # A bare line of code, such as `def flush()`, may be all that an unrelated entry says too.
        by_chance = not is_telling and section.ref.path != ref.path and _ONLY_CODE.fullmatch(section.text)
        return saved.rival < _SAME and not by_chance
    # When a section is split up, a lesser piece of it is much like it, and yet no substitute.
    holds_most = 2 * saved.shared(section.wording) > saved.size
    return is_telling and holds_most and likeness >= max(saved.rival + _MARGIN, _ALIKE)
