"""Saying that a library holds no guides, and how to get them."""

import shlex

from docshelf import settings
from docshelf.advice import Advice, Do, Notice
from docshelf.ingest import stamps
from docshelf.ingest.files.guides import has_readme, is_guide
from docshelf.ingest.formats.suffixes import format_of
from docshelf.store.libraries import LibraryTables
from docshelf.store.library_row import LibraryRow

_MOST_PAPERS = 200  # A library with this many pages beside its reference has something to read.
_MOST_READMES = 3  # Some projects write all their docs as one README to a folder.
_MOST_REMEMBERED = 256
_BY_URL = Advice(Do.ADD_SITE, "If it has a docs site, add that too, by its URL.")
_notes: dict[LibraryRow, str] = {}  # a row differs after each update


def missing_guides_note(store: LibraryTables, library: LibraryRow) -> str:
    if (note := _notes.get(library)) is None:
        if len(_notes) > _MOST_REMEMBERED:
            _notes.clear()
        note = _notes[library] = _note(store, library)
    return note


def holds_only(store: LibraryTables, library: LibraryRow) -> str:
    """What a library has in place of guides. Empty if it has some."""
    paths = store.written_pages(library, _MOST_PAPERS)
    has_reference = len(paths) < library.pages
    if len(paths) == _MOST_PAPERS or not (has_readme(paths) or has_reference) or _was_chosen(library, paths):
        return ""
    if any(map(is_guide, paths)) or sum(has_readme([path]) for path in paths) > _MOST_READMES:
        return ""
    return " and ".join(["a README"] * has_readme(paths) + ["an API reference"] * has_reference)


def _note(store: LibraryTables, library: LibraryRow) -> str:
    if not (holds := holds_only(store, library)):
        return ""
    paths = store.written_pages(library, 1)
    subject = f"{library.name} {library.version}".strip()
    advice = _advice(
        library, stamps.of_any_release(store.stamp(library, paths[0]) if paths else store.any_stamp(library))
    )
    return Notice(f"The library {subject} holds no guides, only {holds}.", *advice)


def _was_chosen(library: LibraryRow, paths: list[str]) -> bool:
    """A single file, or the files that globs pick, are what the user asked for."""
    named = library.family.partition("?")[0]
    is_one_file = len(paths) == 1 and bool(format_of(named)) and named.endswith(paths[0].rpartition("/")[2])
    include = library.source_options.include
    return is_one_file or bool(include and {"*", "**"}.isdisjoint(include))


def _advice(library: LibraryRow, stamp: stamps.Stamp) -> list[Advice]:
    if library.family.startswith("installed:"):
        published = stamp.get("published")
        return [_with_links(f"add {published}", published, library.name) if published else _BY_URL]
    if library.package and not (library.source_options.follow and settings.follow()):
        how = "the user can add it again and let its links be followed"
        return [_with_links(how, library.source, library.name)]
    if library.package and not stamp.get("release"):
        name = library.name
        return [
            _BY_URL,
            Advice(
                Do.REFRESH, f"`docshelf refresh {shlex.quote(name)}` tries its links again.", library=name
            ),
        ]
    return [_BY_URL]


def _with_links(how: str, source: str, name: str) -> Advice:
    command = shlex.join(["docshelf", "add", source, "--name", name, "--follow"])
    return Advice(Do.ADD_WITH_LINKS, f"For its guides, {how}. `{command}` does so.", source=source, name=name)
