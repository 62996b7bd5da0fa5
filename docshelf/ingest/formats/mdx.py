"""MDX: Markdown in which every capitalised tag is a component, and indentation is not code."""

from docshelf.ingest.formats import dialects
from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.markdown import split_front_matter


def convert(text: str, conversion: Conversion) -> Converted:
    title, body = split_front_matter(text)
    return conversion.result(dialects.flatten(body, conversion, is_mdx=True), title)
