"""The code block of the guides that best shows a name in use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docshelf.reading.names.guides import Guides, GuideUse, abbreviates, bindings
from docshelf.reading.names.members import Meaning
from docshelf.retrieval.context.budget import Candidate
from docshelf.text import count_tokens

_FENCE = re.compile(r"\s*(?:```|~~~)+ ?(?P<language>\w*)")
_NOT_CODE = frozenset(
    {"bash", "sh", "shell", "console", "json", "yaml", "toml", "ini", "sql", "diff", "html"}
)
_NOT_A_USE = re.compile(
    r"^\W*(?:from \S+ import (?:\([^()]*\)|.*)|import (?:\{[^{}]*\})?.*)|(?:^|\s)(?:#|//) .*"
    r"""|"[^"\n]*"|'[^'\n]*'|\b(?:def|class|function|interface) [\w$]+""",
    re.MULTILINE,
)
_LONGEST_LEAD = 300  # characters of the sentence that introduces it
_GOOD_SIZE = 150  # tokens


class Subject(NamedTuple):
    name: str  # without its owner
    holders: set[str]  # the classes or modules that have it, without their own
    is_member: bool
    is_distinct: bool  # nothing else in the library has the name, and it is no plain word


def subject_of(meaning: Meaning) -> Subject:
    found = meaning.definition
    name = meaning.attribute or found.short_name
    owner = found if meaning.attribute else found.owner
    is_member = bool(owner and owner.is_type)
    holders = [each.rpartition(".")[0] for each in (meaning.name, *found.aliases)]
    holders += [meaning.through.name] if meaning.through else []
    holders += [] if is_member else [found.module]
    namesakes = {
        each for each in found.reference.named(name) if each.short_name == name and not each.is_legacy
    }
    return Subject(
        name,
        {re.split(r"[./]", each)[-1] for each in holders if each} - {name},
        is_member,
        namesakes <= {found} and not re.fullmatch("[a-z]+", name),
    )


def best_example(subject: Subject, guides: Guides, room: int) -> Candidate | None:
    """One that fits the room is preferred."""
    uses = _Uses(subject, guides)
    mentions = (
        each for each in guides.mentions(subject.name, *sorted(subject.holders)) if not each.is_history
    )
    scored = [
        (score + 3 * (count_tokens(example.passage.text) <= room) - place / 20, example)
        for place, mention in enumerate(mentions)
        for score, example in uses.examples_in(mention)
    ]
    return max(scored, key=lambda each: each[0])[1] if scored else None


class _Uses:
    def __init__(self, subject: Subject, guides: Guides) -> None:
        self._guides = guides
        self._name, self._holders, self._is_member, self._is_distinct = subject
        self._known: dict[str, bool] = {}
        before = r"(?<![\w$])([\w$]++)(\([^()]*\))?\.|(\.)|(?<![\w$.-])"
        self._use = re.compile(rf"(?:{before}){re.escape(self._name)}(?![\w$-])")

    def examples_in(self, mention: GuideUse) -> Iterator[tuple[float, Candidate]]:
        parts, title = mention.chunk.parts, "".join(mention.chunk.headings[-1:])
        is_api_section = "." in title and " " not in title
        for place, part in enumerate(parts):
            fence = _FENCE.match(part)
            is_signature = is_api_section and not place
            if not fence or fence["language"] in _NOT_CODE or is_signature or not (uses := self._count(part)):
                continue
            lead = parts[place - 1] if place and not _FENCE.match(parts[place - 1]) else ""
            example = mention.candidate([lead, part] if 0 < len(lead) <= _LONGEST_LEAD else [part])
            score = (
                uses
                + 2 * (self._name.lower() in title.lower())
                + (self._name in lead)
                - is_api_section
                - max(0, count_tokens(part) - _GOOD_SIZE) / _GOOD_SIZE
            )
            yield score, example

    def _count(self, block: str) -> int:
        """2 if the block surely uses it, 1 if that is likely."""
        code, best = _NOT_A_USE.sub(" ", block), 0
        for use in self._use.finditer(code):
            receiver, is_called, is_chained = use.groups()
            if receiver:
                best = max(best, self._fit(receiver, bool(is_called), block))
            elif is_chained:
                best = max(best, self._is_member and self._is_distinct)
            elif not self._is_member and not re.match(r" ?[=:](?!=)", code[use.end() : use.end() + 3]):
                is_imported = re.search(rf"import [^=]{{0,300}}?\b{re.escape(self._name)}\b", block)
                is_call = code[use.end() : use.end() + 1] in ("(", "<")
                best = max(
                    best,
                    2 if is_imported or (is_call and self._is_distinct) else is_call or self._is_distinct,
                )
        return best

    def _fit(self, receiver: str, is_called: bool, block: str) -> int:
        if receiver in ("self", "this"):
            return 0
        if receiver in self._holders:
            return 2
        if made := bindings(receiver, block):
            if self._holders.intersection(made):
                return 2
            if any(each[0].isupper() for each in made):  # an object of another class
                return int(self._is_member and self._is_distinct)
        if receiver not in self._known and not is_called:
            usual = self._guides.bound_to(receiver, self._name).most_common(1)
            self._known[receiver] = any(maker in self._holders for maker, _ in usual) or (
                not receiver[0].isupper() and any(abbreviates(receiver, each) for each in self._holders)
            )
        return int(self._known.get(receiver, False) or (self._is_member and self._is_distinct))
