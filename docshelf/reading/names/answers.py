"""Choosing between a definition, the word that a name is lacking, and an ordinary search."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from docshelf.reading.names.asked import AskedName
from docshelf.reading.names.guides import Guides
from docshelf.reading.names.lacking import (
    default_export_of,
    is_in_use,
    lacking_member,
    lacking_name,
    lacking_parameter,
    removed_name,
)
from docshelf.reading.names.members import Meaning, lineage, member
from docshelf.reading.names.presentation import from_the_guides, presented, summary_of
from docshelf.reading.names.reference import ApiReference, Definition
from docshelf.reading.names.resolution import closeness, likelihood, meanings, owners, spells
from docshelf.refs import Ref
from docshelf.retrieval.context.budget import Candidate
from docshelf.retrieval.context.direct_answer import DirectAnswer
from docshelf.retrieval.search.error_messages import MissingName, WrongCall, package_of
from docshelf.retrieval.search.error_reports import ErrorReport
from docshelf.retrieval.search.matches import Matches

_MOST_OTHERS = 4
_SEARCHED_FOR_AN_ERROR = 4  # passages


def answer_name(asked: AskedName, references: Sequence[ApiReference]) -> DirectAnswer | None:
    by_library = [found for reference in references if (found := meanings(asked, reference))]
    # Of equal matches the first library's wins: the project's own come first.
    by_library.sort(key=lambda found: closeness(found[0], asked.parts))
    if not by_library:
        is_plain = not (asked.is_word or asked.entry_point)
        written = next(filter(None, (_written(asked.parts, each) for each in references if is_plain)), None)
        return DirectAnswer(written) if written else _lacking(asked, references)
    best, *others = [found[0] for found in by_library] + [each for found in by_library for each in found[1:]]
    if len(asked.parts) == 1 and not asked.entry_point and not _is_meant(asked, best, references):
        return None
    return DirectAnswer(presented(best), _notes(asked, best, others))


def answer_error(
    error: ErrorReport, references: Sequence[ApiReference], search: Callable[[], Matches]
) -> DirectAnswer | None:
    """For an error about a name that the docs do not have either, or about a function's arguments."""
    if error.missing:
        found = _together([_for_missing_name(each, references, error.is_python) for each in error.missing])
    else:
        found = error.wrong_call and _for_wrong_call(error.wrong_call, references)
    if not found:
        return None
    # The name has shown which library the error is about, though no frame may have.
    labels = {Ref.parse(each.passage.ref).label for each in found.candidates}
    searched = search().candidates()
    if labels and not error.is_list:
        searched = (each for each in searched if Ref.parse(each.passage.ref).label in labels)
    return found._replace(candidates=[*found.candidates, *islice(searched, _SEARCHED_FOR_AN_ERROR)])


def _written(parts: Sequence[str], reference: ApiReference) -> list[Candidate]:
    """Written pages often leave out the package's name."""
    found = from_the_guides(parts, Guides(reference))
    if not found and len(parts) > 1 and parts[0] == reference.library.name:
        return from_the_guides(parts[1:], Guides(reference))
    return found


def _together(answers: Sequence[DirectAnswer | None]) -> DirectAnswer | None:
    found = list(filter(None, answers))
    if not found:
        return None
    candidates = [candidate for each in found for candidate in each.candidates]
    return found[0]._replace(candidates=candidates, notes=[note for each in found for note in each.notes])


def _for_missing_name(
    missing: MissingName, references: Sequence[ApiReference], is_python: bool
) -> DirectAnswer | None:
    found = [owner for reference in references for owner in _owners_in_error(missing, reference)]
    found = [owner for owner in found if owner.is_python == is_python]  # click and commander have a Command
    if found and missing.name == "default" and not (missing.owner or is_python):
        return default_export_of(found[0])
    if not found or any(member(owner, missing.name) for owner in found):
        return None
    return lacking_member(found[0], missing.name, has_failed=True)


