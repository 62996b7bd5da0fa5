"""Which library a source becomes: a new one, another version, or the successor of one on the shelf."""

import re
from typing import NamedTuple

from docshelf.errors import DocshelfError
from docshelf.ingest.source import Source
from docshelf.store.libraries import Libraries, LibraryRow

_WORD = r"[^\s/\\#@:\x00-\x1f\x7f-\x9f\ud800-\udfff]+"
_NAME = re.compile(rf"{_WORD}(?: {_WORD})*")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise DocshelfError(f"{name!r} cannot name a library. Choose a name without / \\ # @ or :.")


class Place(NamedTuple):
    name: str  # as the shelf already spells it
    old: LibraryRow | None  # the library that the source's pages replace
    other_source: str
    left: list[LibraryRow]  # other versions that this source held until now
    strangers: list[LibraryRow]  # namesakes from another kind of source

    def vacate(self, store: Libraries) -> None:
        """A version that the source has left stays only if it was asked for in another way too."""
        for row in self.left:
            if row.other_source:
                store.save(row._replace(source=row.other_source, other_source=""))
            else:
                store.remove(row)

    def notes(self, label: str) -> list[str]:
        sources = ", ".join(row.source for row in self.strangers)
        note = (
            f"The name {self.name} is shared with {sources}, and a search takes one library of each name. "
            f"This one is {label}; --name keeps them apart."
        )
        return [note] if self.strangers and not self.old else []


def find_place(libraries: list[LibraryRow], source: Source, name: str) -> Place:
    namesakes = [row for row in libraries if row.name.casefold() == name.casefold()]
    same = next((row for row in namesakes if row.version == source.version), None)
    if same and same.family != source.family:
        label = f"{name}@{same.version}" if same.version else name
        raise DocshelfError(
            f"The library {label} already holds {same.source}. "
            f"Add this source with another --name, or `docshelf remove {label}` first."
        )
    left = [row for row in namesakes if row.source == source.spec and row is not same]
    old = same or next((row for row in left if not row.other_source), None)
    other_source = "" if not same else same.other_source if same.source == source.spec else same.source
    return Place(
        namesakes[0].name if namesakes else name,
        old,
        other_source,
        [row for row in left if row is not old],
        [row for row in namesakes if row.family != source.family],
    )
