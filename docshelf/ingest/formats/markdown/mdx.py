"""MDX: Markdown in which every capitalised tag is a component, and indentation is not code."""

from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.front_matter import split_front_matter
from docshelf.ingest.formats.markdown import dialects


def convert(text: str, conversion: Conversion) -> Converted:
    title, body = split_front_matter(text)
    return conversion.result(dialects.flatten(body, conversion, is_mdx=True), title)
