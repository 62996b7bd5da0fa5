"""Which libraries a question is put to, and in what words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docshelf.project.in_use import current_project
from docshelf.reading.library_names import by_spelling, code_names
from docshelf.reading.mentions import Mention, find_mentions, spellings, without_name
from docshelf.retrieval.index.terms import STOP_WORDS, words
from docshelf.retrieval.search.error_reports import read_error
from docshelf.specs import package_name
from docshelf.store.catalog import Catalog
from docshelf.store.libraries import LibraryRow, version_order
from docshelf.text import listing

_NUMBERED = re.compile(r"\d\.\d")


class Scope(NamedTuple):
    labels: Sequence[str] = ()  # none means the whole shelf
    preferred: Sequence[str] = ()  # of the whole shelf
    is_named: bool = False
    notes: Sequence[str] = ()
    if_weak: Sequence[str] = ()  # more notes, for when nothing matches well


class Search(NamedTuple):
    """A wording, and the libraries that are ranked together for it."""

    text: str
    labels: Sequence[str]
    is_error: bool = False


def choose_scope(catalog: Catalog, question: str) -> Scope:
    """For a read with no library: those that the question names, else the project's, else all."""
    project = current_project()
    rows = {row.name: row for row in catalog.libraries}
    listed_names = {name.casefold() for name in project.listed_names}
    listed = [name for name in rows if name.casefold() in listed_names]
    packages = {family.partition(":")[2]: family for family in project.dependency_families}
    depended_on = [name for name, row in rows.items() if _is_among(row, packages)]
    # Names that the project knows and the shelf does not: other libraries' text is no answer about them.
    held = {row.package.casefold() for row in rows.values()} | {name.casefold() for name in rows}
    lacking = {
        package: family
        for package, family in packages.items()
        if held.isdisjoint({package, package_name(package)})
    }
    known = [(name, code_names(catalog.store, row)) for name, row in rows.items()]
    known += [(package, (package,)) for package in lacking]
    mentions = _named(question, known, [*listed, *depended_on] or list(rows))
    named = list(dict.fromkeys(each.name for each in mentions))
    notes = [
        f"This project depends on {name}, which is not on the shelf. Give {lacking[name]} as the library to add it."
        for name in named
        if name in lacking
    ]
    if here := [each for each in mentions if each.name in rows]:
        labels = list(dict.fromkeys(_label(catalog, question, each) for each in here))
        return Scope(
            labels,
            (),
            True,
            notes,
            _others_note(len(rows) > len(labels), listing(labels), "the question names"),
        )
    unsynced = sorted(listed_names - {name.casefold() for name in listed})
    if unsynced:
        notes.append(
            f"docshelf.toml lists {listing(unsynced)}, which the shelf lacks. `docshelf sync` adds what it lists."
        )
    if listed:
        return Scope(
            listed,
            (),
            False,
            notes,
            _others_note(len(rows) > len(listed), "the libraries", "docshelf.toml lists"),
        )
    return Scope((), depended_on if len(depended_on) < len(rows) else (), False, notes)


def searches(catalog: Catalog, question: str, labels: Sequence[str]) -> list[Search]:
    """One search of all these libraries or, if the question names each, one of each without its name."""
    names = {label: code_names(catalog.store, catalog.library(label)) for label in labels}
    if error := read_error(question):
        return [Search(error.question([name for each in names.values() for name in each]), labels, True)]
    owners = {label: label.partition("@")[0] for label in labels}
    known = by_spelling((owners[label], names[label]) for label in labels)
    mentions = find_mentions(question, known, list(owners.values()))
    if {each.name for each in mentions} != set(owners.values()):
        return [Search(question, labels)]
    wordings = {label: without_name(question, mentions, owner) for label, owner in owners.items()}
    return [Search(text if _says_something(text) else question, [label]) for label, text in wordings.items()]


def _named(
    question: str, known: Sequence[tuple[str, tuple[str, ...]]], expected: Sequence[str]
) -> list[Mention]:
    names = by_spelling(known)
    if not (error := read_error(question)):
        return find_mentions(question, names, expected)
    # Its paths name every library on the way, and the user's own folders too.
    for package in error.packages:
        if found := names.get(spellings(package)[0]):
            return [Mention(name, 0, 0) for name in found]
    return find_mentions(error.question(()), names, ())


def _is_among(library: LibraryRow, packages: dict[str, str]) -> bool:
    """A repository's or a site's docs go by their name. A package's are not those of another registry's."""
    if library.family.startswith(("pypi:", "npm:")):
        return library.family in packages.values()
    return library.package in packages or library.name.casefold() in map(package_name, packages)


def _label(catalog: Catalog, question: str, mention: Mention) -> str:
    """In "django 4.2", the version chooses among those on the shelf. Two versions are an upgrade."""

    def fits(row: LibraryRow) -> bool:
        return row.name == mention.name and f"{row.version}.".startswith(f"{mention.version}.")

    if not mention.version or len(_NUMBERED.findall(question.replace(mention.version, "", 1))):
        return mention.name
    if fits(catalog.library(mention.name)) or not (rows := list(filter(fits, catalog.libraries))):
        return mention.name
    return catalog.label(max(rows, key=lambda row: version_order(row.version)))


def _others_note(has_others: bool, searched: str, why: str) -> list[str]:
    return [
        f'Searched only {searched} that {why}. The library "*" is the whole shelf. So is --all.'
    ] * has_others


def _says_something(text: str) -> bool:
    return any(word.lower() not in STOP_WORDS for word in words(text))
