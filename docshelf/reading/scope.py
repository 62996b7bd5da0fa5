"""Which libraries a question is put to, and in what words."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from docshelf.advice import Advice, Do, Notice
from docshelf.errors import DocshelfError
from docshelf.project.in_use import current_project
from docshelf.reading.library_names import by_spelling, code_names
from docshelf.reading.mentions import Mention, find_mentions, spellings, without_name
from docshelf.retrieval.index.terms import STOP_WORDS, words
from docshelf.retrieval.search.error_reports import read_error
from docshelf.specs import package_name
from docshelf.store.catalog import Catalog
from docshelf.store.library_row import LibraryRow, version_order
from docshelf.text import listing

_WIDEN = Advice(
    Do.SEARCH_ALL, 'To search the whole shelf, give "*" as the library. On the command line, that is --all.'
)
_NUMBERED = re.compile(r"\d\.\d")


class LibraryChoice(NamedTuple):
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


class _ProjectLibraries(NamedTuple):
    listed: list[str]  # in docshelf.toml, and on the shelf
    unsynced: list[str]  # listed, but not on the shelf
    depended_on: list[str]
    lacking: dict[str, str]  # the source of each dependency that is not on the shelf


class _Known(NamedTuple):
    """What every question is matched against, for as long as the shelf and the project stay the same."""

    rows: Mapping[str, LibraryRow]
    project: _ProjectLibraries
    by_spelling: Mapping[str, Sequence[str]]
    expected: Collection[str]


def choose_scope(catalog: Catalog, question: str) -> LibraryChoice:
    """For a read with no library: those that the question names, else the project's, else all."""
    known = catalog.store.remembered((_Known, current_project()), lambda: _known(catalog))
    rows, project = known.rows, known.project
    mentions = _named(question, known.by_spelling, rows, known.expected)
    notes = [
        Notice(
            f"This project depends on {name}, which is not on the shelf.",
            Advice(Do.ADD_PACKAGE, f"Give {source} as the library to add it.", source=source),
        )
        for name, source in project.lacking.items()
        if any(each.name == name for each in mentions)
    ]
    if notes and not rows:
        raise DocshelfError(*notes)
    labels = list(dict.fromkeys(_label(catalog, question, each) for each in mentions if each.name in rows))
    if labels:
        if_weak = [Notice(f"Searched only {listing(labels)}, which the question names.", _WIDEN)]
        return LibraryChoice(labels, is_named=True, notes=notes, if_weak=if_weak * (len(labels) < len(rows)))
    if project.unsynced:
        notes.append(
            Notice(
                f"The shelf lacks {listing(project.unsynced)}, which docshelf.toml lists.",
                Advice(Do.ADD_MISSING, "`docshelf sync` adds all that it lists."),
            )
        )
    if project.listed:
        if_weak = [Notice("Searched only the libraries that docshelf.toml lists.", _WIDEN)]
        return LibraryChoice(project.listed, notes=notes, if_weak=if_weak * (len(project.listed) < len(rows)))
    return LibraryChoice(
        preferred=project.depended_on if len(project.depended_on) < len(rows) else (), notes=notes
    )


def searches(catalog: Catalog, question: str, labels: Sequence[str]) -> list[Search]:
    """One search of all these libraries or, if the question names each, one of each without its name."""
    names = dict(zip(labels, code_names(catalog.store, list(map(catalog.library, labels))), strict=True))
    if error := read_error(question):
        return [Search(error.question([name for each in names.values() for name in each]), labels, True)]
    owners = {label: label.partition("@")[0] for label in labels}
    known = by_spelling((owners[label], names[label]) for label in labels)
    mentions = find_mentions(question, known, list(owners.values()))
    if {each.name for each in mentions} != set(owners.values()):
        return [Search(question, labels)]
    wordings = {label: without_name(question, mentions, owner) for label, owner in owners.items()}
    return [Search(text if _says_something(text) else question, [label]) for label, text in wordings.items()]


def _known(catalog: Catalog) -> _Known:
    rows = {row.name: row for row in catalog.libraries}
    project = _project_libraries(rows)
    names = list(zip(rows, code_names(catalog.store, list(rows.values())), strict=True))
    # Other libraries' text is no answer about one that the shelf lacks, so those are looked for too.
    names += [(package, (package,)) for package in project.lacking]
    return _Known(rows, project, by_spelling(names), {*project.listed, *project.depended_on} or set(rows))


def _named(
    question: str, names: Mapping[str, Sequence[str]], on_shelf: Collection[str], expected: Collection[str]
) -> list[Mention]:
    if not (error := read_error(question)):
        return find_mentions(question, names, expected)
    if error.is_list:  # most of them name no package
        return find_mentions(error.remarks, names, ())
    # Its paths name every library on the way, and the user's own folders too, so only the likeliest counts.
    found: list[Mention] = []
    for package in error.packages:
        found += [Mention(name, 0, 0) for name in names.get(spellings(package)[0], ())]
        if any(each.name in on_shelf for each in found):
            return found + find_mentions(error.remarks, names, ())
    return found + find_mentions(error.question(()), names, ())


def _project_libraries(rows: Mapping[str, LibraryRow]) -> _ProjectLibraries:
    project = current_project()
    by_name = {name.lower(): name for name in rows}
    families = {family.partition(":")[2]: family for family in sorted(project.dependency_families)}
    usual_names = {package_name(package): package for package in families}

    def package_of(row: LibraryRow) -> str:
        """A repository's or a site's docs go by their name. A package's are not another registry's."""
        if row.family.startswith(("pypi:", "npm:")):
            return row.package * (row.family in project.dependency_families)
        return row.package if row.package in families else usual_names.get(row.name.lower(), "")

    held = {name: package for name, row in rows.items() if (package := package_of(row))}
    taken = {*held.values(), *(usual_names.get(name) for name in by_name)}
    return _ProjectLibraries(
        [by_name[name] for name in project.listed_names if name in by_name],
        [name for name in project.listed_names if name not in by_name],
        list(held),
        {package: family for package, family in families.items() if package not in taken},
    )


def _label(catalog: Catalog, question: str, mention: Mention) -> str:
    """In "django 4.2", the version chooses among those on the shelf. Two versions are an upgrade."""

    def fits(row: LibraryRow) -> bool:
        return row.name == mention.name and f"{row.version}.".startswith(f"{mention.version}.")

    if not mention.version or len(_NUMBERED.findall(question.replace(mention.version, "", 1))):
        return mention.name
    if fits(catalog.library(mention.name)) or not (rows := list(filter(fits, catalog.libraries))):
        return mention.name
    return catalog.label(max(rows, key=lambda row: version_order(row.version)))


def _says_something(text: str) -> bool:
    return any(word.lower() not in STOP_WORDS for word in words(text))
