"""Other tools' files. One that is missing or broken says nothing, unless it may name a registry."""

import json
import logging
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from docshelf.decoding import decode, unix_lines
from docshelf.errors import FormatError, SourceError

T = TypeVar("T")


def read_text(file: Path) -> str:
    try:
        return _text(file)
    except (OSError, ValueError, FormatError):
        return ""


def _text(file: Path) -> str:
    data = file.read_bytes() if file.is_file() else b""
    try:  # A search reads lock files of megabytes, and tools write them in UTF-8.
        return unix_lines(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return decode(data)


def read_json(file: Path) -> dict[str, Any]:
    return parse_json(read_text(file))


def parse_json(text: str | bytes) -> dict[str, Any]:
    try:
        return table(json.loads(text if isinstance(text, str) else decode(text)))
    except (ValueError, RecursionError, FormatError):
        return {}


def read_toml(file: Path) -> dict[str, Any]:
    return parse_toml(read_text(file), file)


def parse_toml(text: str, file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        logging.getLogger("docshelf").warning(f"{file} is not valid TOML and was passed over: {error}")
        return {}


def read_yaml(file: Path) -> dict[str, Any]:
    try:
        return table(_parse_yaml(read_text(file)))
    except (ValueError, RecursionError):
        return {}


def _parse_yaml(text: str) -> Any:
    if not text:
        return {}
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader) or {}
    except yaml.YAMLError as error:  # its words quote the line, which may hold a token
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"not valid YAML at line {mark.line + 1}" if mark else "not valid YAML") from error


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under those keys, or an empty one if something else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    """The items of a list. Any other value is the one item."""
    return value if isinstance(value, list) else [] if value is None else [value]


def settings_text(file: Path) -> str:
    try:
        return _text(file)
    except PermissionError:  # another user's, which the tools cannot read either
        return ""
    except (OSError, ValueError, FormatError) as error:
        raise unreadable_settings(file, getattr(error, "strerror", None) or "not text") from error


def read_settings(file: Path, shape: type[T], *keys: str) -> T:
    """The table under those keys in a TOML or YAML file that may name a registry."""
    import msgspec

    parse = _parse_yaml if file.suffix in (".yml", ".yaml") else tomllib.loads
    try:
        return msgspec.convert(table(parse(settings_text(file)), *keys), shape, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise unreadable_settings(file, str(error)) from error


def unreadable_settings(file: Path, reason: str) -> SourceError:
    """Passing over such a file would send the names of private packages to the public registry."""
    return SourceError(f"{file} may say which registry to ask, but cannot be read ({reason}). Correct it.")
