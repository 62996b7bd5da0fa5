"""Questions and the places that answer them, from a file or from the saved picks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from docshelf.answers.prompts import check_question
from docshelf.decoding import decode
from docshelf.errors import DocshelfError, FormatError, NotFoundError
from docshelf.evaluation.overlap import Run, overlaps, word_runs
from docshelf.picks.saved_sets import SavedSets, expand
from docshelf.reading.reader import Reader
from docshelf.refs import Ref
from docshelf.settings import DOCUMENT_SIZE
from docshelf.text import heading_key, several
from docshelf.types import Passage

_SHARE_OF_QUOTE = 0.75
_ENOUGH_RUNS = 80  # about a paragraph: a long quote need not come whole
_EXAMPLE = '{"question": "How do I retry?", "refs": ["tidewater/guide/retries.md#retries"]}'


@dataclass(frozen=True, slots=True)
class RightSection:
    """A section or page that answers a question."""

    name: str
    holds: Callable[[Passage], bool]

    def found_in(self, passages: Sequence[Passage], runs: set[Run]) -> bool:
        return any(map(self.holds, passages))


@dataclass(frozen=True, slots=True)
class RightText:
    """A text that answers a question, in one wording or several."""

    name: str
    wordings: list[set[Run]]

    def holds(self, hit: Passage) -> bool:
        """Half of the shorter of the two is enough: a quote may lie across passages."""
        runs = word_runs(hit.text)
        return any(2 * len(each & runs) >= min(len(each), len(runs)) > 0 for each in self.wordings)

    def found_in(self, passages: Sequence[Passage], runs: set[Run]) -> bool:
        return any(
            len(each & runs) >= min(_SHARE_OF_QUOTE * len(each), _ENOUGH_RUNS) > 0 for each in self.wordings
        )


class Question(NamedTuple):
    text: str
    origin: str  # "line 3" or "@name"
    targets: list[RightSection | RightText]  # none if the docs do not answer it


class _OtherPlace(msgspec.Struct):
    text: str | None = None


class _Gold(msgspec.Struct):
    path: str
    heading: str | None = None
    text: str | None = None
    also: list[_OtherPlace] | None = None


class _QuestionFields(msgspec.Struct):
    question: str
    refs: str | list[str] | None = None
    gold: list[_Gold] | None = None


def saved_questions(reader: Reader) -> Iterator[Question]:
    """The saved picks that have a question and, if libraries are named, a section in one of them."""
    for saved in SavedSets(reader.catalog).all():
        labels = {Ref.parse(ref).label for ref in (*saved.refs, *saved.gone)}
        if saved.question and (not reader.labels or labels.intersection(reader.labels)):
            yield Question(saved.question, f"@{saved.name}", _sections(reader, [f"@{saved.name}"]))


def read_questions(reader: Reader, path: Path) -> Iterator[Question]:
    try:
        DOCUMENT_SIZE.check(path.stat().st_size, str(path))
        lines = decode(path.read_bytes()).split("\n")
    except OSError as error:
        raise DocshelfError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except FormatError as error:
        raise DocshelfError(f"Cannot read {path}. {error}") from error
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = _fields(line)
            targets = _sections(reader, several(fields.refs or ())) + [
                _gold(reader, each) for each in fields.gold or ()
            ]
        except DocshelfError as error:
            raise DocshelfError(f"{path}, line {number}: {error}") from error
        yield Question(fields.question, f"line {number}", targets)


def _right_section(name: str, sections: Sequence[Passage]) -> RightSection:
    return RightSection(name, lambda hit: any(overlaps(hit, section) for section in sections))


def _fields(line: str) -> _QuestionFields:
    try:
        fields = msgspec.json.decode(line, type=_QuestionFields)
    except (msgspec.DecodeError, RecursionError) as error:
        raise DocshelfError(f"{error}. Write one JSON object a line, like {_EXAMPLE}") from error
    check_question(fields.question)
    if fields.refs is None and fields.gold is None:
        raise DocshelfError(f'It needs a list of "refs" or of "gold" objects. Write it like {_EXAMPLE}')
    return fields


def _sections(reader: Reader, refs: Sequence[str]) -> list[RightSection | RightText]:
    return [_right_section(section.ref, [section]) for section in reader.show(expand(reader.catalog, refs))]


def _gold(reader: Reader, gold: _Gold) -> RightSection | RightText:
    path, heading = gold.path, gold.heading or ""
    name = f"{path} > {heading}" if heading else path
    sections = [section for label in reader.scope for section in reader.catalog.toc(label, path)]
    if not sections:
        raise NotFoundError(
            f"No library has the page {path!r}. Check the path, and the library given with -l."
        )
    if gold.text and gold.text.strip():
        return RightText(
            name, [word_runs(text or "") for text in (gold.text, *(each.text for each in gold.also or ()))]
        )
    titled = [
        each.ref
        for each in sections
        if each.headings and heading_key(each.headings[-1]) == heading_key(heading)
    ]
    if heading and not titled:
        raise NotFoundError(f"{path} has no heading {heading!r}. Correct it, or leave it out.")
    return _right_section(name, reader.show(titled or {str(Ref.parse(each.ref).page) for each in sections}))
