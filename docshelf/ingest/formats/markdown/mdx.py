"""MDX: Markdown in which every capitalised tag is a component, and indentation is not code."""

from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.markdown import commonmark, dialects


def convert(text: str, conversion: Conversion) -> Converted:
    return commonmark.page(text, conversion, render)


def render(text: str, conversion: Conversion) -> str:
    return dialects.flatten(commonmark.with_plain_heading_marks(text), conversion, is_mdx=True)
