"""An npm package's docs, and the API reference that its types make."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from docshelf.errors import SourceError
from docshelf.ingest import stamps
from docshelf.ingest.files.folder import Folder
from docshelf.ingest.formats.conversion import Titles
from docshelf.ingest.ingestion import Ingestion
from docshelf.ingest.packages.finding_docs import package_pages
from docshelf.ingest.packages.node_types import TypeFinder, dependencies_of, published_links
from docshelf.ingest.packages.npm_registry import NpmRegistry
from docshelf.ingest.packages.package import Package
from docshelf.ingest.reference.model import ApiModule
from docshelf.ingest.reference.typescript.resolution import TypedPackage, types_name
from docshelf.ingest.source import Item
from docshelf.project.environment import node_package
from docshelf.project.tool_files import read_json

_MAX_NOTES = 3  # of one kind


@dataclass(frozen=True, slots=True)
class TypeSources:
    folders: list[Path] | None  # the project's, whose settings name the registries; with None, none is asked
    registry: NpmRegistry | None = None  # that the package is from, unless it is installed
    project: Path | None = None  # that it is installed in


def node_pages(
    package: Package, sources: TypeSources, ingestion: Ingestion, known: Mapping[str, str]
) -> Iterator[Item]:
    link = package.link or published_links(package.name, package.version, sources.registry or NpmRegistry())
    reader = ingestion.reader(package.tree, link)
    reference = _NodeReference(
        TypedPackage(package.name, package.version, reader.tree, link), package.release, sources, ingestion
    )
    # A reference with a gap is not marked as that of its release, so the next refresh tries again.
    reader.fields = lambda stamp: {"reference": ""} if reference.gap else {"release": package.release}
    items = list(reader.reference(known, ingestion.selection, reference))
    if reference.gap and any(stamps.of_any_release(stamp).get("reference") for stamp in known.values()):
        raise SourceError(
            f"The API reference of {package.name} would lose a part, so all is as it was. {reference.gap}"
        )
    yield from package_pages(replace(package, release="") if reference.gap else package, ingestion, known)
    yield from items


class _NodeReference:
    def __init__(
        self, package: TypedPackage, release: str, sources: TypeSources, ingestion: Ingestion
    ) -> None:
        self._package, self._release, self._sources, self._ingestion = package, release, sources, ingestion
        self.gap = ""  # why something is left out that another try may get

    @cached_property
    def fingerprint(self) -> str:
        package, files = self._package, self._package.files
        parts = [package.name, package.version, self._release]
        if isinstance(files, Folder):
            paths = sorted(path for path in files.paths if path.endswith(("ts", ".tsx", "package.json")))
            parts += [f"{path} {stamps.status(files.locate(path) or '')}" for path in paths]
            parts += _installed_around(package.name, files.root, self._sources.project)
        return stamps.digest(repr(parts).encode(errors="replace"))

    def modules(self, titles: Titles) -> list[ApiModule]:
        package, notes = self._package, self._ingestion.notes
        with ExitStack() as stack:
            finder = TypeFinder(self._sources.folders, stack, self._ingestion.progress)
            typed = finder.types_for(package, self._sources.project)
            modules = self._read(typed, finder) if typed else []
        notes += self._account(typed, finder)
        self.gap = next(iter(finder.failures.values()), self.gap)
        return modules

    def _account(self, typed: TypedPackage | None, finder: TypeFinder) -> Iterator[str]:
        """Where the reference is from, or why there is none, and what it lacks."""
        name, lacking = self._package.name, finder.failures | finder.missing
        why_not = lacking.pop(types_name(name), "")
        if typed and typed is not self._package:
            yield f"The API reference is that of {typed.name} {typed.version}."
        elif why_not and self._sources.folders is None:
            yield f"{name} has no types. For an API reference, install {types_name(name)} if there is one."
        elif why_not:
            yield f"{name} has no types, and no API reference was made from {types_name(name)}. {why_not}"
        for other, reason in islice(lacking.items(), _MAX_NOTES):
            yield f"The API reference lacks the types in {other}. {reason}"

    def _read(self, package: TypedPackage, finder: TypeFinder) -> list[ApiModule]:
        notes = self._ingestion.notes
        if not find_spec("tree_sitter"):
            self.gap = (
                "It needs tree-sitter, which has no wheel for this Python. Install docshelf with Python 3.14."
            )
            notes.append(f"There is no API reference. {self.gap}")
            return []
        from docshelf.ingest.reference.typescript.reader import read_modules
        from docshelf.ingest.reference.typescript.shapes import TypedProgram

        program = TypedProgram(package, finder.dependency)
        modules = read_modules(program)
        if program.unread:
            file, reason = next(iter(program.unread.items()))
            others = f" and {len(program.unread) - 1:,} more files" if len(program.unread) > 1 else ""
            notes.append(f"The API reference lacks {file}{others}. {reason}")
            self.gap = reason if program.is_past_limit else ""
        return modules


def _installed_around(name: str, location: Path, project: Path | None) -> list[str]:
    """The place and version of each installed package that its types may come from."""
    found = {location: ""}
    pending = [(types_name(name), project or location), (types_name(name), location)]
    pending += [(each, location) for each, _ in dependencies_of(read_json(location / "package.json"))]
    for each, start in pending:
        if (package := node_package(each, start)) and package.location not in found:
            found[package.location] = package.version
            manifest = read_json(package.location / "package.json")
            pending += [(inner, package.location) for inner, _ in dependencies_of(manifest)]
    return [f"{place} {version}" for place, version in found.items()]
