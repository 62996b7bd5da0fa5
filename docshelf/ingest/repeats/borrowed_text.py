"""Cutting what a page takes word for word from elsewhere: includes, and shared docstrings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

from docshelf.ingest.formats import writing
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.repeats.cutting import WORD, PageCutter, PageSection, TextPiece

# Words. Anything shorter is worth more in its place than the room that a link would save.
_LEAST_API_RUN = 50
_LEAST_BUILT_RUN = 20  # in HTML that was made from the code, and is no one's first place to look
_LEAST_RUN = 150
_WHOLE_DOCUMENT = 500  # so much prose is no lead-up to an example
_MANY_OVERLOADS = 20  # boto3 has one for each service, under two names
_SIGNATURE_WORDS = {
    "self",
    "cls",
    "static",
    "property",
    "exception",
}  # that one writer shows, and another not
_LABEL_WORDS = 4
_MOST_LISTED = 8
_MOST_HOLDERS = 8  # that are tried for one text
_LABEL = re.compile(r"\*\*[^\n]+\*\*")
_LEAD = re.compile(r"\*\*([^*\n]{1,40})\*\*$|[-*] +(`[^`\n]{1,60}`)")
_OF_THE_OBJECT = ("**Deprecated**", "**Legacy**", "Also exported as", "Attributes: ", "Documented at ")


@dataclass(frozen=True, slots=True)
class _Held:
    section: PageSection
    keys: frozenset[str]


class StoredText:
    """The pieces of the pages so far, each with the first sections that have it."""

    def __init__(self) -> None:
        self._by_key: dict[str, list[_Held]] = {}
        self._by_title: dict[str, list[_Held]] = {}
        self._parents: dict[PageSection, PageSection] = {}
        self._by_overloads: dict[tuple[str, ...], tuple[PageSection, list[str]]] = {}  # by the last ones

    def hold(self, cutter: PageCutter) -> None:
        for section in cutter.sections:
            self._hold(section, section.pieces)

    def abridge(self, cutter: PageCutter, *, is_reference: bool) -> dict[str, PageSection]:
        """Cut the page's repeats and hold the rest. Gives, by anchor, where each removed section stands."""
        removed: dict[PageSection, PageSection] = {}
        for section in cutter.tops:
            self._abridge(cutter, section, removed, keeps_sections=is_reference)
        return {section.anchor: holder for section, holder in removed.items()}

    def _hold(self, section: PageSection, pieces: list[TextPiece]) -> None:
        held = _Held(section, frozenset(piece.key for piece in pieces))
        self._by_title.setdefault(section.title, []).append(held)
        self._parents |= dict.fromkeys(section.children, section)
        for key in held.keys:
            if len(holders := self._by_key.setdefault(key, [])) < _MOST_HOLDERS:
                holders.append(held)

    def _abridge(
        self,
        cutter: PageCutter,
        parent: PageSection,
        removed: dict[PageSection, PageSection],
        *,
        keeps_sections: bool,
    ) -> None:
        """In the page's order, so that a class need not repeat the members of one above it."""
        self._cut_overloads(cutter, parent)
        self._hold(parent, self._cut_runs(cutter, parent))
        copies = {} if keeps_sections else self._copied(parent.children)
        listed = []
        for child in parent.children:
            if child not in copies:
                self._abridge(cutter, child, removed, keeps_sections=keeps_sections)
                continue
            for section, holder in copies[child].items():
                cutter.cut_section(section)
                removed[section] = holder
                if section is child or section.own_name != holder.own_name:
                    listed.append((section, holder))
        if listed:
            cutter.add(parent.end, writing.bullets(_listing(listed, cutter.path)))

    def _copied(self, sections: list[PageSection]) -> dict[PageSection, dict[PageSection, PageSection]]:
        copies = {section: found for section in sections if (found := self._copies(section))}
        words = sum(_prose_words(each.pieces) for found in copies.values() for each in found)
        return {section: found for section, found in copies.items() if section.is_api or words >= _LEAST_RUN}

    def _copies(self, section: PageSection) -> dict[PageSection, PageSection]:
        """The holders of a section and all its subsections, or nothing unless each of them has one."""
        found: dict[PageSection, PageSection] = {}
        for child in section.children:
            if not (below := self._copies(child)):
                return {}
            found |= below
        if section.is_api:
            holder = self._holder_of_object(section)
        else:
            holder = self._holder_of_text(section, found[section.children[0]] if found else None)
        return {section: holder} | found if holder else {}

    def _holding(self, pieces: list[TextPiece]) -> Iterator[PageSection]:
        """The sections that have them all."""
        keys = {piece.key for piece in pieces}
        rarest = min((self._by_key.get(piece.key, []) for piece in pieces), key=len, default=[])
        return (held.section for held in rarest if keys <= held.keys)

    def _holder_of_text(self, section: PageSection, of_child: PageSection | None) -> PageSection | None:
        if section.pieces:
            others = self._holding(section.pieces)
        elif of_child:  # many pages have a bare "Examples", each over other things
            others = iter([self._parents[of_child]] if of_child in self._parents else [])
        else:
            others = (held.section for held in self._by_title.get(section.title, [])[:_MOST_HOLDERS])
        return next(
            (each for each in others if each.title == section.title and each.path != section.path), None
        )

    def _holder_of_object(self, section: PageSection) -> PageSection | None:
        # An object's own section may link on to yet another, and one that is inherited has another name.
        namesakes = self._by_title.get(section.title, [])[:_MOST_HOLDERS]
        namesakes = [held for held in namesakes if held.section.path != section.path]
        if namesakes and all(piece.key in self._by_key for piece in section.pieces):
            return namesakes[0].section
        if holder := next(self._holding(section.pieces), None):
            return holder
        others = self._holding(section.pieces[1:])
        return next((other for other in others if _has_signature_of(section, other)), None)

    def _cut_overloads(self, cutter: PageCutter, section: PageSection) -> None:
        """The end of a long list, if another name's ends alike. The first overload stays."""
        if not (fence := section.signature) or "\n\n" not in fence.text:
            return
        overloads = re.sub(rf"\b{re.escape(section.own_name)}(?=[(<])", "", fence.text).split("\n\n")
        if len(overloads) > _MANY_OVERLOADS:
            ending = tuple(overloads[-_MANY_OVERLOADS:])
        elif len(WORD.findall(" ".join(overloads[1:]))) >= _LEAST_API_RUN and not _numbers_overloads(section):
            ending = (fence.text,)  # a method that several classes inherit
        else:
            return
        holder, theirs = self._by_overloads.setdefault(ending, (section, overloads))
        if holder is not section:
            pairs = zip(reversed(overloads[1:]), reversed(theirs), strict=False)
            count = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            start = fence.start + "\n\n".join(overloads[:-count]).count("\n") + 1
            cutter.cut([TextPiece(start, fence.end - 1, "", is_code=True)])
            more = f"{count:,} more overloads" if count > 1 else "One more overload"
            cutter.add(fence.end, f"{more}: see {holder.link_from(cutter.path)}.")

    def _cut_runs(self, cutter: PageCutter, section: PageSection) -> list[TextPiece]:
        """Gives the pieces that stay."""
        pieces = section.pieces
        free = {n for n, piece in enumerate(pieces) if not (section.is_api and _is_essential(n, pieces))}
        gone: set[int] = set()
        for seed in sorted(free, key=lambda n: -pieces[n].words):
            if seed in free and (holders := self._by_key.get(pieces[seed].key)):
                runs = [(_run_around(seed, pieces, free, held.keys), held) for held in holders]
                run, held = max(runs, key=lambda each: len(each[0]))
                free.difference_update(run)
                run = _without_loose_labels(_without_first_steps(run, pieces), pieces)
                if _is_long(cut := pieces[run.start : run.stop], section):
                    gone.update(run)
                    cutter.cut(cut)
                    cutter.add(cut[0].start, _pointer(cut, held.section.link_from(cutter.path)))
        return [piece for n, piece in enumerate(pieces) if n not in gone]


