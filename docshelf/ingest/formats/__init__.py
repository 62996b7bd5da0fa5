"""From the bytes of a document to Markdown."""

import re
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from docshelf.errors import FormatError
from docshelf.ingest.decoding import declared_charset, decode, unix_lines
from docshelf.ingest.files import Readable
from docshelf.ingest.formats.conversion import TOO_DEEP, Conversion, Converted, Titles, no_titles
from docshelf.ingest.formats.markdown import markdown_links

if TYPE_CHECKING:
    from docshelf.ingest.formats.symbols import Symbols

__all__ = ["Converted", "convert", "format_of", "markdown_links"]

# Each format is the module of its name, with a function `convert(text, conversion)`. It loads on first use.
_SUFFIXES = {
    "markdown": (".md", ".markdown", ".mdown", ".mkd", ".myst", ".qmd", ".md.txt", "/readme"),
    "mdx": (".mdx",),
    "rst": (".rst", ".rest", ".rst.txt"),
    "html": (".html", ".htm", ".xhtml"),
    "notebook": (".ipynb", ".ipynb.txt"),
    "text": (".txt", ".text"),
}
_LLMS_TXT = re.compile(r"/llms(-\w+)?\.txt")
_FOR_PROGRAMS = re.compile(
    r"/(([\w.]+[-_])?(requirements|constraints)([-_.][\w.-]+)?|cmakelists|robots)\.txt"
)
_GUIDE = re.compile(r"(^|/)docs?/.+/constraints\.txt$")


def format_of(path: str) -> str | None:
    """The name of a file's format, or None if it is not a document."""
    name = "/" + path.rpartition("/")[2].lower()
    if _LLMS_TXT.fullmatch(name):
        return "markdown"
    # Django's guides are .txt files, and one of them is about constraints.
    if _FOR_PROGRAMS.fullmatch(name) and not _GUIDE.search(path):
        return None
    return next((format for format, suffixes in _SUFFIXES.items() if name.endswith(suffixes)), None)


def convert(
    data: bytes,
    path: str,
    *,
    format: str | None = None,
    charset: str = "",
    files: Readable | None = None,
    api: "Symbols | None" = None,
    titles: Titles = no_titles,
) -> Converted:
    """A document as Markdown.

    Includes are read from `files`, Python objects from `api`, and other pages' labels from `titles`.
    """
    format = format or format_of(path) or "text"
    if format not in _SUFFIXES:
        raise FormatError(f"The format {format!r} is unknown. Use one of {', '.join(_SUFFIXES)}.")
    module = import_module(f"{__name__}.{format}")
    text = decode(data, charset or (declared_charset(data) if format == "html" else ""))
    try:
        converted: Converted = module.convert(text, Conversion(path, files, api, titles))
    except RecursionError:
        raise FormatError(TOO_DEEP) from None
    return replace(converted, text=unix_lines(converted.text))  # HTML and JSON can spell "\r" as an escape
