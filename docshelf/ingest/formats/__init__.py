"""From the bytes of a document to Markdown."""

from dataclasses import replace
from importlib import import_module
from typing import cast

from docshelf.decoding import declared_charset, decode, unix_lines
from docshelf.errors import FormatError
from docshelf.ingest.file_tree import Readable
from docshelf.ingest.formats.conversion import (
    TOO_DEEP,
    ApiObjects,
    Conversion,
    Converted,
    Format,
    Titles,
    no_titles,
)
from docshelf.ingest.formats.suffixes import format_of

_MODULES = {
    "markdown": "markdown.commonmark",
    "mdx": "markdown.mdx",
    "markdoc": "markdown.markdoc",
    "rst": "sphinx.rst",
    "asciidoc": "asciidoc.document",
    "html": "html.elements",
    "notebook": "notebook",
    "text": "plain_text",
}


def load_format(name: str) -> Format:
    """On first use: most sources need only one or two of the parsers."""
    return cast(Format, import_module(f"{__name__}.{_MODULES[name]}"))


def convert(
    data: bytes,
    path: str,
    *,
    format: str | None = None,
    charset: str = "",
    files: Readable | None = None,
    api: ApiObjects | None = None,
    titles: Titles = no_titles,
) -> Converted:
    """A document as Markdown.

    Includes are read from `files`, Python objects from `api`, and other pages' labels from `titles`.
    """
    format = format or format_of(path) or "text"
    conversion = Conversion(path, load_format, files, api, titles)
    if format == "pdf":  # the only one that is not text
        from docshelf.ingest.formats.pdf import document

        return document.convert(data, conversion)
    text = decode(data, charset or (declared_charset(data) if format == "html" else ""))
    try:
        converted = load_format(format).convert(text, conversion)
    except RecursionError:
        raise FormatError(TOO_DEEP) from None
    return replace(converted, text=unix_lines(converted.text))  # HTML and JSON can spell "\r" as an escape