def _is_long(run: list[TextPiece], section: PageSection) -> bool:
    if section.is_api:
        least = _LEAST_BUILT_RUN if format_of(section.path) == "html" else _LEAST_API_RUN
        return sum(piece.words for piece in run) >= least
    return _prose_words(run) >= _LEAST_RUN


def _has_signature_of(section: PageSection, other: PageSection) -> bool:
    """Sphinx shows less of a signature than the source has, and names the module that defines it."""
    if not (section.signature and other.signature and section.own_name == other.own_name):
        return False
    known = {*WORD.findall(f"{other.signature.key} {section.title}"), *_SIGNATURE_WORDS}
    return known.issuperset(WORD.findall(section.signature.key))


def _numbers_overloads(section: PageSection) -> bool:
    return any(piece.text.startswith("**Overload ") for piece in section.pieces)


def _prose_words(pieces: list[TextPiece]) -> int:
    """A guide shows the same code again to say something else about it."""
    return sum(piece.words for piece in pieces if not piece.is_code)


def _is_essential(number: int, pieces: list[TextPiece]) -> bool:
    """An object keeps its signature, its marks and its summary."""
    piece = pieces[number]
    is_opening = all(each.is_code or each.text.startswith(_OF_THE_OBJECT) for each in pieces[:number])
    is_summary = not piece.is_code and piece.words < _LEAST_API_RUN and not piece.text.startswith("- ")
    return (
        (number == 0 and piece.is_code)
        or (is_opening and is_summary)
        or piece.text.startswith(_OF_THE_OBJECT)
    )


