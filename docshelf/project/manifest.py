"""Finding, reading and editing docshelf.toml."""

import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from docshelf.advice import Advice, Do
from docshelf.decoding import decode
from docshelf.errors import FormatError, SourceError
from docshelf.project.environment import project_folders
from docshelf.specs import local_path

MANIFEST = "docshelf.toml"
ADD_UNLISTED = Advice(Do.ADD_UNLISTED, "Remove it, and use `docshelf add` for it.")


def find_manifest() -> Path | None:
    files = (folder / MANIFEST for folder in project_folders())
    return next((file for file in files if os.path.isfile(file)), None)  # noqa: PTH113 (pathlib may raise)


def inside_project(manifest: Path, source: str) -> Path:
    """A manifest may come with a stranger's repository, so its paths stay inside that."""
    root = manifest.parent.resolve()
    target = Path(os.path.realpath(root / local_path(source.replace("\\", "/"))))
    if not target.is_relative_to(root):
        raise SourceError(f"{source} in {manifest} is outside the project.", ADD_UNLISTED)
    return target


def read_manifest(path: Path) -> dict[str, Any]:
    return _parse(path, _read(path))


def edit_manifest(path: Path, table: str, changes: Mapping[str, Any]) -> None:
    """Set entries of a table, or with None remove them. Comments and all else in the file stay."""
    import tomlkit

    text = _read(path) if path.exists() else ""
    expected, document = _parse(path, text), tomlkit.parse(text)
    entries = expected.get(table, {}) | changes
    expected[table] = {name: entry for name, entry in entries.items() if entry is not None}
    _update(document.setdefault(table, tomlkit.table(is_super_table=table == "picks")), expected[table])
    # tomlkit can misplace a table among dotted keys, which would change what the file means.
    with suppress(tomllib.TOMLDecodeError):
        if {table: {}} | tomllib.loads(document.as_string()) == expected:
            _save(path, document.as_string())
            return
    raise SourceError(
        f"Cannot edit the {table} in {path} as they are written. Make each a [{table}.NAME] table."
    )


def _update(table: Any, wanted: Mapping[str, Any]) -> None:
    """Touches only what differs, for a value that is replaced loses its comments."""
    for key in table.keys() - wanted.keys():
        del table[key]
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            _update(table[key], value)
        elif table.get(key) != value:
            table[key] = _laid_out(value)


def _laid_out(value: Any) -> Any:
    """With a line for each item of a list, so that a change to one shows as such in a diff."""
    import tomlkit

    if isinstance(value, dict):
        return {key: _laid_out(each) for key, each in value.items()}
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(value)
        return array.multiline(True)
    return value


def _save(path: Path, text: str) -> None:
    target = inside_project(path, path.name)
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        newline = "\r\n" if target.exists() and b"\r\n" in target.read_bytes() else "\n"
        draft.write_text(text, encoding="utf-8", newline=newline)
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
        raise SourceError(f"Cannot read {path}.", error) from error


def _parse(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SourceError(f"{path} is not valid TOML: {error}. Correct that line.") from error
