"""MDX: Markdown in which every capitalised tag is a component, and indentation is not code."""

from docshelf.ingest.formats.conversion import Conversion, Converted
from docshelf.ingest.formats.front_matter import split_front_matter
from docshelf.ingest.formats.markdown import dialects
from docshelf.ingest.formats.markdown.commonmark import with_plain_heading_marks


def convert(text: str, conversion: Conversion) -> Converted:
    title, body = split_front_matter(text)
    return conversion.result(dialects.flatten(with_plain_heading_marks(body), conversion, is_mdx=True), title)
