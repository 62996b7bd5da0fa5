"""Markdoc: Markdown with tags."""

from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.markdown import commonmark, templates


def convert(text: str, conversion: Conversion) -> Converted:
    return commonmark.page(text, conversion, render)


def render(text: str, conversion: Conversion) -> str:
    return templates.expand(commonmark.with_plain_heading_marks(text), conversion, is_markdoc=True)
