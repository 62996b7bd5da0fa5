"""What a library's own words say of a name."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from docshelf.reading.names.reference import ApiReference
from docshelf.refs import Ref, section_url
from docshelf.retrieval.context.budget import Candidate
from docshelf.retrieval.index.bm25 import Postings, hashed, rarity
from docshelf.retrieval.index.passages import Chunk
from docshelf.retrieval.index.priors import GUIDE, REFERENCE
from docshelf.retrieval.index.terms import terms
from docshelf.types import Passage

_MOST_READ = 150  # passages, for one name
_ABOUT_THE_PAST = re.compile(r"migrat|upgrad|deprecat|changes|history|releases?/", re.IGNORECASE)


class GuideUse(NamedTuple):
    reference: ApiReference
    row: int
    chunk: Chunk

    @property
    def is_generated(self) -> bool:
        return self.reference.holds(self.reference.index.page(self.row).path)

    @property
    def is_history(self) -> bool:
        """Whether it is in a changelog or a migration guide, whose code may no longer run."""
        index = self.reference.index
        place = " ".join([index.page(self.row).path, *self.chunk.headings[:2]])
        is_guide = index.page_kinds[index.page_of[self.row]] in (GUIDE, REFERENCE)
        return not self.is_generated and (not is_guide or bool(_ABOUT_THE_PAST.search(place)))

    def candidate(self, parts: list[str] | None = None) -> Candidate:
        page, chunk = self.reference.index.page(self.row), self.chunk
        parts = parts or list(chunk.parts)
        passage = Passage(
            str(Ref(self.reference.label, page.path, chunk.anchor)),
            page.path,
            chunk.headings,
            "".join(parts).lstrip("\n"),
            section_url(page.url, chunk.anchor),
            (chunk.first_line, chunk.last_line),
            version=self.reference.library.version,
        )
        return Candidate(passage, self.row, parts)

    def rest_of_section(self) -> Iterator["GuideUse"]:
        index, row = self.reference.index, self.row
        while row < len(index) and index.section_of[row] == index.section_of[self.row]:
            yield GuideUse(self.reference, row, index.chunk(row))
            row += 1


class Guides:
    def __init__(self, reference: ApiReference) -> None:
        self._reference, self._index = reference, reference.index

    def mentions(self, name: str, *others: str, generated: bool = False) -> Iterator[GuideUse]:
        """The passages that may hold a name, in any form. Those with the others too come first."""
        needed = terms(name)
        wanted = list(dict.fromkeys([*needed, *(term for other in others if other for term in terms(other))]))
        if not needed:
            return
        postings = Postings(self._index.arrays, "passage", hashed(wanted))
        scores = postings.scores(rarity([postings]))
        holds = postings.scores(np.array([term == needed[-1] for term in wanted]) * 1.0) > 0
        rows = np.flatnonzero(holds)
        if not generated:
            rows = rows[~self._generated_pages[self._index.page_of[rows]]]
        for row in rows[np.argsort(-scores[rows], kind="stable")[:_MOST_READ]].tolist():
            yield GuideUse(self._reference, row, self._index.chunk(row))

    def sections_on(self, name: str) -> list[GuideUse]:
        """The openings of the sections that have this name as their title."""
        found = (
            GuideUse(self._reference, row, self._index.chunk(row)) for row in self._reference.defining(name)
        )
        return [each for each in islice(found, _MOST_READ) if not each.is_generated and not each.is_history]

    def have_topic(self, word: str) -> bool:
        """Whether a heading has the word as prose. With a capital, it must be the whole heading."""
        titles = {each.chunk.headings[-1] for each in self.mentions(word) if each.chunk.headings}
        if word[0].isupper():
            return any(title.lower() in (word.lower(), f"{word.lower()}s") for title in titles)
        prose = (each.rstrip(",:?") for title in titles for each in title.split())
        return any(each.isalpha() and terms(each)[-1:] == terms(word)[-1:] for each in prose)

    def bound_to(self, variable: str, attribute: str) -> Counter[str]:
        """What the docs' code assigns to a variable, or imports under its name, and how often."""
        found = Counter[str]()
        for each in self.mentions(variable, f"{variable}.{attribute}", "import", generated=True):
            found.update(bindings(variable, each.chunk.text))
        return found

    @cached_property
    def _generated_pages(self) -> np.ndarray:
        firsts = np.searchsorted(self._index.page_of, np.arange(self._index.page_count))
        written = set(self._reference.catalog.store.written_pages(self._reference.library))
        if len(written) == self._reference.library.pages:
            return np.zeros(len(firsts), bool)
        return np.array(
            [row < len(self._index) and self._index.page(row).path not in written for row in firsts]
        )


def bindings(variable: str, code: str) -> list[str]:
    """The classes, functions and modules that give a variable its value in this code."""
    name = re.escape(variable)
    found = re.findall(
        rf"(?<![\w.$]){name}(?:: [\w.]+)? = (?:await |new )*+([\w$.]++)[(<]"
        rf"|(?:with|import) ([\w.]++)(?:\([^\n]{{0,200}}?\))? as {name}\b"
        rf"|import (?:\* as )?{name} from ['\"](?:[^'\"/]++/)*+([\w-]++)"
        rf"|[(,] ?{name}: ([A-Z][\w.]*+)",
        code,
    )
    return ["".join(groups).rpartition(".")[2] for groups in found]


def abbreviates(variable: str, name: str) -> bool:
    """Whether people would call a thing of this name so: client, async_client, res, ctx, df, np."""
    short, full = variable.replace("_", "").lower(), name.replace("_", "").lower()
    if not short:
        return False
    letters = iter(full)
    is_shortened = short[0] == full[:1] and all(letter in letters for letter in short)
    return (is_shortened and (len(short) <= 4 or full.startswith(short))) or (
        min(len(short), len(full)) > 2 and (short in full or short.endswith(full))
    )
