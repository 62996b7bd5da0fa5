"""Jupyter notebooks: prose, code and the outputs that are text."""

import json
import re
from typing import Any

from docshelf import fences
from docshelf.errors import FormatError
from docshelf.ingest.formats import writing
from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.front_matter import split_front_matter

MAX_OUTPUT_LINES = 50  # training logs run to thousands
MAX_OUTPUT_CHARACTERS = 5000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_BASE64 = re.compile(r"(?<=;base64,)[\w+/=]{100,}")
_BARE_OBJECT = re.compile(r"<[^\n]*>\s*")
_HIDING_COMMENT = re.compile(r"#\s*\|\s*(?:hide|include: *false)\s*$", re.M)


def convert(text: str, conversion: Conversion) -> Converted:
    try:
        title, cells = _read(json.loads(text), conversion)
    except json.JSONDecodeError as error:  # which Jupyter cannot open either
        raise FormatError(
            f"The file is not a notebook: its JSON breaks at line {error.lineno}. Mend it in a text editor."
        ) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FormatError("The file is not a notebook in format 4. Open and save it with Jupyter.") from error
    blocks: list[str] = []
    for kind, source in cells:
        if not blocks:
            own_title, source = split_front_matter(source)
            title = title or own_title
        if kind == "markdown":
            source = fences.close_last(conversion.render("markdown", source))
        blocks.append(source if kind in ("markdown", "code") else writing.fence(source))
    return conversion.result(writing.join(blocks) + "\n", writing.one_line(title))


def _read(notebook: Any, conversion: Conversion) -> tuple[str, list[tuple[str, str]]]:
    """The title, and each cell's kind and text. A code cell's text is already Markdown."""
    metadata = notebook.get("metadata") or {}
    language = (metadata.get("kernelspec") or {}).get("language")
    language = _text(language or (metadata.get("language_info") or {}).get("name") or "python")
    cells = []
    for cell in filter(_is_shown, notebook["cells"]):
        kind, source = cell["cell_type"], _text(cell.get("source"))
        if kind not in ("markdown", "code", "raw"):  # edited by hand
            kind = "code" if "outputs" in cell else "markdown"
        cells.append((kind, _code_cell(source, cell, language, conversion) if kind == "code" else source))
    return _text(metadata.get("title")), cells


def _text(value: str | list[str] | None) -> str:
    # JSON escapes can spell what decoding has removed from the file itself.
    text = "".join(value or "").replace("\r\n", "\n").replace("\0", "\ufffd")
    return text.encode(errors="replace").decode()


def _tags(cell: dict[str, Any]) -> set[str]:
    return {tag.replace("_", "-") for tag in (cell.get("metadata") or {}).get("tags") or ()}


def _is_shown(cell: dict[str, Any]) -> bool:
    return "remove-cell" not in _tags(cell) and not _HIDING_COMMENT.match(_text(cell.get("source")))


def _code_cell(source: str, cell: dict[str, Any], language: str, conversion: Conversion) -> str:
    tags = _tags(cell)
    code = "" if "remove-input" in tags else writing.fence(_BASE64.sub("…", source), language)
    outputs = () if "remove-output" in tags else cell.get("outputs") or ()
    printed = "\n".join(filter(None, (_output(output, conversion).rstrip() for output in outputs)))
    return writing.join([code, writing.fence(_shortened(printed), "output")])


def _output(output: dict[str, Any], conversion: Conversion) -> str:
    if output.get("output_type") == "error":
        return _text(f"{output.get('ename')}: {output.get('evalue')}")
    data = output.get("data") or {}
    text = _text(output.get("text") or data.get("text/markdown") or data.get("text/plain"))
    if len(data) > 1 and "text/markdown" not in data and _BARE_OBJECT.fullmatch(text):
        if "text/html" not in data:
            return ""  # "<Figure size 640x480>" stands for a picture
        return conversion.render("html", _text(data["text/html"]))
    lines = _BASE64.sub("…", _COLOUR.sub("", text)).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)  # a progress bar's last state


def _shortened(text: str) -> str:
    kept = "\n".join(text[:MAX_OUTPUT_CHARACTERS].split("\n")[:MAX_OUTPUT_LINES])
    return text if kept == text else f"{kept}\n[{len(text) - len(kept):,} more characters of output]"
