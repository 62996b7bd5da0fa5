"""Questions and the places that answer them, from a file or from the saved picks."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from docshelf.assistant.answer import check_question
from docshelf.errors import DocshelfError, FormatError, NotFoundError
from docshelf.evaluation.docs import Docs
from docshelf.evaluation.overlap import Run, overlaps, word_runs
from docshelf.ingest.decoding import decode
from docshelf.settings import DOCUMENT_SIZE
from docshelf.text import encodable, heading_key
from docshelf.types import Passage

_SHARE_OF_QUOTE = 0.75
_ENOUGH_RUNS = 80  # about a paragraph: a long quote need not come whole
_EXAMPLE = '{"question": "How do I retry?", "refs": ["tidewater/guide/retries.md#retries"]}'


@dataclass(frozen=True, slots=True)
class Place:
    """A section or page that answers a question."""

    name: str
    holds: Callable[[Passage], bool]

    def found_in(self, passages: Sequence[Passage], runs: set[Run]) -> bool:
        return any(map(self.holds, passages))


@dataclass(frozen=True, slots=True)
class Quote:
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
    targets: list[Place | Quote]  # none if the docs do not answer it


def saved_questions(docs: Docs, labels: Sequence[str]) -> Iterator[Question]:
    """The saved picks that have a question and, if libraries are named, a section in one of them."""
    for saved in docs.picks.list():
        refs = (*saved.refs, *saved.gone)
        if saved.question and (not labels or any(ref.partition("/")[0] in labels for ref in refs)):
            yield Question(saved.question, f"@{saved.name}", _sections(docs, [f"@{saved.name}"], labels))


def read_questions(docs: Docs, path: Path, labels: Sequence[str], scope: Sequence[str]) -> Iterator[Question]:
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
            question, refs, gold = _fields(line)
            targets = [*_sections(docs, refs, labels), *(_gold(docs, each, scope) for each in gold)]
        except DocshelfError as error:
            raise DocshelfError(f"{path}, line {number}: {error}") from error
        yield Question(question, f"line {number}", targets)


def _fields(line: str) -> tuple[str, list[str], list[Any]]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long")
        raise DocshelfError(
            f"This is not JSON ({cause}). Write one object a line, like {_EXAMPLE}"
        ) from error
    if not isinstance(fields, dict) or not isinstance(fields.get("question"), str):
        raise DocshelfError(f'It has no "question". Write it like {_EXAMPLE}')
    check_question(fields["question"])
    refs, gold = fields.get("refs", []), fields.get("gold", [])
    refs = [refs] if isinstance(refs, str) else refs
    if not {"refs", "gold"} & fields.keys() or not _list_of(str, refs) or not _list_of(dict, gold):
        raise DocshelfError(f'It needs a list of "refs" or of "gold" objects. Write it like {_EXAMPLE}')
    return encodable(fields["question"]), refs, gold


def _list_of(kind: type, value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, kind) for each in value)


def _sections(docs: Docs, refs: Sequence[str], labels: Sequence[str]) -> list[Place | Quote]:
    return [_place(section.ref, [section]) for section in docs.show(refs, labels)]


def _place(name: str, sections: Sequence[Passage]) -> Place:
    return Place(name, lambda hit: any(overlaps(hit, section) for section in sections))


def _gold(docs: Docs, gold: dict[str, Any], scope: Sequence[str]) -> Place | Quote:
    path, heading, text = (gold.get(key) or "" for key in ("path", "heading", "text"))
    also = gold.get("also") or []
    if not (
        path
        and _list_of(dict, also)
        and _list_of(str, [path, heading, text, *(each.get("text") or "" for each in also)])
    ):
        raise DocshelfError('A "gold" object needs a "path", and its "heading" and "text" must be text.')
    path, name = encodable(path), encodable(f"{path} > {heading}" if heading else path)
    sections = [section for label in scope for section in docs.toc(label, path)]
    if not sections:
        raise NotFoundError(
            f"No library has the page {path!r}. Check the path, and the library given with -l."
        )
    if text.strip():
        return Quote(name, [word_runs(each.get("text") or "") for each in (gold, *also)])
    titled = [
        each.ref
        for each in sections
        if each.headings and heading_key(each.headings[-1]) == heading_key(heading)
    ]
    if heading and not titled:
        raise NotFoundError(f"{path} has no heading {heading!r}. Correct it, or leave it out.")
    return _place(name, docs.show(titled or list({each.ref.partition("#")[0] for each in sections})))
