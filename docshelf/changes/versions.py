"""The two ends of an upgrade, as the shelf has them."""

from typing import NamedTuple

from docshelf.changes.releases import ReleaseNumber
from docshelf.store.library_row import LibraryRow


class Versions(NamedTuple):
    name: str
    since: ReleaseNumber
    until: ReleaseNumber
    old: LibraryRow | None  # each, if it is on the shelf
    new: LibraryRow | None
    noted: LibraryRow  # whose changelog and guides are read: the new one, or a later one
