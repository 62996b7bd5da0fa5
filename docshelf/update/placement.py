"""Which library a source becomes: a new one, another version, or the successor of one on the shelf."""

import re
import shlex
from dataclasses import replace
from typing import NamedTuple

from docshelf.advice import Advice, Do, Notice
from docshelf.errors import DocshelfError
from docshelf.ingest.source import Source
from docshelf.specs import Spec, local_path, parse_spec, python_name
from docshelf.store.libraries import LibraryTables
from docshelf.store.library_row import LibraryRow, is_on_one_machine

_WORD = r"[^\s/\\#@:\x00-\x1f\x7f-\x9f\ud800-\udfff]+"
_NAME = re.compile(rf"{_WORD}(?: {_WORD})*")
_INSTALLED = "installed:"
_REGISTRIES = ("pypi:", "npm:")


class OtherMachineError(DocshelfError):
    def __init__(self, library: LibraryRow) -> None:
        self.library = library
        self.reason = (
            f"{library.name} was read from the files of {library.other_machine}, and only that machine "
            "can update it."
        )
        super().__init__(self.reason, _rename_or_remove(library))


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise DocshelfError(f"{name!r} cannot name a library. Choose a name without / \\ # @ or :.")


class Placement(NamedTuple):
    name: str  # as the shelf already spells it
    replaces: LibraryRow | None  # the library whose pages the source's take over from
    other_source: str  # a second source that asked for this same version
    outgrown: list[LibraryRow]  # other versions that the source held until now
    unrelated: list[LibraryRow]  # libraries of the same name from another family of sources

    def leave_outgrown(self, store: LibraryTables) -> None:
        """Such a version stays only if a second source asked for it too."""
        for row in self.outgrown:
            if row.other_source:
                # The registry's pages must not be refreshed from an installed copy, which has fewer.
                is_copy = _is_installed_copy(row.other_source, row.family)
                store.save(row._replace(source=pinned(row) if is_copy else row.other_source, other_source=""))
            else:
                store.remove(row)

    def notes(self, label: str) -> list[str]:
        if self.replaces or not self.unrelated:
            return []
        sources = ", ".join(row.source for row in self.unrelated)
        return [
            Notice(
                f"The name {self.name} is shared with {sources}, and a search takes one library "
                f"of each name. This one is {label};",
                Advice(Do.KEEP_APART, "--name keeps them apart."),
            )
        ]


def require_own(library: LibraryRow) -> None:
    if library.other_machine:
        raise OtherMachineError(library)


def pinned(library: LibraryRow) -> str:
    """The source that gives a package's library the version that it has."""
    return str(replace(parse_spec(library.family), version=library.version))


def command_label(library: LibraryRow) -> str:
    """The library as an argument that means the same in every project."""
    return shlex.quote(library.exact_label)


def find_earlier(libraries: list[LibraryRow], spec: Spec, name: str | None) -> LibraryRow | None:
    """The library that this source last gave, in this version if possible. A new name starts afresh."""
    earlier = (
        row
        for row in libraries
        if are_related(row.family, spec.family) and (not name or row.name.casefold() == name.casefold())
        if not row.other_machine
    )
    return max(earlier, key=lambda row: (row.source == str(spec), row.refreshed), default=None)


def find_fuller(libraries: list[LibraryRow], source: Source, name: str) -> LibraryRow | None:
    """For an installed package, the library that already holds the same release from its registry."""
    for row in libraries:
        is_same = (row.name.casefold(), row.version) == (name.casefold(), source.version)
        if is_same and _is_installed_copy(source.family, row.family):
            return row
    return None


def find_placement(libraries: list[LibraryRow], source: Source, name: str) -> Placement:
    namesakes = [row for row in libraries if row.name.casefold() == name.casefold()]
    name = namesakes[0].name if namesakes else name
    unrelated = [row for row in namesakes if not are_related(row.family, source.family)]
    # A source such as pypi:click moves on from one version to the next.
    outgrown = [row for row in namesakes if row.source == source.spec and row.version != source.version]
    outgrown = [row for row in outgrown if not row.other_machine]
    same_version = next((row for row in namesakes if row.version == source.version), None)

    if same_version is None:
        # Taking over from the version that it leaves spares reading again the pages that have not changed.
        predecessor = next((row for row in outgrown if not row.other_source), None)
        return Placement(name, predecessor, "", [row for row in outgrown if row != predecessor], unrelated)

    if is_on_one_machine(source.family):
        require_own(same_version)
    if same_version in unrelated:
        cause = f"The library {command_label(same_version)} already holds {same_version.source}."
        raise DocshelfError(cause, _rename_or_remove(same_version))

    is_refresh = same_version.source == source.spec
    other_source = same_version.other_source if is_refresh else same_version.source
    return Placement(name, same_version, other_source, outgrown, unrelated)


def _rename_or_remove(library: LibraryRow) -> Advice:
    text = f"Add this source with another --name, or `docshelf remove {command_label(library)}` first."
    return Advice(Do.RENAME_OR_REMOVE, text, library=library.exact_label)


def are_related(one: str, other: str) -> bool:
    is_same = local_path(one) == local_path(other)  # a path may have been stored as a file: URL
    return is_same or _is_installed_copy(one, other) or _is_installed_copy(other, one)


def _is_installed_copy(source: str, family: str) -> bool:
    if not (source.startswith(_INSTALLED) and family.startswith(_REGISTRIES)):
        return False
    installed = source.removeprefix(_INSTALLED).partition(" ")[0]
    return python_name(installed) == python_name(family.partition(":")[2])
