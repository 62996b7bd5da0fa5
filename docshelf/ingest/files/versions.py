"""Telling the docs of a project's other versions from folders that merely have a number."""

import re
from collections import defaultdict
from collections.abc import Collection

from docshelf.ingest.files.names import base_name, folders_of, parent

_NUMBERED = re.compile(r"(?:v|version[-_]|(?=\d+\.))(\d{1,3}(?:\.\d{1,3}){0,2})(?:\.x)*", re.I)
_OTHER_DOCS = re.compile(r"(docs?)[-_.](v?\d[\d.x]*|old|legacy|archived?)", re.I)
# In these, each version's pages say something else under the same names.
_ABOUT_VERSIONS = re.compile(
    r"release|change|migrat|upgrad|blog|news|whats|history|announce|api\b|spec|rfc", re.I
)
_CURRENT = ("latest", "stable", "current")
_LEAST_SHARED = 2


def other_versions(documents: Collection[str]) -> list[str]:
    """The files, and folders with a final slash, that a newer version of the docs supersedes."""
    folders = {folder for path in documents for folder in folders_of(path)}
    found = [
        folder
        for folder in sorted(folders)
        if (named := _OTHER_DOCS.fullmatch(base_name(folder))) and f"{parent(folder)}{named[1]}/" in folders
    ]
    groups = defaultdict(list)
    for folder in sorted(folders):
        if _NUMBERED.fullmatch(base_name(folder)):
            groups[parent(folder)].append(folder)
    for above, versions in groups.items():
        versions.sort(key=_number)
        if base_name(above).endswith("versioned_docs"):
            found += _of_docusaurus(above, versions, documents)
        elif not _ABOUT_VERSIONS.search(above):
            current = [f"{above}{name}/" for name in _CURRENT if f"{above}{name}/" in folders]
            found += _superseded([*versions, *current[:1]], above, documents)
    return found


def _of_docusaurus(above: str, versions: list[str], documents: Collection[str]) -> list[str]:
    """Each is a snapshot of the docs, which lie elsewhere if they are in the source at all."""
    names = {base_name(path) for path in documents if "versioned_docs/" not in path and "/" in path}
    newest = [base_name(path) for path in _within(versions[-1], documents)]
    return [above] if 3 * sum(name in names for name in newest) >= len(newest) else versions[:-1]


def _superseded(versions: list[str], above: str, documents: Collection[str]) -> list[str]:
    """Only a page that a newer version has too. Any other is the only one on its subject."""
    newer = {path for path in _within(above, documents) if not f"{above}{path}".startswith(tuple(versions))}
    found = []
    for folder in reversed(versions):
        pages = _within(folder, documents)
        shared = [page for page in pages if page in newer]
        if len(shared) >= max(_LEAST_SHARED, len(pages) / 2):
            found += [folder] if len(shared) == len(pages) else [folder + page for page in shared]
        newer.update(pages)
    return found


def _within(folder: str, documents: Collection[str]) -> list[str]:
    return [path.removeprefix(folder) for path in documents if path.startswith(folder)]


def _number(folder: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", base_name(folder))]
