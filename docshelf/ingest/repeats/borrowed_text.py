"""Cutting what a page takes word for word from elsewhere: includes, and shared docstrings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

from docshelf.ingest.formats import writing
from docshelf.ingest.repeats.cutting import PageCutter, PageSection, TextPiece

# Words. Anything shorter is worth more in its place than the room that a link would save.
_LEAST_API_RUN = 50
_LEAST_RUN = 150
_WHOLE_DOCUMENT = 500  # so much prose is no lead-up to an example
_MANY_OVERLOADS = 20  # boto3 has one for each service, under two names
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
        self._by_overloads: dict[tuple[str, ...], tuple[PageSection, list[str]]] = {}  # by the last ones

    def hold(self, cutter: PageCutter) -> None:
        for section in cutter.sections:
            self._hold(section, section.pieces)

    def abridge(self, cutter: PageCutter, *, is_reference: bool) -> dict[str, PageSection]:
        """Cut the page's repeats and hold the rest. Gives, by anchor, where each removed section stands."""
        removed: dict[PageSection, PageSection] = {}
        if not is_reference:  # in which each name keeps its section
            for section in cutter.tops:
                self._remove_subsections(cutter, section, removed)
        for section in cutter.sections:
            if section not in removed:
                self._cut_overloads(cutter, section)
                self._hold(section, self._cut_runs(cutter, section))
        return {section.anchor: holder for section, holder in removed.items()}

    def _hold(self, section: PageSection, pieces: list[TextPiece]) -> None:
        held = _Held(section, frozenset(piece.key for piece in pieces))
        self._by_title.setdefault(section.title, []).append(held)
        for key in held.keys:
            if len(holders := self._by_key.setdefault(key, [])) < _MOST_HOLDERS:
                holders.append(held)

    def _remove_subsections(
        self, cutter: PageCutter, parent: PageSection, removed: dict[PageSection, PageSection]
    ) -> None:
        copies = {child: found for child in parent.children if (found := self._copies(child))}
        words = sum(_prose_words(each.pieces) for found in copies.values() for each in found)
        copies = {child: found for child, found in copies.items() if child.is_api or words >= _LEAST_RUN}
        listed = []
        for child in parent.children:
            if child not in copies:
                self._remove_subsections(cutter, child, removed)
                continue
            for section, holder in copies[child].items():
                cutter.cut_section(section)
                removed[section] = holder
                if section is child or section.title != holder.title:
                    listed.append((section, holder))
        if listed:
            cutter.add(parent.end, writing.bullets(_listing(listed, cutter.path)))

    def _copies(self, section: PageSection) -> dict[PageSection, PageSection]:
        """The holders of a section and all its subsections, or nothing unless each of them has one."""
        if not (holder := self._holder(section)):
            return {}
        found = {section: holder}
        for child in section.children:
            if not (below := self._copies(child)):
                return {}
            found |= below
        return found

    def _holder(self, section: PageSection) -> PageSection | None:
        keys = {piece.key for piece in section.pieces}
        namesakes = self._by_title.get(section.title, [])[:_MOST_HOLDERS]
        if not section.is_api:
            return next((held.section for held in namesakes if keys <= held.keys), None)
        # An object's own section may link on to yet another, and one that is inherited has another name.
        if not all(key in self._by_key for key in keys):
            return None
        if namesakes:
            return namesakes[0].section
        others = (held for piece in section.pieces for held in self._by_key[piece.key])
        return next((held.section for held in others if keys <= held.keys), None)

    def _cut_overloads(self, cutter: PageCutter, section: PageSection) -> None:
        """The end of a long list, if another name's ends alike. The first overload stays."""
        if not (section.is_api and section.pieces and (fence := section.pieces[0]).is_code):
            return
        own_name = re.escape(section.title.rpartition(".")[2])
        overloads = re.sub(rf"\b{own_name}(?=[(<])", "", fence.text).split("\n\n")
        if len(overloads) <= _MANY_OVERLOADS:
            return
        holder, theirs = self._by_overloads.setdefault(
            tuple(overloads[-_MANY_OVERLOADS:]), (section, overloads)
        )
        if holder is not section:
            pairs = zip(reversed(overloads[1:]), reversed(theirs), strict=False)
            count = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            start = fence.start + "\n\n".join(overloads[:-count]).count("\n") + 1
            cutter.cut([TextPiece(start, fence.end - 1, "", is_code=True)])
            cutter.add(fence.end, f"{count:,} more overloads: see {holder.link_from(cutter.path)}.")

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
        return sum(piece.words for piece in run) >= _LEAST_API_RUN
    return _prose_words(run) >= _LEAST_RUN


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
            and (piece.words <= _LABEL_WORDS or piece.key.endswith(":"))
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
    leads = [found[1] or found[2] for piece in cut if (found := _LEAD.match(piece.text))]
    if not _LEAD.match(cut[0].text):
        opening = " ".join(re.sub(r"[^\w\s.,'-]", " ", cut[0].key).split()[:6])
        leads.insert(0, "The code" if cut[0].is_code else f"“{writing.escape(opening)}…”")
    return f"{'- ' * cut[0].text.startswith('- ')}{', '.join(dict.fromkeys(leads))}: see {link}."


def _listing(removed: list[tuple[PageSection, PageSection]], path: str) -> Iterator[str]:
    for (is_api, _), group in groupby(removed, lambda each: (each[0].is_api, each[1].path)):
        pairs = list(group)
        if not is_api and len(pairs) > _MOST_LISTED:
            yield f"{pairs[0][1].link_from(path)} and {len(pairs) - 1:,} more sections of that page"
            continue
        for section, holder in pairs:
            other_name = f"{writing.code_span(section.title)}: see " * (section.title != holder.title)
            yield other_name + holder.link_from(path)
