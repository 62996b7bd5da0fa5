"""Other tools' files. One that is missing or broken says nothing."""

import json
import logging
import tomllib
from pathlib import Path
from typing import Any

from docshelf.decoding import decode
from docshelf.errors import FormatError


def read_text(file: Path) -> str:
    try:
        return decode(file.read_bytes()) if file.is_file() else ""
    except (OSError, FormatError):
        return ""


def read_json(file: Path) -> dict[str, Any]:
    return parse_json(read_text(file))


def parse_json(text: str | bytes) -> dict[str, Any]:
    try:
        value = json.loads(text if isinstance(text, str) else decode(text))
    except (ValueError, RecursionError, FormatError):
        return {}
    return value if isinstance(value, dict) else {}


def read_toml(file: Path) -> dict[str, Any]:
    return parse_toml(read_text(file), file)


def parse_toml(text: str, file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        logging.getLogger("docshelf").warning(f"{file} is not valid TOML and was passed over: {error}")
        return {}
