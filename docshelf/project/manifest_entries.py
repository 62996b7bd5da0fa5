"""What docshelf.toml holds: the project's libraries, and the picks that its team shares."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from docshelf.errors import SourceError
from docshelf.project.dependencies import node_dependencies, python_dependencies
from docshelf.project.environment import project_folders
from docshelf.project.manifest import ADD_UNLISTED, edit_manifest, inside_project, read_manifest
from docshelf.project.tool_files import table
from docshelf.project.versions import node_version, python_version
from docshelf.specs import Spec, is_path, package_name, parse_spec
from docshelf.text import several
from docshelf.types import PickSet, SourceOptions

T = TypeVar("T")
_EXAMPLES = {
    "libraries": 'click = "pypi:click==8.1.7", or a table with source, include, exclude and follow',
    "picks": '[picks.NAME], then refs = ["click/docs/prompts.md#input-prompts"] and perhaps a question',
}


class _LibraryFields(msgspec.Struct, forbid_unknown_fields=True):
    source: str
    include: str | tuple[str, ...] = ()
    exclude: str | tuple[str, ...] = ()
    follow: bool = True


class _PicksFields(msgspec.Struct, forbid_unknown_fields=True):
    refs: Annotated[list[str], msgspec.Meta(min_length=1)]
    question: str = ""
    signatures: dict[str, str] = msgspec.field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ProjectLibrary:
    source: str  # a spec; a path is absolute
    name: str
    options: SourceOptions = field(default_factory=SourceOptions)


def listed_libraries(manifest: Path) -> list[ProjectLibrary]:
    entries = _entries(manifest, "libraries", _LibraryFields, "source")
    return [_library(manifest, name, fields) for name, fields in entries.items()]


def write_libraries(manifest: Path, libraries: Iterable[ProjectLibrary]) -> None:
    """Add packages to the file, which is made if need be. One that it has keeps its options."""
    entries = table(read_manifest(manifest), "libraries") if manifest.exists() else {}
    changes = {
        each.name: old | {"source": each.source} if (old := table(entries, each.name)) else each.source
        for each in libraries
    }
    edit_manifest(manifest, "libraries", changes)


def shared_picks(manifest: Path) -> list[PickSet]:
    return [
        PickSet(name, fields.question, {ref: fields.signatures.get(ref, "") for ref in fields.refs}, True)
        for name, fields in _entries(manifest, "picks", _PicksFields, "refs").items()
    ]


def share_picks(manifest: Path, picks: PickSet) -> None:
    question = {"question": picks.question} if picks.question else {}
    fields = {**question, "refs": list(picks.sections), "signatures": picks.sections}
    edit_manifest(manifest, "picks", {picks.name: fields})


def _entries(manifest: Path, key: str, kind: type[T], main_field: str) -> dict[str, T]:
    """An entry that is no table is short for its main field."""

    def checked(subject: str, value: object, wanted: Any) -> Any:
        try:
            return msgspec.convert(value, wanted)
        except msgspec.ValidationError as error:
            raise SourceError(
                f"In {manifest}, {subject} is not valid: {error}. Write it like {_EXAMPLES[key]}. "
                "Quote a name with dots."
            ) from error

    return {
        name: checked(f"{key}.{name}", value if isinstance(value, dict) else {main_field: value}, kind)
        for name, value in checked(key, read_manifest(manifest).get(key, {}), dict).items()
    }


def _library(manifest: Path, name: str, fields: _LibraryFields) -> ProjectLibrary:
    source = fields.source
    if source.strip().lower() in ("", "file:"):
        raise SourceError(f"In {manifest}, {name} has no source. Write it like {_EXAMPLES['libraries']}.")
    spec = parse_spec(str(inside_project(manifest, source)) if is_path(source) else source)
    if spec.kind == "local":
        _refuse_hidden(manifest, name, inside_project(manifest, source), several(fields.include))
    if spec.kind == "git" and spec.target.startswith("file:"):  # its history may hold anything of the user's
        raise SourceError(f"In {manifest}, {name} names a local repository.", ADD_UNLISTED)
    if spec.place:
        raise SourceError(f"In {manifest}, {name} names an environment. Write it as {spec.family}.")
    if spec.login:
        raise SourceError(
            f"In {manifest}, the URL of {name} holds a login. Remove it, and add that source by hand."
        )
    options = SourceOptions(several(fields.include), several(fields.exclude), fields.follow)
    return ProjectLibrary(str(spec), name, replace(options, by_project=spec.kind in ("local", "git")))


def _refuse_hidden(manifest: Path, name: str, source: Path, include: Iterable[str]) -> None:
    """The file may be a stranger's, while a hidden one such as .env is the user's own."""
    parts = [part for glob in include if not glob.startswith("!") for part in glob.split("/")]
    for part in (*source.relative_to(manifest.parent.resolve()).parts, *parts):
        if re.match(r"\\?\..", part):
            raise SourceError(f"In {manifest}, {name} names the hidden {part}.", ADD_UNLISTED)


def direct_dependencies(root: Path) -> list[ProjectLibrary]:
    """The registry packages that the project depends on, at their installed or locked versions if known."""
    from docshelf.project.unpublished import Unpublished

    unpublished = Unpublished(list(project_folders(root)))
    specs = [
        Spec("pypi", name, python_version(name, root) or pin)
        for name, pin in python_dependencies(root).items()
    ]
    specs += [Spec("npm", name, node_version(name, root) or "") for name in node_dependencies(root)]
    entries: dict[str, ProjectLibrary] = {}
    for spec in (spec for spec in specs if spec not in unpublished):
        name = package_name(spec.target)
        name = f"{name}-{spec.kind}" if name in entries else name
        entries[name] = ProjectLibrary(str(spec), name)
    return list(entries.values())
