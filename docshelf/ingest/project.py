"""docshelf.toml, and the versions that the current project uses."""

import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docshelf.errors import DocshelfError, FormatError, SourceError
from docshelf.ingest import dependencies
from docshelf.ingest.decoding import decode
from docshelf.ingest.environment import project_folders
from docshelf.ingest.sources.specs import Spec, is_path, local_path, package_name, parse_spec
from docshelf.types import SourceOptions

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

MANIFEST = "docshelf.toml"
_EXAMPLE = 'click = "pypi:click==8.1.7"'


@dataclass(frozen=True, slots=True)
class Entry:
    """One library of a project."""

    source: str  # a spec; a path is absolute
    name: str
    options: SourceOptions = field(default_factory=SourceOptions)


def project_version(name: str) -> str | None:
    """The version of a library that the project in the working folder uses."""
    manifest = find_manifest()
    try:
        entries = read_manifest(manifest) if manifest else []
    except DocshelfError:  # `sync` reports it; a search goes on
        entries = []
    for spec in (parse_spec(entry.source) for entry in entries if entry.name.lower() == name.lower()):
        if spec.version:
            return spec.version_label
        if spec.kind == "npm":
            return dependencies.node_version(spec.target)
        if spec.kind in ("pypi", "installed"):
            name = spec.target
    return dependencies.python_version(name) or _node_version(name)


def _node_version(name: str) -> str | None:
    """By the library's name, in which @scope/name has become scope-name."""
    listed = (package for folder in project_folders() for package in dependencies.node_dependencies(folder))
    return dependencies.node_version(
        next((package for package in listed if package_name(package) == name), name)
    )


def direct_dependencies(root: Path) -> list[Entry]:
    """The packages that the project depends on, at their installed or locked versions if it has those."""
    specs = [
        Spec("pypi", name, dependencies.python_version(name, root) or pin)
        for name, pin in dependencies.python_dependencies(root).items()
    ]
    specs += [
        Spec("npm", name, dependencies.node_version(name, root) or "")
        for name in dependencies.node_dependencies(root)
    ]
    entries: dict[str, Entry] = {}
    for spec in specs:
        name = package_name(spec.target)
        name = f"{name}-{spec.kind}" if name in entries else name
        entries[name] = Entry(str(spec), name)
    return list(entries.values())


def find_manifest() -> Path | None:
    files = (folder / MANIFEST for folder in project_folders())
    return next((file for file in files if os.path.isfile(file)), None)  # noqa: PTH113 (pathlib may raise)


def read_manifest(path: Path) -> list[Entry]:
    libraries = _parse(path, _read(path)).get("libraries", {})
    if not isinstance(libraries, dict):
        raise SourceError(
            f"In {path}, libraries is not a table. Write [libraries], then lines like {_EXAMPLE}"
        )
    return [_entry(path, name, value) for name, value in libraries.items()]


def write_manifest(path: Path, entries: Iterable[Entry]) -> None:
    """Add the entries to the file, or replace those of the same names. All else in it stays."""
    import tomlkit

    document = load_document(path)
    libraries = document.setdefault("libraries", tomlkit.table())
    for entry in entries:
        source, options = entry.source, entry.options
        if is_path(source):
            source = "./" + _confine(path, source).relative_to(path.parent.resolve()).as_posix()
        elif (spec := parse_spec(source)).place:
            source = spec.family
        table = tomlkit.inline_table()
        table["source"] = source
        table.update(
            {
                key: list(globs)
                for key, globs in [("include", options.include), ("exclude", options.exclude)]
                if globs
            }
        )
        if not options.follow:
            table["follow"] = False
        libraries[entry.name] = table if len(table) > 1 else source
    save_document(path, document)


def load_document(path: Path) -> "TOMLDocument":
    """The file with its comments and layout, for editing. It is empty if there is no file yet."""
    import tomlkit

    text = _read(path) if path.exists() else ""
    _parse(path, text)
    return tomlkit.parse(text)


def save_document(path: Path, document: "TOMLDocument") -> None:
    target = _confine(path, path.name)
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        newline = "\r\n" if target.exists() and b"\r\n" in target.read_bytes() else "\n"
        draft.write_text(document.as_string(), encoding="utf-8", newline=newline)
        draft.replace(target)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise SourceError(f"Cannot write {path}: {error.strerror}. Check the folder and the disk.") from error


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}. Check the file.") from error
    except FormatError as error:
        raise SourceError(f"Cannot read {path}. {error}") from error


def _parse(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SourceError(f"{path} is not valid TOML: {error}. Correct that line.") from error


def _entry(path: Path, name: str, value: object) -> Entry:
    fields = dict(value) if isinstance(value, dict) else {"source": value}
    source, follow = fields.pop("source", None), fields.pop("follow", True)
    include, exclude = (_globs(fields.pop(key, [])) for key in ("include", "exclude"))
    if fields:
        raise SourceError(
            f"In {path}, {name} has the unknown key {min(fields)}. "
            "Use source, include, exclude and follow; quote a name with dots."
        )
    if not isinstance(source, str) or not isinstance(follow, bool) or include is None or exclude is None:
        raise SourceError(
            f"In {path}, {name} needs a source, with lists of globs and follow = true or false if any. "
            f"For example: {_EXAMPLE}"
        )
    spec = parse_spec(str(_confine(path, source)) if is_path(source) else source)
    if spec.place:
        raise SourceError(f"In {path}, {name} names an environment. Write it as {spec.family}.")
    if spec.login:
        raise SourceError(
            f"In {path}, the URL of {name} holds a login. Remove it, and add that source by hand."
        )
    return Entry(str(spec), name, SourceOptions(include, exclude, follow))


def _globs(value: object) -> tuple[str, ...] | None:
    globs = value if isinstance(value, list) else [value]
    return tuple(map(str, globs)) if all(isinstance(glob, str) for glob in globs) else None


def _confine(manifest: Path, source: str) -> Path:
    """A manifest may come with a stranger's repository, so its paths stay inside that."""
    root = manifest.parent.resolve()
    target = Path(os.path.realpath(root / local_path(source.replace("\\", "/"))))
    if not target.is_relative_to(root):
        raise SourceError(
            f"{source} in {manifest} is outside the project. Remove it, and use `docshelf add` for it."
        )
    return target