def _for_wrong_call(call: WrongCall, references: Sequence[ApiReference]) -> DirectAnswer | None:
    """Such an error has no frame of the library, and a bare `load()` may be anyone's."""
    asked = AskedName(tuple(call.name.split(".")))
    if asked.is_word and call.name.islower() and len(references) > 1:
        return None
    found = [each for reference in references for each in meanings(asked, reference)]
    found = [each for each in found if each.definition.short_name == asked.parts[-1] and not each.attribute]
    if not found:
        return None
    best = min(found, key=lambda each: likelihood(each, asked.parts))
    return lacking_parameter(best, call.keyword) or DirectAnswer([summary_of(best)])


def _owners_in_error(missing: MissingName, reference: ApiReference) -> list[Definition]:
    if missing.owner:
        return [each for each in owners([missing.owner], reference) if each.is_type and not each.is_legacy]
    # tsc gives the path of a file, which tells no more than the package.
    module = package_of(missing.module, False) if "node_modules" in missing.module else missing.module
    return list(filter(None, [reference.module(module)]))


def _is_meant(asked: AskedName, best: Meaning, references: Sequence[ApiReference]) -> bool:
    """Whether a name without dots asks for this definition, and not for a topic, an option or a setting."""
    found, name = best.definition, asked.parts[0]
    is_member = bool(found.owner and found.owner.is_type)
    if found.is_value and (is_member or name.isupper() or "_" in name):
        return not is_member and not any(any(Guides(each).mentions(name)) for each in references)
    if not asked.is_word:
        return found.short_name == name or not re.search(r"_|^[A-Z]+$", name)
    if is_member or not spells(best, name) or found.is_legacy or not found.is_exported:
        return False
    is_library = any(each.library.name.lower() == name.lower() and name.islower() for each in references)
    return not is_library and not any(Guides(each).have_topic(name) for each in references)


def _lacking(asked: AskedName, references: Sequence[ApiReference]) -> DirectAnswer | None:
    if not asked.parts:
        return None
    *start, name = asked.parts
    if not start and not asked.entry_point:
        if asked.is_word or name.isupper():
            return None
        found_one = lacking_name(references[0], name) if len(references) == 1 else None
        return found_one or _removed(asked, references)
    if asked.entry_point:
        holder = asked._replace(parts=tuple(start))
        found = [each.definition for reference in references for each in meanings(holder, reference)]
    else:
        found = [owner for reference in references for owner in owners(start, reference)]
    found.sort(key=lambda each: (not each.is_module, likelihood(Meaning(each), start)))
    return lacking_member(found[0], name) if found else _removed(asked, references)


def _removed(asked: AskedName, references: Sequence[ApiReference]) -> DirectAnswer | None:
    """Where no API reference has its owner, a changelog may still tell. What any docs use is not gone."""
    found = next(filter(None, (removed_name(each, asked.parts) for each in references)), None)
    return None if not found or any(is_in_use(each, asked.parts) for each in references) else found


def _notes(asked: AskedName, best: Meaning, others: Sequence[Meaning]) -> list[str]:
    found, notes = best.definition, []
    if found.is_legacy and found.module not in str(asked):
        notes.append(f"In {found.reference.title}, `{asked}` is only in the legacy module `{found.module}`.")
    if best.through and best.through.is_type:
        notes.append(f"`{best.through.name}` has this from `{(found.owner or found).name}`.")
    if found.only_raises:
        notes.append(f"In {found.reference.title}, `{found.name}` cannot be used: it only raises an error.")
    if found.origin:
        notes.append(f"`{found.name}` is `{found.origin}`, whose signature is not in these docs.")
    name = best.name.rpartition(".")[2]
    ancestors = lineage(found.owner).holders if found.owner and found.owner.is_type else []
    others = [
        each
        for each in others
        if each.name.rpartition(".")[2] == name and each.definition.owner not in ancestors
    ]
    if others and not (found.is_python and str(asked) in (found.name, *found.aliases)):
        refs = [
            each.definition.ref + " (legacy)" * each.definition.is_legacy for each in others[:_MOST_OTHERS]
        ]
        more = f" and {len(others) - len(refs)} more" * (len(others) > len(refs))
        notes.append(f"`{asked}` may also mean {', '.join(refs)}{more}.")
    return notes
