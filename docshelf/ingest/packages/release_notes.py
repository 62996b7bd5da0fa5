"""Which files of a repository are a package's changelog and migration guide."""

import re
from collections.abc import Collection

from docshelf.ingest.files.names import base_name, parent
from docshelf.ingest.formats.suffixes import format_of
from docshelf.ingest.packages.package import Package

_KINDS = {
    "changelog": re.compile(r"(change.?log|changes|history|news|releases|release.?notes)(\.\w+)?", re.I),
    "guide": re.compile(r"([\w.]+[-_])?(migrat(e|ion|ing)|upgrad(e|ing))([-_][\w.-]+)?(\.\w+)?", re.I),
}


def kind_of_notes(path: str) -> str:
    name = base_name(path)
    return next((kind for kind, names in _KINDS.items() if names.fullmatch(name) and format_of(path)), "")


def lacking_kinds(paths: Collection[str]) -> set[str]:
    return set(_KINDS).difference(map(kind_of_notes, paths))


def release_note_files(
    paths: Collection[str], package: Package, tag: str, kinds: Collection[str]
) -> list[str]:
    """Of each kind, those in the package's own folder, or else those at the top."""
    found = [path for path in paths if kind_of_notes(path) in kinds]
    short = package.name.rpartition("/")[2]
    folders = [f"{package.place}/"] if package.place else [f"packages/{short}/", f"{short}/"]
    # A package with tags of its own has numbers of its own, and the notes at the top are another's.
    folders += [""] * (not package.place or short not in tag)
    chosen: list[str] = []
    for kind in sorted(kinds):
        within = (
            [p for p in found if parent(p) == folder and kind_of_notes(p) == kind] for folder in folders
        )
        chosen += next(filter(None, within), [])
    return chosen
