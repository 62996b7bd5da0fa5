"""What can be imported from a package."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from docshelf.ingest.reference.typescript.resolution import (
    TypedPackage,
    all_targets,
    is_declaration_file,
    without_suffix,
)

# Where a wildcard or the lack of `exports` leaves the door open, and nobody is meant to go in.
_INNER = re.compile(
    r"[._].*|dist.*|src|source|lib|build|esm?\d*|[cm]js|commonjs|umd|types|typings|ts\d[\d.]*|internals?|"
    r"chunks|node_modules|tests?|vendor|compiled"
)
_SPECIFIER = re.compile(r"[\w@$~+][\w@$~+:.-]*(/[\w@$~+][\w@$~+:.-]*)*")


class EntryPoint(NamedTuple):
    specifier: str  # what users write: hono/cors
    file: str
    is_declared: bool = True  # by package.json, and not only by being a file


def is_specifier(text: str) -> bool:
    """Whether it can be the name of a module, and so of a page."""
    return len(text) < 200 and bool(_SPECIFIER.fullmatch(text))


def entry_points(package: TypedPackage) -> list[EntryPoint]:
    """The main one first."""
    named = [key for key in package.exports if "*" not in key]
    if not package.exports:
        named = [f"./{key}" for key in package.types_versions if "*" not in key and not _is_main(key)]
    matched = sorted(_matching_subpaths(package))
    public = [subpath for subpath in matched if not _is_inner(subpath)]
    declared = _resolved(package, [".", *named, *public]) or _resolved(package, matched)
    if package.exports:
        return declared
    taken = {entry.file for entry in declared}
    implied = _resolved(package, sorted(_shallow_subpaths(package)))
    return declared + [entry._replace(is_declared=False) for entry in implied if entry.file not in taken]


def _resolved(package: TypedPackage, subpaths: list[str]) -> list[EntryPoint]:
    entries = (
        EntryPoint(package.imported_as + each[1:], package.types_of(each)) for each in dict.fromkeys(subpaths)
    )
    return [entry for entry in entries if entry.file and is_specifier(entry.specifier)]


def _is_main(path: str) -> bool:
    return posixpath.normpath(without_suffix(path)) in (".", "index")


def _is_inner(subpath: str) -> bool:
    *folders, name = subpath.split("/")[1:]
    return name.startswith("_") or any(map(_INNER.fullmatch, folders))


def _matching_subpaths(package: TypedPackage) -> Iterator[str]:
    for key, value in package.exports.items():
        for target in dict.fromkeys(all_targets(value)) if "*" in key else ():
            start, star, end = without_suffix(posixpath.normpath(target)).partition("*")
            # With no suffix in the pattern, users write one themselves.
            suffix = ".js" if target.endswith("*") else ""
            for path in package.files.paths if star else ():
                stem = without_suffix(path)
                if path.endswith(("ts", ".tsx")) and stem.startswith(start):
                    middle = (
                        stem[len(start) :].partition("/")[0]
                        if "*" in end
                        else stem[len(start) :].removesuffix(end)
                    )
                    if stem == f"{start}*{end}".replace("*", middle):
                        yield key.replace("*", middle + suffix)


def _shallow_subpaths(package: TypedPackage) -> Iterator[str]:
    """Without `exports` any file can be imported. Those that are meant to be lie near the top."""
    for path in package.files.paths:
        if is_declaration_file(path) or path.endswith("/package.json"):
            subpath = re.sub(r"/(index|package\.json)$", "", without_suffix(f"./{path}"))
            is_own_folder = subpath != without_suffix(f"./{path}")
            if 0 < subpath.count("/") <= 2 and not _is_inner(subpath + "/index" * is_own_folder):
                yield subpath
