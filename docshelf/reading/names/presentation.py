"""A definition as a context gives it: whole, but with only the names of its members."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from docshelf.reading.names.examples import Subject, best_example, subject_of
from docshelf.reading.names.guides import Guides, GuideUse, abbreviates
from docshelf.reading.names.members import Meaning, lineage, type_named
from docshelf.reading.names.reference import Definition
from docshelf.reading.names.shared_docs import MARKS, left_to_others, whole_blocks
from docshelf.refs import section_url
from docshelf.retrieval.context.budget import Candidate
from docshelf.retrieval.index.trimming import trim_prose
from docshelf.text import count_tokens
from docshelf.types import Passage

ROOM = 780  # tokens: what a lookup keeps within, unless the definition itself is longer
_LABEL_TOKENS = 30
_MOST_MEMBERS = 250
_MOST_RELATED = 4
_OPTIONS = re.compile(r"\b(?:options|opts|config|settings|params|props|init)\??: (?:\w+\.)?([A-Z]\w+)")
_BOOKKEEPING = ("```", *MARKS)


def presented(meaning: Meaning) -> list[Candidate]:
    """The definition, the docs that it leaves to another section, an example, and what else fits."""
    found = meaning.definition
    chosen = [definition_of(meaning)]
    if not meaning.attribute:
        chosen += [definition_of(Meaning(each)) for each in found.linked("The same as")][:1]
        chosen += [_of_blocks(each, list(map(_trimmed, cut))) for each, cut in left_to_others(found).items()]
    has_docs = not meaning.attribute and any(not block.startswith(_BOOKKEEPING) for block in found.blocks)
    own_section = [each.candidate() for each in _guides_section(meaning)]
    if not has_docs:
        chosen += own_section[:1] + _fitting(own_section[1:], room_after(chosen + own_section[:1]))
    shown = [*found.blocks[1:], *(each.passage.text for each in chosen[1:])]
    has_example = any("```" in text for text in shown)
    if not found.is_module and not (has_example and (not has_docs or room_after(chosen) < 0)):
        room = room_after(chosen) - _LABEL_TOKENS
        example = best_example(subject_of(meaning), Guides(found.reference), room)
        found_one = [example] if example else []
        chosen += _fitting(found_one, room_after(chosen)) if has_example else found_one
    if has_docs:
        chosen += _fitting([each for each in own_section if _adds_to(each, chosen)], room_after(chosen))
    related = () if meaning.attribute else islice(_related(found), _MOST_RELATED)
    return chosen + _fitting([definition_of(Meaning(each)) for each in related], room_after(chosen))


def from_the_guides(parts: Sequence[str], guides: Guides) -> list[Candidate]:
    """For a name that only a written page defines, such as a docs site's own reference."""
    title = re.compile(rf"([a-z]+ )?(?:[\w$]+\.)*{re.escape('.'.join(parts))}(\(.*)?")
    for opening in guides.sections_on(".".join(parts)):
        found = title.fullmatch(opening.chunk.headings[-1].replace("`", ""))
        # A setting has neither parameters nor a signature.
        is_signed = re.match(rf"```.*\n(?:@.*\n)*.*{re.escape(parts[-1])}\(", opening.chunk.text)
        if found and (found[1] == "class " or found[2] or is_signed):
            chosen = [each.candidate() for each in opening.rest_of_section()]
            if not any("```" in each.passage.text for each in chosen) and len(parts) > 1:
                subject = Subject(parts[-1], {parts[-2]}, parts[-2][0].isupper(), is_distinct=False)
                chosen += filter(None, [best_example(subject, guides, room_after(chosen) - _LABEL_TOKENS)])
            return chosen
    return []


def definition_of(meaning: Meaning) -> Candidate:
    found = meaning.definition
    if not meaning.attribute:
        return _of_blocks(found, [*map(_trimmed, whole_blocks(found)), *_member_lists(found)])
    code = f"```{'python' if found.is_python else 'ts'}\n{found.attributes[meaning.attribute]}\n```"
    return _of_blocks(found, [code, f"An attribute of `{found.name}`.", *_lines_on(meaning.attribute, found)])