def _run_around(seed: int, pieces: list[TextPiece], free: set[int], keys: frozenset[str]) -> range:
    start, stop = seed, seed + 1
    while start - 1 in free and pieces[start - 1].key in keys:
        start -= 1
    while stop in free and pieces[stop].key in keys:
        stop += 1
    return range(start, stop)


def _without_first_steps(run: range, pieces: list[TextPiece]) -> range:
    """An example that stays may build on the code before it, under the same label."""
    if _prose_words(pieces[run.start : run.stop]) >= _WHOLE_DOCUMENT:
        return run
    labels = [n for n, piece in enumerate(pieces) if _LABEL.fullmatch(piece.text)]
    start = max([run.start, *(n for n in labels if n < run.stop)])
    stop = min([len(pieces), *(n for n in labels if n >= run.stop)])
    if any(piece.is_code for piece in pieces[run.stop : stop]):
        return range(run.start, next((n for n in range(start, run.stop) if pieces[n].is_code), run.stop))
    return run


def _without_loose_labels(run: range, pieces: list[TextPiece]) -> range:
    """A label at either end also heads what stays."""

    def is_label(number: int) -> bool:
        piece = pieces[number]
        return (
            not piece.is_code
            and (piece.words <= _LABEL_WORDS or piece.plain.rstrip().endswith(":"))
            and piece.text[0] != "-"
        )

    start, stop = run.start, run.stop
    while start < stop and pieces[start].text.startswith("**") and is_label(start):
        start += 1
    while start < stop < len(pieces) and is_label(stop - 1):
        stop -= 1
    return range(start, stop)


def _pointer(cut: list[TextPiece], link: str) -> str:
    """It names what was cut, so that a search for a parameter still finds this section."""
    leads = [(found[1] or found[2]).rstrip(":") for piece in cut if (found := _LEAD.match(piece.text))]
    if not _LEAD.match(cut[0].text):
        opening = " ".join(re.sub(r"[^\w\s.,'\u2019-]", " ", cut[0].plain).split()[:6])
        leads.insert(0, "The code" if cut[0].is_code else f"“{writing.escape(opening)}…”")
    return f"{'- ' * cut[0].text.startswith('- ')}{', '.join(dict.fromkeys(leads))}: see {link}."


def _listing(removed: list[tuple[PageSection, PageSection]], path: str) -> Iterator[str]:
    for (is_api, _), group in groupby(removed, lambda each: (each[0].is_api, each[1].path)):
        pairs = list(group)
        if not is_api and len(pairs) > _MOST_LISTED:
            yield f"{pairs[0][1].link_from(path)} and {len(pairs) - 1:,} more sections of that page"
            continue
        for section, holder in pairs:
            is_other = section.title.split(".")[-2:] != holder.title.split(".")[-2:]
            other_name = f"{writing.code_span(section.title)}: see " * is_other
            yield other_name + holder.link_from(path)