def summary_of(meaning: Meaning) -> Candidate:
    """Its signature and first words."""
    parts = [part.lstrip("\n") for part in definition_of(meaning).parts]
    return _of_blocks(
        meaning.definition, [part for part in parts if not part.startswith("Also exported")][:2]
    )


def members_of(found: Definition, most: int) -> Candidate:
    return _of_blocks(found, list(_member_lists(found, most)))


def _trimmed(block: str) -> str:
    breaks = block[: len(block) - len(block.lstrip("\n"))]
    return block if "```" in block else breaks + trim_prose(block.lstrip("\n"))


def _of_blocks(found: Definition, blocks: Sequence[str]) -> Candidate:
    first, *rest = blocks or [found.name]
    parts = [first.lstrip("\n"), *(block if block.startswith("\n") else f"\n\n{block}" for block in rest)]
    passage = Passage(
        found.ref,
        found.page.path,
        found.node.headings,
        "".join(parts),
        section_url(found.page.url, found.node.anchor),
        (found.node.start + 1, max(found.node.start + 1, found.end - 1)),
        version=found.reference.library.version,
    )
    return Candidate(passage, 0, parts)


def room_after(chosen: Sequence[Candidate]) -> int:
    return ROOM - sum(count_tokens(each.passage.text) + _LABEL_TOKENS for each in chosen)


def _fitting(candidates: Sequence[Candidate], room: int) -> list[Candidate]:
    sizes = [count_tokens(each.passage.text) + _LABEL_TOKENS for each in candidates]
    return [each for place, each in enumerate(candidates) if sum(sizes[: place + 1]) <= room]


def _member_lists(found: Definition, most: int = _MOST_MEMBERS) -> Iterator[str]:
    seen: set[str] = set()
    for holder in lineage(found).holders if found.is_type else [found]:
        names = [name for name in holder.members if name not in seen and not name.startswith("_")]
        shown = names[: max(0, most - len(seen))]
        seen.update(names)
        if shown:
            label = "Members" if holder is found else f"Members from `{holder.name}`"
            more = f" and {len(names) - len(shown):,} more" * (len(shown) < len(names))
            yield f"{label}: {', '.join(shown)}{more}"


def _lines_on(attribute: str, owner: Definition) -> list[str]:
    """What the class's docs say of a field, in their list of parameters or attributes."""
    item = re.compile(rf"^[-*] +[`*]+{re.escape(attribute)}[`*].*(?:\n  .*)*", re.MULTILINE)
    return [trim_prose(line) for block in owner.blocks for line in item.findall(block)][:1]


def _guides_section(meaning: Meaning) -> Iterator[GuideUse]:
    """The section of the guides that bears the object's name, if it cannot be about another."""
    found, name = meaning.definition, meaning.name
    guides, short = Guides(found.reference), name.rpartition(".")[2]
    namesakes = [each for each in found.reference.named(short) if not each.is_legacy]
    titles = [name, *found.aliases, ".".join(name.split(".")[-2:])]
    owner = name.rpartition(".")[0].rpartition(".")[2]
    sections = [each for title in titles for each in guides.sections_on(title) if "." in title] + [
        each
        for each in guides.sections_on(short)
        if namesakes == [found] or any(abbreviates(above, owner) for above in each.chunk.headings[:-1])
    ]
    if opening := next((each for each in sections if short in each.chunk.headings[-1]), None):
        yield from opening.rest_of_section()


def _adds_to(candidate: Candidate, chosen: Sequence[Candidate]) -> bool:
    """A guide's API page repeats the docstring, and the example may be from this very passage."""
    is_used = any((each.passage.ref, each.row) == (candidate.passage.ref, candidate.row) for each in chosen)
    title = candidate.passage.headings[-1]
    return not is_used and title != chosen[0].passage.headings[-1]


def _related(found: Definition) -> Iterator[Definition]:
    """The types without which a signature says little, or all that a small module holds."""
    if found.is_module and len(found.members) <= _MOST_RELATED:
        yield from found.members.values()
    yield from found.linked("Takes the same arguments as")
    options = None if found.is_python else _OPTIONS.search(found.signature)
    if options and f"{options[1]} extends" not in found.signature:  # else it is a type parameter
        yield from filter(None, [type_named(options[1], found)])
